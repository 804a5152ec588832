"""The history: plain files, only ever added to. A night appears whole, by one rename, or not at all."""

import fcntl
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from fftlab.errors import InputError
from fftlab.files import naming, read_json, write_text
from fftlab.terminal import complain
from fftlab.text import file_name, printable

HISTORY_FORMAT = 1
STAMP = "%Y-%m-%dT%H%M%S.%f"
RUNS, RETESTS, BASELINES = "runs", "retests", "baselines"
SLURM = "slurm"
# Of a fleet's night: the folder of its results, and its verdicts.
CARDS, FLEET_FILE = "cards", "fleet.json"

_NIGHT_FILE = "night.json"
# The JSON files of a night that are no results.
RECORD_FILES = [_NIGHT_FILE, "verdict.json", FLEET_FILE]


@dataclass(frozen=True)
class Night:
    """What can be known of a night without reading its runs. `spoiled` cases failed or were lost.

    `card` is its UUID, where the night records one.
    """

    folder: Path
    target: str
    modes: dict[str, str]
    seconds: dict[str, float]
    spoiled: list[str]
    card: str = ""

    @property
    def place(self) -> str:
        """What is the same from night to night: a Slurm target, whichever card it was given, or else the card."""
        return self.target if self.target.startswith(SLURM) else self.card or self.target

    @classmethod
    def read(cls, folder: Path) -> "Night":
        with naming(folder / _NIGHT_FILE):
            match record := read_record(folder / _NIGHT_FILE):
                case {"target": str(target), "modes": dict(modes), "seconds": dict(seconds), "spoiled": list(spoiled)}:
                    if all(isinstance(time, float) and 0 < time < math.inf for time in seconds.values()):
                        return cls(folder, target, modes, seconds, list(map(str, spoiled)), str(record.get("card", "")))
            raise InputError("damaged: not the record of a night")


class History:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        # No GPU's folder has an underscore in its name.
        self.fleets = self.folder / "_fleet"

    def exists(self) -> bool:
        return self.fleets.is_dir() or any(self.folder.glob(f"[!.]*/[0-9]*/{_NIGHT_FILE}"))

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Waits for any other holder. The system frees the lock of a process that is killed."""
        with naming(f"cannot write to the history {self.folder}"):
            (self.folder / ".locks").mkdir(parents=True, exist_ok=True)
            file = (self.folder / ".locks" / file_name(name)).open("a")
        with file:
            with naming(f"cannot lock {file.name}"):
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    complain(f"waiting for another run that holds {name}")
                    fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def draft(self, target: str) -> Path:
        """The folder of a night in progress. Names sort by time, and differ between hosts that cron starts together."""
        stamp = datetime.now(UTC).strftime(STAMP)
        return self.folder / ".unfinished" / f"{stamp}Z-{file_name(target)}"

    def file(self, draft: Path, night: Night) -> None:
        facts = {"target": night.target, "modes": night.modes, "spoiled": night.spoiled, "seconds": night.seconds}
        write_record(draft / _NIGHT_FILE, {"card": night.card, **facts})
        self.move(draft, night.folder)

    def move(self, draft: Path, folder: Path) -> None:
        with naming(f"cannot file {draft} as {folder}"):
            folder.parent.mkdir(exist_ok=True)
            draft.rename(folder)

    def gpus(self) -> list[Path]:
        return sorted(folder for folder in self.folder.glob("[!._]*") if folder.is_dir())

    def gpus_with_nights(self) -> dict[Path, list[Path]]:
        found = {gpu: nights for gpu in self.gpus() if (nights := nights_of(gpu))}
        if not found:
            raise InputError(f"{self.folder}: not a history, or one without a finished night")
        return found


def nights_of(gpu: Path) -> list[Path]:
    return sorted(folder for folder in gpu.glob("[0-9]*") if folder.is_dir())


def read_nights(folders: list[Path]) -> tuple[list[Night], list[str]]:
    """Those that can be read, and a line on each other one."""
    nights, damage = [], []
    for folder in folders:
        try:
            nights.append(Night.read(folder))
        except InputError as error:
            damage.append(f"Left out a night: {printable(error, 500)}")
    return nights, damage


def by_target(nights: list[Night]) -> dict[str, list[Night]]:
    nights = sorted(nights, key=lambda night: night.target)
    return {target: list(group) for target, group in groupby(nights, key=lambda night: night.target)}


def read_record(path: Path) -> dict[str, Any]:
    record = read_json(path)
    if not isinstance(record, dict) or "history_format" not in record:
        raise InputError("not a file of a history: it has no history_format")
    if (version := record["history_format"]) != HISTORY_FORMAT:
        raise InputError(f"history_format is {printable(version)}, and this fftlab reads {HISTORY_FORMAT}")
    return record


def write_record(path: Path, facts: dict[str, Any]) -> None:
    write_text(path, json.dumps({"history_format": HISTORY_FORMAT, **facts}, indent=1) + "\n")
