"""Which values one plan computes after its root: those whose every element comes from one point of that plan."""

import heapq
import math
from typing import NamedTuple

from onetrip.fusion import Boundary, Index
from onetrip.positions import Position, TooNestedError, bounded, combined, coordinate
from onetrip.request import C2C, C2R, R2C, Shape
from onetrip.values import Mapped, Merged, Pointwise, Summed, Transformed, Value, is_double


class Place(NamedTuple):
    """Which element of a value a point has. It has none outside the guards."""

    positions: tuple[Position, ...]
    counts: Shape  # of the points, which differ before and after a real transform
    guards: tuple[Index, ...] = ()
    origin: Value | None = None  # the root, or the way back
    is_sum: bool = False


def whole_of(value: Value, kept: dict[int, tuple[int, int]], origin: Value | None = None) -> Place:
    windows = [kept.get(axis, (0, length)) for axis, length in enumerate(value.shape)]
    counts = tuple([count for _, count in windows])
    return Place(
        tuple([coordinate(axis, counts, first) for axis, (first, _) in enumerate(windows)]), counts, (), origin
    )


class Region:
    def __init__(self, root: Value, most_values: float) -> None:
        self.root, self.doubles = root, is_double(root.dtype)
        self.kept = root.kept if isinstance(root, Transformed) else {}
        self.way_back: Transformed | None = None
        # A plan with no transform runs over its terms, or over the value itself.
        is_sum = isinstance(root, Summed)
        self.source = root.sources[0] if is_sum or isinstance(root, Transformed) else root
        self.start = whole_of(self.source, self.kept)
        first = _summed(root, self.start._replace(origin=root)) if isinstance(root, Summed) else None
        self.places = {root: first or whole_of(root, self.kept, root)}
        # Sources are older than their users, so each value is judged after all of its own.
        waiting = [(user.number, user) for user in set(root.users())]
        heapq.heapify(waiting)
        while waiting and len(self.places) < most_values:
            _, value = heapq.heappop(waiting)
            if place := self._place_of(value):
                self.places[value] = place
                for user in set(value.users()) - {own for _, own in waiting}:
                    heapq.heappush(waiting, (user.number, user))

    def results(self) -> list[Value]:
        """Those that something else needs, but for a view of another one."""
        needed = [own for own in self.places if own.wanted or any(user not in self.places for user in own.users())]
        return [value for value in needed if viewed_by(value, needed) is None]

    def _place_of(self, value: Value) -> Place | None:
        own = [self.places[source] for source in value.sources if source in self.places]
        place = own[0]
        try:
            if isinstance(value, Mapped):
                return _viewed(value, place)
            if isinstance(value, Merged):
                return _merged(value, place)
        except TooNestedError:
            return None
        is_copy = isinstance(value, Pointwise) and value.code is None
        if (place.is_sum and not is_copy) or any(other != place for other in own):
            return None
        if isinstance(value, Summed):
            axes = self.root.request.axes if isinstance(self.root, Transformed) else ()
            return (
                None if any(place.positions[axis].axes() & set(axes) for axis in value.axes) else _summed(value, place)
            )
        if isinstance(value, Transformed):
            return self._way_back(value, place)
        ready = [own.shape == value.shape if own in self.places else not own.waits_for() for own in value.sources]
        fits = isinstance(value, Pointwise) and value.doubles in (None, self.doubles)
        return place if fits and all(ready) else None

    def _way_back(self, value: Transformed, place: Place) -> Place | None:
        root = self.root
        if not isinstance(root, Transformed) or self.way_back or place != self.places[root] or self.kept:
            return None
        there, back = root.request, value.request
        same_axes = dict(zip(there.axes, there.lengths, strict=True)) == dict(zip(back.axes, back.lengths, strict=True))
        kinds = (there.kind, back.kind)
        undoes = kinds == (C2C, C2C) or (kinds == (R2C, C2R) and there.axes[-1] == back.axes[-1])
        same_data = value.sources[0].shape == root.shape and is_double(value.dtype) == self.doubles
        if not (same_axes and undoes and same_data and there.inverse != back.inverse):
            return None
        self.way_back = value
        return whole_of(value, {}, value)


def viewed_by(value: Value, candidates: list[Value]) -> Value | None:
    while isinstance(value, Mapped) and value.sources:
        value = value.sources[0]
        if value in candidates:
            return value
    return None


def needed_part(place: Place, axis: int) -> tuple[int, int]:
    """The first and the end of the points along a plan's axis that pass the guards, or more."""
    first, end = 0, place.counts[axis]
    for index in place.guards:
        if index.boundary == Boundary.ZERO and index.position.steps == coordinate(axis, place.counts).form.steps:
            first, end = max(first, -index.position.start), min(end, index.length - index.position.start)
    return first, end


def _viewed(value: Mapped, place: Place) -> Place | None:
    """None where an element of the source comes twice, or an element of the view has none."""
    rank, guards = len(place.counts), list(place.guards)
    positions = {axis: combined(0, [], rank) for axis, length in enumerate(value.shape) if length == 1}
    for own, position, length in zip(value.maps, place.positions, value.sources[0].shape, strict=True):
        moving = [(axis, weight) for axis, weight in own.weights if value.shape[axis] > 1]
        axis, weight = moving[0] if moving else (-1, 1)
        count = value.shape[axis] if moving else 1
        ends = (own.start, own.start + (count - 1) * weight)
        shifts = own.boundary == Boundary.WRAP and count == length
        if (
            len(moving) > 1
            or abs(weight) != 1
            or axis in positions
            or not (shifts or 0 <= min(ends) <= max(ends) < length)
        ):
            return None
        turned = combined(-weight * own.start, [(position, weight)], rank)
        found, guard = bounded(turned, Boundary.WRAP if shifts else Boundary.ZERO, count, place.counts)
        guards += [guard] if guard else []
        positions |= {axis: found} if moving else {}
    if len(positions) < len(value.shape):
        return None
    return place._replace(positions=tuple([positions[axis] for axis in range(len(value.shape))]), guards=tuple(guards))


def _merged(value: Merged, place: Place) -> Place:
    shape, own, axes = value.sources[0].shape, place.positions, range(value.first, value.last + 1)
    position = combined(
        0, [(own[axis], math.prod(shape[axis + 1 : value.last + 1])) for axis in axes], len(place.counts)
    )
    return place._replace(positions=(*own[: value.first], position, *own[value.last + 1 :]))


def _summed(value: Summed, place: Place) -> Place | None:
    """The library sums over the axes that a store does not follow, so no guard and no other axis may follow these."""
    summed = {own for axis in value.axes for own in place.positions[axis].axes()}
    others = [own for axis, own in enumerate(place.positions) if axis not in value.axes]
    if any(own.axes() & summed for own in others + [Position(guard.position) for guard in place.guards]):
        return None
    zero = combined(0, [], len(place.counts))
    positions = [zero if axis in value.axes else own for axis, own in enumerate(place.positions)]
    return place._replace(positions=tuple(positions), is_sum=True)
