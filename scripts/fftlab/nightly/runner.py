"""Measures cases in fresh processes, so that a crash or a hang costs one case."""

import json
import re
import signal
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fftlab.cases import LOST, SKIPS
from fftlab.errors import InputError
from fftlab.gate import BAD_INPUT
from fftlab.google_benchmark import SCHEMA_VERSION, Row, case_of
from fftlab.nightly.program import Ending, Sweep, run_program
from fftlab.nightly.suite import Suite

# cufft_bench takes a filter of up to 10,000 characters.
_MAX_FILTER = 9_000
_INTERRUPTED = [status for stop in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM) for status in (-stop, 128 + stop)]


@dataclass
class Run:
    """One pass over some cases, put together from one or more processes."""

    context: dict[str, Any]
    rows: list[Row] = field(default_factory=list)

    @classmethod
    def lost(cls, suite: Suite, names: Iterable[str], reason: str) -> "Run":
        run = cls({"schema_version": SCHEMA_VERSION, **suite.modes})
        run.mark(names, LOST, reason)
        return run

    def mark(self, names: Iterable[str], status: str, reason: str) -> None:
        error = {"error_occurred": True, "error_message": f"{status}: {reason}", "status": status, "reason": reason}
        times = {"run_type": "iteration", "iterations": 0, "real_time": 0.0, "cpu_time": 0.0, "time_unit": "us"}
        self.rows += [{"name": f"{name}/manual_time", **times, **error} for name in names]

    def add(self, context: dict[str, Any], rows: list[Row]) -> None:
        totals = {key: self.context.get(key, 0) + context.get(key, 0) for key in ("throttled_cases", "shared_cases")}
        self.context = context | self.context | totals
        self.rows += rows

    def names(self) -> list[str]:
        return [case_of(row["name"]) for row in self.rows]

    def as_json(self) -> str:
        context = self.context | {"complete": all(row.get("status") != LOST for row in self.rows)}
        rows = ",\n".join(map(json.dumps, self.rows))
        return f'{{"context": {json.dumps(context, indent=2)},\n"benchmarks": [\n{rows}\n]}}\n'


class Runner:
    """One program on one device."""

    def __init__(self, suite: Suite, sweeps: list[Sweep]) -> None:
        self._suite = suite
        self._sweeps = sweeps
        self._device_answered = False
        # Their verdict is settled, and each further try could cost a time-out.
        self._failed: set[str] = set()

    def measure(self, names: set[str], runs: int) -> list[Run]:
        passes = (self._one_pass(names - self._failed) for _ in range(runs))
        return [run for run in passes if run.rows]

    def _one_pass(self, wanted: set[str]) -> Run:
        run = Run.lost(self._suite, [], "")
        for sweep in self._sweeps:
            names = [name for name in sweep.names if name in wanted]
            wanted = wanted.difference(names)
            pending = [names] if names == sweep.names else _fitting_a_filter(names)
            while pending:
                names = pending.pop(0)
                flags = sweep.flags if names == sweep.names else [*sweep.flags, f"--benchmark_filter={_filter(names)}"]
                pending[:0] = self._one_process(flags, names, run)
        self._failed.update(case_of(row["name"]) for row in run.rows if _is_fault(row))
        return run

    def _one_process(self, flags: list[str], names: list[str], run: Run) -> list[list[str]]:
        """Adds what it can to the run, and returns the groups of cases that need another process."""
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "result.json"
            ending = run_program(self._suite, [*flags, "--benchmark_format=csv", f"--benchmark_out={file}"])
            rows = _take_rows(file, run)
        saved = {case_of(row["name"]) for row in rows}
        left = [name for name in names if name not in saved]
        started = bool(rows) or any(line.startswith("name,") for line in ending.lines)
        if ending.status == BAD_INPUT and not started and not self._device_answered:
            raise InputError(ending.complaint or f"{self._suite.program} ended with {ending}")
        self._device_answered |= started

        # After a CUDA error that kills the context, cufft_bench reports that case itself, and stops.
        if ending.status == 1 and rows and _is_fault(rows[-1]):
            return _fitting_a_filter(left)
        printed = {case_of(line.partition(",")[0].strip('"')) for line in ending.lines}
        unfinished = [name for name in left if name not in printed]
        if not started or not unfinished or (ending.status in _INTERRUPTED and not ending.timed_out):
            run.mark(left, LOST, self._cause(ending))
            return []
        run.mark(unfinished[:1], "failed", self._cause(ending))
        # A crash leaves no file. What had finished goes alone, so that the next crash cannot take it again.
        return _fitting_a_filter([name for name in left if name in printed]) + _fitting_a_filter(unfinished[1:])

    def _cause(self, ending: Ending) -> str:
        if ending.timed_out:
            return f"timed out after {self._suite.timeout_seconds} s"
        return f"the process ended with {ending}"


def _take_rows(file: Path, run: Run) -> list[Row]:
    try:
        document = json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return []
    run.add(document["context"], document["benchmarks"])
    if (version := document["context"].get("schema_version", SCHEMA_VERSION)) != SCHEMA_VERSION:
        raise InputError(f"the program writes schema_version {version!r}, and this fftlab reads {SCHEMA_VERSION}")
    return list(document["benchmarks"])


def _is_fault(row: Row) -> bool:
    return row.get("status", "ok") not in ("ok", LOST, *SKIPS)


def _filter(names: list[str]) -> str:
    return f"^({'|'.join(map(re.escape, names))})/manual_time$"


def _fitting_a_filter(names: list[str]) -> list[list[str]]:
    size = max(1, _MAX_FILTER // max((len(re.escape(name)) + 1 for name in names), default=1))
    return [names[start : start + size] for start in range(0, len(names), size)]
