"""The transform as an operator with derivatives, for autograd, torch.func and torch.compile."""

from collections.abc import Callable
from typing import Any

import torch

from onetrip.execution import execute
from onetrip.framework import Array, Framework
from onetrip.request import C2R, R2C, Arguments, Request, Shape, resolve

_NAME = "onetrip::transform"

Transform = Callable[[Array, Request], Array]


def register(framework: Framework, shaped_like_result: Transform) -> None:
    schema = "(Tensor x, int kind, bool inverse, int[] axes, SymInt[] lengths, float power) -> Tensor"
    torch.library.define(_NAME, schema, tags=(torch.Tag.needs_fixed_stride_order,))
    torch.library.impl(_NAME, "default", lambda tensor, *fields: execute(framework, _request_of(*fields), tensor))
    torch.library.register_fake(_NAME, lambda tensor, *fields: shaped_like_result(tensor, _request_of(*fields)))
    torch.library.register_autograd(
        _NAME,
        lambda ctx, gradient: (_pulled_back(ctx, gradient, traced), *[None] * len(Request._fields)),
        setup_context=lambda ctx, inputs, output: _remember(ctx, inputs[0], _request_of(*inputs[1:])),
    )


def traced(tensor: Array, request: Request) -> Array:
    kind, inverse, axes, lengths, power = request
    if any(isinstance(length, torch.Tensor) for length in lengths):
        raise NotImplementedError(
            "torch.jit.trace cannot follow a transform's length; give n or s, or use torch.export"
        )
    return torch.ops.onetrip.transform(tensor, kind, inverse, list(axes), list(lengths), power)


def transformable(tensor: Array, request: Request) -> Array:
    """Also has the forward derivative and vmap, with which torch.compile would refuse it."""
    # torch.func would take a tuple apart, and look in it for tensors.
    return _Transformable.apply(tensor, lambda: request)


class _Recorded(torch.autograd.Function):  # type: ignore[misc]
    """Plain backpropagation, for a fraction of the host time that the other two forms take."""

    @staticmethod
    def forward(ctx: Any, tensor: Array, asked: Request | Arguments, framework: Framework) -> Array:
        ctx.call = asked, tensor.shape, tensor.is_complex(), framework
        return execute(framework, asked, tensor)

    @staticmethod
    def backward(ctx: Any, gradient: Array) -> tuple[Array, None, None]:
        return _pulled_back(ctx, gradient, lambda x, request: ctx.call[3].transform(request, x, None)), None, None


# Function.apply first spends microseconds on torch.func, which the caller has ruled out.
recorded: Callable[[Array, Request | Arguments, Framework], Array] = super(torch.autograd.Function, _Recorded).apply


class _Transformable(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(tensor: Array, request: Callable[[], Request]) -> Array:
        return traced(tensor, request())

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Array, Callable[[], Request]], output: Array) -> None:
        _remember(ctx, inputs[0], inputs[1]())

    @staticmethod
    def backward(ctx: Any, gradient: Array) -> tuple[Array, None]:
        return _pulled_back(ctx, gradient, transformable), None

    @staticmethod
    def jvp(ctx: Any, tangent: Array, _: None) -> Array:
        return transformable(tangent, ctx.call[0])

    @staticmethod
    def vmap(info: Any, places: tuple[int, None], tensor: Array, request: Callable[[], Request]) -> tuple[Array, int]:
        shifted = request()._replace(axes=tuple(axis + 1 for axis in request().axes))
        return transformable(tensor.movedim(places[0], 0), shifted), 0


def _request_of(kind: int, inverse: bool, axes: list[int], lengths: list[int], power: float) -> Request:
    return Request(kind, inverse, tuple(axes), tuple(lengths), power)


def _remember(ctx: Any, tensor: Array, asked: Request | Arguments) -> None:
    ctx.call = asked, tensor.shape, tensor.is_complex()


def _pulled_back(ctx: Any, gradient: Array, transform: Transform) -> Array:
    asked, shape, was_complex = ctx.call[:3]
    request = resolve(asked, shape)
    if request.kind == R2C:
        gradient = gradient * _bin_weights(request, gradient, paired=0.5)
    gradient = transform(gradient, request.adjoint())
    if request.kind == C2R:
        gradient = gradient * _bin_weights(request, gradient, paired=2.0)
    return resized(gradient if was_complex else torch.real(gradient), shape)


def _bin_weights(request: Request, spectrum: Array, paired: float) -> Array:
    """C2R counts each bin twice, for its mirror image, except the first and the Nyquist bin."""
    axis, length = request.axes[-1], request.lengths[-1]
    weights = torch.ones(length // 2 + 1, dtype=spectrum.real.dtype, device=spectrum.device)
    weights[1 : (length + 1) // 2].fill_(paired)
    return weights.reshape(-1, *[1] * (spectrum.ndim - axis - 1))


def resized(tensor: Array, shape: Shape) -> Array:
    """Padding has no gradient to receive, and what was cut off gets zeros."""
    if tensor.shape == shape:
        return tensor
    growth = [wanted - present for wanted, present in zip(shape, tensor.shape, strict=True)]
    return torch.nn.functional.pad(tensor, [side for after in reversed(growth) for side in (0, after)])
