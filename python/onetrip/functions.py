"""numpy.fft's functions."""

import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from onetrip.dispatch import framework_of
from onetrip.framework import Array
from onetrip.request import FUNCTIONS, Shape

Integers = Sequence[int] | int | None
Lengths = Sequence[int | None] | int | None

_LAST_TWO = (-2, -1)
_BOTH_NAMES = "give the axes either by NumPy's name or as dim, not both"
_COMMON_DOC = """

It has the arguments and meaning of numpy.fft.{name}, and `dim` is another name for the axes. It takes a PyTorch tensor
or a CuPy array on a GPU, and returns the same kind, computed on the current stream.
"""


class OverOneAxis(Protocol):
    def __call__(
        self,
        a: Array,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        out: Array = None,
        *,
        dim: int | None = None,
    ) -> Array: ...


class OverAxes(Protocol):
    def __call__(
        self,
        a: Array,
        s: Lengths = None,
        axes: Integers = ...,
        norm: str | None = None,
        out: Array = None,
        *,
        dim: Integers = None,
    ) -> Array: ...


def as_integer(value: Any) -> Any:
    return value if isinstance(value, int) else operator.index(value)


def as_length(value: Any) -> Any:
    if value is None or isinstance(value, int):
        return value
    # index() would fix a length that PyTorch is tracing at its present value.
    torch = sys.modules.get("torch")
    if torch and (isinstance(value, torch.SymInt) or (isinstance(value, torch.Tensor) and torch.jit.is_tracing())):
        return value
    return operator.index(value)


def integers(values: Any, each: Callable[[Any], Any] = as_integer) -> Shape | None:
    if values is None:
        return None
    if isinstance(values, (tuple, list)) or hasattr(values, "__len__"):
        return tuple([each(value) for value in values])
    return (each(values),)


def _label(call: Any, name: str, summary: str) -> None:
    call.__name__ = call.__qualname__ = name
    call.__doc__ = summary + _COMMON_DOC.format(name=name)


def _over_one_axis(name: str, summary: str) -> OverOneAxis:
    function = FUNCTIONS[name]

    def call(
        a: Array,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        out: Array = None,
        *,
        dim: int | None = None,
    ) -> Array:
        if dim is not None:
            if axis != -1:
                raise TypeError(_BOTH_NAMES)
            axis = dim
        if n is not None and n < 1:
            raise ValueError(f"Invalid number of FFT data points ({n}) specified")
        s = None if n is None else (as_length(n),)
        return framework_of(a).transform((function, s, (as_integer(axis),), norm), a, out)

    _label(call, name, summary)
    return call


def _over_axes(name: str, default_axes: Shape | None, summary: str) -> OverAxes:
    function = FUNCTIONS[name[:-1]]

    def call(
        a: Array,
        s: Lengths = None,
        axes: Integers = default_axes,
        norm: str | None = None,
        out: Array = None,
        *,
        dim: Integers = None,
    ) -> Array:
        if dim is not None:
            if integers(axes) != default_axes:
                raise TypeError(_BOTH_NAMES)
            axes = dim
        return framework_of(a).transform((function, integers(s, as_length), integers(axes), norm), a, out)

    _label(call, name, summary)
    return call


fft = _over_one_axis("fft", "The Fourier transform along one axis.")
ifft = _over_one_axis("ifft", "The inverse of fft.")
rfft = _over_one_axis("rfft", "The n // 2 + 1 distinct bins of a real signal's transform.")
irfft = _over_one_axis("irfft", "The inverse of rfft.")
hfft = _over_one_axis("hfft", "The real spectrum of a Hermitian signal, given its half.")
ihfft = _over_one_axis("ihfft", "The inverse of hfft.")

fft2 = _over_axes("fft2", _LAST_TWO, "The Fourier transform along two axes.")
ifft2 = _over_axes("ifft2", _LAST_TWO, "The inverse of fft2.")
rfft2 = _over_axes("rfft2", _LAST_TWO, "fft2 of real data, with the last of the axes halved.")
irfft2 = _over_axes("irfft2", _LAST_TWO, "The inverse of rfft2.")

fftn = _over_axes("fftn", None, "The Fourier transform along any axes.")
ifftn = _over_axes("ifftn", None, "The inverse of fftn.")
rfftn = _over_axes("rfftn", None, "fftn of real data, with the last of the axes halved.")
irfftn = _over_axes("irfftn", None, "The inverse of rfftn.")
