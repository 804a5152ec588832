"""Turns a request on a view into descriptions for the library. It needs no GPU and no framework."""

import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

from onetrip.fusion import ELEMENTS, Boundary, Code, Form, FusedArray, Fusion, Index, Operation
from onetrip.request import C2C, C2R, R2C, Request, Shape
from onetrip.views import NUMBER_TYPES, NumberType, View, dense_like, is_complex

MAX_RANK = 3
MAX_BATCH_RANK = 4

# The arrays that a step can read or write.
SOURCE, RESULT, SPARE = 0, 1, 2


class Axis(NamedTuple):
    length: int
    input_stride: int
    output_stride: int


class Description(NamedTuple):
    """An onetrip_transform, and what else its plan is made from."""

    kind: int
    precision: int
    in_place: bool
    axes: tuple[Axis, ...]
    batch_axes: tuple[Axis, ...]
    input_lengths: Shape = ()  # where the library pads the input
    fusion: Fusion | None = None
    ordinary_edges: bool = False
    bases: Shape = ()
    orthogonalize: bool = False


class Step(NamedTuple):
    """One plan, executed once for each pair of byte offsets into the two arrays."""

    description: Description
    reads: int
    writes: int
    offsets: tuple[tuple[int, int], ...]
    inverse: bool
    scale: float


class Schedule(NamedTuple):
    """Where the library cannot read the input as it is, the source is a copy of it that lies as `staged` does."""

    staged: View | None
    spare: View | None
    result: View
    steps: tuple[Step, ...]


def number_type_of(dtype: str, promotions: Mapping[str, str]) -> NumberType:
    number_type = NUMBER_TYPES.get(promotions.get(dtype, dtype))
    if number_type is None:
        raise TypeError(f"onetrip does not support the type {dtype}")
    return number_type


def result_of(request: Request, given: View, promotions: Mapping[str, str]) -> View:
    number_type = number_type_of(given.dtype, promotions)
    if request.kind == R2C and is_complex(given.dtype):
        raise TypeError(f"a transform of real data was given {given.dtype}")
    dtype = number_type.real if request.kind == C2R else number_type.complex
    return dense_like(given, request.result_shape(given.shape), dtype)


def schedule_of(
    request: Request, given: View, promotions: Mapping[str, str], out: View | None = None, in_place: bool = False
) -> Schedule:
    """`promotions` names the type in which the framework computes each that the library lacks."""
    result = out or result_of(request, given, promotions)
    if 0 in result.shape:
        return Schedule(None, None, result, ())
    number_type = NUMBER_TYPES[result.dtype]
    read_type = number_type.real if request.kind == R2C else number_type.complex
    read_shape = request.read_shape(given.shape)
    present = tuple(map(min, read_shape, given.shape))
    # A plan reads at least one element along each axis.
    is_empty = 0 in present
    needs_copy = is_empty or given.dtype not in ELEMENTS
    staged = dense_like(given, read_shape if is_empty else present, read_type) if needs_copy else None
    source = staged or given._replace(shape=present)

    groups = _groups_of(request)
    spare = None
    if request.kind == C2R and len(groups) > 1:
        spare = dense_like(given, _grown(source.shape, read_shape, request.axes[:-MAX_RANK]), read_type)
    # The real signal of a conjugated spectrum is that of the spectrum itself, in the other direction.
    inverse = request.inverse != (source.conjugated and request.kind == C2R)
    lengths = dict(zip(request.axes, request.lengths, strict=True))
    steps = []
    reads, read, sign = SOURCE, source, -1 if source.negated else 1
    for kind, axes in groups:
        writes, whole = (SPARE, spare) if spare and kind == C2C else (RESULT, result)
        # Each step pads its own axes, and leaves the others as short as it finds them.
        written = whole._replace(shape=_grown(read.shape, whole.shape, axes))
        own = {axis: lengths[axis] for axis in axes}
        description, offsets = describe(kind, own, read, written, reads == writes or (in_place and not staged))
        if any(read.shape[axis] < read_shape[axis] for axis in axes):
            description = description._replace(input_lengths=tuple(read.shape[axis] for axis in axes))
        conjugates = read.conjugated and request.kind != C2R
        if conjugates or (reads == SOURCE and read.dtype != read_type):
            description = _converting(description, read.dtype, written.dtype, conjugates)
        scale = sign / math.prod(own.values()) ** request.power
        steps.append(Step(description, reads, writes, offsets, inverse, scale))
        reads, read, sign = writes, written, 1
    return Schedule(staged, spare, result, tuple(steps))


