"""Finds an array's framework. One that the program has not imported cannot have made the array."""

import contextlib
import sys

from onetrip.framework import Array, Framework
from onetrip.import_hook import after_import


def framework_of(array: Array) -> Framework:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(array, torch.Tensor):
        import onetrip.for_torch as for_torch

        return for_torch.TORCH
    cupy = sys.modules.get("cupy")
    if cupy is not None and isinstance(array, cupy.ndarray):
        import onetrip.for_cupy as for_cupy

        return for_cupy.CUPY
    kind = type(array)
    raise TypeError(f"onetrip takes a PyTorch tensor or a CuPy array on a GPU, not a {kind.__module__}.{kind.__name__}")


def _define_torch_operators() -> None:
    # A PyTorch that is too old is refused at its first tensor, since the program may give onetrip only CuPy's arrays.
    with contextlib.suppress(ImportError):
        import onetrip.for_torch  # noqa: F401


# A saved model names the operators, and is loaded before any call.
after_import("torch", _define_torch_operators)
