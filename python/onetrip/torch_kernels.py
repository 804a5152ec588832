"""Replaces the kernels of the three operators to which all of PyTorch's FFTs and their derivatives come down."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import torch

from onetrip.for_torch import TORCH
from onetrip.framework import Array
from onetrip.request import C2C, C2R, R2C
from onetrip.routes import Declined, route_for
from onetrip.tally import Tally
from onetrip.torch_operator import untraced
from onetrip.versions import require_recent

Kernel = Callable[..., Array]

DISPATCH_KEY = "CUDA"
_KINDS = {"_fft_c2c": C2C, "_fft_r2c": R2C, "_fft_c2r": C2R}


def register(tally: Tally) -> Callable[[], None]:
    """Returns what puts PyTorch's own kernels back."""
    require_recent(torch, (2, 9), "onetrip.enable()")
    library = torch.library.Library("aten", "IMPL")
    for name, kind in _KINDS.items():
        # A build without CUDA has nothing to replace.
        if torch._C._dispatch_has_kernel_for_dispatch_key(f"aten::{name}", DISPATCH_KEY):
            kernel = _kernel_for(kind, _own_kernel(name), tally)
            _replace(library, name, kernel)
            _replace(library, f"{name}.out", _writing(kind, kernel, _own_kernel(f"{name}.out")))
    undo: Callable[[], None] = library._destroy
    return undo


def _own_kernel(name: str) -> Kernel:
    kernel = torch.library.get_kernel(f"aten::{name}", DISPATCH_KEY)
    keys = torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, DISPATCH_KEY))
    return functools.partial(kernel.call_boxed, keys)


def _kernel_for(kind: int, cufft: Kernel, tally: Tally) -> Kernel:
    def kernel(tensor: Array, axes: list[int], normalization: int, last: int) -> Array:
        device = TORCH.device(tensor)
        if device != TORCH.current_device():
            with TORCH.on_device(device):
                return kernel(tensor, axes, normalization, last)
        is_aligned = kind != R2C or tensor.data_ptr() % (2 * tensor.element_size()) == 0
        route = route_for(TORCH, device, kind, TORCH.layout(tensor), is_aligned, tuple(axes), normalization, last)
        try:
            run = route.run or route.settle(tensor, lambda probe: cufft(probe, axes, normalization, last))
            result = run(tensor)
        except Declined as cause:
            tally.declined[str(cause)] += 1
        except (MemoryError, torch.OutOfMemoryError):
            # Planning and probing are too slow to fail in every call. A call that has run may find memory again.
            tally.count_failure("memory is short" if route.run else route.refuse("memory is short"))
        except Exception as error:
            tally.count_failure(route.refuse(str(error) or type(error).__name__))
        else:
            tally.taken += 1
            return result
        return cufft(tensor, axes, normalization, last)

    return kernel


def _writing(kind: int, kernel: Kernel, cufft: Kernel) -> Kernel:
    """PyTorch's own out= ends in a product too, so the result is resized, cast and refused in the same way."""

    def with_out(tensor: Array, axes: list[int], normalization: int, last: int, *, out: Array) -> Array:
        if (kind == R2C and not last) or out.device != tensor.device:
            return cufft(tensor, axes, normalization, last, out=out)
        return torch.mul(kernel(tensor, axes, normalization, last), 1.0, out=out)

    return with_out


def _replace(library: Any, name: str, kernel: Kernel) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        library.impl(name, untraced(kernel), DISPATCH_KEY)
