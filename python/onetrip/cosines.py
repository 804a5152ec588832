"""scipy.fft's cosine and sine transforms: gives their arguments their meaning."""

import math
from typing import Any, Protocol

from onetrip.dispatch import framework_of
from onetrip.framework import Array
from onetrip.functions import Integers, as_integer, as_length, integers
from onetrip.request import Shape, place_of, power_of
from onetrip.schedule import number_type_of
from onetrip.views import is_complex
from onetrip.walls import DCT1, DST1, Walls, along_walls

_COMMON_DOC = """

It has the arguments and meaning of scipy.fft.{name}, of which `overwrite_x` and `workers` have no effect. It takes a
PyTorch tensor or a CuPy array on a GPU, and returns the same kind, computed on the current stream.
"""


class OverOneAxis(Protocol):
    def __call__(
        self,
        x: Array,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array: ...


class OverAxes(Protocol):
    def __call__(
        self,
        x: Array,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array: ...


def _transformed(
    x: Array,
    first: int,
    inverse: bool,
    number: int,
    lengths: dict[int, int],
    norm: str | None,
    orthogonalize: bool | None,
) -> Array:
    """`first` is the basis of type 1, and `number` the type."""
    framework = framework_of(x)
    power = power_of(norm, inverse)
    if as_integer(number) not in (1, 2, 3, 4):
        raise ValueError(f"invalid {'DCT' if first == DCT1 else 'DST'} type {number}; choose from 1 to 4")
    if not lengths:
        return x
    dtype = framework.dtype(x)
    # SciPy transforms the two parts of complex input without passing `orthogonalize` on.
    orthogonal = norm == "ortho" if orthogonalize is None or is_complex(dtype) else bool(orthogonalize)
    steps = []
    for axis, length in lengths.items():
        if length < 1:
            raise ValueError(f"invalid number of data points ({length}) specified for axis {axis}")
        if first == DCT1 and number == 1 and length == 1:
            raise RuntimeError(f"zero-length FFT requested: a DCT-I needs 2 points, and axis {axis} has 1")
        step = Walls(first + as_integer(number) - 1, orthogonal, axis, length, power)
        steps.append(step.inverse() if inverse else step)

    number_type_of(dtype, framework.promotions)
    if dtype != "bfloat16" and dtype in framework.promotions:
        dtype = framework.promotions[dtype]
        x = framework.converted(x, dtype, x)
    if 0 in x.shape:
        shape = [lengths.get(axis, length) for axis, length in enumerate(x.shape)]
        return (framework.ones(math.prod(shape), dtype, x) * 0).reshape(shape)
    return framework.compose(along_walls, tuple(steps), x)


def _lengths_of(s: Shape | None, axes: Shape | None, shape: Shape) -> dict[int, int]:
    if axes is None:
        if s is not None and len(s) > len(shape):
            raise ValueError(f"s has {len(s)} lengths, and the shape {tuple(shape)} has fewer axes")
        axes = tuple(range(-len(shape if s is None else s), 0))
    places = [place_of(axis, len(shape)) for axis in axes]
    if len(set(places)) < len(places):
        raise ValueError(f"the axes must differ, and are {axes}")
    if s is None:
        s = (-1,) * len(places)
    if len(s) != len(places):
        raise ValueError(f"s has {len(s)} lengths, and there are {len(places)} axes")
    return {place: shape[place] if length == -1 else length for place, length in zip(places, s, strict=True)}


def _label(call: Any, name: str, summary: str) -> None:
    call.__name__ = call.__qualname__ = name
    call.__doc__ = summary + _COMMON_DOC.format(name=name)


def _over_one_axis(name: str, first: int, inverse: bool, summary: str) -> OverOneAxis:
    def call(
        x: Array,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        framework_of(x)
        place = place_of(as_integer(axis), x.ndim)
        return _transformed(
            x, first, inverse, type, {place: x.shape[place] if n is None else as_length(n)}, norm, orthogonalize
        )

    _label(call, name, summary)
    return call


def _over_axes(name: str, first: int, inverse: bool, summary: str) -> OverAxes:
    def call(
        x: Array,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        framework_of(x)
        return _transformed(
            x, first, inverse, type, _lengths_of(integers(s, as_length), integers(axes), x.shape), norm, orthogonalize
        )

    _label(call, name, summary)
    return call


dct = _over_one_axis("dct", DCT1, False, "The cosine transform along one axis.")
idct = _over_one_axis("idct", DCT1, True, "The inverse of dct.")
dst = _over_one_axis("dst", DST1, False, "The sine transform along one axis.")
idst = _over_one_axis("idst", DST1, True, "The inverse of dst.")

dctn = _over_axes("dctn", DCT1, False, "The cosine transform along any axes.")
idctn = _over_axes("idctn", DCT1, True, "The inverse of dctn.")
dstn = _over_axes("dstn", DST1, False, "The sine transform along any axes.")
idstn = _over_axes("idstn", DST1, True, "The inverse of dstn.")
