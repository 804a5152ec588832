"""A GPU's baseline: for each case, the accepted night that it is judged against."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.nightly.history import BASELINES, History, Night, nights_of, read_nights, read_record, write_record
from fftlab.nightly.measurements import Measurements, only
from fftlab.nightly.rounds import median_nights
from fftlab.result import Result

_ACCEPTED = "accepted"
_NIGHTS_TO_SETTLE = 64

Key = TypeVar("Key")


@dataclass(frozen=True)
class Baseline:
    """The highest number in GPU/baselines/ is the one in force. 0 stands for none yet.

    It is settled once a user has accepted any night.
    """

    gpu: Path
    number: int
    modes: dict[str, str]
    night_of: dict[str, str]
    is_settled: bool = False

    @classmethod
    def read(cls, gpu: Path) -> "Baseline":
        files = {int(path.stem): path for path in (gpu / BASELINES).glob("*.json") if path.stem.isdecimal()}
        if not files:
            return cls(gpu, 0, {}, {})
        try:
            return cls._from_file(gpu, max(files), files[max(files)])
        except InputError as error:
            raise InputError(f"{error}. If it is damaged, move it away, and the baseline before it holds") from error

    @classmethod
    def _from_file(cls, gpu: Path, number: int, path: Path) -> "Baseline":
        with naming(path):
            match record := read_record(path):
                case {"modes": dict(modes), "nights": dict(nights)} if nights and all(
                    re.fullmatch(r"[0-9][\w.-]*", night) and isinstance(names, list) for night, names in nights.items()
                ):
                    night_of = {str(name): night for night, names in nights.items() for name in names}
                    return cls(gpu, number, modes, night_of, _ACCEPTED in str(record.get("reason")))
            raise InputError("damaged: not a baseline")

    def runs(self) -> list[Result]:
        return runs_in({name: self.gpu / night for name, night in self.night_of.items()})


def runs_in(folder_of: dict[str, Path]) -> list[Result]:
    """Each case's runs, from its night."""
    runs = []
    for folder, names in _by_night(folder_of).items():
        found = only(Measurements(folder).deciding_runs(), names)
        if not found:
            raise InputError(f"{folder}: the baseline's runs are gone; `fftlab accept` sets a new one")
        runs += found
    return runs


def add_new_cases(history: History, nights: list[Night]) -> None:
    """Pins the cases that have no baseline yet, which would otherwise never be gated. `nights` are one GPU's."""
    with history.lock("baselines"):
        old, modes = Baseline.read(nights[0].folder.parent), nights[0].modes
        if old.number and old.modes != modes:
            return
        pinned = {name: night.folder.name for name, night in median_nights(nights).items()} | old.night_of
        if (pinned := pinned | _from_later_cards(old, nights)) != old.night_of:
            _pin(old, modes, pinned, f"{_ACCEPTED}, then first measured" if old.is_settled else "first measured")


def _from_later_cards(old: Baseline, tonight: list[Night]) -> dict[str, str]:
    """Cards that are first measured by separate runs also count in the median, or a slow one could set it for good.

    That only ever makes a baseline faster, since a later card may also be slow through later software.
    """
    folders = nights_of(old.gpu)
    if old.is_settled or not old.number or len(folders) > _NIGHTS_TO_SETTLE:
        return {}
    nights = {night.folder.name: night for night in read_nights(folders)[0] if night.modes == old.modes}
    first_of = {night.card: night for night in reversed(nights.values()) if night.card}
    if not {night.folder for night in tonight} & {night.folder for night in first_of.values()}:
        return {}
    return {
        name: median.folder.name
        for name, median in median_nights(first_of.values()).items()
        if (pinned := nights.get(old.night_of.get(name, ""))) and median.seconds[name] < pinned.seconds.get(name, 0)
    }


def accept(history: History, nights: list[Night], pattern: re.Pattern[str]) -> int:
    """Makes the median of a round the level of the matching cases, and drops those that it did not have.

    Returns their count.
    """
    with history.lock("baselines"):
        old, modes = Baseline.read(nights[0].folder.parent), nights[0].modes
        accepted = {name: night.folder.name for name, night in median_nights(nights).items() if pattern.search(name)}
        # A case that failed or was lost has no new level, so it keeps its old one.
        spoiled = {name for night in nights for name in night.spoiled}
        kept = {name: pinned for name, pinned in old.night_of.items() if name in spoiled or not pattern.search(name)}
        new = (kept if old.modes == modes else {}) | accepted
        if not new or (not accepted and new == old.night_of):
            return 0
        _pin(old, modes, new, _ACCEPTED)
        return len(accepted.keys() | (old.night_of.keys() - new.keys()))


def _pin(old: Baseline, modes: dict[str, str], night_of: dict[str, str], reason: str) -> None:
    folder = old.gpu / BASELINES
    with naming(folder):
        folder.mkdir(exist_ok=True)
    date = datetime.now(UTC).isoformat(timespec="seconds")
    facts = {"date": date, "reason": reason, "modes": modes, "nights": _by_night(night_of)}
    write_record(folder / f"{old.number + 1:04}.json", facts)


def _by_night(night_of: Mapping[str, Key]) -> dict[Key, list[str]]:
    names = defaultdict(list)
    for name, night in night_of.items():
        names[night].append(name)
    return names
