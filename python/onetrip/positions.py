"""Where an element lies along one axis of a value, in terms of the coordinates of a plan's points."""

from collections.abc import Iterable
from typing import NamedTuple

from onetrip.fusion import Boundary, Form, Index
from onetrip.request import Shape


class TooNestedError(Exception):
    """One boundary lies on another, in a way that no single index has."""


class Position(NamedTuple):
    """A form, plus each index times its weight."""

    form: Form
    indices: tuple[tuple[Index, int], ...] = ()

    def axes(self) -> set[int]:
        forms = (self.form, *(index.position for index, _ in self.indices))
        return {axis for form in forms for axis, step in enumerate(form.steps) if step}


def coordinate(axis: int, counts: Shape, start: int = 0) -> Position:
    """An axis of one point has no step."""
    return Position(Form(start, tuple([int(own == axis and count > 1) for own, count in enumerate(counts)])))


def combined(start: int, terms: Iterable[tuple[Position, int]], rank: int) -> Position:
    steps = [0] * rank
    indices: dict[Index, int] = {}
    for position, weight in terms:
        start += weight * position.form.start
        for axis, step in enumerate(position.form.steps):
            steps[axis] += weight * step
        for index, own in position.indices:
            indices[index] = indices.get(index, 0) + weight * own
    return Position(Form(start, tuple(steps)), tuple(indices.items()))


def range_of(position: Position, counts: Shape) -> tuple[int, int]:
    reaches = [(count - 1) * step for count, step in zip(counts, position.form.steps, strict=True)]
    reaches += [(index.length - 1) * weight for index, weight in position.indices]
    start = position.form.start
    return start + sum([reach for reach in reaches if reach < 0]), start + sum(
        [reach for reach in reaches if reach > 0]
    )


def bounded(position: Position, boundary: Boundary, length: int, counts: Shape) -> tuple[Position, Index | None]:
    """Brings it within an axis of that length. The second result is a new index outside which there is no element."""
    low, high = range_of(position, counts)
    if low >= 0 and high < length:
        return position, None
    period = length
    if any(index.boundary != Boundary.ZERO for index, _ in position.indices):
        # A shift of a shift is one, and so is a shift that is then cut.
        (inner, weight), *others = position.indices
        period = inner.period
        is_shift = inner.boundary == Boundary.WRAP and inner.length == period and abs(weight) == 1
        fits = (
            length == period
            if boundary == Boundary.WRAP
            else boundary == Boundary.ZERO and low <= 0 <= high + 1 - length
        )
        if others or any(position.form.steps) or not is_shift or not fits:
            raise TooNestedError
        boundary = Boundary.WRAP
    terms = [(Position(index.position), weight) for index, weight in position.indices]
    plain = combined(0, [(Position(position.form), 1), *terms], len(counts))
    low, high = range_of(plain, counts)
    if boundary == Boundary.WRAP:
        turns = (high - period // 2) // period * period if high - low >= period else low // period * period
        plain, low, high = Position(plain.form._replace(start=plain.form.start - turns)), low - turns, high - turns
        if low >= 0 and high < length:
            return plain, None
    margin = period - (boundary == Boundary.REFLECT)
    if boundary >= Boundary.WRAP and (low < -margin or high >= period + margin):
        raise TooNestedError
    index = Index(plain.form, boundary, length, period)
    ends_early = boundary == Boundary.ZERO or length < period
    return Position(Form(0, (0,) * len(counts)), ((index, 1),)), index if ends_early else None
