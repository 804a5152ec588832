"""Makes values from values. An axis is never negative here."""

import ctypes
import math
from collections.abc import Sequence

from onetrip.fusion import Boundary, Code
from onetrip.request import C2C, C2R, Request, Shape
from onetrip.values import (
    AxisMap,
    BetweenWalls,
    Constant,
    Mapped,
    Merged,
    Pointwise,
    Summed,
    Transformed,
    Value,
    is_double,
    is_real,
    result_type_of,
    type_of,
)
from onetrip.views import is_complex
from onetrip.walls import Walls

Operand = Value | complex

BOUNDARIES = {
    "constant": Boundary.ZERO,
    "replicate": Boundary.NEAREST,
    "circular": Boundary.WRAP,
    "reflect": Boundary.REFLECT,
}
# Below this, a second plan costs the host more than it saves the card.
LEAST_SPLIT_POINTS = 1 << 23

_ROUNDINGS = {"float16": Code.ROUND_TO_F16, "complex32": Code.ROUND_TO_F16, "bfloat16": Code.ROUND_TO_BF16}


class Arithmetic:
    """Computes in 64 bits, in 32, or with None in either."""

    def __init__(self, doubles: bool | None) -> None:
        self.doubles = doubles

    def __call__(self, code: Code, *operands: Operand) -> Value:
        own = [self.value(operand) for operand in operands]
        # With a real part that is known to be 0, exp is only a rotation.
        if code == Code.EXP and (angle := _imaginary(own[0])):
            return self(Code.ROTATION, angle)
        for place in {Code.NEGATE: [0], Code.DIVIDE: [0], Code.MULTIPLY: [0, 1]}.get(code, []):
            others = [*own[:place], *own[place + 1 :]]
            if (part := _imaginary(own[place])) and all(map(is_real, others)):
                return self(Code.COMPLEX, 0, self(code, part, *others))
        if code == Code.MULTIPLY and own[0] is own[1] and (number := _operand_of(own[0], Code.MAGNITUDE)):
            return self(Code.SQUARED_MAGNITUDE, number)
        has_real_value = code not in (Code.ROTATION, Code.COMPLEX) and (
            Code.REAL_PART <= code < Code.ADD or code == Code.EQUAL or all(map(is_real, own))
        )
        return Pointwise(code, own, type_of(bool(self.doubles), has_real_value), self.doubles)

    def value(self, operand: Operand) -> Value:
        if isinstance(operand, Value):
            return operand
        if isinstance(operand, complex):
            return self(Code.COMPLEX, operand.real, operand.imag)
        return Constant(float(operand), (), type_of(bool(self.doubles), True))


def _operand_of(value: Value, code: Code) -> Value | None:
    return value.sources[-1] if isinstance(value, Pointwise) and value.code == code and value.sources else None


def _imaginary(value: Value) -> Value | None:
    """Its imaginary part, if it has no other."""
    part = _operand_of(value, Code.COMPLEX)
    return part if part and _is_zero(value.sources[0]) and part.shape == value.shape else None


def _is_zero(value: Value) -> bool:
    keeps_zeros = isinstance(value, Mapped) or (isinstance(value, Pointwise) and value.code in (None, Code.COMPLEX))
    if keeps_zeros and value.sources:
        return all(map(_is_zero, value.sources))
    return isinstance(value, Constant) and value.constant == 0


def dtype(value: Value) -> str:
    return value.dtype


def cast(value: Value, dtype: str) -> Value:
    """Always a new value."""
    if is_complex(dtype) and is_real(value):
        return Pointwise(
            Code.COMPLEX,
            [
                cast(value, {"complex32": "float16"}.get(dtype, type_of(is_double(dtype), True))),
                Constant(0, (), "float32"),
            ],
            dtype,
            None,
        )
    if not is_complex(dtype) and not is_real(value):
        value = Pointwise(Code.REAL_PART, [value], type_of(is_double(value.dtype), True), None)
    if isinstance(value, Constant) and value.is_open() and dtype == "float32":
        return Constant(ctypes.c_float(value.constant).value, value.shape, dtype)
    # A plan in 64 bits would leave out the rounding to 32.
    rounds = (
        dtype not in (value.dtype, "bool") and (is_double(value.dtype) or "int" in value.dtype) and not is_double(dtype)
    )
    return Pointwise(_ROUNDINGS.get(dtype) if value.dtype != dtype else None, [value], dtype, False if rounds else None)


