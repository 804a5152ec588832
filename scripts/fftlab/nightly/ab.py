"""Two builds, or two cuFFT libraries, in turns on one card."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fftlab.compare.comparison import Comparison, compare
from fftlab.compare.render import write_verdict_files
from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.nightly.cufft_wheel import locate_cufft
from fftlab.nightly.history import RETESTS, RUNS
from fftlab.nightly.listing import list_sweeps
from fftlab.nightly.measurements import Measurements, with_retests
from fftlab.nightly.runner import Run, Runner
from fftlab.nightly.suite import Suite
from fftlab.nightly.sweeps import Sweep, backends_in
from fftlab.nightly.targets import all_names
from fftlab.text import listed, printable


@dataclass(frozen=True)
class Choice:
    """What one side uses instead of the suite's. `cufft` is a path or a version."""

    program: Path | None
    cufft: Path | None
    plugins: list[Path] | None


class Side:
    def __init__(self, suite: Suite, device: str, choice: Choice, folder: Path, newer: Sequence[Sweep] = ()) -> None:
        """`newer` are the other side's sweeps, whose back ends this side may lack."""
        self._cufft = locate_cufft(choice.cufft) if choice.cufft else None
        self._label = folder.name.upper()
        suite = suite.using(choice.program, choice.plugins)
        if self._cufft:
            suite = replace(suite, environment=_preferring(self._cufft, suite.environment))
        self.description = f"{self._label} is {suite.program}"
        self.sweeps = list_sweeps(suite, device, newer)
        faults = [f"{sweep.names[0]}: {sweep.fault}" for sweep in self.sweeps if sweep.fault]
        # A plug-in that A cannot load would make B's cases new, and so let any speed pass.
        if faults and (newer or len(faults) == len(self.sweeps)):
            raise InputError(f"{self._label} cannot be measured: {faults[0]}")
        self.measurements = Measurements(folder)
        self._runner = Runner(suite, self.sweeps)

    def measure_once(self, stage: str, names: set[str]) -> None:
        runs = self._runner.measure(names, 1)
        self.measurements.add(stage, runs)
        for run in runs:
            self._check_library(run)

    def loaded(self) -> str:
        contexts = (run.context for run in self.measurements.deciding_runs())
        used = {
            f"cuFFT {one.get('cufft_version')} from {one['cufft_library']}"
            for one in contexts
            if "cufft_library" in one
        }
        return " with ".join([self.description, *sorted(used)])

    def _check_library(self, run: Run) -> None:
        """The loader passes over a library of another major version, and a program's RPATH comes first."""
        if self._cufft is None or "device_name" not in run.context:
            return
        loaded = run.context.get("cufft_library")
        if loaded is None or Path(loaded).resolve() not in _libraries(self._cufft):
            raise InputError(
                f"{self._label} was to use {self._cufft}, and loaded {printable(loaded or 'no cuFFT', 500)}; "
                "a cuFFT of another major version needs its own build"
            )


def run_ab(suite: Suite, a: Side, b: Side, folder: Path) -> Comparison:
    def interleave(stage: str, names: set[str], runs: int) -> None:
        # A B, B A, A B: a card that warms up over the test favours neither side.
        for number in range(runs):
            for side in (a, b) if number % 2 == 0 else (b, a):
                side.measure_once(stage, names)

    def judge() -> Comparison:
        return compare("B against A", a.measurements.deciding_runs(), b.measurements.deciding_runs(), suite.gate)

    interleave(RUNS, all_names(a.sweeps + b.sweeps), suite.runs)
    comparison = with_retests(
        judge(), judge, lambda names, runs: interleave(RETESTS, names, runs), b.sweeps, suite.runs
    )
    comparison.notes += [a.loaded(), b.loaded()]
    if added := sorted(backends_in(all_names(b.sweeps)) - backends_in(all_names(a.sweeps))):
        comparison.notes.append(f"Only B has {listed(added)}, whose cases are verified and not judged for speed.")
    write_verdict_files(comparison, folder)
    return comparison


def require_empty(folder: Path) -> None:
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError("the folder is not empty, and its runs would mix with the new ones")


def _libraries(place: Path) -> set[Path]:
    """The files that a folder or a file's name stands for."""
    return {path.resolve() for path in (place.glob("libcufft.so*") if place.is_dir() else [place]) if path.is_file()}


def _preferring(cufft: Path, environment: dict[str, str]) -> dict[str, str]:
    if not _libraries(cufft):
        raise InputError(f"{cufft}: neither a library nor a folder with a libcufft.so")
    folder = cufft if cufft.is_dir() else cufft.parent
    others = (os.environ | environment).get("LD_LIBRARY_PATH")
    return environment | {"LD_LIBRARY_PATH": f"{folder}:{others}" if others else str(folder)}
