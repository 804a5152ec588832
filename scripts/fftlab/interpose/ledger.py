"""Reads the counters that each process of a program keeps in a file. src/interpose/ledger.hpp has their layout."""

import statistics
import struct
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from fftlab.files import naming
from fftlab.interpose.ranks import Launch
from fftlab.text import printable

_ENTRY = struct.Struct("=248s64s7qdq32f")
_HEADER = struct.Struct("=5q472s")
_DECLINED = "declined"


@dataclass
class Tally:
    """One transform, over all processes. `obstacle` says why it cannot be replayed, if so."""

    name: str
    obstacle: str
    calls: int = 0
    captured_calls: int = 0
    embedded_calls: int = 0
    plans: int = 0
    plan_seconds: float = 0.0
    taken_calls: int = 0
    checked_calls: int = 0
    worst_error: float = 0.0
    samples: list[float] = field(default_factory=list)

    @property
    def seconds_per_call(self) -> float | None:
        # The lower of two, since a first call may load its kernel.
        return statistics.median_low(self.samples) if self.samples else None

    @property
    def gpu_seconds(self) -> float | None:
        each = self.seconds_per_call
        return None if each is None else each * (self.calls - self.captured_calls)


@dataclass(frozen=True)
class Ledger:
    """`declined` has the calls that accelerate left to cuFFT, by reason. An `unfinished` process has not exited."""

    tallies: list[Tally]
    declined: Counter[str]
    lost_entries: int
    unfinished: int
    launches: list[Launch]


def read_ledger(folder: Path) -> Ledger:
    tallies: dict[tuple[str, str], Tally] = {}
    ranks: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
    lost_entries = unfinished = 0
    with naming(f"cannot read the ledger {folder}"):
        for path in sorted(path for path in folder.iterdir() if path.suffix == ".ledger"):
            data = path.read_bytes()
            if len(data) < _HEADER.size:
                unfinished += 1
                continue
            _, lost, has_ended, rank, size, job_step = _HEADER.unpack_from(data)
            lost_entries += lost
            unfinished += not has_ended
            if 0 <= rank < size:
                ranks[_text(job_step), size].add(rank)
            _add_entries(tallies, data[_HEADER.size : len(data) - len(data) % _ENTRY.size])
    declined = Counter({name: tallies.pop((name, why)).calls for name, why in list(tallies) if why == _DECLINED})
    longest_first = sorted(tallies.values(), key=lambda tally: (-(tally.gpu_seconds or 0), -tally.calls, tally.name))
    launches = [Launch(job_step, size, counted) for (job_step, size), counted in sorted(ranks.items())]
    return Ledger(longest_first, declined, lost_entries, unfinished, launches)


def _text(stored: bytes) -> str:
    return printable(stored.partition(b"\0")[0].decode(errors="replace"), len(stored))


def _add_entries(tallies: dict[tuple[str, str], Tally], entries: bytes) -> None:
    for fields in _ENTRY.iter_unpack(entries):
        name, obstacle = map(_text, fields[:2])
        calls, captured, embedded, plans, nanoseconds, taken, checked, error, timed, *milliseconds = fields[2:]
        if not calls and not plans:
            continue
        tally = tallies.setdefault((name, obstacle), Tally(name, obstacle))
        tally.calls += calls
        tally.captured_calls += captured
        tally.embedded_calls += embedded
        tally.plans += plans
        tally.plan_seconds += nanoseconds * 1e-9
        tally.taken_calls += taken
        tally.checked_calls += checked
        tally.worst_error = max(tally.worst_error, error)
        tally.samples += [sample * 1e-3 for sample in milliseconds[:timed] if sample > 0]
