"""Puts NumPy's views into each framework, with the same strides, and brings results back."""

import contextlib
import importlib
import os

import numpy as np
import pytest

from onetrip.composing import composed
from onetrip.convolution import convolved
from onetrip.execution import execute
from onetrip.framework import INTEGERS
from onetrip.overlap import require_overlap
from onetrip.views import View


def imported(package):
    """Skips the test where the package is missing, unless the run was told to expect it."""
    if "1" in (os.environ.get("CUFFT_BENCH_REQUIRE_GPU"), os.environ.get(f"CUFFT_BENCH_REQUIRE_{package.upper()}")):
        return importlib.import_module(package)
    return pytest.importorskip(package, reason=f"{package} is not installed")


class HostFramework:
    """NumPy as a Framework, for the emulated library."""

    promotions = dict.fromkeys(INTEGERS, "float64") | {"float16": "float32"}
    in_steps = None

    def __init__(self):
        self.capturing = self.deterministic = False
        self.events = []

    def transform(self, arguments, array, out):
        return execute(self, arguments, array, out)

    def convolve(self, signals, taps, axis, window):
        return convolved(self, signals, taps, axis, window)

    def compose(self, function, options, *arrays):
        return composed(self, function, options, *arrays)

    def overlapping(self, window, *framing):
        require_overlap(window, *framing)
        return window

    def ones(self, length, dtype, beside):
        return np.ones(length, dtype)

    def view(self, layout):
        return layout

    def layout(self, array):
        return View(array.shape, tuple(stride // array.itemsize for stride in array.strides), array.dtype.name)

    def address(self, array):
        return array.ctypes.data

    def device(self, array):
        return 0

    def dtype(self, array):
        return array.dtype.name

    def converted(self, values, dtype, beside):
        return np.asarray(values, dtype)

    def allocator(self, view, device):
        return lambda: self._empty(view)

    def _empty(self, view):
        # Whatever is left unwritten shows as NaN.
        memory = np.full(np.prod(view.shape, dtype=int) * np.dtype(view.dtype).itemsize, 255, np.uint8)
        size = np.dtype(view.dtype).itemsize
        return np.ndarray(view.shape, view.dtype, memory, strides=[stride * size for stride in view.strides])

    def current_device(self):
        return 0

    def on_device(self, device):
        return contextlib.nullcontext()

    def stream(self, device):
        return 1

    def is_capturing(self):
        return self.capturing

    def is_deterministic(self):
        return self.deterministic

    def release_unused_memory(self):
        self.events.append("release")


def _memory_of(view):
    """All the memory that the view was cut from, and its offset there in elements."""
    owner = view
    while getattr(owner, "base", None) is not None:
        owner = owner.base
    return owner.ravel("K"), (view.ctypes.data - owner.ctypes.data) // view.itemsize


class OnHost:
    reverses = True

    def put(self, view):
        memory, offset = _memory_of(view)
        return np.ndarray(view.shape, view.dtype, memory.copy(), offset * view.itemsize, view.strides)

    def get(self, array):
        return array


class InTorch:
    reverses = False

    def __init__(self, torch, device):
        self.torch, self.device = torch, device

    def put(self, view):
        memory, offset = _memory_of(view)
        strides = [stride // view.itemsize for stride in view.strides]
        return self.torch.tensor(memory, device=self.device).as_strided(view.shape, strides, offset)

    def get(self, array):
        assert isinstance(array, self.torch.Tensor)
        return array.cpu().numpy()


class InCuPy:
    reverses = True

    def __init__(self, cupy):
        self.cupy = cupy

    def put(self, view):
        memory, offset = _memory_of(view)
        if view.size == 0:
            return self.cupy.asarray(view)
        first = self.cupy.asarray(memory)[offset:]
        return self.cupy.lib.stride_tricks.as_strided(first, view.shape, view.strides)

    def get(self, array):
        assert isinstance(array, self.cupy.ndarray)
        return array.get()


def noise(shape, dtype, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(size=shape) + 1j * random.normal(size=shape)
    return np.array(values if np.dtype(dtype).kind == "c" else values.real * 4).astype(dtype)


def assert_close(result, exact, tolerance=None):
    """The tolerance is that of the result's precision."""
    assert result.shape == exact.shape
    assert np.iscomplexobj(result) == np.iscomplexobj(exact)
    tolerance = tolerance or 30 * np.finfo(result.dtype).eps
    assert np.linalg.norm((result - exact).ravel()) <= tolerance * max(np.linalg.norm(exact.ravel()), 1e-3)
