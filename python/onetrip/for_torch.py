"""PyTorch as a Framework."""

import functools
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from typing import Any

import torch
from torch.autograd import forward_ad

from onetrip import torch_operator
from onetrip.convolution import convolved
from onetrip.execution import execute, require_fit
from onetrip.framework import INTEGERS, Array, Framework
from onetrip.request import Arguments, Request, Window, resolve
from onetrip.schedule import result_of
from onetrip.torch_convolution import RecordedConvolution
from onetrip.views import View

_NAMES = {dtype: str(dtype).removeprefix("torch.") for dtype in vars(torch).values() if isinstance(dtype, torch.dtype)}
_DTYPES = {name: dtype for dtype, name in _NAMES.items()}
# torch.compile's own code allocates with this, since torch.empty_strided takes microseconds more.
_empty_on_current_device = getattr(
    torch._C._dynamo.guards,
    "_empty_strided_cuda",
    lambda shape, strides, dtype: torch.empty_strided(shape, strides, dtype=dtype, device="cuda"),
)


def _is_traced(tensor: Array) -> bool:
    """Whether something records or replaces operators, and would miss a call that bypasses them."""
    return bool(
        torch.compiler.is_compiling()
        or type(tensor) not in (torch.Tensor, torch.nn.Parameter)
        or torch._C._len_torch_dispatch_stack()
        or torch._C._is_tracing()
    )


def _is_in_function_transform() -> bool:
    return bool(forward_ad._current_level >= 0 or torch._C._are_functorch_transforms_active())


class _Torch:
    # There is no complex bfloat16.
    promotions = dict.fromkeys((*INTEGERS, "bfloat16"), "float32")

    def transform(self, arguments: Request | Arguments, array: Array, out: Array) -> Array:
        if out is not None:
            if not isinstance(out, torch.Tensor):
                raise TypeError(f"out must be a tensor, as the input is, and is a {type(out).__name__}")
            if torch.is_grad_enabled() and (array.requires_grad or out.requires_grad):
                raise RuntimeError("out= does not support automatic differentiation, but an argument requires grad")
        if _is_traced(array):
            result = torch_operator.traced(array, resolve(arguments, array.shape))
        elif _is_in_function_transform():
            result = torch_operator.transformable(array, resolve(arguments, array.shape))
        elif array.requires_grad and torch.is_grad_enabled():
            result = torch_operator.recorded(array, arguments, self)
        else:
            result = execute(self, arguments, array, out)
            if out is not None:
                # A graph that saved `out` must notice that it changed.
                torch.autograd.graph.increment_version(out)
            return result
        if out is None:
            return result
        require_fit(View(out.shape, (), self.dtype(out)), View(result.shape, (), self.dtype(result)))
        return out.copy_(result)

    def convolve(self, signals: Array, taps: Array, axis: int, window: Window) -> Array:
        needs_gradient = (signals.requires_grad or taps.requires_grad) and torch.is_grad_enabled()
        if needs_gradient and not (_is_traced(signals) or _is_traced(taps) or _is_in_function_transform()):
            return RecordedConvolution.apply(signals, taps, axis, window, self)
        return convolved(self, signals, taps, axis, window)

    def is_tracked(self, array: Array) -> bool:
        return _is_traced(array) or _is_in_function_transform() or (array.requires_grad and torch.is_grad_enabled())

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

    def shaped_like_result(self, tensor: Array, request: Request) -> Array:
        result = result_of(request, self.view(self.layout(tensor)), self.promotions)
        return tensor.new_empty_strided(result.shape, result.strides, dtype=_DTYPES[result.dtype])

    address = staticmethod(torch.Tensor.data_ptr)
    is_capturing = staticmethod(torch.cuda.is_current_stream_capturing)
    synchronize = staticmethod(torch.cuda.synchronize)
    release_unused_memory = staticmethod(torch.cuda.empty_cache)
    # The public forms of these two take microseconds. A build without CUDA lacks them, and never gets that far.
    current_device = staticmethod(getattr(torch._C, "_cuda_getDevice", torch.cuda.current_device))
    stream = staticmethod(getattr(torch._C, "_cuda_getCurrentRawStream", torch.cuda.current_stream))


_TORCH = _Torch()
TORCH: Framework = _TORCH
torch_operator.register(TORCH, _TORCH.shaped_like_result)
