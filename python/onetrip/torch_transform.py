"""The operator onetrip::transform, and the transform's derivatives."""

from collections.abc import Callable
from typing import Any

import torch

from onetrip.execution import execute
from onetrip.framework import Array, Framework
from onetrip.request import C2R, R2C, Arguments, Request, Shape, resolve
from onetrip.schedule import result_of
from onetrip.torch_operator import (
    Derivatives,
    define_operator,
    define_traced_form,
    outer_tangents,
    resized,
    traced_lengths,
)


def define(framework: Framework) -> None:
    # Saved models hold calls of this form.
    define_operator(
        "transform(Tensor x, int kind, bool inverse, int[] axes, SymInt[] lengths, float power) -> Tensor",
        computed=lambda x, *fields: execute(framework, _request_of(*fields), x),
        result_view=lambda x, *fields: result_of(
            _request_of(*fields), framework.view(framework.layout(x)), framework.promotions
        ),
        differentiated=lambda below, x, *fields: recorded(x, _request_of(*fields), framework, below),
        batched=lambda x, kind, inverse, axes, *rest: dispatched(x, kind, inverse, [axis + 1 for axis in axes], *rest),
    )
    define_traced_form(
        "traced_transform(Tensor x, int kind, bool inverse, int[] axes, float power, Tensor[] lengths) -> Tensor",
        lambda x, kind, inverse, axes, power, lengths: dispatched(
            x, kind, inverse, axes, tuple(map(int, lengths)), power
        ),
    )


def dispatched(tensor: Array, kind: int, inverse: bool, axes: Any, lengths: Shape, power: float) -> Array:
    if traced := traced_lengths(lengths):
        return torch.ops.onetrip.traced_transform(tensor, kind, inverse, list(axes), power, traced)
    return torch.ops.onetrip.transform.default(tensor, kind, inverse, list(axes), list(lengths), power)


class _Transform(Derivatives):
    @staticmethod
    def forward(
        ctx: Any, tensor: Array, asked: Request | Arguments, framework: Framework, compute: Callable[..., Array]
    ) -> Array:
        ctx.call = framework, asked, tensor.shape, tensor.is_complex()
        return compute(framework, asked, tensor)

    @staticmethod
    def backward(ctx: Any, gradient: Array) -> tuple[Array, None, None, None]:
        framework, asked, shape, was_complex = ctx.call
        request = resolve(asked, shape)
        if request.kind == R2C:
            gradient = gradient * _bin_weights(request, gradient, paired=0.5)
        gradient = framework.transform(request.adjoint(), gradient, None)
        if request.kind == C2R:
            gradient = gradient * _bin_weights(request, gradient, paired=2.0)
        return resized(gradient if was_complex else torch.real(gradient), shape), None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Array, *_: None) -> Array:
        asked, shape = ctx.call[1:3]
        with outer_tangents():
            return dispatched(tangent, *resolve(asked, shape))


recorded = _Transform.apply


def _request_of(kind: int, inverse: bool, axes: list[int], lengths: list[int], power: float) -> Request:
    return Request(kind, inverse, tuple(axes), tuple(lengths), power)


def _bin_weights(request: Request, spectrum: Array, paired: float) -> Array:
    """C2R counts each bin twice, for its mirror image, except the first and the Nyquist bin."""
    length, later_axes = request.lengths[-1], spectrum.ndim - request.axes[-1] - 1
    # Nothing is changed in place, which torch.func.linearize would lose.
    shape = ((length - 1) // 2, *[1] * later_axes)
    pairs = torch.full(shape, paired, dtype=spectrum.dtype.to_real(), device=spectrum.device)
    return torch.constant_pad_nd(pairs, (*[0, 0] * later_axes, 1, length // 2 - shape[0]), 1.0)
