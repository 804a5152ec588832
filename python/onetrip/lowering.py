"""Writes a region as a list of operations for the library."""

import itertools
import math
from typing import NamedTuple

from onetrip.fusion import (
    ELEMENTS,
    MAX_ACCESSES,
    MAX_INDICES,
    MAX_OPERATIONS,
    OFFSETS,
    Code,
    Element,
    Form,
    FusedArray,
    Fusion,
    Index,
    Operation,
)
from onetrip.positions import Position, TooNestedError, bounded, combined
from onetrip.regions import Place, Region
from onetrip.request import C2C, Shape
from onetrip.schedule import MAX_BATCH_RANK, MAX_RANK, Axis, Description
from onetrip.values import BetweenWalls, Constant, Mapped, Pointwise, Summed, Transformed, Value, is_real
from onetrip.views import View

_COSTLY = {Code.DIVIDE, Code.SQRT, Code.EXP, Code.LOG, Code.POWER, Code.ANGLE, *map(Code, range(Code.LOG1P, Code.ADD))}
# A costly value is stored first if so many points would each work out the same element.
_LEAST_REPEATS = 4


class StoreFirstError(Exception):
    def __init__(self, value: Value) -> None:
        self.value = value


class TooLargeError(Exception):
    """Past one of the library's limits."""


class Lowered(NamedTuple):
    description: Description
    inverse: bool
    scale: float
    loaded: list[Value]
    scalars: list[Value]
    results: list[tuple[Value, View]]
    # For each array, its place among the loaded values and then the results, or None if it has no memory.
    arrays: list[int | None]
    # Batch axes past the library's limit become executions, each with a byte offset for every array.
    offsets: list[Shape]
    names: list[str]


