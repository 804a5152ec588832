"""The Operations of a ready-made function on tensors, for autograd and the tools that trace."""

import weakref
from collections.abc import Sequence

import torch

from onetrip import torch_transform, torch_walls
from onetrip.framework import Array
from onetrip.overlap import require_overlap
from onetrip.request import Request
from onetrip.torch_operator import untraced

product, quotient, moved, narrowed = torch.mul, torch.div, torch.movedim, torch.narrow
between_walls = torch_walls.dispatched


def dtype(tensor: Array) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def converted(tensor: Array, name: str) -> Array:
    return tensor.to(getattr(torch, name))


def expanded(tensor: Array, shape: Sequence[int]) -> Array:
    return tensor.expand(shape)


def padded(tensor: Array, axis: int, before: int, after: int, mode: str = "constant", fill: float = 0) -> Array:
    if before <= 0 and after <= 0:
        return tensor.narrow(axis, -before, tensor.shape[axis] + before + after)
    if mode == "constant":
        return torch.constant_pad_nd(tensor, (*[0, 0] * (tensor.ndim - axis - 1), before, after), fill)
    # The other modes pad only the last of two or three axes.
    rows = torch.nn.functional.pad(tensor.reshape(-1, tensor.shape[-1]), (before, after), mode)
    return rows.view(*tensor.shape[:-1], -1)


def framed(tensor: Array, axis: int, size: int, hop: int) -> Array:
    return tensor.unfold(axis, size, hop)


def merged(tensor: Array, axis: int) -> Array:
    return tensor.flatten(axis, axis + 1)


def overlap_added(frames: Array, axis: int, hop: int) -> Array:
    *shape, size = frames.shape
    shape[axis] = (shape[axis] - 1) * hop + size
    return torch.ops.aten.unfold_backward(frames, shape, axis, size, hop)


def transformed(tensor: Array, request: Request) -> Array:
    return torch_transform.dispatched(tensor, *request)


# For each window that lives, the version and framing that passed last. A check waits for the GPU.
_passed: dict[int, tuple[int, ...]] = {}


def check_overlap(window: Array, *framing: int) -> None:
    state = () if window.is_inference() else (window._version, window.data_ptr(), window.numel(), *framing)
    if (state and _passed.get(id(window)) == state) or (window.is_cuda and torch.cuda.is_current_stream_capturing()):
        return
    require_overlap(window.detach().to("cpu", torch.complex128).resolve_conj().numpy(), *framing)
    if id(window) not in _passed:
        weakref.finalize(window, _passed.pop, id(window), None)
    _passed[id(window)] = state


def _checked_one(window: Array, *framing: int) -> Array:
    check_overlap(window, *framing)
    return window.new_ones(1)


# A graph keeps the check by using its result.
_LIBRARY = torch.library.Library("onetrip", "FRAGMENT")
_LIBRARY.define(
    "one_if_overlapping(Tensor window, SymInt size, SymInt hop, SymInt frames, SymInt start, SymInt length) -> Tensor"
)
_LIBRARY.impl("one_if_overlapping", untraced(_checked_one), "CompositeExplicitAutograd")
_LIBRARY.impl("one_if_overlapping", torch.library.fallthrough_kernel, "Autograd")
torch.library.register_fake(
    "onetrip::one_if_overlapping", lambda window, *_: window.new_empty(1, requires_grad=False), lib=_LIBRARY
)
