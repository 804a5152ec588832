"""The operator onetrip::convolve, and the convolution's derivatives, each of which is another convolution."""

from collections.abc import Callable
from typing import Any

import torch

from onetrip import torch_composed
from onetrip.convolution import Windows, convolution, convolved
from onetrip.framework import Array, Framework
from onetrip.request import LINEAR, Window
from onetrip.torch_operator import (
    Derivatives,
    define_operator,
    define_traced_form,
    lying_as,
    outer_tangents,
    resized,
    traced_lengths,
)
from onetrip.views import View, dense_like


def define(framework: Framework) -> None:
    # Saved models hold calls of this form.
    define_operator(
        "convolve(Tensor signals, Tensor taps, int axis, SymInt period, SymInt start, SymInt points) -> Tensor",
        computed=lambda x, taps, axis, *window: _computed(framework, x, taps, axis, Window(*window)),
        result_view=lambda x, taps, axis, period, start, points: _result_view(framework, x, taps, axis, points),
        differentiated=lambda below, x, taps, axis, *window: recorded(x, taps, axis, Window(*window), framework, below),
        batched=lambda x, taps, axis, *window: dispatched(x, taps, axis + 1, *window),
    )
    define_traced_form(
        "traced_convolve(Tensor signals, Tensor taps, int axis, Tensor[] window) -> Tensor",
        lambda x, taps, axis, window: dispatched(x, taps, axis, *map(int, window)),
    )


def dispatched(signals: Array, taps: Array, axis: int, *window: int) -> Array:
    if traced := traced_lengths(window):
        return torch.ops.onetrip.traced_convolve(signals, taps, axis, traced)
    return torch.ops.onetrip.convolve.default(signals, taps, axis, *window)


def detached(framework: Framework, signals: Array, taps: Array, axis: int, window: Window) -> Array:
    """For `recorded`. Autograd forbids changing a view that leaves a Function."""
    return convolved(framework, signals, taps, axis, window).detach()


def in_steps(options: tuple[Windows, str], signals: Array, taps: Array) -> Array:
    """Along one axis it pads to a power of two, so that signals of all lengths share a few plans."""
    ((axis, window), *others), dtype = options
    if window.period == LINEAR and not others:
        end = max(signals.shape[axis] + taps.shape[axis] - 1, window.start + window.points)
        period = 1 << (end - min(window.start, 0) - 1).bit_length()
        signals, taps = (torch_composed.padded(own, axis, 0, period - own.shape[axis]) for own in (signals, taps))
        options = ((axis, window._replace(period=period)),), dtype
    return convolution(torch_composed, options, signals, taps)


def _computed(framework: Framework, signals: Array, taps: Array, axis: int, window: Window) -> Array:
    """An operator's result is no view, and lies as compilers were told."""
    view = _result_view(framework, signals, taps, axis, window.points)
    return lying_as(convolved(framework, signals, taps, axis, window), view)


def _result_view(framework: Framework, signals: Array, taps: Array, axis: int, points: int) -> View:
    source = framework.view(framework.layout(signals))
    lengths = enumerate(zip(source.shape, taps.shape, strict=True))
    shape = tuple([points if place == axis else own if other == 1 else other for place, (own, other) in lengths])
    return dense_like(source, shape, source.dtype)


class _Convolution(Derivatives):
    @staticmethod
    def forward(
        ctx: Any,
        signals: Array,
        taps: Array,
        axis: int,
        window: Window,
        framework: Framework,
        compute: Callable[..., Array],
    ) -> Array:
        # Each one's gradient needs only the other.
        needs_signals, needs_taps = ctx.needs_input_grad[:2]
        ctx.save_for_backward(signals if needs_taps else None, taps if needs_signals else None)
        ctx.save_for_forward(signals, taps)
        ctx.set_materialize_grads(False)
        ctx.call, ctx.shapes, ctx.taps_type = (framework, axis, window), (signals.shape, taps.shape), taps.dtype
        return compute(framework, signals, taps, axis, window)

    @staticmethod
    def backward(ctx: Any, gradient: Array) -> tuple[Array, ...]:
        signals, taps = ctx.saved_tensors
        of_signals = of_taps = None
        if gradient is not None and taps is not None:
            of_signals = _correlated(ctx, gradient, taps, ctx.shapes[0])
        if gradient is not None and signals is not None:
            of_taps = _correlated(ctx, gradient.to(ctx.taps_type), signals.to(ctx.taps_type), ctx.shapes[1])
        return of_signals, of_taps, None, None, None, None

    @staticmethod
    def jvp(ctx: Any, of_signals: Array, of_taps: Array, *_: None) -> Array:
        _, axis, window = ctx.call
        with outer_tangents():
            signals, taps = (torch.ops.aten._fw_primal(tensor, 0) for tensor in ctx.saved_tensors)
            first, *others = (
                dispatched(x, h, axis, *window)
                for x, h in ((of_signals, taps), (signals, of_taps))
                if x is not None and h is not None
            )
            return sum(others, first)


recorded = _Convolution.apply


def _correlated(ctx: Any, gradient: Array, other: Array, shape: Any) -> Array:
    """The gradient of the operand of that shape: the result's gradient, convolved with the other one's mirror image."""
    framework, axis, (period, start, _) = ctx.call
    if period == LINEAR:
        mirrored, start = other.flip(axis), other.shape[axis] - 1 - start
    else:
        mirrored = resized(other, (*other.shape[:axis], period, *other.shape[axis + 1 :])).flip(axis).roll(1, axis)
    back = framework.convolve(gradient, mirrored.conj_physical(), axis, Window(period, start, shape[axis]))
    return back.sum_to_size(shape)
