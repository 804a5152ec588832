"""How an array lies in memory, whichever framework owns it."""

from collections.abc import Sequence
from typing import NamedTuple

from onetrip.fusion import ELEMENTS
from onetrip.request import Shape


class NumberType(NamedTuple):
    precision: int  # onetrip_precision
    real: str
    complex: str
    real_bytes: int


_SINGLE = NumberType(0, "float32", "complex64", 4)
_DOUBLE = NumberType(1, "float64", "complex128", 8)
_HALF = NumberType(2, "float16", "complex32", 2)
NUMBER_TYPES = {name: own for own in (_SINGLE, _DOUBLE, _HALF) for name in (own.real, own.complex)}


class View(NamedTuple):
    """Strides count elements. The last two fields are PyTorch's lazy operations."""

    shape: Shape
    strides: Shape
    dtype: str
    conjugated: bool = False
    negated: bool = False

    @property
    def element_bytes(self) -> int:
        return ELEMENTS[self.dtype].bytes

    def byte_range(self, address: int) -> range:
        reaches = [(n - 1) * stride * self.element_bytes for n, stride in zip(self.shape, self.strides, strict=True)]
        below, above = sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)
        return range(address + below, address + above + self.element_bytes)


def is_complex(dtype: str) -> bool:
    return dtype.startswith("complex")


def dense_like(model: View, shape: Shape, dtype: str) -> View:
    """Without gaps, and with its axes in the model's order, so that no kernel has to transpose."""
    order = list(range(len(shape)))
    # The stride of a broadcast axis, or of a single element, says nothing of its place.
    telling = [axis for axis in order if model.shape[axis] > 1 and model.strides[axis] != 0]
    for place, axis in zip(telling, sorted(telling, key=lambda axis: -abs(model.strides[axis])), strict=True):
        order[place] = axis
    return View(shape, dense_strides(shape, order), dtype)


def dense_strides(shape: Shape, order: Sequence[int]) -> Shape:
    """`order` has the outermost axis first."""
    strides, span = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis] = span
        span = span * max(shape[axis], 1)
    return tuple(strides)
