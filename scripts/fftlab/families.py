"""What a case's family says about it."""

import math
from collections.abc import Collection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

WORKLOAD = ["family", "precision", "direction", "placement"]
PROBLEM = [*WORKLOAD, "size", "batch"]
FOURIER = ["C2C", "R2C", "C2R"]
WITH_WALLS = [f"{name}{number}" for name in ("DCT", "DST") for number in (1, 2, 3, 4)]
TRANSFORMS = [*FOURIER, *WITH_WALLS]
KINDS = [*TRANSFORMS, "Convolve", "Spectrogram", "Filter2D", "Poisson2D", "Shift2D"]
WORDS = {"fwd": "forward", "inv": "inverse", "out": "out of place", "in": "in place"}

# The back ends that others are measured against. No device has two of them for one family.
REFERENCES = {"cufft": "cuFFT", "fftw": "FFTW", "linear": "linear"}

# Those that are there to teach or to check, and are far slower than the rest.
TEXTBOOK = ["radix2", "driver", "serial"]

_REAL_INPUT = ["R2C", *WITH_WALLS, "Spectrogram", "Poisson2D", "Shift2D"]


def kind_of(family: str) -> str:
    """R2C for R2C_2D_pitched."""
    return family.partition("_")[0]


def describe(family: str, precision: str, direction: str, placement: str) -> str:
    if kind_of(family) not in TRANSFORMS:
        return f"{family}, {precision}"
    return f"{family}, {precision}, {WORDS[direction]}, {WORDS[placement]}"


def axes_of(size: str) -> tuple[int, ...]:
    return tuple(map(int, size.split("x")))


def signal_bytes(family: str, precision: str, size: str) -> float:
    """The input of one signal of a batch, without padding, as --bytes counts it."""
    *rows, width = axes_of(size)
    kind = kind_of(family)
    reals = width if kind in _REAL_INPUT else 2 * (width // 2 + 1 if kind == "C2R" else width)
    return math.prod(rows) * reals * int(precision.lstrip("bf")) / 8


def batch_bytes(family: str, precision: str, size: str, batch: float) -> float:
    """The same of a batch, in which a spectrogram's frames overlap."""
    first, length = signal_bytes(family, precision, size), axes_of(size)[-1]
    return first + (batch - 1) * (first / length * max(length // 4, 1) if family == "Spectrogram" else first)


def reference_names(backends: Collection[str]) -> str:
    return " or ".join(name for backend, name in REFERENCES.items() if backend in backends)


def over_reference(cases: "pd.DataFrame") -> "pd.Series[float]":
    """Each case's speed-up over the reference back end on the same problem. NaN for the reference itself."""
    is_reference = cases["backend"].isin(list(REFERENCES))
    seconds = cases["seconds"].where(is_reference).groupby([cases[key] for key in PROBLEM]).transform("min")
    return (seconds / cases["seconds"]).mask(is_reference)


def gflop_per_joule(cases: "pd.DataFrame") -> "pd.Series[float]":
    work, joules = cases["gflops"] * cases["seconds"], cases["joules_per_transform"] * cases["batch"]
    return (work / joules).where((work > 0) & (joules > 0))
