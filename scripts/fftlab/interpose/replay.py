"""Measures a recording's cases, and says what the best back end would save."""

import re
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from fftlab.bounds import floors
from fftlab.case_name import problem_name
from fftlab.cases import SKIPS
from fftlab.errors import InputError
from fftlab.files import require_writable, write_text
from fftlab.identity import device_of
from fftlab.interpose.launch import run_command
from fftlab.listed_cases import listed_cases
from fftlab.mix import Mix, amount, load_mix
from fftlab.nightly.process import PROGRESS_FILE, inherited_environment
from fftlab.nightly.program import read_progress
from fftlab.plainest_names import under_plainest_names
from fftlab.result import Result, load
from fftlab.terminal import complain, show
from fftlab.text import aligned, counted, duration, factor, printable

MAX_ROWS = 20
# What cufft_bench takes in one run, a case being one transform on one back end.
MAX_CASES = 100_000
_MAX_BACKENDS = 100

# A shorter recorded time has much of the host's delay in it.
_LEAST_COMPARABLE_SECONDS = 100e-6
_USUAL_DIFFERENCE = 0.1


@dataclass(frozen=True)
class Saving:
    """The seconds are of all calls. `floor` is what the ceilings allow, or NaN."""

    name: str
    calls: int
    on_library: float
    floor: float
    winner: str
    best: float


def replay_recordings(recordings: list[Path], output: Path, program: Path, flags: list[str]) -> int:
    mix = load_mix(recordings)
    if output.resolve() in {path.resolve() for path in recordings}:
        raise InputError(f"{output} is the recording, and would be overwritten")
    require_writable(output)
    mix = _costliest_that_fit(mix, program, flags)
    mix = under_plainest_names(mix, list(mix.calls), program)
    with tempfile.TemporaryDirectory(prefix="fftlab-") as folder:
        draft, progress = Path(folder, "result.json"), Path(folder, PROGRESS_FILE)
        command = [str(program), *flags, f"--benchmark_out={draft}", f"--progress={progress}"]
        for flag, names in {"cases": list(mix.calls), "cufft_embedded": _mostly_embedded(mix.recorded)}.items():
            if names:
                write_text(listed := Path(folder, f"{flag}.txt"), "".join(f"{name}\n" for name in names))
                command.append(f"--{flag}={listed}")
        status = run_command(command, inherited_environment(), stdout=subprocess.DEVNULL)
        if not draft.exists():
            if running := read_progress(progress).running:
                complain(f"{program.name} ended with status {status} during {running}, and left no result")
            return status or 1
        write_text(output, draft.read_text())
    seconds = {case["name"]: amount(case, "seconds_per_call") for case in mix.recorded}
    show(as_text(mix.calls, load(output), seconds) + "".join(f"{caveat}\n" for caveat in mix.caveats))
    return status


