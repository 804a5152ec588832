"""The quantities that are drawn as curves."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from fftlab.families import reference_names
from fftlab.plot.runs import Run
from fftlab.series import Series, main_series


@dataclass(frozen=True)
class Metric:
    column: str
    subject: str
    axis_label: str
    series: Callable[[pd.DataFrame], list[Series]] = main_series
    # A line to judge the curves by: its value beside each case, and its name.
    guide: Callable[[pd.DataFrame], "pd.Series[float] | float"] | None = None
    guide_label: str = "ceiling: a copy of the same bytes"
    unit: str = ""
    from_zero: bool = False


TIME = Metric(
    "seconds",
    "Time",
    "time for the batch (lower is better)",
    guide=lambda cases: cases["seconds"] / cases["copy_ratio"],
    unit="s",
)


def _worst_errors(cases: pd.DataFrame) -> list[Series]:
    worst = cases.groupby(["backend", "place", "size"], as_index=False, sort=False)[["rel_error"]].max()
    # What disturbs a time leaves the error alone.
    return [Series("worst of all batches", "place", worst.assign(marks=""))]


def throughput_metric(runs: list[Run]) -> tuple[str, Metric]:
    """In bytes for a family that does no arithmetic."""
    kind, column, label, unit = "gflops", "gflops", "GFLOP/s", ""
    if not any((run.cases["gflops"] > 0).any() for run in runs):
        kind, column, label, unit = "bandwidth", "bytes_per_second", "bytes read and written", "B/s"
    return kind, Metric(
        column,
        "Throughput",
        f"{label} (higher is better)",
        guide=lambda cases: cases[column] * cases["copy_ratio"],
        unit=unit,
    )


def curve_metrics(runs: list[Run]) -> dict[str, Metric]:
    """By the word that starts their files' names."""
    baseline = reference_names({backend for run in runs for backend in run.cases["backend"]})
    kind, throughput = throughput_metric(runs)
    return {
        "time": TIME,
        kind: throughput,
        "copy_ratio": Metric(
            "copy_ratio", "Time over a copy's time", "copy_ratio (lower is better)", guide=lambda _: 1.0
        ),
        "speedup": Metric(
            "speedup",
            f"Speed-up over {baseline}",
            "speed-up (higher is better)",
            guide=lambda _: 1.0,
            guide_label=baseline,
        ),
        "error": Metric("rel_error", "Accuracy", "relative L2 error", series=_worst_errors, from_zero=True),
        "energy": Metric("gflop_per_joule", "Energy", "GFLOP per joule, whole board (higher is better)"),
    }
