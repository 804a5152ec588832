"""A GPU's baseline: for each case, the accepted night that it is judged against."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.nightly.history import History, Night, read_record, write_record
from fftlab.nightly.measurements import Measurements, only
from fftlab.result import Result


@dataclass(frozen=True)
class Baseline:
    """The highest number in GPU/baselines/ is the one in force. 0 stands for none yet."""

    gpu: Path
    number: int
    modes: dict[str, str]
    night_of: dict[str, str]

    @classmethod
    def read(cls, gpu: Path) -> "Baseline":
        files = {int(path.stem): path for path in (gpu / "baselines").glob("*.json") if path.stem.isdecimal()}
        if not files:
            return cls(gpu, 0, {}, {})
        try:
            return cls._from_file(gpu, max(files), files[max(files)])
        except InputError as error:
            raise InputError(f"{error}. If it is damaged, move it away, and the baseline before it holds") from error

    @classmethod
    def _from_file(cls, gpu: Path, number: int, path: Path) -> "Baseline":
        with naming(path):
            match read_record(path):
                case {"modes": dict(modes), "nights": dict(nights)} if nights and all(
                    re.fullmatch(r"[0-9][\w.-]*", night) and isinstance(names, list) for night, names in nights.items()
                ):
                    night_of = {str(name): night for night, names in nights.items() for name in names}
                    return cls(gpu, number, modes, night_of)
            raise InputError("damaged: not a baseline")

    def runs(self) -> list[Result]:
        runs = []
        for night, names in _by_night(self.night_of).items():
            found = only(Measurements(self.gpu / night).deciding_runs(), names)
            if not found:
                raise InputError(f"{self.gpu / night}: the baseline's runs are gone; `fftlab accept` sets a new one")
            runs += found
        return runs


def add_new_cases(history: History, night: Night) -> int:
    """Pins the cases that have no baseline yet, which would otherwise never be gated. Returns their count."""
    with history.lock("baselines"):
        old = Baseline.read(night.folder.parent)
        fresh = {name: night.folder.name for name in night.seconds if name not in old.night_of}
        if not fresh or (old.number and old.modes != night.modes):
            return 0
        _pin(old, night, old.night_of | fresh, "first measured")
        return len(fresh)


def accept(history: History, night: Night, pattern: re.Pattern[str]) -> int:
    """Makes the night the level of the matching cases, and drops those that it did not have. Returns their count."""
    with history.lock("baselines"):
        old = Baseline.read(night.folder.parent)
        accepted = {name: night.folder.name for name in night.seconds if pattern.search(name)}
        # A case that failed or was lost has no new level, so it keeps its old one.
        spoiled = set(night.spoiled)
        kept = {name: pinned for name, pinned in old.night_of.items() if name in spoiled or not pattern.search(name)}
        new = (kept if old.modes == night.modes else {}) | accepted
        if not new or (not accepted and new == old.night_of):
            return 0
        _pin(old, night, new, "accepted")
        return len(accepted.keys() | (old.night_of.keys() - new.keys()))


def _pin(old: Baseline, night: Night, night_of: dict[str, str], reason: str) -> None:
    folder = old.gpu / "baselines"
    with naming(folder):
        folder.mkdir(exist_ok=True)
    date = datetime.now(UTC).isoformat(timespec="seconds")
    facts = {"date": date, "reason": reason, "modes": night.modes, "nights": _by_night(night_of)}
    write_record(folder / f"{old.number + 1:04}.json", facts)


def _by_night(night_of: dict[str, str]) -> dict[str, list[str]]:
    names = defaultdict(list)
    for name, night in night_of.items():
        names[night].append(name)
    return names
