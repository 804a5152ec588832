"""What rows without `footprint_bytes` leave unsaid. The program that wrote them is fixed, and so are these rules."""

import pandas as pd

from fftlab.families import kind_of
from fftlab.result import Result

# With graph and stream timing, a case that overwrote its input went round a set of buffers.
_MOST_BUFFERS = 100
_ALL_BUFFERS_BYTES = 2**30


def footprint_of(result: Result) -> "pd.Series[float]":
    """The bytes that passed between two uses of one buffer."""
    cases = result.cases
    moved, in_place = cases["bytes_per_second"] * cases["seconds"], cases["placement"] == "in"
    footprint = moved.mask(in_place, moved / 2)
    if result.context.get("timing") not in ("graph", "stream"):
        return footprint
    family = cases["family"].fillna("").astype(str)
    kind = family.map(kind_of)
    overwrites = in_place | (kind == "C2R") | ((kind == "R2C") & family.str.contains("interleaved|stride"))
    buffers = (_ALL_BUFFERS_BYTES // cases["input_bytes"]).clip(1, _MOST_BUFFERS)
    return footprint + ((buffers - 1) * cases["input_bytes"]).where(overwrites, 0)
