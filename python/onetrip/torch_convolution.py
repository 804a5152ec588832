"""Backpropagation through the fused convolution."""

from typing import Any

import torch

from onetrip.convolution import convolved, transforms_for
from onetrip.framework import Array, Framework
from onetrip.request import Window
from onetrip.torch_operator import resized


class RecordedConvolution(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, signals: Array, taps: Array, axis: int, window: Window, framework: Framework) -> Array:
        # Each one's gradient needs only the other.
        needs_signals, needs_taps = ctx.needs_input_grad[:2]
        ctx.save_for_backward(signals if needs_taps else None, taps if needs_signals else None)
        ctx.shapes, ctx.taps_type = (signals.shape, taps.shape), taps.dtype
        ctx.axis, ctx.window, ctx.framework = axis, window, framework
        # Autograd forbids changing a view that leaves this function.
        return convolved(framework, signals, taps, axis, window).detach()

    @staticmethod
    def backward(ctx: Any, gradient: Array) -> tuple[Array, Array, None, None, None]:
        signals, taps = ctx.saved_tensors
        of_signals = None if taps is None else _signals_gradient(ctx, gradient, taps)
        of_taps = None if signals is None else _taps_gradient(ctx, gradient, signals)
        return of_signals, of_taps, None, None, None


def _signals_gradient(ctx: Any, gradient: Array, taps: Array) -> Array:
    """Another fused convolution, with the taps mirrored about the window's start."""
    axis, (period, start, _), shape = ctx.axis, ctx.window, ctx.shapes[0]
    padded = resized(taps, (*taps.shape[:axis], period, *taps.shape[axis + 1 :]))
    mirrored = padded.flip(axis).roll(start + 1, axis).conj_physical()
    return ctx.framework.convolve(gradient, mirrored, axis, Window(period, 0, shape[axis])).sum_to_size(shape)


def _taps_gradient(ctx: Any, gradient: Array, signals: Array) -> Array:
    """A correlation. The signals that share a filter add up as spectra, so only the sums are transformed back."""
    axis, (period, start, _), shape = ctx.axis, ctx.window, ctx.shapes[1]
    forward, inverse = transforms_for(ctx.framework.dtype(signals))
    first, second = (forward(array.to(ctx.taps_type), period, axis) for array in (gradient, signals))
    sums = (first * second.conj()).sum_to_size(*shape[:axis], first.shape[axis], *shape[axis + 1 :])
    return inverse(sums, period, axis).roll(start, axis).narrow(axis, 0, shape[axis])