def _costliest_that_fit(mix: Mix, program: Path, flags: list[str]) -> Mix:
    """A recording can hold more transforms than a result. They rank by recorded time, and then by calls."""
    if len(mix.calls) * _MAX_BACKENDS <= MAX_CASES:
        return mix
    # A back end may serve some families only.
    one_of_each = {re.split("/|_(?![23]D)", name)[0]: name for name in mix.calls}
    listed = listed_cases(program, [*flags, "--cases=/dev/stdin"], "\n".join(one_of_each.values()))
    backends = len({backend for _, backend in listed})
    if len(mix.calls) * backends <= MAX_CASES:
        return mix
    seconds: defaultdict[str, float] = defaultdict(float)
    for case in mix.recorded:
        seconds[problem_name(case["name"])] += amount(case, "gpu_seconds")
    ranked = sorted(mix.calls, key=lambda name: (-seconds[name], -mix.calls[name]))
    calls = {name: mix.calls[name] for name in ranked[: MAX_CASES // backends]}
    caveat = (
        f"These times are of the {len(calls):,} costliest transforms, and leave out {len(ranked) - len(calls):,} with "
        f"{counted(sum(mix.calls.values()) - sum(calls.values()), 'call')}. A result holds {MAX_CASES:,} cases, "
        f"so fewer --backends than these {backends} leave room for more."
    )
    recorded = [case for case in mix.recorded if problem_name(case["name"]) in calls]
    return replace(mix, calls=calls, recorded=recorded, caveats=[*mix.caveats, caveat])


def _mostly_embedded(recorded: list[dict[str, Any]]) -> list[str]:
    """cuFFT may choose other kernels when it is given embeddings, though they change nothing."""
    lead: defaultdict[str, float] = defaultdict(float)
    for case in recorded:
        lead[problem_name(case["name"])] += 2 * amount(case, "embedded_calls") - amount(case, "calls")
    return [name for name, calls in lead.items() if calls > 0]


def as_text(calls: dict[str, int], result: Result, recorded: dict[str, float]) -> str:
    library = "fftw" if result.on_cpu else "cufft"
    cases = result.cases.assign(floor=floors(result).max(axis="columns")).set_index("name")
    timed = cases[cases["status"] == "ok"]
    rivals = dict(list(timed.groupby(timed.index.str.rpartition("/").get_level_values(0)))) if len(timed) else {}
    savings = [
        _saving(name, count, rivals[name], library)
        for name, count in calls.items()
        if f"{name}/{library}" in timed.index
    ]
    savings.sort(key=lambda saving: (saving.best - saving.on_library, -saving.on_library))
    lines = [*_table(savings, library), *_totals(savings, library, device_of(result))] if savings else []
    for saving in savings[:MAX_ROWS]:
        seen, replayed = recorded.get(saving.name, 0), saving.on_library / saving.calls
        if seen > _LEAST_COMPARABLE_SECONDS and abs(replayed / seen - 1) > _USUAL_DIFFERENCE and not result.on_cpu:
            lines.append(f"In the program, {saving.name} took {duration(seen)} a call, not {duration(replayed)}.")
    for name in calls:
        if (case := f"{name}/{library}") not in timed.index:
            reason = cases["reason"].get(case, "it was not measured")
            lines.append(f"Left out, with no time on {library}: {name}: {printable(reason, 200)}")
    faults = cases[~cases["status"].isin(["ok", *SKIPS])]
    lines += [f"{row['status']}: {name}: {printable(row['reason'], 200)}" for name, row in faults.iterrows()]
    return "\n".join(lines) + "\n"


def _saving(name: str, calls: int, rows: pd.DataFrame, library: str) -> Saving:
    own, best = rows[rows["backend"] == library].iloc[0], rows.sort_values("seconds", kind="stable").iloc[0]
    return Saving(name, calls, calls * own["seconds"], calls * own["floor"], best["backend"], calls * best["seconds"])


def _table(savings: list[Saving], library: str) -> list[str]:
    rows = [["transform", "calls", f"{library}, each", "best", "each", "speed-up", "saves"]]
    for saving in savings[:MAX_ROWS]:
        saved = saving.on_library - saving.best
        rows.append(
            [
                saving.name,
                f"{saving.calls:,}",
                duration(saving.on_library / saving.calls),
                saving.winner,
                duration(saving.best / saving.calls),
                factor(saving.on_library / saving.best),
                duration(saved) if saved else "-",
            ]
        )
    more = len(savings) - MAX_ROWS
    return aligned(rows) + [f"and {more:,} more, which save less"] * (more > 0)


def _totals(savings: list[Saving], library: str, card: str) -> list[str]:
    total, best = sum(saving.on_library for saving in savings), sum(saving.best for saving in savings)
    calls = counted(sum(saving.calls for saving in savings), "call")
    lines = [f"On {card}, the program's {calls} take {duration(total)} with {library}."]
    if bounded := [saving for saving in savings if saving.floor > 0]:
        floor = sum(saving.floor for saving in bounded)
        distance = factor(sum(saving.on_library for saving in bounded) / floor)
        part = "" if len(bounded) == len(savings) else f", in the {counted(len(bounded), 'case')} that have any"
        lines.append(f"That is {distance} times the {duration(floor)} that the ceilings allow{part}.")
    if best == total:
        return [*lines, "No back end is faster."]
    saved = f"{duration(total - best)} ({1 - best / total:.0%})"
    return [*lines, f"The best back end for each would take {duration(best)}, and save {saved}."]
