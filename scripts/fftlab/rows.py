"""Turns the rows of Google Benchmark's JSON into a table of cases."""

import math
import re
from typing import Any

import pandas as pd

from fftlab.case_name import PARTS, split_name
from fftlab.errors import InputError
from fftlab.text import printable

COUNTERS = ["gflops", "bytes_per_second", "copy_ratio", "rel_error", "plan_ms", "workspace_bytes", "noise"]
METRICS = ["seconds", *COUNTERS]

_SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_AGGREGATE_SUFFIX = re.compile(r"_(mean|median|stddev|cv|BigO|RMS)$")

Row = dict[str, Any]


def tabulate(rows: list[Any]) -> pd.DataFrame:
    """One line a case: name, its PARTS, status, reason and METRICS. The metrics are NaN unless the status is ok."""
    readings = []
    for number, row in enumerate(rows, start=1):
        try:
            readings.append(_read(row))
        except InputError as error:
            raise InputError(f"row {number}: {error}") from error
    table = pd.DataFrame(filter(None, readings), columns=["name", "is_median", "status", "reason", *METRICS])
    if table.empty:
        raise InputError("the file holds no cases")

    # The median row stands in for the repetitions only where --benchmark_report_aggregates_only dropped them.
    table = table[~table["is_median"] | table.groupby("name")["is_median"].transform("all")]
    cases = table.groupby("name", sort=False)[METRICS].median()
    # One bad repetition spoils its case: a plan that was wrong once has no time.
    errors = table[table["status"] != "ok"].drop_duplicates("name").set_index("name")
    cases.loc[errors.index, METRICS] = math.nan
    cases["status"] = errors["status"].reindex(cases.index, fill_value="ok")
    cases["reason"] = errors["reason"].reindex(cases.index, fill_value="")

    cases = cases.reset_index()
    return cases.join(pd.DataFrame([split_name(name) for name in cases["name"]], columns=PARTS))


def _read(row: object) -> Row | None:
    """None for an aggregate other than the median."""
    if not isinstance(row, dict) or not _text(row, "name"):
        raise InputError('not a benchmark: it has no "name"')
    name = _text(row, "name")
    # Before Google Benchmark had run_type, only the suffix marked an aggregate.
    suffix = None if row.get("run_type") == "iteration" else _AGGREGATE_SUFFIX.search(name)
    is_median = suffix is not None and suffix[1] == "median"
    if not is_median and (suffix or row.get("run_type") == "aggregate"):
        return None

    case = name.removesuffix("_median") if is_median else name
    reading = {"name": case.removesuffix("/manual_time"), "is_median": is_median, "status": _status(row)}
    if reading["status"] != "ok":
        return reading | {"reason": _text(row, "reason") or _text(row, "error_message") or _text(row, "skip_message")}

    seconds = _number(row, "real_time") * _seconds_in_unit(row)
    if not seconds > 0:
        return reading | {"status": "failed", "reason": "real_time is not a positive number"}
    return reading | {"reason": "", "seconds": seconds} | {key: _number(row, key) for key in COUNTERS}


def _status(row: Row) -> str:
    status = _text(row, "status") or "ok"
    if status == "ok" and row.get("error_occurred"):
        return "failed"
    if status == "ok" and row.get("skipped"):
        return "skipped"
    return status


def _seconds_in_unit(row: Row) -> float:
    unit = _text(row, "time_unit")
    if unit not in _SECONDS_IN:
        raise InputError(f'time_unit is "{printable(unit)}", not one of {", ".join(_SECONDS_IN)}')
    return _SECONDS_IN[unit]


def _text(row: Row, key: str) -> str:
    value = row.get(key)
    if not isinstance(value, str | None):
        raise InputError(f"{key} is not text")
    # JSON can spell half a surrogate pair, which pandas cannot store.
    return (value or "").encode(errors="replace").decode()


def _number(row: Row, key: str) -> float:
    """NaN for a value that is absent, null, or one of Google Benchmark's bare NaN and Infinity."""
    value = row.get(key)
    if not isinstance(value, float | None):
        raise InputError(f"{key} is not a number")
    return value if value is not None and math.isfinite(value) else math.nan
