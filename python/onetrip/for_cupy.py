"""CuPy as a Framework."""

import functools
import math
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from typing import Any

import cupy

from onetrip import graphs
from onetrip.composing import composed
from onetrip.convolution import convolved
from onetrip.execution import execute
from onetrip.framework import INTEGERS, Array, Framework
from onetrip.overlap import require_overlap
from onetrip.request import Arguments, Request, Window
from onetrip.versions import require_recent
from onetrip.views import View

require_recent(cupy)


# NumPy takes microseconds to spell a type's name.
@functools.cache
def _name_of(dtype: Any) -> str:
    return str(dtype)


def _kept_if_captured(beside: Array, function: Callable[..., Array], *arguments: object) -> Array:
    """CuPy's pool knows nothing of graphs, and would hand on the memory that a replay still writes."""
    stream = cupy.cuda.get_current_stream(beside.data.device_id)
    if not stream.ptr or not stream.is_capturing():
        return function(*arguments)
    kept, allocate = graphs.kept_by(stream.ptr), cupy.cuda.get_allocator()

    def allocate_and_keep(size: int) -> object:
        kept.append(memory := allocate(size))
        return memory

    with cupy.cuda.using_allocator(allocate_and_keep):
        return function(*arguments)


class _CuPy:
    promotions = dict.fromkeys(INTEGERS, "float64") | {"float16": "float32"}
    in_steps = None

    def transform(self, arguments: Request | Arguments, array: Array, out: Array) -> Array:
        if out is not None and not isinstance(out, cupy.ndarray):
            raise TypeError(f"out must be a CuPy array, as the input is, and is a {type(out).__name__}")
        return _kept_if_captured(array, execute, self, arguments, array, out)

    def convolve(self, signals: Array, taps: Array, axis: int, window: Window) -> Array:
        return _kept_if_captured(signals, convolved, self, signals, taps, axis, window)

    def compose(self, function: Callable[..., Any], options: Hashable, *arrays: Array) -> Array:
        return _kept_if_captured(arrays[0], composed, self, function, options, *arrays)

    def overlapping(self, window: Array, *framing: int) -> Array:
        if not self.is_capturing():
            require_overlap(window.get(), *framing)
        return window

    def ones(self, length: int, dtype: str, beside: Array) -> Array:
        with beside.device:
            return _kept_if_captured(beside, cupy.ones, length, dtype)

    def layout(self, array: Array) -> Hashable:
        return array.shape, array.strides, array.dtype

    def view(self, layout: Any) -> View:
        shape, strides, dtype = layout
        if any(length > 1 and stride % dtype.itemsize for length, stride in zip(shape, strides, strict=True)):
            raise ValueError(f"the strides {strides} are not multiples of the element's {dtype.itemsize} bytes")
        return View(shape, tuple([stride // dtype.itemsize for stride in strides]), _name_of(dtype))

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def device(self, array: Array) -> int:
        return int(array.data.device_id)

    def dtype(self, array: Array) -> str:
        return _name_of(array.dtype)

    def converted(self, values: Any, dtype: str, beside: Array) -> Array:
        with beside.device:
            return _kept_if_captured(beside, cupy.asarray, values, dtype)

    def allocator(self, view: View, device: int) -> Callable[[], Array]:
        dtype = cupy.dtype(view.dtype)
        size, strides = math.prod(view.shape) * dtype.itemsize, [stride * dtype.itemsize for stride in view.strides]
        if not size:
            return lambda: cupy.ndarray(view.shape, dtype)
        return lambda: cupy.ndarray(view.shape, dtype, cupy.cuda.alloc(size), strides)

    def current_device(self) -> int:
        return int(cupy.cuda.runtime.getDevice())

    def on_device(self, device: int) -> AbstractContextManager[object]:
        scope: AbstractContextManager[object] = cupy.cuda.Device(device)
        return scope

    def stream(self, device: int) -> int:
        return int(cupy.cuda.get_current_stream(device).ptr)

    def is_capturing(self) -> bool:
        stream = cupy.cuda.get_current_stream()
        return bool(stream.ptr and stream.is_capturing())

    def is_deterministic(self) -> bool:
        return False

    def release_unused_memory(self) -> None:
        cupy.get_default_memory_pool().free_all_blocks()


CUPY: Framework = _CuPy()