def converted(value: Value, dtype: str) -> Value:
    return value if value.dtype == dtype else cast(value, dtype)


def _arithmetic_for(*values: Value) -> Arithmetic:
    return Arithmetic(any(is_double(value.dtype) for value in values))


def product(first: Value, second: Value) -> Value:
    return _arithmetic_for(first, second)(Code.MULTIPLY, first, second)


def quotient(first: Value, second: Value) -> Value:
    return _arithmetic_for(first, second)(Code.DIVIDE, first, second)


def along(
    value: Value, axis: int, length: int, start: int = 0, step: int = 1, boundary: Boundary | None = None
) -> Value:
    """Element i along the axis is the source's `start` + i `step`."""
    maps = [AxisMap(((own, 1),)) for own in range(len(value.shape))]
    maps[axis] = AxisMap(((axis, step),), start, boundary)
    return Mapped(value, (*value.shape[:axis], length, *value.shape[axis + 1 :]), maps)


def narrowed(value: Value, axis: int, start: int, length: int) -> Value:
    return value if length == value.shape[axis] else along(value, axis, length, start)


def padded(value: Value, axis: int, before: int, after: int, mode: str = "constant", fill: complex = 0) -> Value:
    """A negative count cuts."""
    length = value.shape[axis] + before + after
    if before <= 0 and after <= 0:
        return narrowed(value, axis, -before, length)
    result = along(value, axis, length, -before, boundary=BOUNDARIES[mode])
    return result if fill == 0 else where_inside(result, axis, before, value.shape[axis], fill)


def where_inside(value: Value, axis: int, start: int, length: int, other: Operand) -> Value:
    """`value` for so many elements along the axis, and `other` around them."""
    ones = Constant(1, tuple([length if own == axis else 1 for own in range(len(value.shape))]), "float32")
    inside = along(ones, axis, value.shape[axis], -start, boundary=Boundary.ZERO)
    return converted(_arithmetic_for(value)(Code.SELECT, inside, value, other), value.dtype)


def rearranged(value: Value, shape: Sequence[int], axes: Sequence[int | None]) -> Value:
    """`axes` says which of its own each of the source's is, if any. The source is broadcast along the others."""
    pairs = zip(axes, value.shape, strict=True)
    return Mapped(
        value, shape, [AxisMap(() if axis is None or length == 1 else ((axis, 1),)) for axis, length in pairs]
    )


def permuted(value: Value, order: Sequence[int]) -> Value:
    return rearranged(value, [value.shape[axis] for axis in order], [order.index(axis) for axis in range(len(order))])


def moved(value: Value, source: int, destination: int) -> Value:
    order = [axis for axis in range(len(value.shape)) if axis != source]
    order.insert(destination, source)
    return permuted(value, order)


def expanded(value: Value, shape: Sequence[int]) -> Value:
    return rearranged(value, shape, range(len(shape) - len(value.shape), len(shape)))


