"""The operator onetrip::between_walls, a cosine or sine transform along one axis, and its derivatives."""

import math
from collections.abc import Callable
from typing import Any

import torch

from onetrip.composing import composed
from onetrip.framework import Array, Framework
from onetrip.torch_operator import (
    Derivatives,
    define_operator,
    define_traced_form,
    empty_beside,
    outer_tangents,
    resized,
    traced_lengths,
)
from onetrip.views import View, dense_like
from onetrip.walls import DCT1, DST1, Walls, along_walls


def define(framework: Framework) -> None:
    def result_view(x: Array, *fields: Any) -> View:
        walls, given = Walls(*fields), framework.view(framework.layout(x))
        shape = (*given.shape[: walls.axis], walls.length, *given.shape[walls.axis + 1 :])
        return dense_like(given._replace(shape=shape), shape, given.dtype)

    def computed(x: Array, *fields: Any) -> Array:
        if x.numel() == 0:
            return empty_beside(x, result_view(x, *fields)).zero_()
        return composed(framework, along_walls, (Walls(*fields),), x)

    define_operator(
        "between_walls(Tensor x, int basis, bool orthogonalize, int axis, SymInt length, float power) -> Tensor",
        computed=computed,
        result_view=result_view,
        differentiated=lambda below, x, *fields: _BetweenWalls.apply(x, Walls(*fields), below),
        batched=lambda x, *fields: dispatched(x, Walls(*fields)._replace(axis=fields[2] + 1)),
    )
    define_traced_form(
        "traced_between_walls(Tensor x, int basis, bool orthogonalize, int axis, float power, Tensor[] length)"
        " -> Tensor",
        lambda x, basis, orthogonalize, axis, power, length: dispatched(
            x, Walls(basis, orthogonalize, axis, int(length[0]), power)
        ),
    )


def dispatched(tensor: Array, walls: Walls) -> Array:
    if traced := traced_lengths([walls.length]):
        return torch.ops.onetrip.traced_between_walls(tensor, *walls[:3], walls.power, traced)
    return torch.ops.onetrip.between_walls.default(tensor, *walls)


class _BetweenWalls(Derivatives):
    @staticmethod
    def forward(ctx: Any, tensor: Array, walls: Walls, compute: Callable[[], Array]) -> Array:
        ctx.call = walls, tensor.shape
        return compute()

    @staticmethod
    def backward(ctx: Any, gradient: Array) -> tuple[Array, None, None]:
        """The transpose is the orthogonalized inverse, between the weights that `orthogonalize` would have undone."""
        walls, shape = ctx.call
        if walls.basis == DCT1 or walls.number() == 2:
            gradient = _weighted(gradient, walls, math.sqrt(2))
        gradient = dispatched(gradient, walls.inverse()._replace(orthogonalize=True))
        if walls.basis == DCT1 or walls.number() == 3:
            gradient = _weighted(gradient, walls, math.sqrt(0.5))
        return resized(gradient, shape), None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Array, *_: None) -> Array:
        with outer_tangents():
            return dispatched(tangent, ctx.call[0])


def _weighted(tensor: Array, walls: Walls, weight: float) -> Array:
    """At the ends that `orthogonalize` concerns, unless it is set."""
    if walls.orthogonalize:
        return tensor
    first, last, later_axes = (
        int(walls.basis < DST1),
        int(walls.basis == DCT1 or walls.basis > DST1),
        tensor.ndim - walls.axis - 1,
    )
    others = torch.ones(
        (walls.length - first - last, *[1] * later_axes), dtype=tensor.dtype.to_real(), device=tensor.device
    )
    return tensor * torch.constant_pad_nd(others, (*[0, 0] * later_axes, first, last), weight)
