"""Times one call as cufft_bench's --timing=stream does, and checks it against NumPy."""

import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from fftlab.frameworks.arrays import Array, Arrays
from fftlab.frameworks.call import Call, call_of
from fftlab.frameworks.rows import Row, require_within, row_of, timed

_MOST_CALLS_IN_SAMPLE = 100
_BYTES_IN_SAMPLE = 2**30
_SAMPLES = 9
_MOST_SIGNALS_CHECKED = 64
_POINTS_CHECKED = 2**20


def measure(problem: str, backend: str, arrays: Arrays, functions: Any) -> Row:
    """A row of a result file. `functions` has numpy.fft's functions for those arrays."""
    return row_of(problem, backend, lambda: _time_and_check(call_of(problem), arrays, functions), arrays.out_of_memory)


def _time_and_check(call: Call, arrays: Arrays, functions: Any) -> Row:
    arrays.release()
    given, function, lengths = _input_of(call, arrays), getattr(functions, call.function), call.lengths

    def run() -> Array:
        return function(given, lengths, call.axes)

    input_bytes = min(call.span, math.prod(call.input_shape)) * given.itemsize
    count = max(1, min(_MOST_CALLS_IN_SAMPLE, _BYTES_IN_SAMPLE // input_bytes))
    # Taken first, so that a call which spoils its input is found wrong.
    picked = _checked_signals(call)
    originals = [np.array(arrays.on_host(given[index])) for index in picked]
    start = time.perf_counter()
    arrays.seconds(run)
    first_seconds = time.perf_counter() - start
    # onetrip's first calls do not wait for its fastest kernels.
    if hasattr(functions, "wait"):
        functions.wait()
    samples = _samples(arrays, run, count)

    result = run()
    error = _error_of(call, originals, [arrays.on_host(result[index]) for index in picked])
    require_within(error, float(np.finfo(call.real_type).eps) * (4 + 2 * math.log2(math.prod(lengths))))

    moved_bytes = input_bytes + result.nbytes
    source, target = (arrays.noise(max(moved_bytes // 8, 1), "float32", False) for _ in range(2))
    copy_seconds = statistics.median(_samples(arrays, lambda: target.__setitem__(..., source), count))
    return timed(samples, count, moved_bytes, copy_seconds) | {
        "input_bytes": input_bytes,
        "gflops": call.flops / statistics.median(samples) / 1e9,
        "rel_error": error,
        "plan_ms": first_seconds * 1000,
    }


def _input_of(call: Call, arrays: Arrays) -> Array:
    memory = arrays.noise(call.span, call.real_type, call.input_type != call.real_type)
    given = arrays.strided(memory, call.input_shape, call.strides)
    if call.function == "irfftn":
        # Libraries agree only on the spectrum of real data.
        signal = arrays.noise(math.prod(call.shape), call.real_type, False).reshape(call.shape)
        given[...] = arrays.fft.rfftn(signal, call.lengths, call.axes)
    return given


def _samples(arrays: Arrays, run: Callable[[], object], count: int) -> list[float]:
    def burst() -> None:
        for _ in range(count):
            run()

    _warm_up, *samples = (arrays.seconds(burst) / count for _ in range(_SAMPLES + 1))
    return samples


def _checked_signals(call: Call) -> list[int]:
    """Spread from the batch's last to its first."""
    count = min(call.shape[0], _MOST_SIGNALS_CHECKED, max(2, _POINTS_CHECKED // math.prod(call.shape[1:])))
    return [round(index) for index in np.linspace(call.shape[0] - 1, 0, count)]


def _error_of(call: Call, originals: list[Array], results: list[Array]) -> float:
    signals = np.stack(originals)
    wider = np.float64 if call.real_type == "float32" else np.longdouble
    exact = getattr(np.fft, call.function)(signals.astype(np.result_type(signals, wider)), call.lengths, call.axes)
    return float(np.linalg.norm(np.stack(results) - exact) / np.linalg.norm(exact))
