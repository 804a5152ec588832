"""Reads Google Benchmark's JSON: ours, and any other project's."""

import math
import re
from collections import defaultdict
from typing import Any

from fftlab.cases import CONDITIONS, COUNTERS, MIN_OBSERVATIONS, SIZES, Reading
from fftlab.errors import ForeignFileError, InputError
from fftlab.files import naming
from fftlab.text import printable

SCHEMA_VERSION = "1"

_SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_AGGREGATE_SUFFIX = re.compile(r"_(mean|median|stddev|cv|BigO|RMS)$")

Context = dict[str, str | float | bool]
Row = dict[str, Any]


def read_document(document: object) -> tuple[Context, list[Reading]]:
    match document:
        case {"context": dict(context), "benchmarks": list(rows)}:
            version = context.get("schema_version", SCHEMA_VERSION)
            if version not in (SCHEMA_VERSION, float(SCHEMA_VERSION)):
                raise InputError(
                    f"schema_version is {printable(version)}, and this fftlab reads {SCHEMA_VERSION}: "
                    "use the fftlab of the version that wrote the file"
                )
            facts = {key: value for key, value in context.items() if isinstance(value, str | float | bool)}
            return facts, _readings(rows)
        case _:
            raise ForeignFileError('not a Google Benchmark result: it needs a "context" object and a "benchmarks" list')


def case_of(run_name: str) -> str:
    return run_name.removesuffix("/manual_time")


def _readings(rows: list[object]) -> list[Reading]:
    repetitions: list[Reading] = []
    aggregates: dict[str, dict[str, Reading]] = defaultdict(dict)
    for number, row in enumerate(rows, start=1):
        with naming(f"row {number}"):
            if not isinstance(row, dict) or not _text(row, "name"):
                raise InputError('not a benchmark: it has no "name"')
            name = _text(row, "name")
            # Before Google Benchmark had run_type, only the suffix marked an aggregate.
            suffix = None if row.get("run_type") == "iteration" else _AGGREGATE_SUFFIX.search(name)
            if suffix and suffix[1] in ("mean", "median", "stddev"):
                case = case_of(name[: suffix.start()])
                aggregates[case][suffix[1]] = _read(case, row) | {"repetitions": _number(row, "repetitions")}
            elif not suffix and row.get("run_type") != "aggregate":
                repetitions.append(_read(case_of(name), row))

    # Aggregates stand in only where --benchmark_report_aggregates_only dropped the repetitions.
    repeated = {reading["name"] for reading in repetitions}
    alone = [kinds for case, kinds in aggregates.items() if case not in repeated and kinds.keys() != {"stddev"}]
    return repetitions + [_from_aggregates(kinds) for kinds in alone]


def _from_aggregates(kinds: dict[str, Reading]) -> Reading:
    centre = kinds.get("median") or kinds["mean"]
    count = centre["repetitions"]
    if centre["status"] != "ok" or "stddev" not in kinds or not count >= MIN_OBSERVATIONS:
        return centre
    spread = kinds["stddev"].get("seconds", 0.0) / centre["seconds"]
    return centre | {"standard_error": spread / math.sqrt(count), "observations": count}


def _read(case: str, row: Row) -> Reading:
    reading: Reading = {"name": case, "status": _status(row)}
    # Other projects' rows have no status, and may use these keys otherwise.
    reading |= {key: _number(row, key) for key in SIZES if "status" in row}
    if reading["status"] != "ok":
        return reading | {"reason": _text(row, "reason") or _text(row, "error_message") or _text(row, "skip_message")}

    unit = _seconds_in_unit(row)
    seconds = _number(row, "real_time") * unit
    if not seconds > 0:
        return reading | {"status": "failed", "reason": "real_time is not a positive number"}
    # In other projects' files, "samples" can be a counter.
    samples = row["samples"] if isinstance(row.get("samples"), list) else []
    return {
        **reading,
        **{key: _number(row, key) for key in COUNTERS + CONDITIONS},
        "route": _text(row, "route") if "status" in row else "",
        "seconds": seconds,
        "throttling": _text(row, "throttling"),
        "samples": [sample * unit for sample in samples if isinstance(sample, float) and 0 < sample < math.inf],
    }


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
