"""Reduces the readings of one run, whatever their file's format, to a table of cases."""

import math
from typing import Any

import pandas as pd

from fftlab.case_name import PARTS, TEXT_PARTS, split_name
from fftlab.errors import InputError

WHOLE_COST = ["first_plan_ms", "later_plan_ms", "first_execution_ms", "pageable_total_ms", "pinned_total_ms"]
COUNTERS = [
    *["gflops", "bytes_per_second", "copy_ratio", "rel_error", "plan_ms", "workspace_bytes", "noise"],
    *["joules_per_transform", "module_load_ms", *WHOLE_COST],
]
CONDITIONS = ["sm_clock_mhz", "other_processes", "ungated_samples"]
SIZES = ["input_bytes", "footprint_bytes"]
METRICS = ["seconds", *COUNTERS, *CONDITIONS, "standard_error", "observations"]
SKIPS = ["unsupported", "out_of_memory", "skipped"]
# The status that fftlab itself gives a case that it was to measure and could not.
LOST = "lost"

# What casts doubt on a time, and what that means.
DISTURBANCES = {
    "throttled": "the card held its clock down",
    "ungated": "the time includes the host's delay in launching",
    "shared": "another process used the card",
}

MIN_OBSERVATIONS = 3
_MIN_FOR_QUARTILES = 5
# For normal noise, a median's standard error is this times the interquartile range over the root of the count.
_MEDIAN_ERROR_PER_IQR = 0.929

# One repetition of one case: name and status, then a reason, or seconds with any METRICS, samples and throttling.
Reading = dict[str, Any]


def tabulate(readings: list[Reading]) -> pd.DataFrame:
    """A line a case: name, PARTS, SIZES, status, reason, throttling, route; and METRICS, NaN unless it is ok."""
    if not readings:
        raise InputError("the file holds no cases")
    table = pd.DataFrame(
        readings, columns=["name", "status", "reason", "throttling", "route", "samples", *SIZES, *METRICS]
    )
    table = table.astype(dict.fromkeys(SIZES + METRICS, float))
    cases = table.groupby("name", sort=False)[SIZES + METRICS].median()

    samples = table[["name", "samples"]].explode("samples").dropna().astype({"samples": float})
    # Repetitions can differ by more than the samples within each suggest, so the largest estimate counts.
    estimates = pd.concat(
        [cases[["standard_error", "observations"]], _precision(table, "seconds"), _precision(samples, "samples")]
    )
    widest = estimates.sort_values("standard_error", na_position="first").groupby(level=0).tail(1)
    cases[["standard_error", "observations"]] = widest.reindex(cases.index)

    # One bad repetition spoils its case: a plan that was wrong once has no time.
    errors = table[table["status"] != "ok"].sort_values("status", key=lambda status: status.isin(SKIPS), kind="stable")
    errors = errors.drop_duplicates("name").set_index("name")
    cases.loc[errors.index, METRICS] = math.nan
    cases["status"] = errors["status"].reindex(cases.index, fill_value="ok")
    cases["reason"] = errors["reason"].astype(object).reindex(cases.index, fill_value="")
    for key in ("throttling", "route"):
        cases[key] = table[key].astype(object).fillna("").astype(str).groupby(table["name"]).max()

    cases = cases.reset_index()
    parts = pd.DataFrame([split_name(name) for name in cases["name"]], columns=PARTS)
    # Without any FFT case, pandas would take the empty columns of text for numbers.
    named_bytes = parts.pop("input_bytes").astype(float)
    cases["input_bytes"] = cases["input_bytes"].where(cases["input_bytes"] > 0, named_bytes)
    return cases.join(parts.astype(dict.fromkeys(TEXT_PARTS, object)))


def outcomes(rows: pd.DataFrame) -> pd.DataFrame:
    """A fault in any run counts. A time counts before a skip or a loss in another run."""
    precedence = rows["status"].map({"ok": 1, LOST: 2} | dict.fromkeys(SKIPS, 3)).fillna(0)
    deciding = rows.loc[precedence.groupby(rows["name"], sort=False).idxmin()]
    return deciding.set_index("name")[["status", "reason"]].astype(str)


def disturbances(rows: pd.DataFrame) -> "pd.Series[str]":
    """For each row, those of DISTURBANCES that its case met in any of the rows, as text."""
    met = [rows["throttling"] != "", rows["ungated_samples"] > 0, rows["other_processes"] > 0]
    words = pd.Series("", rows.index)
    for word, flags in zip(DISTURBANCES, met, strict=True):
        words += flags.groupby(rows["name"]).transform("any").map({True: f", {word}", False: ""})
    return words.str.removeprefix(", ")


def _precision(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """The standard error of each case's median, relative to it, where there are enough values to tell."""
    values = table.groupby("name")[column]
    count = values.count()
    from_quartiles = _MEDIAN_ERROR_PER_IQR * (values.quantile(0.75) - values.quantile(0.25)) / count**0.5
    error = from_quartiles.where(count >= _MIN_FOR_QUARTILES, values.sem()) / values.median()
    return pd.DataFrame({"standard_error": error, "observations": count.astype(float)})[count >= MIN_OBSERVATIONS]
