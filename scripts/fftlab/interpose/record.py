"""Records a command's transforms, as a file and as a table."""

import contextlib
import json
import os
from enum import IntEnum
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import naming, read_json, require_writable, write_text
from fftlab.interpose.launch import run_command
from fftlab.interpose.ledger import Ledger, Tally, read_ledger
from fftlab.interpose.preload import NO_CALLS, as_exports, ledger_for_command, made, preloading
from fftlab.interpose.ranks import about_ranks
from fftlab.mix import RECORDING_FORMAT
from fftlab.terminal import show, show_aside
from fftlab.text import aligned, counted, duration

MAX_ROWS = 40


class Worth(IntEnum):
    """A recording never takes the place of one that is worth more."""

    EMPTY = 0
    PARTIAL = 1
    WHOLE = 2


class Recording:
    """The file, and how a run's calls may take its place."""

    def __init__(self, path: Path) -> None:
        require_writable(path)
        self._path = path
        self._earlier = _worth_of_file(path)
        self._beside = path.with_name(f"{path.name}.partial")

    def save_so_far(self, folder: Path) -> None:
        # The command must run on, whatever happens to the disk. The last save reports it.
        with contextlib.suppress(InputError, OSError):
            if (self._path.is_file() or not self._path.exists()) and _has_calls(so_far := read_ledger(folder)):
                write_text(
                    self._beside if self._earlier == Worth.WHOLE else self._path, as_json(so_far, complete=False)
                )

    def save(self, ledger: Ledger, succeeded: bool) -> None:
        show_aside(as_text(ledger))
        complete = succeeded and not ledger.lost_entries
        worth = Worth.EMPTY if not _has_calls(ledger) else Worth.WHOLE if complete else Worth.PARTIAL
        if worth >= self._earlier:
            write_text(self._path, as_json(ledger, complete))
            if self._earlier == Worth.WHOLE:
                with naming(self._beside):
                    self._beside.unlink(missing_ok=True)
        elif worth == Worth.EMPTY:
            show_aside(f"{self._path} stays as it was, since this run has no call.\n")
        else:
            write_text(self._beside, as_json(ledger, complete))
            show_aside(
                f"{self._path} stays as it was, since this run is not complete. Its calls are in {self._beside}.\n"
            )


def record_command(command: list[str], output: Path, program: Path, given: Path | None) -> int:
    recording = Recording(output)
    with ledger_for_command(given) as folder:
        environment = os.environ | preloading("record", program, folder)
        status = run_command(command, environment, lambda: recording.save_so_far(folder))
        ledger = read_ledger(folder)
    recording.save(ledger, succeeded=status == 0)
    return status


def print_variables(program: Path, ledger: Path) -> None:
    show(as_exports(preloading("record", program, made(ledger))))


def record_from(folder: Path, output: Path) -> None:
    ledger = read_ledger(folder)
    Recording(output).save(ledger, succeeded=not ledger.unfinished)
    if ledger.unfinished:
        show_aside(f"The recording is not complete: {ledger.unfinished:,} of the processes still run, or crashed.\n")


def _has_calls(ledger: Ledger) -> bool:
    return any(tally.calls for tally in ledger.tallies)


def _worth_of_file(path: Path) -> Worth:
    """What is no recording may be worth anything."""
    if not path.is_file() or path.stat().st_size == 0:
        return Worth.EMPTY
    with contextlib.suppress(InputError, OSError, UnicodeDecodeError):
        match read_json(path):
            case {"cases": [], "not_replayable": []}:
                return Worth.EMPTY
            case {"complete": False}:
                return Worth.PARTIAL
    return Worth.WHOLE


def as_json(ledger: Ledger, complete: bool) -> str:
    called = [tally for tally in ledger.tallies if tally.calls]
    document: dict[str, object] = {
        "format": RECORDING_FORMAT,
        "complete": complete,
        "cases": [_case(tally) for tally in called if not tally.obstacle],
        "not_replayable": [_case(tally) | {"reason": tally.obstacle} for tally in called if tally.obstacle],
        "never_executed": [_case(tally) for tally in ledger.tallies if not tally.calls],
    }
    if lacking := sum(launch.lacking for launch in ledger.launches):
        document["lacking_ranks"] = lacking
    return json.dumps(document, indent=2) + "\n"


def _case(tally: Tally) -> dict[str, object]:
    times = {key: getattr(tally, key) for key in ("seconds_per_call", "gpu_seconds", "plan_seconds")}
    counts = {key: getattr(tally, key) for key in ("name", "calls", "captured_calls", "embedded_calls", "plans")}
    return counts | {key: None if time is None else float(f"{time:.6g}") for key, time in times.items()}


def as_text(ledger: Ledger) -> str:
    tallies = ledger.tallies
    if not tallies and not ledger.lost_entries:
        return NO_CALLS
    total = sum(tally.gpu_seconds or 0 for tally in tallies)
    rows = [["transform", "calls", "each", "GPU time", "share", "planning", ""]]
    rows += [_row(tally, total) for tally in tallies[:MAX_ROWS]]
    lines = aligned(rows)
    if len(tallies) > MAX_ROWS:
        lines.append(f"and {len(tallies) - MAX_ROWS:,} more, which the file has")
    calls, plans = sum(tally.calls for tally in tallies), sum(tally.plans for tally in tallies)
    planning = sum(tally.plan_seconds for tally in tallies)
    lines.append(
        f"{counted(calls, 'call')} took {_time(total)} on the GPU, and {counted(plans, 'plan')} {_time(planning)}."
    )
    if any(tally.captured_calls for tally in tallies):
        lines.append("A call captured into a graph counts once and has no time, since its replays are not seen.")
    lines += about_ranks(ledger.launches)
    if ledger.lost_entries:
        lines.append("Some transforms are missing, since the ledger or its disk is full.")
    return "\n".join(lines) + "\n"


def _row(tally: Tally, total: float) -> list[str]:
    notes = [
        f"{tally.captured_calls:,} captured into a graph" if tally.captured_calls else "",
        f"cannot be replayed: {tally.obstacle}" if tally.obstacle else "",
        "" if tally.calls else "never executed",
    ]
    return [
        tally.name,
        f"{tally.calls:,}",
        _time(tally.seconds_per_call, "-"),
        _time(tally.gpu_seconds, "-"),
        f"{tally.gpu_seconds / total:.0%}" if tally.gpu_seconds else "-",
        _time(tally.plan_seconds, "-"),
        "; ".join(filter(None, notes)),
    ]


def _time(seconds: float | None, otherwise: str = "no measured time") -> str:
    return duration(seconds) if seconds else otherwise
