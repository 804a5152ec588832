"""PyTorch as a Framework."""

import functools
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from typing import Any

import torch

from onetrip import torch_composed, torch_convolution, torch_sharded, torch_transform, torch_walls
from onetrip.composing import composed
from onetrip.convolution import convolution, convolved
from onetrip.execution import execute, require_fit
from onetrip.framework import INTEGERS, Array, Framework
from onetrip.request import Arguments, Request, Window, resolve
from onetrip.torch_operator import below_autograd, is_plain, lying_as
from onetrip.views import View, dense_like

_NAMES = {dtype: str(dtype).removeprefix("torch.") for dtype in vars(torch).values() if isinstance(dtype, torch.dtype)}
_DTYPES = {name: dtype for dtype, name in _NAMES.items()}
# torch.compile's own code allocates with this, since torch.empty_strided takes microseconds more.
_empty_on_current_device = getattr(
    torch._C._dynamo.guards,
    "_empty_strided_cuda",
    lambda shape, strides, dtype: torch.empty_strided(shape, strides, dtype=dtype, device="cuda"),
)


class _Torch:
    def __init__(self) -> None:
        # There is no complex bfloat16.
        self.promotions = dict.fromkeys((*INTEGERS, "bfloat16"), "float32")

    def transform(self, arguments: Request | Arguments, array: Array, out: Array) -> Array:
        if out is not None:
            return self._transform_into(arguments, array, out)
        if not is_plain(array):
            if torch_sharded.is_sharded(array):
                return torch_sharded.transformed(self, resolve(arguments, array.shape), array)
            return torch_transform.dispatched(array, *resolve(arguments, array.shape))
        if array.requires_grad and torch.is_grad_enabled():
            return torch_transform.recorded(array, arguments, self, execute)
        return execute(self, arguments, array)

    def _transform_into(self, arguments: Request | Arguments, array: Array, out: Array) -> Array:
        if not isinstance(out, torch.Tensor):
            raise TypeError(f"out must be a tensor, as the input is, and is a {type(out).__name__}")
        if torch.is_grad_enabled() and (array.requires_grad or out.requires_grad):
            raise RuntimeError("out= does not support automatic differentiation, but an argument requires grad")
        if is_plain(array, out):
            execute(self, arguments, array, out)
            # A graph that saved `out` must notice that it changed.
            torch.autograd.graph.increment_version(out)
            return out
        result = self.transform(arguments, array, None)
        require_fit(View(out.shape, (), self.dtype(out)), View(result.shape, (), self.dtype(result)))
        return out.copy_(result)

    def convolve(self, signals: Array, taps: Array, axis: int, window: Window) -> Array:
        if not is_plain(signals, taps):
            if torch_sharded.is_sharded(signals) or torch_sharded.is_sharded(taps):
                return torch_sharded.convolved(lambda a, b: self.convolve(a, b, axis, window), signals, taps, (axis,))
            return torch_convolution.dispatched(signals, taps, axis, *window)
        if (signals.requires_grad or taps.requires_grad) and torch.is_grad_enabled():
            return torch_convolution.recorded(signals, taps, axis, window, self, torch_convolution.detached)
        return convolved(self, signals, taps, axis, window)

    def compose(self, function: Callable[..., Any], options: Any, *arrays: Array) -> Array:
        first, second = arrays[0], arrays[-1]
        if is_plain(first, second) and not ((first.requires_grad or second.requires_grad) and torch.is_grad_enabled()):
            return composed(self, function, options, *arrays)
        if function is convolution and (torch_sharded.is_sharded(first) or torch_sharded.is_sharded(second)):
            axes = tuple(axis for axis, _ in options[0])
            return torch_sharded.convolved(functools.partial(self.compose, function, options), first, second, axes)
        return function(torch_composed, options, *arrays)

    def in_steps(self, function: Callable[..., Any], options: Any, *arrays: Array) -> list[Array]:
        with below_autograd():
            if function is convolution:
                result, model = torch_convolution.in_steps(options, *arrays), arrays[0]
            else:
                result = model = function(torch_composed, options, *arrays)
        return [lying_as(result, dense_like(self.view(self.layout(model)), result.shape, self.dtype(result)))]

    def overlapping(self, window: Array, *framing: int) -> Array:
        if not is_plain(window):
            return window * torch.ops.onetrip.one_if_overlapping(window, *framing)
        torch_composed.check_overlap(window, *framing)
        return window

    def ones(self, length: int, dtype: str, beside: Array) -> Array:
        return torch.ones(length, dtype=_DTYPES[dtype], device=beside.device)

    def layout(self, array: Array) -> Hashable:
        return array.shape, array.stride(), array.dtype, array.is_conj(), array.is_neg()

    def view(self, layout: Any) -> View:
        shape, strides, dtype, conjugated, negated = layout
        return View(tuple(shape), strides, _NAMES[dtype], conjugated, negated)

    def device(self, array: Array) -> int:
        if not array.is_cuda:
            raise TypeError(f"onetrip takes a tensor on a GPU, and this one is on {array.device}; move it with .cuda()")
        device: int = array.get_device()
        return device

    def dtype(self, array: Array) -> str:
        return _NAMES[array.dtype]

    def converted(self, values: Any, dtype: str, beside: Array) -> Array:
        # PyTorch takes no NumPy array with a negative stride, as a reversed filter has.
        tensor = values if isinstance(values, torch.Tensor) else torch.from_numpy(values.copy())
        return tensor.to(beside.device, _DTYPES[dtype])

    def allocator(self, view: View, device: int) -> Callable[[], Array]:
        return functools.partial(_empty_on_current_device, view.shape, view.strides, _DTYPES[view.dtype])

    def on_device(self, device: int) -> AbstractContextManager[object]:
        scope: AbstractContextManager[object] = torch.cuda.device(device)
        return scope

    address = staticmethod(torch.Tensor.data_ptr)
    is_capturing = staticmethod(torch.cuda.is_current_stream_capturing)
    is_deterministic = staticmethod(torch.are_deterministic_algorithms_enabled)
    release_unused_memory = staticmethod(torch.cuda.empty_cache)
    # The public forms of these two take microseconds. A build without CUDA lacks them, and never gets that far.
    current_device = staticmethod(getattr(torch._C, "_cuda_getDevice", torch.cuda.current_device))
    stream = staticmethod(getattr(torch._C, "_cuda_getCurrentRawStream", torch.cuda.current_stream))


TORCH: Framework = _Torch()
torch_transform.define(TORCH)
torch_convolution.define(TORCH)
torch_walls.define(TORCH)
