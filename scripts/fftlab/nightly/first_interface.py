"""Talks to a cufft_bench that has no --cases, --progress or --list_devices, as the older side of an A/B test may."""

import csv
import re
from itertools import takewhile
from pathlib import Path

from fftlab.errors import InputError
from fftlab.gate import BAD_INPUT
from fftlab.google_benchmark import case_of
from fftlab.nightly.process import Ending, run_program
from fftlab.nightly.suite import Suite
from fftlab.nightly.sweeps import Progress, Sweep

# It takes a filter of up to 10,000 characters.
_MAX_FILTER = 9_000
_MAX_CARDS = 64


class FirstInterface:
    def cards(self, suite: Suite) -> list[str]:
        def is_there(ordinal: str) -> bool:
            return run_program(suite, [f"--device={ordinal}", "--sizes=2", "--batches=1"]).status != BAD_INPUT

        if ordinals := list(takewhile(is_there, map(str, range(_MAX_CARDS)))):
            return ordinals
        raise InputError(f"{suite.program} finds no GPU")

    def groups(self, names: list[str]) -> list[list[str]]:
        size = max(1, _MAX_FILTER // max((len(re.escape(name)) + 1 for name in names), default=1))
        return [names[start : start + size] for start in range(0, len(names), size)]

    def flags(self, sweep: Sweep, names: list[str], folder: Path) -> list[str]:
        pattern = f"^({'|'.join(map(re.escape, names))})/manual_time$"
        return [*(sweep.flags if names == sweep.names else sweep.filtered(pattern)), "--benchmark_format=csv"]

    def progress(self, names: list[str], ending: Ending, folder: Path) -> Progress:
        printed = {case_of(cells[0]) for cells in csv.reader(ending.lines) if cells}
        began = "name" in printed
        running = next((name for name in names if began and name not in printed), None)
        return Progress(began, printed.intersection(names), running)
