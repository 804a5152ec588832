"""Orders the transforms and redistributions of an array that is sharded over ranks. It needs no framework."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

from onetrip.request import C2C, C2R, R2C, Request, Shape


class Sharding(NamedTuple):
    """For each dimension of the mesh: its ranks, and the axis that they split, or None where they hold the same."""

    ranks: Shape
    axes: tuple[int | None, ...]

    def parts(self, axis: int) -> int:
        return math.prod(ranks for ranks, own in zip(self.ranks, self.axes, strict=True) if own == axis)


def stages_of(request: Request, shape: Shape, sharding: Sharding) -> Iterator[tuple[Sharding, Request]]:
    """Each stage redistributes, unless the array is sharded so already, and then transforms axes that are whole."""
    lengths, pending = dict(zip(request.axes, request.lengths, strict=True)), list(request.axes)
    halved = None if request.kind == C2C else request.axes[-1]
    if not pending:
        yield sharding, request
    while pending:
        if not _ready(request.kind, halved, pending, sharding):
            wanted = halved if request.kind == R2C and halved in pending else pending[0]
            sharding = with_whole(sharding, shape, (wanted,), avoided=pending)
        axes = _ready(request.kind, halved, pending, sharding)
        kind = request.kind if halved in axes else C2C
        stage = request._replace(kind=kind, axes=axes, lengths=tuple(lengths[axis] for axis in axes))
        yield sharding, stage
        shape, pending = stage.result_shape(shape), [axis for axis in pending if axis not in axes]


def with_whole(sharding: Sharding, shape: Shape, whole: Shape, avoided: Collection[int] = ()) -> Sharding:
    """The ranks that split those axes split others instead."""
    for place, (ranks, split) in enumerate(zip(sharding.ranks, sharding.axes, strict=True)):
        if split not in whole or ranks == 1:
            continue
        costs = []
        for axis, length in enumerate(shape):
            if axis not in whole and length != 1:
                parts = sharding.parts(axis)
                largest_share = -(-length // (parts * ranks)) * parts / max(length, 1)
                # PyTorch redistributes an axis that is split twice by gathering along one dimension of the mesh.
                costs.append((parts > 1, length < ranks, axis in avoided, largest_share, axis))
        if not costs:
            raise NotImplementedError(
                f"axis {split} of the shape {tuple(shape)} is sharded, and no other axis can be sharded while it is "
                "transformed. If one rank can hold the whole array, redistribute it to Replicate() first"
            )
        sharding = sharding._replace(axes=(*sharding.axes[:place], min(costs)[-1], *sharding.axes[place + 1 :]))
    return sharding


def _ready(kind: int, halved: int | None, pending: list[int], sharding: Sharding) -> Shape:
    """The halved axis meets the real data, so it comes in the first stage or in the last."""
    whole = [axis for axis in pending if sharding.parts(axis) == 1]
    if kind == R2C and halved in pending and halved not in whole:
        return ()
    return tuple(axis for axis in whole if kind != C2R or axis != halved or whole == pending)
