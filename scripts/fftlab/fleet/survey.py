"""Reads the results of many cards into one table. A file that cannot be read costs only its own card."""

import contextlib
import math
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from fftlab.cases import LOST, SKIPS, Reading
from fftlab.errors import InputError
from fftlab.google_benchmark import Context
from fftlab.identity import device_of, method_of
from fftlab.nightly.history import RETESTS, RUNS
from fftlab.result import Result, read
from fftlab.text import printable

MAX_READINGS = 10_000_000
# Of the keys that a Slurm job adds to the context of a run.
NODE_KEY, ALLOCATION_KEY = "slurm_node", "slurm_allocation"

_NUMBERS = ["seconds", "link_ms", "clock_mhz", "throttled", "shared", "moved_bytes"]
_COLUMNS = ["member", "case", "is_retest", *_NUMBERS]
_NAMING_KEYS = re.compile(rb'"(gpu_uuid|host_name|device_name|pci_address|slurm_node)": *"([ !#-\[\]-~]{1,200})"')
_HEAD_BYTES = 20_000
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_NO_CASES = pd.DataFrame()


@dataclass
class Member:
    """One card. `faults` and `gaps` say, by case or file, what went wrong and what has no time.

    `not_retested` says why a retest was lost.
    """

    context: Context = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    gaps: dict[str, str] = field(default_factory=dict)
    not_retested: str = ""
    throttling: set[str] = field(default_factory=set)
    copy_rates: list[float] = field(default_factory=list)

    def text(self, key: str) -> str:
        return printable(self.context.get(key, ""), 200)

    @property
    def uuid(self) -> str:
        return self.text("gpu_uuid")

    @property
    def host(self) -> str:
        return self.text(NODE_KEY) or self.text("host_name")

    @property
    def model(self) -> str:
        """Empty for a card that never answered."""
        return device_of(Result(Path(), self.context, _NO_CASES)) if "device_name" in self.context else ""

    @property
    def name(self) -> str:
        words = [self.host, self.uuid, self.text("pci_address")]
        return " ".join(filter(None, words)) or printable(self.files[0], 300)


@dataclass(frozen=True)
class Survey:
    """`timings` has `runs` and _NUMBERS for each `member` and `case`, which are places in the two lists.

    A case is a method and a name, since times of different methods cannot be compared.
    """

    members: list[Member]
    cases: list[tuple[str, str]]
    timings: pd.DataFrame


def survey_of(files: list[Path], pattern: re.Pattern[str] | None = None) -> Survey:
    """Of the cases that match `pattern`."""
    return Surveyor(pattern).adding(files)


class Surveyor:
    """Reading is most of the work, so a night's retests are added to what was read before."""

    def __init__(self, pattern: re.Pattern[str] | None = None) -> None:
        self._pattern = pattern
        self._roll = _Roll()
        self._cases: dict[tuple[str, str], int] = {}
        self._blocks, self._count = [np.empty((0, len(_COLUMNS)))], 0

    def adding(self, files: list[Path]) -> Survey:
        """Of these files and all earlier ones."""
        for file in files:
            self._add(file)
        rows = pd.DataFrame(np.concatenate(self._blocks), columns=_COLUMNS).astype({"member": int, "case": int})
        return Survey(self._roll.members, list(self._cases), _typical(rows))

    def _add(self, file: Path) -> None:
        roll, cases = self._roll, self._cases
        try:
            context, readings = read(file)
            if not readings:
                raise InputError(f"{file}: the file holds no cases")
        except InputError as error:
            member = roll.members[roll.enter(file, _salvaged(file))]
            member.unreadable.append(file)
            member.gaps[str(file)] = printable(error, 400)
            return
        place, result = roll.enter(file, context), Result(file, context, _NO_CASES)
        readings = [one for one in readings if self._pattern is None or self._pattern.search(one["name"])]
        _note_mishaps(roll.members[place], result, readings)
        method, is_retest = method_of(result), file.parent.name == RETESTS
        rows = [
            (place, cases.setdefault((method, one["name"]), len(cases)), is_retest, *_numbers(one))
            for one in readings
            if one["status"] == "ok"
        ]
        self._blocks.append(np.array(rows, float).reshape(-1, len(_COLUMNS)))
        self._count += len(rows)
        if self._count > MAX_READINGS:
            raise InputError(f"the files hold more times than the limit of {MAX_READINGS:,}")