def describe(
    kind: int, lengths: Mapping[int, int], source: View, target: View, in_place: bool
) -> tuple[Description, tuple[tuple[int, int], ...]]:
    """Transforms the axes that have `lengths`. Batch axes past the library's limit become offsets."""
    axes = tuple(Axis(length, source.strides[axis], target.strides[axis]) for axis, length in lengths.items())
    every_axis = enumerate(zip(target.shape, source.strides, target.strides, strict=True))
    batches = _merged([Axis(*own) for axis, own in every_axis if axis not in lengths and own[0] > 1])
    batches.sort(key=lambda axis: -axis.length)
    loops = [
        [(i * axis.input_stride, i * axis.output_stride) for i in range(axis.length)]
        for axis in batches[MAX_BATCH_RANK:]
    ]
    offsets = tuple(
        (sum(at for at, _ in places) * source.element_bytes, sum(at for _, at in places) * target.element_bytes)
        for places in itertools.product(*loops)
    )
    precision = NUMBER_TYPES[target.dtype].precision
    return Description(kind, precision, in_place, axes or (Axis(1, 1, 1),), tuple(batches[:MAX_BATCH_RANK])), offsets


def _converting(plain: Description, source: str, target: str, conjugates: bool) -> Description:
    """The same as a fusion, whose load takes any type."""
    axes = (*plain.axes, *plain.batch_axes)
    indices = tuple(
        (
            Index(Form(0, tuple(int(own == place) for own in range(len(axes)))), Boundary.ZERO, length, length),
            axes[place].input_stride,
        )
        for place, length in enumerate(plain.input_lengths)
    )
    steps = tuple(0 if place < len(indices) else axis.input_stride for place, axis in enumerate(axes))
    arrays = (
        FusedArray(ELEMENTS[source], Form(0, steps), indices),
        FusedArray(ELEMENTS[target], Form(0, tuple(axis.output_stride for axis in axes)), ()),
    )
    load = (Operation(Code.LOAD), *[Operation(Code.CONJUGATE, (0,))] * conjugates)
    operations = (*load, Operation(Code.TRANSFORM, (len(load) - 1,)), Operation(Code.STORE, (len(load),), 1))
    lengths, rank = tuple(Axis(axis.length, 0, 0) for axis in axes), len(plain.axes)
    fusion = Fusion(operations, arrays)
    return Description(plain.kind, int(plain.precision == 1), False, lengths[:rank], lengths[rank:], fusion=fusion)


def _groups_of(request: Request) -> list[tuple[int, Shape]]:
    """The kind and axes of each step. The real step meets the real data, so it comes first or last."""
    last, others = request.axes[-MAX_RANK:], request.axes[:-MAX_RANK]
    real = [(request.kind, last)]
    rest = [(C2C, others[start : start + MAX_RANK]) for start in range(0, len(others), MAX_RANK)]
    return rest + real if request.kind == C2R else real + rest


def _grown(shape: Shape, whole: Shape, axes: Shape) -> Shape:
    return tuple(whole[axis] if axis in axes else length for axis, length in enumerate(shape))


def _merged(batches: list[Axis]) -> list[Axis]:
    merged: list[Axis] = []
    for axis in sorted(batches, key=lambda axis: abs(axis.output_stride)):
        inner = merged[-1] if merged else None
        if inner and axis[1:] == (inner.length * inner.input_stride, inner.length * inner.output_stride):
            merged[-1] = inner._replace(length=inner.length * axis.length)
        else:
            merged.append(axis)
    return merged
