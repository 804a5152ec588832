"""libonetrip's contract, in NumPy on host memory. It reads the same structures and raw addresses."""

import ctypes
import itertools

import numpy as np
from emulated_fusion import Fusion

from onetrip import library
from onetrip.request import C2C, C2R, R2C

WORKSPACE_BYTES = 48
IN_PLACE, GENERAL = 1, 32
UNSUPPORTED, OUT_OF_MEMORY, CUDA_ERROR = 2, 3, 4
_REAL_TYPES = {0: np.float32, 1: np.float64, 2: np.float16}
_real_library = library.load


class EmulatedLibrary:
    def __init__(self):
        self.plans = {}
        self.refusals = []
        self.table_bytes = 0
        # How often a plan is asked for a faster one before there is one. With None, every plan is final.
        self.polls_to_compile = None
        self.polls = {}  # of each plan that is not final
        self.executed = []
        self.noted = []
        self.graphs = set()
        self._handles = itertools.count(1)

    def onetrip_plan_described(self, description, handle):
        transform = type(description.transform).from_buffer_copy(description.transform)
        transform.flags &= IN_PLACE
        extra = None
        if description.input_lengths:
            assert transform.kind == C2C or not transform.flags
            extra = description.input_lengths[: transform.rank]
        if description.fusion:
            # The real library judges it, and needs no GPU for that.
            description.transform.flags = GENERAL
            assert not _real_library().onetrip_precompile_described(
                ctypes.byref(description), ctypes.c_size_t(1), b"h100"
            ), _real_library().onetrip_last_error()
            extra = Fusion(transform, description)
        status = self._plan(handle, (transform, extra))
        if not status and self.polls_to_compile is not None:
            self.polls[handle.value] = []
        return status

    def onetrip_plan_faster(self, plan, awaited, handle):
        self.polls[plan.value].append(awaited)
        if len(self.polls[plan.value]) < self.polls_to_compile:
            return 0
        return self._plan(handle, self.plans[plan.value])

    def onetrip_note_use(self, handle):
        self.noted.append(handle.value)

    def _plan(self, handle, plan):
        if self.refusals:
            return self.refusals.pop()
        handle.value = next(self._handles)
        self.plans[handle.value] = plan
        return 0

    def onetrip_is_final(self, handle):
        return handle.value not in self.polls

    def onetrip_destroy(self, handle):
        del self.plans[handle.value]

    def onetrip_table_bytes(self, handle):
        return self.table_bytes

    def onetrip_watch_capture(self, stream, capture):
        capture.value = stream
        self.graphs.add(stream)
        return 0

    def onetrip_graph_lives(self, capture):
        return capture in self.graphs

    def onetrip_workspace_bytes(self, handle):
        return WORKSPACE_BYTES

    def onetrip_last_error(self):
        return b"refused by the test"

    def onetrip_execute(self, handle, source, target, direction, scale, workspace, workspace_bytes, stream):
        (transform, input_lengths), direction, scale = self.plans[handle.value], direction.value, scale.value
        self.executed.append(handle.value)
        assert workspace and workspace_bytes.value >= WORKSPACE_BYTES
        read, written = _side(transform, source, output=False), _side(transform, target, output=True)
        if input_lengths:
            read = read[(..., *map(slice, input_lengths), slice(None))]
        assert (source == target) if transform.flags else not np.may_share_memory(read, written)

        values = read[..., 0].astype(complex) + (0 if transform.kind == R2C else 1j * read[..., 1].astype(float))
        axes = tuple(range(-transform.rank, 0))
        lengths = [axis.length for axis in transform.axes[: transform.rank]]
        if transform.kind == C2R:
            values = np.fft.irfftn(values if direction > 0 else values.conj(), lengths, axes, "forward")
        else:
            values = (
                np.fft.fftn(values, lengths, axes) if direction < 0 else np.fft.ifftn(values, lengths, axes, "forward")
            )
        values = values[..., : written.shape[-2]] * scale
        written[...] = np.stack([values.real, values.imag], axis=-1)[..., : written.shape[-1]]
        return 0

    def onetrip_execute_fusion(self, handle, arrays, scalars, direction, scale, workspace, workspace_bytes, stream):
        self.executed.append(handle.value)
        self.plans[handle.value][1].run(arrays, scalars, direction.value, scale.value)
        return 0


def _at(address, dtype, shape, strides):
    first = np.frombuffer((ctypes.c_char * dtype.itemsize).from_address(address), dtype)
    return np.lib.stride_tricks.as_strided(first, shape, [stride * dtype.itemsize for stride in strides])


def _side(transform, address, output):
    """Batch axes, transformed axes, and a last one for the real and imaginary parts."""
    axes = [*transform.batch_axes[: transform.batch_rank], *transform.axes[: transform.rank]]
    real = np.dtype(_REAL_TYPES[transform.precision])
    parts = 1 if transform.kind == (C2R if output else R2C) else 2
    shape = [axis.length for axis in axes]
    if parts == 2 and transform.kind != C2C:
        shape[-1] = shape[-1] // 2 + 1
    strides = [(axis.output_stride if output else axis.input_stride) * parts for axis in axes]
    return _at(address, real, (*shape, parts), (*strides, 1))
