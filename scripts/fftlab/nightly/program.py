"""Talks to cufft_bench in data: a list of cases in, and JSON back."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import write_text
from fftlab.nightly.process import PROGRESS_FILE, run_program
from fftlab.nightly.suite import Suite
from fftlab.nightly.sweeps import Sweep

# Those of a sweep's flags that say how to measure, and not what.
_METHOD_FLAGS = ("--device=", "--timing=", "--cache=", "--benchmark_min_time=", "--energy=", "--whole_cost=")


@dataclass(frozen=True)
class Progress:
    """How far a process got. `running` is the case that it began and did not finish."""

    began: bool
    finished: set[str]
    running: str | None


@dataclass(frozen=True)
class Device:
    """`ordinal` is as the program sees it, which CUDA_VISIBLE_DEVICES changes and nvidia-smi doesn't show."""

    ordinal: str
    name: str
    uuid: str


def list_devices(suite: Suite) -> list[Device]:
    ending = run_program(suite, ["--list_devices"])
    try:
        cards = json.loads("\n".join(ending.lines))
        devices = [Device(str(card["ordinal"]), card["name"], card.get("uuid", "")) for card in cards]
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{suite.program} cannot list its cards: {ending.cause(suite)}") from error
    if not devices:
        raise InputError(f"{suite.program} finds no GPU: {ending.complaint}".removesuffix(": "))
    return devices


def process_groups(sweep: Sweep, names: list[str]) -> list[list[str]]:
    """A process runs each listed problem on each back end, so problems go together where those are the same.

    Each plug-in gets its own processes, since its fault may strike in a later case than the one that caused it.
    """
    backends_of = defaultdict(list)
    for name in names:
        problem, _, backend = name.rpartition("/")
        backends_of[problem, sweep.plugin_of.get(backend)].append(backend)
    groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for (problem, _), backends in backends_of.items():
        groups[tuple(backends)] += [f"{problem}/{backend}" for backend in backends]
    return list(groups.values())


def process_flags(sweep: Sweep, names: list[str], folder: Path) -> list[str]:
    """`folder` is scratch space for that process."""
    progress = f"--progress={folder / PROGRESS_FILE}"
    if sweep.is_one_process(names):
        return [*sweep.flags, progress]
    problems, _, backends = map(dict.fromkeys, zip(*(name.rpartition("/") for name in names), strict=True))
    write_text(cases := folder / "cases.txt", "".join(f"{problem}\n" for problem in problems))
    method = [flag for flag in sweep.flags if flag.startswith(_METHOD_FLAGS)]
    plugins = {f"--plugin={sweep.plugin_of[backend]}" for backend in backends if backend in sweep.plugin_of}
    return [*method, *plugins, f"--cases={cases}", f"--backends={','.join(backends)}", progress]


def read_progress(file: Path) -> Progress:
    # What follows the last line break was cut short.
    events = [json.loads(line) for line in file.read_bytes().split(b"\n")[:-1]] if file.exists() else []
    started, finished = ([one["name"] for one in events if one["event"] == kind] for kind in ("start", "finish"))
    done = set(finished)
    return Progress(bool(started), done, next((name for name in started if name not in done), None))
