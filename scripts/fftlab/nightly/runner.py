"""Measures cases in fresh processes, so that a crash or a hang costs one case."""

import json
import os
import shlex
import signal
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fftlab.cases import LOST, SKIPS
from fftlab.compare.circumstances import SUITE_PREFIX
from fftlab.errors import InputError
from fftlab.gate import BAD_INPUT
from fftlab.google_benchmark import SCHEMA_VERSION, Row, case_of
from fftlab.nightly.process import PROGRESS_FILE, Ending, run_program
from fftlab.nightly.program import process_flags, process_groups, read_progress
from fftlab.nightly.suite import Suite
from fftlab.nightly.sweeps import Sweep
from fftlab.text import printable

_LINES_LOGGED = 100
_TELLING_VARIABLES = ("CUDA_", "CUFFT_", "ONETRIP_", "OMP_", "LD_PRELOAD", "LD_LIBRARY_PATH")
_INTERRUPTED = [status for stop in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM) for status in (-stop, 128 + stop)]


@dataclass
class Run:
    """One pass over some cases, put together from one or more processes. `logs` are of those that went wrong."""

    context: dict[str, Any]
    rows: list[Row] = field(default_factory=list)
    logs: list[str] = field(default_factory=list)

    @classmethod
    def lost(cls, suite: Suite, names: Iterable[str], reason: str) -> "Run":
        run = cls({"schema_version": SCHEMA_VERSION, **suite.modes})
        run.mark(names, LOST, reason)
        return run

    @property
    def card(self) -> str:
        """Its UUID, or a CPU's host. Empty where no process got as far as saying so."""
        return str(self.context.get("gpu_uuid", self.context.get("host_name", "")))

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
        run.context |= _circumstances(self._suite)
        for sweep in self._sweeps:
            names = [name for name in sweep.names if name in wanted]
            wanted = wanted.difference(names)
            if sweep.fault:
                run.mark(names, "failed", sweep.fault)
                continue
            pending = [names] if sweep.is_one_process(names) else process_groups(sweep, names)
            while pending:
                parts = self._one_process(sweep, pending.pop(0), run)
                pending[:0] = [group for part in parts for group in process_groups(sweep, part)]
        self._failed.update(case_of(row["name"]) for row in run.rows if _is_fault(row))
        return run

    def _one_process(self, sweep: Sweep, names: list[str], run: Run) -> list[list[str]]:
        """Adds what it can to the run, and returns the sets of cases that need other processes."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            flags = [*process_flags(sweep, names, folder), f"--benchmark_out={folder / 'result.json'}"]
            ending = run_program(self._suite, flags, folder / PROGRESS_FILE)
            rows = _take_rows(folder / "result.json", run)
            progress = read_progress(folder / PROGRESS_FILE)
        if ending.status != 0:
            run.logs.append(self._log(flags, ending))
        saved = {case_of(row["name"]) for row in rows}
        left = [name for name in names if name not in saved]
        started = bool(rows) or progress.began
        if ending.status == BAD_INPUT and not started and not self._device_answered:
            raise InputError(ending.complaint or f"{self._suite.program} ended with {ending}")
        self._device_answered |= started

        # After a CUDA error that kills the context, cufft_bench reports that case itself, and stops.
        if ending.status == 1 and rows and _is_fault(rows[-1]):
            return [left]
        unfinished = [name for name in left if name not in progress.finished]
        was_interrupted = ending.status in _INTERRUPTED and not ending.timed_out
        if not unfinished or was_interrupted or (unfinished == names and progress.running is None):
            run.mark(left, LOST, ending.cause(self._suite))
            return []
        run.mark([name for name in unfinished if name == progress.running], "failed", ending.cause(self._suite))
        # A crash leaves no file. What had finished goes alone, so that the next crash cannot take it again.
        finished = [name for name in left if name in progress.finished]
        return [finished, [name for name in unfinished if name != progress.running]]

    def _log(self, flags: list[str], ending: Ending) -> str:
        command = shlex.join([str(self._suite.program), *flags])
        lines = [
            f"$ {command}",
            *ending.lines[-_LINES_LOGGED:],
            *ending.complaints[-_LINES_LOGGED:],
            ending.cause(self._suite),
        ]
        return "".join(f"{printable(line, 2000)}\n" for line in lines)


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


def _circumstances(suite: Suite) -> dict[str, str]:
    """What the program does not record of how it was run, for compare to list when it changes."""
    inherited = {name: value for name, value in os.environ.items() if name.startswith(_TELLING_VARIABLES)}
    # A scheduler sets this to whichever card is free.
    inherited.pop("CUDA_VISIBLE_DEVICES", None)
    facts = {f"environment {name}": value for name, value in (inherited | suite.environment).items()}
    facts |= {f"sweep {number}": shlex.join(flags) for number, flags in enumerate(suite.sweeps, start=1)}
    facts |= {"runs": str(suite.runs)} | {key: f"{share * 100:g}%" for key, share in vars(suite.gate).items() if share}
    return {SUITE_PREFIX + key: value for key, value in facts.items()}
