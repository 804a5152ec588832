"""libonetrip's contract, in NumPy on host memory. It reads the same structures and raw addresses."""

import ctypes
import itertools

import numpy as np

from onetrip.request import C2C, C2R, R2C

WORKSPACE_BYTES = 48
_REAL_TYPES = {0: np.float32, 1: np.float64, 2: np.float16}


class EmulatedLibrary:
    def __init__(self):
        self.plans = {}
        self.refusals = []
        self._handles = itertools.count(1)

    def onetrip_plan_transform(self, transform, handle):
        return self.onetrip_plan_convolution(transform, None, 0, 0, handle)

    def onetrip_plan_convolution(self, transform, taps, tap_count, skipped, handle):
        if self.refusals:
            return self.refusals.pop()
        handle.value = next(self._handles)
        self.plans[handle.value] = transform, taps and np.frombuffer(taps, complex, tap_count)
        return 0

    def onetrip_destroy(self, handle):
        del self.plans[handle]

    def onetrip_workspace_bytes(self, handle):
        return WORKSPACE_BYTES

    def onetrip_last_error(self):
        return b"refused by the test"

    def onetrip_execute(self, handle, source, target, direction, scale, workspace, workspace_bytes, stream):
        (transform, taps), direction, scale = self.plans[handle.value], direction.value, scale.value
        assert workspace and workspace_bytes.value >= WORKSPACE_BYTES
        read, written = _side(transform, source, output=False), _side(transform, target, output=True)
        assert (source == target) if transform.flags else not np.may_share_memory(read, written)

        values = read[..., 0].astype(complex) + (0 if transform.kind == R2C else 1j * read[..., 1].astype(float))
        axes = tuple(range(-transform.rank, 0))
        lengths = [axis.length for axis in transform.axes[: transform.rank]]
        if taps is not None:
            values = np.fft.ifft(np.fft.fft(values) * np.fft.fft(taps, lengths[0]))
        elif transform.kind == C2R:
            values = np.fft.irfftn(values if direction > 0 else values.conj(), lengths, axes, "forward")
        else:
            values = np.fft.fftn(values, axes=axes) if direction < 0 else np.fft.ifftn(values, None, axes, "forward")
        values = values[..., : written.shape[-2]] * scale
        written[...] = np.stack([values.real, values.imag], axis=-1)[..., : written.shape[-1]]
        return 0


def _side(transform, address, output):
    """Batch axes, transformed axes, and a last one for the real and imaginary parts."""
    axes = [*transform.batch_axes[: transform.batch_rank], *transform.axes[: transform.rank]]
    real = np.dtype(_REAL_TYPES[transform.precision])
    parts = 1 if transform.kind == (C2R if output else R2C) else 2
    shape = [axis.length for axis in axes]
    if parts == 2 and transform.kind != C2C:
        shape[-1] = shape[-1] // 2 + 1
    strides = [(axis.output_stride if output else axis.input_stride) * parts * real.itemsize for axis in axes]
    first = np.frombuffer((ctypes.c_char * real.itemsize).from_address(address), real)
    return np.lib.stride_tricks.as_strided(first, (*shape, parts), (*strides, real.itemsize))
