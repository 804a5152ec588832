"""Talks to cufft_bench in data: a list of cases in, and JSON back."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import write_text
from fftlab.nightly.first_interface import FirstInterface
from fftlab.nightly.process import PROGRESS_FILE, Ending, run_program
from fftlab.nightly.suite import Suite
from fftlab.nightly.sweeps import Interface, Progress, Sweep

# Those of a sweep's flags that say how to measure, and not what.
_METHOD_FLAGS = ("--device=", "--timing=", "--cache=", "--benchmark_min_time=", "--energy=", "--whole_cost=")


@dataclass(frozen=True)
class DataInterface:
    """`plugin_of` has the file of each back end that is not built in."""

    ordinals: list[str]
    why_none: str
    plugin_of: dict[str, Path] = field(default_factory=dict)

    def cards(self, suite: Suite) -> list[str]:
        if not self.ordinals:
            raise InputError(f"{suite.program} finds no GPU: {self.why_none}".removesuffix(": "))
        return self.ordinals

    def groups(self, names: list[str]) -> list[list[str]]:
        """A process runs each listed problem on each back end, so problems go together where those are the same.

        Each plug-in gets its own processes, since its fault may strike in a later case than the one that caused it.
        """
        backends_of = defaultdict(list)
        for name in names:
            problem, _, backend = name.rpartition("/")
            backends_of[problem, self.plugin_of.get(backend)].append(backend)
        groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for (problem, _), backends in backends_of.items():
            groups[tuple(backends)] += [f"{problem}/{backend}" for backend in backends]
        return list(groups.values())

    def flags(self, sweep: Sweep, names: list[str], folder: Path) -> list[str]:
        progress = f"--progress={folder / PROGRESS_FILE}"
        if sweep.is_one_process(names):
            return [*sweep.flags, progress]
        problems, _, backends = map(dict.fromkeys, zip(*(name.rpartition("/") for name in names), strict=True))
        write_text(cases := folder / "cases.txt", "".join(f"{problem}\n" for problem in problems))
        method = [flag for flag in sweep.flags if flag.startswith(_METHOD_FLAGS)]
        plugins = {f"--plugin={self.plugin_of[backend]}" for backend in backends if backend in self.plugin_of}
        return [*method, *plugins, f"--cases={cases}", f"--backends={','.join(backends)}", progress]

    def progress(self, names: list[str], ending: Ending, folder: Path) -> Progress:
        return read_progress(folder / PROGRESS_FILE)


def read_progress(file: Path) -> Progress:
    # What follows the last line break was cut short.
    events = [json.loads(line) for line in file.read_bytes().split(b"\n")[:-1]] if file.exists() else []
    started, finished = ([one["name"] for one in events if one["event"] == kind] for kind in ("start", "finish"))
    done = set(finished)
    return Progress(bool(started), done, next((name for name in started if name not in done), None))


def interface_of(suite: Suite) -> Interface:
    ending = run_program(suite, ["--list_devices"])
    try:
        cards = json.loads("\n".join(ending.lines))
    except ValueError:
        return FirstInterface()
    return DataInterface([str(card["ordinal"]) for card in cards], ending.complaint)
