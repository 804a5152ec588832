"""Finds the series in a sweep: one for each batch, and one whose batch falls as the size grows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fftlab.families import PROBLEM, WORKLOAD, kind_of
from fftlab.text import bytes_label, count_label, size_label

MAX_BATCH_PANELS = 4
# The title of shapes that each have a batch of their own, and so make no curve.
LISTED = "listed shapes"

_FEWEST_LISTED = 12
# A sweep runs every size in every variant, or in half of them where two families take different ranks.
_FULLEST_LIST = 0.4


@dataclass(frozen=True)
class Series:
    """Cases that make one curve for each back end, along the column `axis`."""

    title: str
    axis: str
    cases: pd.DataFrame


def all_series(cases: pd.DataFrame) -> list[Series]:
    """Series along the size that hold every case between them, by rising batch."""
    series = _batch_series(cases)
    if filled := filled_series(cases):
        other_batches = cases["batch"].drop(filled.cases.index)
        series = [*_batch_series(cases[cases["batch"].isin(other_batches)]), filled]
    if len(series) > 2 and (cases.groupby("size")["batch"].nunique() == 1).all():
        return [Series(LISTED, "place", cases)]
    return series


def is_list_of_shapes(cases: pd.DataFrame) -> bool:
    """Whether a whole run is of unrelated problems, as --cases gives them, and not of a sweep."""
    problems = cases[PROBLEM].dropna().drop_duplicates()
    if len(problems) < _FEWEST_LISTED or problems.duplicated([*WORKLOAD, "size"]).mean() > 0.1:
        return False
    variants = problems[WORKLOAD].assign(family=problems["family"].map(kind_of)).drop_duplicates()
    is_sparse = len(problems) <= _FULLEST_LIST * len(variants) * problems["size"].nunique()
    return is_sparse or all(all_series(own)[0].title == LISTED for _, own in cases.groupby(WORKLOAD))


def main_series(cases: pd.DataFrame) -> list[Series]:
    """The few that are worth a panel each."""
    if cases["size"].nunique() == 1:
        return [Series(f"size {size_label(cases['size'].iloc[0])}", "batch", cases)]
    series = all_series(cases)
    # Throughput and latency are the two ends; the heat map shows what lies between.
    panels = MAX_BATCH_PANELS if filled_series(cases) is None else 2
    return [series[index] for index in np.unique(np.linspace(0, len(series) - 1, panels).round().astype(int))]


def _batch_series(cases: pd.DataFrame) -> list[Series]:
    return [
        Series(f"batch {count_label(group['batch'].iloc[0])}", "place", group) for _, group in cases.groupby("batch")
    ]


def filled_series(cases: pd.DataFrame) -> Series | None:
    """The cases whose batch is the largest that fits one budget, as --bytes chooses them, if the sweep has such."""
    budget = cases.loc[cases["batch"] > 1, "input_bytes"].max()
    filled = cases[cases["input_bytes"] + cases["input_bytes"] / cases["batch"] > budget]
    if filled["batch"].nunique() < 2:
        return None
    # Large signals fall well short of the round figure that was asked for, and it is that which names the series.
    power = 2 ** np.ceil(np.log2(budget))
    fits_power = (filled["input_bytes"] * (1 + 1 / filled["batch"]) > power).all()
    return Series(f"{bytes_label(power if fits_power else budget)} of input", "place", filled)
