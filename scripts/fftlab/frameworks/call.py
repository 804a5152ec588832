"""Reads a case's name as a call of numpy.fft's kind, on a strided input."""

import math
import re
from dataclasses import dataclass

from fftlab.families import FOURIER, WITH_WALLS, axes_of, kind_of

_FAMILY = re.compile(r"[^_]+(?:_[23]D)?(?:_axes(?P<axes>\d(?:_\d)*))?(?:_(?P<layout>.+))?")
_PITCH_ALIGNMENT = 512
_TYPES = {"f32": ("float32", "complex64"), "f64": ("float64", "complex128")}
_FUNCTIONS = {("C2C", "fwd"): "fftn", ("C2C", "inv"): "ifftn", ("R2C", "fwd"): "rfftn", ("C2R", "inv"): "irfftn"}


class UnsupportedCaseError(Exception):
    """The message is the row's reason."""


@dataclass(frozen=True)
class Call:
    """The shapes have the batch first. `shape` is the real side's, and `strides` count the input's elements."""

    function: str
    shape: tuple[int, ...]
    axes: tuple[int, ...]
    input_shape: tuple[int, ...]
    strides: tuple[int, ...]
    input_type: str
    real_type: str

    @property
    def lengths(self) -> tuple[int, ...]:
        return tuple(self.shape[axis] for axis in self.axes)

    @property
    def span(self) -> int:
        return 1 + sum((count - 1) * stride for count, stride in zip(self.input_shape, self.strides, strict=True))

    @property
    def flops(self) -> float:
        each = 2.5 if "rfft" in self.function else 5
        return each * math.prod(self.shape) * math.log2(math.prod(self.lengths))


def name_parts(problem: str) -> dict[str, object]:
    """The keys of a row that spell out its name."""
    family, size, batch, precision, direction, placement = problem.split("/")
    axes, layout = _variant_of(family, len(axes_of(size)))
    return {
        "family": re.sub(r"(_[23]D)?_.*", r"\1", f"{family}_"),
        "layout": layout,
        "shape": axes_of(size),
        "axes": axes,
        "batch": int(batch.removeprefix("batch:")),
        "precision": precision,
        "direction": direction,
        "placement": placement,
    }


def call_of(problem: str) -> Call:
    family, size, batch, precision, direction, placement = problem.split("/")
    kind = kind_of(family)
    if kind not in FOURIER:
        raise UnsupportedCaseError(
            "a workload is not one call of a framework"
            if kind not in WITH_WALLS
            else "PyTorch has no cosine or sine transforms"
        )
    if placement == "in":
        raise UnsupportedCaseError("the frameworks' functions return a new array")
    if precision not in _TYPES:
        raise UnsupportedCaseError("only f32 and f64 mean the same in every framework")

    shape = (int(batch.removeprefix("batch:")), *axes_of(size))
    axes, layout = _variant_of(family, len(shape) - 1)
    input_shape = list(shape)
    if kind == "C2R":
        input_shape[axes[-1] + 1] = shape[axes[-1] + 1] // 2 + 1
    real_type, complex_type = _TYPES[precision]
    element_bytes = int(precision[1:]) // 8 * (1 if kind == "R2C" else 2)
    strides = _strides_of(layout.partition("_to_")[0], input_shape, element_bytes)
    return Call(
        _FUNCTIONS[kind, direction],
        shape,
        tuple(axis + 1 for axis in axes),
        tuple(input_shape),
        strides,
        real_type if kind == "R2C" else complex_type,
        real_type,
    )


def _variant_of(family: str, rank: int) -> tuple[list[int], str]:
    match = _FAMILY.fullmatch(family)
    axes, layout = match.group("axes", "layout") if match else (None, None)
    return list(map(int, axes.split("_")) if axes else range(rank)), layout or "contiguous"


def _strides_of(layout: str, shape: list[int], element_bytes: int) -> tuple[int, ...]:
    given = {label: int(number) for label, number in re.findall(r"([a-z]+)(\d+)", layout)}
    batch, *embedding = shape
    unit = _PITCH_ALIGNMENT // element_bytes if layout == "pitched" else 1
    embedding[-1] = given.get("pitch", math.ceil(embedding[-1] / unit) * unit)
    if "height" in given and len(embedding) > 1:
        embedding[-2] = given["height"]
    stride = batch if layout == "interleaved" else given.get("stride", 1)
    distance = 1 if layout == "interleaved" else given.get("dist", stride * math.prod(embedding))
    return (distance, *(stride * math.prod(embedding[axis + 1 :]) for axis in range(len(embedding))))
