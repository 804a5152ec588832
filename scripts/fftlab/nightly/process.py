"""Starts cufft_bench, and sees that it ends."""

import contextlib
import ctypes
import os
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from fftlab.files import naming
from fftlab.nightly.suite import Suite
from fftlab.text import printable

PROGRESS_FILE = "progress.jsonl"

_TIME_OUTS_TO_PREPARE = 10
_LONGEST_EVENT = 4096
_SECONDS_TO_SAVE = 5
_POLL_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


@dataclass(frozen=True)
class Ending:
    """`status` is negative for a signal that was not handled."""

    status: int
    timed_out: bool
    lines: list[str]
    complaints: list[str]

    @property
    def complaint(self) -> str:
        return printable("".join(self.complaints[-1:]), 300)

    def cause(self, suite: Suite) -> str:
        return f"timed out after {suite.timeout_seconds} s" if self.timed_out else f"the process ended with {self}"

    def __str__(self) -> str:
        cause = f"exit status {self.status}" if self.status >= 0 else signal.strsignal(-self.status)
        return f"{cause}: {self.complaint}".removesuffix(": ")


def inherited_environment() -> dict[str, str]:
    # Google Benchmark would take flags from these, and a shell's leftovers must not change what is measured.
    return {name: value for name, value in os.environ.items() if not name.startswith("BENCHMARK_")}


def run_program(suite: Suite, flags: list[str], progress: Path | None = None) -> Ending:
    """Stops the program once it has added nothing to `progress` for the suite's time-out."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        with naming(f"cannot run {suite.program}"):
            process = subprocess.Popen(
                [suite.program, *flags],
                env=inherited_environment() | suite.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                process_group=0,
                # Even after kill -9 of fftlab, no hung case may keep the card.
                preexec_fn=lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
            )
        printed, deadline = 0, time.monotonic() + suite.timeout_seconds
        while not _ends_within(process, _POLL_SECONDS) and time.monotonic() < deadline:
            if progress and (size := _size(progress)) != printed:
                printed, deadline = size, time.monotonic() + _patience(suite, progress)
        timed_out = process.poll() is None
        # On SIGTERM it saves its finished cases. One stuck in the driver outlives even SIGKILL, and is left behind.
        for stop in (signal.SIGTERM, signal.SIGKILL):
            if process.poll() is None:
                os.killpg(process.pid, stop)
                _ends_within(process, _SECONDS_TO_SAVE)

        output.seek(0)
        errors.seek(0)
        lines, complaints = (file.read().decode(errors="replace").strip().splitlines() for file in (output, errors))
    status = -signal.SIGKILL if process.returncode is None else process.returncode
    return Ending(status, timed_out, lines, complaints)


def _patience(suite: Suite, progress: Path | None) -> float:
    """Between its first event and its first case, the program may be compiling the kernels of all cases."""
    is_preparing = progress and 0 < _size(progress) < _LONGEST_EVENT and progress.read_bytes().count(b"\n") == 1
    return suite.timeout_seconds * (_TIME_OUTS_TO_PREPARE if is_preparing else 1)


def _size(path: Path | None) -> int:
    return path.stat().st_size if path and path.exists() else 0


def _ends_within(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None