def framed(value: Value, axis: int, size: int, hop: int) -> Value:
    """The axis counts the frames, and a new last one runs within a frame."""
    rank = len(value.shape)
    maps = [AxisMap(((own, hop), (rank, 1)) if own == axis else ((own, 1),)) for own in range(rank)]
    return Mapped(
        value, (*value.shape[:axis], (value.shape[axis] - size) // hop + 1, *value.shape[axis + 1 :], size), maps
    )


def merged(value: Value, axis: int) -> Value:
    """That axis and the next."""
    return Merged(value, axis, axis + 1)


def overlap_added(frames: Value, axis: int, hop: int) -> Value:
    """The way back from `framed`. Each stretch of `hop` points is the sum of the frames that reach into it."""
    *shape, size = frames.shape
    rank, length = len(shape), (shape[axis] - 1) * hop + size
    maps = [AxisMap(((own + 1 + (own > axis), 1),)) for own in range(rank)]
    maps[axis] = AxisMap(((axis + 1, 1), (0, -1)), 0, Boundary.ZERO)
    maps.append(AxisMap(((0, hop), (axis + 2, 1)), 0, Boundary.ZERO))
    stretches = (*shape[:axis], math.ceil(length / hop), hop, *shape[axis + 1 :])
    summed = Summed(Mapped(frames, (math.ceil(size / hop), *stretches), maps), (0,), starts_plan=True)
    return narrowed(merged(rearranged(summed, stretches, [None, *range(rank + 1)]), axis), axis, 0, length)


def transformed(value: Value, request: Request) -> Value:
    """Of up to three axes. The result has 32 bits at least."""
    for axis, length in enumerate(request.read_shape(value.shape)):
        value = padded(value, axis, 0, length - value.shape[axis])
    *others, last = request.axes
    start, end = _filled_part(value, last, {}) if others else (0, 0)
    if request.kind in (C2C, C2R) and is_sparse(value, request, end - start):
        rest = transformed(narrowed(value, last, start, end - start), part_of(request, slice(-1)))
        value, request = padded(rest, last, start, value.shape[last] - end), part_of(request, slice(-1, None))
    return Transformed(value, request, result_type_of(request, value.dtype))


def between_walls(value: Value, walls: Walls) -> Value:
    return BetweenWalls(padded(value, walls.axis, 0, walls.length - value.shape[walls.axis]), walls)


def is_sparse(value: Value, request: Request, count: int) -> bool:
    """Whether the last axis takes a plan of its own, if only so many of its elements are needed, or are not 0."""
    # Three axes take two trips anyway.
    factor = 2 if len(request.axes) > 2 else 4
    return 0 < factor * count <= value.shape[request.axes[-1]] and value.size() >= LEAST_SPLIT_POINTS


def part_of(request: Request, axes: slice) -> Request:
    """The transform of some of its axes."""
    own = request._replace(axes=request.axes[axes], lengths=request.lengths[axes])
    return own if request.axes[-1] in own.axes else own._replace(kind=C2C)


def _filled_part(value: Value, axis: int, known: dict[tuple[Value, int], tuple[int, int]]) -> tuple[int, int]:
    """Outside it, the value is known to be 0."""
    length = value.shape[axis]
    if _is_zero(value):
        return length, 0
    if isinstance(value, Mapped) and value.sources:
        for source_axis, own in enumerate(value.maps):
            if own.weights == ((axis, 1),) and own.boundary in (None, Boundary.ZERO):
                start, end = _filled_part(value.sources[0], source_axis, known)
                return max(start - own.start, 0), min(end - own.start, length)
    adds = isinstance(value, Pointwise) and value.code in (None, Code.ADD, Code.SELECT, Code.MULTIPLY)
    if isinstance(value, Pointwise) and adds and value.sources and (value, axis) not in known:
        terms = value.sources[1:] if value.code == Code.SELECT else value.sources
        # Another factor may be infinite.
        if value.code == Code.MULTIPLY and _is_made_of_constants(terms[1]):
            terms = terms[:1]
        parts = [
            _filled_part(own, axis, known) if own.shape[axis] == length or _is_zero(own) else (0, length)
            for own in terms
        ]
        known[value, axis] = min(start for start, _ in parts), max(end for _, end in parts)
    return known.get((value, axis), (0, length))


def _is_made_of_constants(value: Value) -> bool:
    if isinstance(value, Constant):
        return math.isfinite(value.constant)
    chooses = isinstance(value, Mapped) or (isinstance(value, Pointwise) and value.code in (None, Code.SELECT))
    return chooses and bool(value.sources) and all(map(_is_made_of_constants, value.sources))


def summed(value: Value, axes: Shape, keeps_axes: bool) -> Value:
    result = Summed(value, axes)
    kept = [axis for axis in range(len(value.shape)) if axis not in axes]
    places = [kept.index(axis) if axis in kept else None for axis in range(len(value.shape))]
    return result if keeps_axes else rearranged(result, [value.shape[axis] for axis in kept], places)
