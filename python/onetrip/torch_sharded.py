"""Transforms and convolves a DTensor through its local shards. All communication, and its derivative, is PyTorch's."""

import sys
from collections.abc import Callable
from typing import Any

import torch

from onetrip.framework import Array, Framework
from onetrip.request import Request, Shape
from onetrip.sharding import Sharding, stages_of, with_whole
from onetrip.views import dense_strides

# Importing it takes a second, and a program that has a DTensor has done so.
_MODULE = "torch.distributed.tensor"


def is_sharded(tensor: Array) -> bool:
    return type(tensor) is not torch.Tensor and isinstance(tensor, getattr(sys.modules.get(_MODULE), "DTensor", ()))


def transformed(framework: Framework, request: Request, array: Array) -> Array:
    mesh, shape = array.device_mesh, tuple(array.shape)
    local, sharding = _taken_apart(array)
    # A call that cannot be done is refused before anything is sent.
    for wanted, stage in list(stages_of(request, shape, sharding)):
        local = framework.transform(stage, _moved(local, mesh, shape, sharding, wanted), None)
        shape, sharding = stage.result_shape(shape), wanted
    return _put_together(local, mesh, shape, sharding)


def convolved(convolve: Callable[[Array, Array], Array], signals: Array, taps: Array, axes: Shape) -> Array:
    """`convolve` takes local tensors. A tensor that is no DTensor counts as the same on every rank."""
    mesh = (signals if is_sharded(signals) else taps).device_mesh
    if is_sharded(taps) and taps.device_mesh != mesh:
        raise ValueError(f"the taps are on {taps.device_mesh}, and the signal on {mesh}")
    replicated = Sharding(tuple(mesh.shape), (None,) * mesh.ndim)
    operands = [(own, *(_taken_apart(own) if is_sharded(own) else (own, replicated))) for own in (signals, taps)]
    broadcast = [other if own == 1 else own for own, other in zip(signals.shape, taps.shape, strict=True)]
    wanted = with_whole(operands[0 if is_sharded(signals) else 1][2], tuple(broadcast), axes)

    shards = []
    for whole, local, sharding in operands:
        shape = tuple(whole.shape)
        own = wanted._replace(axes=tuple(None if axis is None or shape[axis] == 1 else axis for axis in wanted.axes))
        # Where ranks share an operand and have different parts of the result, its gradient is the sum of theirs.
        sums = [axis is None and other is not None for axis, other in zip(own.axes, wanted.axes, strict=True)]
        shards.append(_moved(local, mesh, shape, sharding, own, sums))
    result = convolve(*shards)
    shape = tuple(broadcast[axis] if wanted.parts(axis) > 1 else own for axis, own in enumerate(result.shape))
    return _put_together(result, mesh, shape, wanted)


def _taken_apart(array: Array) -> tuple[Array, Sharding]:
    api, mesh = sys.modules[_MODULE], array.device_mesh
    if mesh.get_coordinate() is None:
        raise ValueError(f"this rank is no part of {mesh}, so it has nothing to transform")
    if any(own.is_partial() for own in array.placements):
        array = array.redistribute(mesh, [api.Replicate() if own.is_partial() else own for own in array.placements])
    for own in array.placements:
        if type(own) not in (api.Shard, api.Replicate):
            raise NotImplementedError(f"onetrip takes the placements Shard, Replicate and Partial, and not {own!r}")
    axes = tuple(own.dim % array.ndim if own.is_shard() else None for own in array.placements)
    sharding = Sharding(tuple(mesh.shape), axes)
    return _LocalShard.apply(array, sharding), sharding


class _LocalShard(torch.autograd.Function):  # type: ignore[misc]
    """to_local() misstates the strides of an unevenly sharded gradient, and PyTorch then gathers it to mend them."""

    @staticmethod
    def forward(ctx: Any, array: Array, sharding: Sharding) -> Array:
        ctx.whole = array.device_mesh, tuple(array.shape), sharding
        return array.to_local().detach()

    @staticmethod
    def backward(ctx: Any, gradient: Array) -> tuple[Array, None]:
        return _put_together(gradient, *ctx.whole), None


def _put_together(local: Array, mesh: Any, shape: Shape, sharding: Sharding) -> Array:
    # All ranks must state the same strides, and a thin shard does not tell the order of its axes.
    strides = dense_strides(shape, range(len(shape)))
    return sys.modules[_MODULE].DTensor.from_local(
        local.contiguous(), mesh, _placements(sharding), run_check=False, shape=torch.Size(shape), stride=strides
    )


def _moved(
    local: Array, mesh: Any, shape: Shape, sharding: Sharding, wanted: Sharding, sums: list[bool] | None = None
) -> Array:
    """`sums` marks the dimensions of the mesh along which the gradient is added up."""
    if wanted == sharding and not any(sums or ()):
        return local
    # Not every collective takes complex numbers.
    if local.is_complex():
        parts = _moved(torch.view_as_real(local.resolve_conj()), mesh, (*shape, 2), sharding, wanted, sums)
        return torch.view_as_complex(parts.contiguous())
    placements = _placements(wanted)
    gradient = [sys.modules[_MODULE].Partial() if sums and sums[at] else own for at, own in enumerate(placements)]
    return _put_together(local, mesh, shape, sharding).redistribute(mesh, placements).to_local(grad_placements=gradient)


def _placements(sharding: Sharding) -> list[Any]:
    api = sys.modules[_MODULE]
    return [api.Replicate() if axis is None else api.Shard(axis) for axis in sharding.axes]
