"""The strides that PyTorch gives the result of an FFT on a GPU. A program may depend on them, as `view` does.

PyTorch runs one or more plans of cuFFT. Each writes without gaps, and with its own axes innermost.
"""

from collections.abc import Sequence

from onetrip.request import C2C, R2C, Request, Shape
from onetrip.views import dense_strides

_AXES_OF_A_PLAN = 3


def result_strides(request: Request, shape: Shape, strides: Shape, is_aligned: bool) -> Shape:
    """`is_aligned` says whether real input lies where a complex number could."""
    axes, result = request.axes, request.result_shape(shape)
    if request.kind == C2C:
        return _after_complex_plans(result, strides, axes)
    others, halved = axes[:-1], axes[-1]
    is_one_plan = len(axes) <= _AXES_OF_A_PLAN and axes[:2] != (0, 1)
    if request.kind == R2C:
        if not is_aligned:
            strides = dense_strides(shape, [*(axis for axis in range(len(shape)) if axis != halved), halved])
        if is_one_plan:
            return _after_plan(result, strides, axes)
        return _after_complex_plans(result, _after_plan(result, strides, (halved,)), others)
    if is_one_plan:
        return _after_plan(result, dense_strides(shape, range(len(shape))), axes)
    return _after_plan(result, _after_complex_plans(shape, strides, others), (halved,))


def _after_complex_plans(shape: Shape, strides: Shape, axes: Sequence[int]) -> Shape:
    while axes:
        axes = _outermost_first(axes, strides)
        strides, axes = _after_plan(shape, strides, axes[-_AXES_OF_A_PLAN:]), axes[:-_AXES_OF_A_PLAN]
    return strides


def _after_plan(shape: Shape, strides: Shape, axes: Sequence[int]) -> Shape:
    # Equal strides keep the order that std::partition leaves, which fills each hole in front from the back.
    batch = [axis for axis in range(len(shape)) if axis not in axes]
    partitioned = [batch.pop() if place in axes else place for place in range(len(batch))]
    return dense_strides(shape, [*_outermost_first(partitioned, strides), *axes])


def _outermost_first(axes: Sequence[int], strides: Shape) -> list[int]:
    return sorted(axes, key=lambda axis: -strides[axis])
