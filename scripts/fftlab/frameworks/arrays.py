"""The few things that a measurement asks of NumPy, CuPy and PyTorch."""

import importlib
import platform
import time
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from fftlab.errors import InputError, MissingPackageError

Array = Any
Shape = tuple[int, ...]


class Arrays(Protocol):
    fft: Any
    out_of_memory: type[Exception]
    context: dict[str, str]

    def noise(self, count: int, real_type: str, is_complex: bool) -> Array: ...

    def strided(self, memory: Array, shape: Shape, strides: Shape) -> Array: ...

    def on_host(self, array: Array) -> Array: ...

    def seconds(self, work: Callable[[], object]) -> float:
        """From before the work is enqueued until the device has done it."""

    def release(self) -> None:
        """Frees the pool and the cached plans, so that one case leaves the next its memory."""


def imported(package: str) -> Any:
    try:
        return importlib.import_module(package)
    except ImportError as error:
        raise MissingPackageError(package, f"timing {package}") from error


class NumPyArrays:
    def __init__(self) -> None:
        self.module: Any = np
        self.fft: Any = np.fft
        self.out_of_memory: type[Exception] = MemoryError
        self.context = {"device": "cpu", "device_name": platform.machine(), "numpy_version": np.__version__}

    def noise(self, count: int, real_type: str, is_complex: bool) -> Array:
        values = self.module.random.default_rng(0).standard_normal(count * (1 + is_complex), dtype=real_type)
        return values.view(np.result_type(real_type, np.complex64)) if is_complex else values

    def strided(self, memory: Array, shape: Shape, strides: Shape) -> Array:
        return self.module.lib.stride_tricks.as_strided(memory, shape, [step * memory.itemsize for step in strides])

    def on_host(self, array: Array) -> Array:
        return array

    def seconds(self, work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def release(self) -> None:
        """NumPy holds nothing back."""


class CuPyArrays(NumPyArrays):
    def __init__(self) -> None:
        self.module = cupy = imported("cupy")
        if not cupy.cuda.is_available():
            raise InputError("CuPy finds no GPU")
        self.fft, self.out_of_memory = cupy.fft, cupy.cuda.memory.OutOfMemoryError
        name = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
        self.context = {"device": "cuda", "device_name": name, "cupy_version": cupy.__version__}

    def on_host(self, array: Array) -> Array:
        return array.get()

    def seconds(self, work: Callable[[], object]) -> float:
        start, stop = self.module.cuda.Event(), self.module.cuda.Event()
        start.record()
        work()
        stop.record()
        stop.synchronize()
        return float(self.module.cuda.get_elapsed_time(start, stop)) / 1000

    def release(self) -> None:
        self.fft.config.get_plan_cache().clear()
        self.module.get_default_memory_pool().free_all_blocks()


class TorchArrays:
    def __init__(self) -> None:
        self.torch = torch = imported("torch")
        if not torch.cuda.is_available():
            raise InputError("PyTorch finds no GPU")
        self.fft, self.out_of_memory = torch.fft, torch.cuda.OutOfMemoryError
        name = torch.cuda.get_device_name()
        self.context = {"device": "cuda", "device_name": name, "torch_version": str(torch.__version__)}

    def noise(self, count: int, real_type: str, is_complex: bool) -> Array:
        dtype = getattr(self.torch, real_type)
        self.torch.manual_seed(0)
        return self.torch.randn(count, dtype=dtype.to_complex() if is_complex else dtype, device="cuda")

    def strided(self, memory: Array, shape: Shape, strides: Shape) -> Array:
        return memory.as_strided(shape, strides)

    def on_host(self, array: Array) -> Array:
        return array.cpu().numpy()

    def seconds(self, work: Callable[[], object]) -> float:
        start, stop = (self.torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        work()
        stop.record()
        stop.synchronize()
        return float(start.elapsed_time(stop)) / 1000

    def release(self) -> None:
        self.torch.backends.cuda.cufft_plan_cache.clear()
        self.torch.cuda.empty_cache()
