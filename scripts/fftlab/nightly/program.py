"""Starts cufft_bench, and sees that it ends."""

import contextlib
import ctypes
import os
import re
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.google_benchmark import case_of
from fftlab.nightly.suite import Suite
from fftlab.text import printable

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
    complaint: str

    def __str__(self) -> str:
        cause = f"exit status {self.status}" if self.status >= 0 else signal.strsignal(-self.status)
        return f"{cause}: {self.complaint}".removesuffix(": ")


@dataclass(frozen=True)
class Sweep:
    """`names` are in the order in which they run."""

    flags: list[str]
    names: list[str]


def inherited_environment() -> dict[str, str]:
    # Google Benchmark would take flags from these, and a shell's leftovers must not change what is measured.
    return {name: value for name, value in os.environ.items() if not name.startswith("BENCHMARK_")}


def run_program(suite: Suite, flags: list[str]) -> Ending:
    """Stops the program once it has printed nothing for the suite's time-out. It prints a line for each case."""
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
            if (size := os.fstat(output.fileno()).st_size) > printed:
                printed, deadline = size, time.monotonic() + suite.timeout_seconds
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
    return Ending(status, timed_out, lines, printable("".join(complaints[-1:]), 300))


def list_sweeps(suite: Suite, device: str) -> list[Sweep]:
    """Needs no GPU. cufft_bench itself judges the suite's sizes and other values."""
    sweeps = []
    for number, axes in enumerate(suite.sweeps, start=1):
        flags = [f"--device={device}", *(f"--{mode}={value}" for mode, value in suite.modes.items()), *axes]
        ending = run_program(suite, [*flags, "--benchmark_list_tests=true"])
        if ending.status != 0 or not ending.lines:
            raise InputError(f"{suite.path}: sweep {number}: {suite.program} lists no cases ({ending})")
        sweeps.append(Sweep(flags, [case_of(line) for line in ending.lines]))
    return sweeps


def all_cards(suite: Suite) -> list[str]:
    """The ordinals as the program sees them, which CUDA_VISIBLE_DEVICES changes and nvidia-smi doesn't show."""
    ending = run_program(suite, ["--device=9999", "--sizes=2", "--batches=1"])
    last = re.search(r"ordinals here are 0 to ([0-9]+)", ending.complaint)
    if last is None:
        raise InputError(f"cannot count the GPUs: {ending}")
    return [str(ordinal) for ordinal in range(int(last[1]) + 1)]


def _ends_within(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None
