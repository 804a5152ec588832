"""`fuse`, which imports PyTorch only when it is called."""

import importlib
from collections.abc import Callable
from typing import Any

from onetrip.versions import require_recent


def fuse(function: Callable[..., Any]) -> Any:
    """A callable that gives the same results as a PyTorch function or module, with the work around its transforms done
    in their kernels. Its `explain(*arguments)` says what was fused, and why the rest was not.
    """
    if not callable(function):
        raise TypeError(f"fuse takes a function or a module, not a {type(function).__name__}")
    require_recent(importlib.import_module("torch"), (2, 9), "onetrip.fuse()")
    return importlib.import_module("onetrip.torch_fuse").fused(function)
