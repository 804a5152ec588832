"""What onetrip.h says that a fusion does, in NumPy on host memory."""

import copy
import ctypes

import numpy as np
import scipy.fft
import scipy.special

from onetrip.fusion import OFFSETS, Boundary, Code
from onetrip.request import C2R, R2C

_PARTS = [np.float32, np.float64, np.float16, np.uint16, np.uint8, np.int16, np.int32, np.int64]
_BFLOAT16 = 3


def _bfloat16_bits(values):
    bits = np.asarray(values, np.float32).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)


def _from_bfloat16(bits):
    return (bits.astype(np.uint32) << 16).view(np.float32)


def _each_part(function):
    return lambda a: function(a.real) + 1j * function(a.imag) if np.iscomplexobj(a) else function(a)


_FUNCTIONS = {
    Code.NEGATE: np.negative,
    Code.CONJUGATE: np.conj,
    Code.SIGN: lambda a: np.where(a == 0, 0, a / np.abs(a)),
    Code.SQRT: np.sqrt,
    Code.EXP: np.exp,
    Code.LOG: np.log,
    Code.ROUND_TO_F16: _each_part(lambda a: a.astype(np.float16).astype(float)),
    Code.ROUND_TO_BF16: _each_part(lambda a: _from_bfloat16(_bfloat16_bits(a)).astype(float)),
    Code.REAL_PART: np.real,
    Code.IMAGINARY_PART: np.imag,
    Code.MAGNITUDE: np.abs,
    Code.SQUARED_MAGNITUDE: lambda a: np.abs(a) ** 2,
    Code.ANGLE: np.angle,
    Code.LOG1P: np.log1p,
    Code.TANH: np.tanh,
    Code.SIGMOID: scipy.special.expit,
    Code.ERF: scipy.special.erf,
    Code.FLOOR: np.floor,
    Code.ROTATION: lambda a: np.exp(1j * a),
    Code.ADD: np.add,
    Code.SUBTRACT: np.subtract,
    Code.MULTIPLY: np.multiply,
    Code.DIVIDE: np.divide,
    Code.POWER: np.power,
    Code.EQUAL: lambda a, b: (a == b) * 1.0,
    Code.LESS: lambda a, b: (a < b) * 1.0,
    Code.LESS_OR_EQUAL: lambda a, b: (a <= b) * 1.0,
    Code.MINIMUM: np.minimum,
    Code.MAXIMUM: np.maximum,
    Code.COMPLEX: lambda a, b: a + 1j * b,
    Code.SELECT: np.where,
}


class Fusion:
    def __init__(self, transform, description):
        fusion, self.basis, self.orthogonalize = (
            description.fusion.contents,
            description.bases[0],
            description.orthogonalize,
        )
        self.kind, self.rank = transform.kind, transform.rank
        self.lengths = [axis.length for axis in transform.axes[: transform.rank]]
        self.batch = [axis.length for axis in transform.batch_axes[: transform.batch_rank]]
        self.operations = [copy.copy(own) for own in fusion.operations[: fusion.operation_count]]
        self.arrays = [copy.copy(own) for own in fusion.arrays[: fusion.array_count]]
        self.transforms = sum(own.code == Code.TRANSFORM for own in self.operations)

    @np.errstate(all="ignore")
    def run(self, addresses, scalars, direction, scale):
        halved, values, left = self.kind == C2R, [], self.transforms
        for own in self.operations:
            shape = [*self.lengths[:-1], self.lengths[-1] // 2 + 1 if halved else self.lengths[-1], *self.batch]
            count = 0 if own.code <= Code.LOAD else 1 if own.code < Code.ADD else 2 if own.code < Code.SELECT else 3
            operands = [np.broadcast_to(values[place], shape) for place in own.operands[:count]]
            if own.code in (Code.CONSTANT, Code.SCALAR):
                value = np.float64(own.constant if own.code == Code.CONSTANT else scalars[own.number])
            elif own.code == Code.LOAD:
                value = self._loaded(self.arrays[own.number], addresses[own.number], shape)
            elif own.code == Code.TRANSFORM:
                left -= 1
                value = self._transformed(operands[0], halved, direction) * (1 if left else scale)
                halved, direction = self.kind == R2C and not halved, -direction
            elif own.code in (Code.STORE, Code.STORE_SUM):
                value = self._store(self.arrays[own.number], addresses[own.number], operands[0])
            else:
                value = _FUNCTIONS[own.code](*operands)
            values.append(value)

    def _transformed(self, values, halved, direction):
        axes = range(self.rank)
        if self.basis:
            assert self.rank == 1, "the package plans one such axis at a time"
            sine, number = divmod(self.basis - 1, 4)
            function, orthogonalize = (scipy.fft.dct, scipy.fft.dst)[sine], bool(self.orthogonalize)
            return _each_part(lambda part: function(part, number + 1, axis=0, orthogonalize=orthogonalize))(values)
        if halved:
            return np.fft.irfftn(values if direction > 0 else values.conj(), self.lengths, axes, "forward")
        bins = np.fft.fftn(values, axes=axes) if direction < 0 else np.fft.ifftn(values, axes=axes, norm="forward")
        return bins.take(range(self.lengths[-1] // 2 + 1), self.rank - 1) if self.kind == R2C else bins

    def _offsets(self, array, shape):
        """Of each point's element, and whether it has one."""
        coordinates = np.indices(shape)

        def value_of(form):
            steps = [*form.steps[: self.rank], *form.batch_steps[: len(self.batch)]]
            return form.start + np.tensordot(steps, coordinates, 1)

        offsets, inside = value_of(array.offset), np.full(shape, True)
        for index in array.indices[: array.index_count]:
            at, period = value_of(index.position), index.period
            if index.boundary != Boundary.ZERO:
                mode = {Boundary.NEAREST: "edge"}.get(index.boundary, Boundary(index.boundary).name.lower())
                margin = np.abs(at).max()
                at = np.pad(np.arange(period), margin, mode)[at + margin]
            offsets, inside = offsets + at * index.stride, inside & (at >= 0) & (at < index.length)
        return offsets, inside

    def _loaded(self, array, address, shape):
        offsets, inside = self._offsets(array, shape)
        values = np.zeros(shape, complex if array.is_complex else float)
        if array.element == OFFSETS.code:
            values[inside] = offsets[inside]
        elif inside.any():
            parts, places = _memory(array, address, offsets[inside])
            found = (_from_bfloat16(parts[places]) if array.element == _BFLOAT16 else parts[places]).astype(float)
            values[inside] = found.view(values.dtype)[:, 0]
        return values

    def _store(self, array, address, values):
        offsets, inside = self._offsets(array, values.shape)
        kept, places = np.unique(offsets[inside], return_inverse=True)
        sums = np.zeros(len(kept), complex if array.is_complex else float)
        np.add.at(sums, places, values[inside])
        sums = sums[:, None].view(float)
        parts, places = _memory(array, address, kept)
        parts[places] = _bfloat16_bits(sums) if array.element == _BFLOAT16 else sums


def _memory(array, address, offsets):
    """The stretch that holds those elements, a row for each with its parts, and their places in it."""
    part, count, first = np.dtype(_PARTS[array.element]), 1 + array.is_complex, int(offsets.min())
    stretch = (ctypes.c_char * ((int(offsets.max()) + 1 - first) * count * part.itemsize)).from_address(
        address + first * count * part.itemsize
    )
    return np.frombuffer(stretch, part).reshape(-1, count), offsets - first
