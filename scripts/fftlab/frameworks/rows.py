"""The rows of a result file, and the run that writes them."""

import json
import platform
import shlex
import statistics
import sys
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from fftlab.errors import InputError
from fftlab.files import write_text
from fftlab.frameworks.call import UnsupportedCaseError, name_parts
from fftlab.gate import FAIL, PASS
from fftlab.terminal import show
from fftlab.text import printable

Row = dict[str, Any]

_INTERRUPTED = 130


class WrongResultError(Exception):
    """The message is the row's reason."""


def require_within(error: float, tolerance: float) -> None:
    if not error <= tolerance:
        raise WrongResultError(f"the relative error is {error:.2g}, and the tolerance {tolerance:.2g}")


def row_of(problem: str, backend: str, attempt: Callable[[], Row], out_of_memory: type[Exception]) -> Row:
    """What `attempt` returns, or the reason that it gave no time."""
    name = f"{problem}/{backend}/manual_time"
    row = {"name": name, "run_name": name, "run_type": "iteration", "time_unit": "us", "backend": backend}
    try:
        outcome = attempt()
    except WrongResultError as error:
        outcome = _without_time("wrong", error)
    except (UnsupportedCaseError, NotImplementedError) as error:
        outcome = _without_time("unsupported", error)
    except (MemoryError, out_of_memory) as error:
        outcome = _without_time("out_of_memory", error)
    except (RuntimeError, ValueError) as error:
        outcome = _without_time("failed", error)
    return row | name_parts(problem) | outcome


def _without_time(status: str, cause: object) -> Row:
    reason = str(cause)
    return {"status": status, "reason": reason, "error_occurred": True, "error_message": reason, "real_time": 0}


def timed(samples: list[float], calls_in_sample: int, moved_bytes: int, copy_seconds: float) -> Row:
    """`samples` are the seconds of one call."""
    low, seconds, high = statistics.quantiles(samples)
    return {
        "status": "ok",
        "real_time": seconds * 1e6,
        "cpu_time": seconds * 1e6,
        "iterations": calls_in_sample * len(samples),
        "samples": [sample * 1e6 for sample in samples],
        "noise": (high - low) / seconds,
        "footprint_bytes": moved_bytes,
        "bytes_per_second": moved_bytes / seconds,
        "copy_ratio": seconds / copy_seconds,
    }


def require_writable(output: Path) -> None:
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write {output}: it is a folder, or in one that does not exist")


def write_as_measured(output: Path, facts: dict[str, str], measured: Iterable[Row]) -> int:
    """Prints each row as it comes, and writes those that came even if the run is cut short. Gives the exit status."""
    # It brings pandas, which --help need not wait for.
    from fftlab.google_benchmark import SCHEMA_VERSION, case_of

    context: dict[str, object] = {
        "schema_version": SCHEMA_VERSION,
        "date": datetime.now().astimezone().isoformat(timespec="seconds"),
        "host_name": platform.node(),
        "command_line": shlex.join(["fftlab", *sys.argv[1:]]),
        "timing": "stream",
        "cache": "hot",
        **facts,
        "complete": False,
    }
    rows: list[Row] = []
    try:
        for row in measured:
            rows.append(row)
            outcome = f"{row['real_time']:.1f} us" if row["status"] == "ok" else f"{row['status']}: {row['reason']}"
            show(f"{case_of(row['name'])}  {printable(outcome, 300)}\n")
        context["complete"] = True
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        if rows:
            lines = ",\n".join(json.dumps(row, allow_nan=False) for row in rows)
            write_text(output, f'{{"context": {json.dumps(context)},\n"benchmarks": [\n{lines}\n]}}\n')
    statuses = {row["status"] for row in rows}
    return PASS if "ok" in statuses and not statuses & {"wrong", "failed"} else FAIL