class _Roll:
    """Tells which card a file belongs to."""

    def __init__(self) -> None:
        self.members: list[Member] = []
        self._places: dict[object, int] = {}

    def enter(self, file: Path, context: Context) -> int:
        # A run whose process died names no card, but its night's other runs do.
        night = file.parent.parent if file.parent.name in (RUNS, RETESTS) else None
        keys: list[object] = [night or file]
        if "gpu_uuid" in context:
            keys = [(context.get(NODE_KEY), context["gpu_uuid"])]
            if night in self._places and not self.members[self._places[night]].uuid:
                keys.append(night)
        elif context.get("device") == "cpu" and "host_name" in context:
            keys = [context["host_name"]]
        place = next((self._places[key] for key in keys if key in self._places), len(self.members))
        if place == len(self.members):
            self.members.append(Member())
        self._places[keys[0]] = place
        self._places.setdefault(night or file, place)
        member = self.members[place]
        member.context = context | member.context
        member.files.append(file)
        return place


def _salvaged(file: Path) -> Context:
    """A result begins with its card's name, which a file that was cut short therefore still has."""
    with contextlib.suppress(OSError, zlib.error):
        if file.is_file():
            with file.open("rb") as opened:
                head = opened.read(_HEAD_BYTES)
            if file.suffix.lower() == ".gz":
                # Unlike gzip's reader, this gives what comes before the cut.
                head = zlib.decompressobj(_GZIP_WINDOW).decompress(head, _HEAD_BYTES)
            return {key.decode(): value.decode() for key, value in _NAMING_KEYS.findall(head)}
    return {}


def _note_mishaps(member: Member, result: Result, readings: list[Reading]) -> None:
    member.copy_rates.append(result.fact("copy_bytes_per_second"))
    member.throttling.update(one["throttling"] for one in readings if one.get("throttling"))
    untimed = [one for one in readings if one["status"] != "ok"]
    for one in untimed:
        why = f"{one['status']}: {one.get('reason', '')}".removesuffix(": ")
        if one["status"] not in (LOST, *SKIPS):
            member.faults.setdefault(one["name"], why)
        elif one["status"] == LOST and result.path.parent.name == RETESTS:
            member.not_retested = one.get("reason") or LOST
        elif one["status"] in (LOST, "out_of_memory"):
            member.gaps.setdefault(one["name"], why)
    if not result.complete and not any(one["status"] == LOST for one in untimed):
        member.gaps[str(result.path)] = f"{printable(result.path, 300)} was cut short"


def _numbers(reading: Reading) -> tuple[float, ...]:
    def number(key: str) -> float:
        return float(reading.get(key, math.nan))

    sizes = (number("footprint_bytes"), number("bytes_per_second") * number("seconds"), 2 * number("input_bytes"))
    return (
        number("seconds"),
        number("pinned_total_ms"),
        number("sm_clock_mhz"),
        bool(reading.get("throttling")),
        number("other_processes") > 0,
        next((size for size in sizes if size > 0), math.nan),
    )


def _typical(rows: pd.DataFrame) -> pd.DataFrame:
    """A retested case is judged by its retests alone. Of two runs the faster counts, as a disturbance only slows."""
    keys = ["member", "case"]
    cases = rows[rows["is_retest"] == rows.groupby(keys)["is_retest"].transform("max")].groupby(keys)
    typical = cases[_NUMBERS].median()
    typical["seconds"] = cases["seconds"].quantile(0.5, interpolation="lower")
    # Cards that run at once meet on a shared bus by chance, and the best run shows the link itself.
    typical["link_ms"] = cases["link_ms"].min()
    return typical.assign(runs=cases.size()).reset_index()
