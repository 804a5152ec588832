"""Puts onetrip in the place of cuFFT, and says what was taken over."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import write_text
from fftlab.gate import FAIL
from fftlab.interpose.launch import run_command
from fftlab.interpose.ledger import Ledger, Tally, read_ledger
from fftlab.interpose.preload import NO_CALLS, as_exports, ledger_for_command, made, preloading
from fftlab.interpose.ranks import about_ranks
from fftlab.terminal import show, show_aside
from fftlab.text import aligned, counted, printable

# Of the relative difference in the L2 norm: several times what rounding gives two sound libraries.
TOLERANCES = {"f32": 5e-6, "f64": 1e-14, "f16": 1e-2, "bf16": 1e-1}

_START_OF_NAME = re.compile(
    r"(C2C|R2C|C2R)(_[23]D)?(_[a-z0-9]+)*(/\d+(x\d+){0,2}(/batch:\d+(/(f32|f64|f16|bf16)(/(fwd|inv)(/(in|out))?)?)?)?)?"
)


@dataclass(frozen=True)
class Acceleration:
    """src/interpose/accelerate/options.cpp reads its variables."""

    program: Path
    result: Path | None = None
    margin: float = 0.03
    check: bool = False
    excluded: Sequence[str] = ()

    def variables(self, ledger: Path | None) -> dict[str, str]:
        for start in self.excluded:
            if not _START_OF_NAME.fullmatch(start):
                raise InputError(
                    f"--exclude: {printable(repr(start))} is not the start of a transform's name, "
                    "such as C2R, C2R_2D/256x256 or R2C/400/batch:64/f32/fwd/out"
                )
        if ledger is None and (self.result or self.check):
            raise InputError("with a result or --check, --print-env needs --ledger FOLDER")
        choice = ""
        if self.result and ledger:
            # pandas takes a second to import.
            from fftlab.interpose.choice import choice_of

            write_text(Path(choice := f"{ledger}/choice"), choice_of(self.result, self.program, self.margin))
        return preloading("accelerate", self.program, ledger) | {
            "FFTLAB_CHOICE": choice,
            "FFTLAB_MARGIN": f"{self.margin:g}",
            "FFTLAB_CHECK": "1" if self.check else "",
            "FFTLAB_EXCLUDE": ",".join(self.excluded),
        }


def accelerate_command(acceleration: Acceleration, command: list[str], given: Path | None) -> int:
    with ledger_for_command(given) as folder:
        status = run_command(command, os.environ | acceleration.variables(folder))
        ledger = read_ledger(folder)
    show_aside(_summary(ledger, acceleration.check))
    return status or _status(ledger)


def print_exports(acceleration: Acceleration, ledger: Path | None) -> None:
    show(as_exports(acceleration.variables(ledger and made(ledger))))


def summarise(folder: Path) -> int:
    ledger = read_ledger(folder)
    show(_summary(ledger, any(tally.checked_calls for tally in ledger.tallies)))
    return _status(ledger)


def _status(ledger: Ledger) -> int:
    return FAIL if any(map(_differs, ledger.tallies)) else 0


def _summary(ledger: Ledger, checked: bool) -> str:
    if not ledger.tallies and not ledger.lost_entries:
        return NO_CALLS
    lines = [
        *(_checks(ledger) if checked else [_taken(ledger)]),
        *_left_to_cufft(ledger),
        *about_ranks(ledger.launches),
    ]
    if ledger.lost_entries:
        lines.append("Some calls are not counted, since the ledger or its disk is full.")
    return "\n".join(lines) + "\n"


def _taken(ledger: Ledger) -> str:
    taken = [tally for tally in ledger.tallies if tally.taken_calls]
    calls = counted(sum(tally.calls for tally in ledger.tallies), "call")
    count = sum(tally.taken_calls for tally in taken)
    return f"onetrip took over {count:,} of {calls}, in {counted(len(taken), 'transform')}."


def _differs(tally: Tally) -> bool:
    return tally.checked_calls > 0 and tally.worst_error > TOLERANCES[tally.name.split("/")[3]]


def _checks(ledger: Ledger) -> list[str]:
    checked = [tally for tally in ledger.tallies if tally.checked_calls]
    if not checked:
        return ["No call was checked."]
    rows = [
        [tally.name, f"{tally.checked_calls:,}", f"{tally.worst_error:.1e}", "DIFFERS" if _differs(tally) else "agrees"]
        for tally in checked
    ]
    differing = sum(map(_differs, checked))
    verdict = f"differ in {differing:,} of" if differing else "agree in"
    return [
        *aligned([["transform", "checked", "largest difference", ""], *rows]),
        f"onetrip and cuFFT {verdict} {counted(len(checked), 'transform')}. The program got cuFFT's results.",
    ]


def _left_to_cufft(ledger: Ledger) -> list[str]:
    left = ledger.declined.copy()
    for tally in ledger.tallies:
        if tally.obstacle and tally.calls:
            left[tally.obstacle] += tally.calls
    commonest_first = sorted(left.items(), key=lambda pair: (-pair[1], pair[0]))
    return [f"  {counted(calls, 'call')} stayed on cuFFT: {reason}" for reason, calls in commonest_first]
