"""What bounds a case: the ceiling of its own run that allows it the least speed."""

import math

import numpy as np
import pandas as pd

from fftlab.old_rows import footprint_of
from fftlab.result import Result

BOUNDS = ["launch", "L2", "DRAM", "arithmetic"]
FLOORS = [f"{bound}_floor" for bound in BOUNDS]

_NEEDED = ["launch_seconds", "l2_bytes", "l2_bytes_per_second", "copy_bytes_per_second"]


def floors(result: Result) -> pd.DataFrame:
    """For each case, the FLOORS: the seconds that each ceiling alone would allow. NaN where the run lacks a ceiling."""
    cases = result.cases
    launch, l2_size, l2_rate, dram_rate = map(result.fact, _NEEDED)
    single, double = result.fact("f32_flops_per_second"), result.fact("f64_flops_per_second")
    moved = cases["bytes_per_second"] * cases["seconds"]
    footprint = cases["footprint_bytes"].fillna(footprint_of(result))
    in_l2 = (footprint <= l2_size) & (result.context.get("cache") != "cold")
    arithmetic = cases["gflops"] * 1e9 * cases["seconds"] / np.where(cases["precision"] == "f64", double, single)
    columns = [launch, (moved / l2_rate).where(in_l2, 0), (moved / dram_rate).mask(in_l2, 0), arithmetic]
    table = pd.DataFrame(dict(zip(FLOORS, columns, strict=True)))
    known = moved.notna() & arithmetic.notna() & cases["family"].notna()
    # Half precision has no measured ceiling. It is at least that of f32, which can only rule arithmetic out.
    known &= cases["precision"].isin(["f32", "f64"]) | (arithmetic < table.max(axis="columns"))
    known &= not math.isnan(launch + l2_size + l2_rate + dram_rate)
    return table[known].reindex(cases.index)


def with_bounds(cases: pd.DataFrame) -> pd.DataFrame:
    """From the FLOORS: the `bound`, and the share of that ceiling which the case reaches."""
    known = cases[FLOORS].dropna().set_axis(BOUNDS, axis="columns")
    return cases.assign(
        bound=known.idxmax(axis="columns").astype(object), ceiling_share=known.max(axis="columns") / cases["seconds"]
    )