class Lowering:
    def __init__(self, region: Region) -> None:
        self._region = region
        self._operations: list[Operation] = []
        self._arrays: list[tuple[Value | None, FusedArray]] = []
        self._scalars: list[Value] = []
        self._known: dict[object, int] = {}  # since the last transform
        self._named: set[Value] = set()
        self.starts_large = True

    def lowered(self, results: list[Value]) -> Lowered:
        region, root, back = self._region, self._region.root, self._region.way_back
        views = {value: value.laid_out() for value in results}
        number = self._at(region.source, region.start)
        self.starts_large = len(self._operations) > MAX_OPERATIONS / 2 or self._accesses() > MAX_ACCESSES / 2
        for origin in (root, back) if back else (root,):
            if isinstance(origin, Transformed):
                self._known.clear()
                number = self._add(Operation(Code.TRANSFORM, (number,)))
            if origin is root and back and (scale := _scale_of(root)) != 1:
                number = self._add(
                    Operation(Code.MULTIPLY, (number, self._add(Operation(Code.CONSTANT, constant=scale))))
                )
            self._known[origin] = number
            self._named.add(origin)
            for value in results:
                if (place := region.places[value]).origin is origin:
                    array = self._array(value, ELEMENTS[value.dtype], views[value].strides, place)
                    self._add(Operation(Code.STORE_SUM if place.is_sum else Code.STORE, (self._of(value),), array))
            if origin is root and back:
                number = self._of(back.sources[0])
        if len(self._operations) > MAX_OPERATIONS or self._accesses() > MAX_ACCESSES:
            raise TooLargeError

        description, offsets = self._described()
        loaded = list(dict.fromkeys(value for value, _ in self._arrays if value and value not in views))
        order = [*loaded, *results]
        return Lowered(
            description,
            isinstance(root, Transformed) and root.request.inverse,
            _scale_of(back or root),
            loaded,
            self._scalars,
            list(views.items()),
            [order.index(value) if value else None for value, _ in self._arrays],
            offsets,
            [value.name for value in sorted(self._named, key=lambda value: value.number) if value.name],
        )

    def _accesses(self) -> int:
        return sum(1 + len(array.indices) for _, array in self._arrays)

    def _add(self, operation: Operation) -> int:
        self._operations.append(operation)
        if len(self._operations) > 2 * MAX_OPERATIONS:
            raise TooLargeError
        return len(self._operations) - 1

    def _once(self, operation: Operation) -> int:
        # Python's 0.0 and -0.0 are equal.
        key = (operation, math.copysign(1, operation.constant))
        if key not in self._known:
            self._known[key] = self._add(operation)
        return self._known[key]

    def _of(self, value: Value) -> int:
        """A value of the region."""
        if value not in self._known:
            places = self._region.places
            place = places[value]._replace(guards=())
            operands = [
                self._of(own) if own in places else self._at(own, _broadcast(own, place)) for own in value.sources
            ]
            self._known[value] = self._computed(value, operands)
        return self._known[value]

    def _computed(self, value: Value, operands: list[int]) -> int:
        self._named.add(value)
        code = value.code if isinstance(value, Pointwise) else None
        return operands[0] if code is None else self._once(Operation(code, tuple(operands)))

    def _at(self, value: Value, place: Place) -> int:
        """Any other value."""
        if (value, place) not in self._known:
            self._known[value, place] = self._evaluated(value, place)
        return self._known[value, place]

    def _evaluated(self, value: Value, place: Place) -> int:
        if value.stored and (view := value.stored.view):
            number = self._add(Operation(Code.LOAD, (), self._array(value, ELEMENTS[value.dtype], view.strides, place)))
            number = self._add(Operation(Code.CONJUGATE, (number,))) if view.conjugated else number
            return self._add(Operation(Code.NEGATE, (number,))) if view.negated else number
        if isinstance(value, Mapped) and not value.stored:
            return self._computed(value, [self._at(value.sources[0], _in_source(value, place))])
        if place.guards and not (isinstance(value, Constant) and value.constant == 0):
            inside = self._add(Operation(Code.LOAD, (), self._array(None, OFFSETS, (0,) * len(value.shape), place)))
            if isinstance(value, Constant) and value.constant == 1:
                return inside
            operands = (inside, self._at(value, place._replace(guards=())), self._once(Operation(Code.CONSTANT)))
            return self._add(Operation(Code.SELECT, operands))
        if isinstance(value, Constant):
            return self._once(Operation(Code.CONSTANT, constant=value.constant))
        if value.stored:
            self._scalars += [] if value in self._scalars else [value]
            return self._once(Operation(Code.SCALAR, (), self._scalars.index(value)))
        if not isinstance(value, Pointwise) or value.doubles not in (None, self._region.doubles):
            raise StoreFirstError(value)
        if value.code in _COSTLY and value.size() * _LEAST_REPEATS <= math.prod(place.counts):
            raise StoreFirstError(value)
        return self._computed(value, [self._at(source, _broadcast(source, place)) for source in value.sources])

    def _array(self, value: Value | None, element: Element, strides: Shape, place: Place) -> int:
        """With no value, it is 1 wherever the guards pass."""
        terms = [(own, stride) for own, stride in zip(place.positions, strides, strict=True) if stride]
        offset = combined(0 if value else 1, terms, len(place.counts))
        indices = dict.fromkeys(place.guards, 0) | dict(offset.indices)
        if len(indices) > MAX_INDICES:
            raise TooLargeError
        self._arrays.append((value, FusedArray(element, offset.form, tuple(indices.items()))))
        return len(self._arrays) - 1

    def _described(self) -> tuple[Description, list[Shape]]:
        root, counts = self._region.root, self._region.start.counts
        arrays = [array for _, array in self._arrays]
        if isinstance(root, Transformed):
            kind, lengths = root.request.kind, dict(zip(root.request.axes, root.request.lengths, strict=True))
        else:
            kept = [axis for axis in range(len(counts)) if not isinstance(root, Summed) or axis not in root.axes]
            kind, lengths = C2C, {axis: counts[axis] for axis in kept[-MAX_RANK:]}
        batches = [axis for axis, count in enumerate(counts) if axis not in lengths and count > 1]
        stored = [arrays[own.number] for own in self._operations if own.code in (Code.STORE, Code.STORE_SUM)]
        free = [
            axis
            for axis in sorted(batches, key=lambda axis: counts[axis])
            if all(array.offset.steps[axis] for array in stored)
            and not any(index.position.steps[axis] for array in arrays for index, _ in array.indices)
        ]
        most_batches = MAX_BATCH_RANK
        if isinstance(root, BetweenWalls) and not is_real(root):
            # The library takes the two parts of a number as one more batch axis.
            kind, most_batches = C2C, MAX_BATCH_RANK - 1
        looped = free[: max(len(batches) - most_batches, 0)]
        batches = [axis for axis in batches if axis not in looped]
        if len(batches) > most_batches:
            raise TooLargeError
        offsets = [
            tuple(
                [
                    array.element.bytes * sum(map(math.prod, zip(at, _picked(array.offset, looped).steps, strict=True)))
                    for array in arrays
                ]
            )
            for at in itertools.product(*[range(counts[axis]) for axis in looped])
        ]
        order = [*(lengths or [-1]), *batches]
        fusion = Fusion(tuple(self._operations), tuple([_in_order(array, order) for array in arrays]))
        axes = tuple([Axis(length, 0, 0) for length in lengths.values() or [1]])
        batch_axes = tuple([Axis(counts[axis], 0, 0) for axis in batches])
        description = Description(kind, int(self._region.doubles), False, axes, batch_axes, fusion=fusion)
        if isinstance(root, BetweenWalls):
            description = description._replace(bases=(root.walls.basis,), orthogonalize=root.walls.orthogonalize)
        return description, offsets


def _scale_of(value: Value) -> float:
    return value.scale() if isinstance(value, Transformed) else 1.0


def _broadcast(source: Value, place: Place) -> Place:
    zero = combined(0, [], len(place.counts))
    pairs = zip(place.positions, source.shape, strict=True)
    return place._replace(positions=tuple([zero if length == 1 else own for own, length in pairs]))


def _in_source(value: Mapped, place: Place) -> Place:
    positions: list[Position] = []
    guards = place.guards
    for own, length in zip(value.maps, value.sources[0].shape, strict=True):
        position = combined(
            own.start, [(place.positions[axis], weight) for axis, weight in own.weights], len(place.counts)
        )
        if own.boundary is not None:
            try:
                position, guard = bounded(position, own.boundary, length, place.counts)
            except TooNestedError:
                raise StoreFirstError(value) from None
            guards += (guard,) if guard else ()
        positions.append(position)
    return place._replace(positions=tuple(positions), guards=guards)


def _picked(form: Form, axes: list[int]) -> Form:
    return Form(form.start, tuple([form.steps[axis] if axis >= 0 else 0 for axis in axes]))


def _in_order(array: FusedArray, axes: list[int]) -> FusedArray:
    indices: list[tuple[Index, int]] = [
        (index._replace(position=_picked(index.position, axes)), stride) for index, stride in array.indices
    ]
    return FusedArray(array.element, _picked(array.offset, axes), tuple(indices))
