"""Which cases of a result go to onetrip."""

import json
import math
import subprocess
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.identity import device_of
from fftlab.result import Result, load
from fftlab.text import listed, printable

# The back ends that are onetrip, with their onetrip_flags, plainest first.
_FLAGS = {"tuned": 0, "tuned_measured": 2, "tuned_plain": 4}

Row = dict[Hashable, Any]
_COLUMNS = ["name", "backend", "status", "seconds", "rel_error", "other_processes"]
_DEMANDS: list[tuple[Callable[[Row], bool], str]] = [
    (lambda row: row["status"] == "ok", "the result has no time for {}"),
    (lambda row: not math.isnan(row["rel_error"]), "the result did not verify {}"),
    # Beside another process, either time may be the other's.
    (
        lambda row: not row["other_processes"] > 0,
        "another process shared the card in the replay; replay on an idle card",
    ),
]


@dataclass(frozen=True)
class Gain:
    """Of onetrip with those flags over cuFFT, in one call."""

    flags: int
    saved_seconds: float


def choice_of(path: Path, program: Path, margin: float) -> str:
    """For the preloaded library: the card's model, and then each transform with its flags, saving and obstacle."""
    result = load(path)
    lines = [card_of(result, program)]
    for name, verdict in verdicts(result, margin).items():
        # The library splits a line at spaces, and no name of its own has one.
        if len(name.split()) == 1:
            words = f"{verdict.flags} {verdict.saved_seconds} " if isinstance(verdict, Gain) else f"0 0 {verdict}"
            lines.append(f"{name} {words}")
    return "\n".join(lines) + "\n"


def verdicts(result: Result, margin: float) -> dict[str, Gain | str]:
    """For each transform: a gain if onetrip verifiably computes it, faster by more than `margin`, or else why not."""
    by_problem: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for row in result.cases[_COLUMNS].to_dict("records"):
        by_problem[row["name"].rpartition("/")[0]][row["backend"]] = row
    return {problem: _verdict(rows, margin) for problem, rows in by_problem.items()}


def _verdict(rows: dict[str, Row], margin: float) -> Gain | str:
    ours = [rows[backend] for backend in _FLAGS if backend in rows]
    # The three share their kernels, so a fault of one casts doubt on all.
    if any(row["status"] in ("wrong", "failed") for row in ours):
        return "onetrip failed or was wrong in the result"
    theirs = [rows["cufft"]] if "cufft" in rows else []
    for is_sound, otherwise in _DEMANDS:
        ours, theirs = list(filter(is_sound, ours)), list(filter(is_sound, theirs))
        if not (ours and theirs):
            return otherwise.format("onetrip" if theirs else "cuFFT")
    best = theirs[0]
    for row in ours:
        if row["seconds"] * (1 + margin) < best["seconds"]:
            best = row
    if best is theirs[0]:
        return "the result shows no sure gain"
    return Gain(_FLAGS[best["backend"]], theirs[0]["seconds"] - best["seconds"])


def card_of(result: Result, program: Path) -> str:
    """The model that the result is from, which this machine must have."""
    card = result.context.get("device_name")
    if result.context.get("device") != "cuda" or not isinstance(card, str):
        raise InputError(f"{result.path} is from {device_of(result)}, not from cufft_bench on a GPU; run fftlab replay")
    with naming(f"cannot run {program}"):
        done = subprocess.run([program.absolute(), "--list_devices"], capture_output=True, text=True, check=False)
        try:
            here = sorted({str(device["name"]) for device in json.loads(done.stdout)})
        except ValueError as error:
            raise InputError(f"it lists no cards: {printable(done.stderr.strip(), 300)}") from error
    if card not in here:
        found = listed(here) or f"no GPU ({printable(done.stderr.strip(), 300)})"
        raise InputError(
            f"{result.path} is from another card: it was measured on {device_of(result)}, and this machine has "
            f"{found}. Run fftlab replay on the card that will run the program"
        )
    return card
