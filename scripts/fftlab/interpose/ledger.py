"""Reads the counters that the preloaded libraries keep. src/interpose/ledger.hpp has their layout."""

import statistics
import struct
from dataclasses import dataclass, field
from pathlib import Path

_ENTRY = struct.Struct("=248s64s7qdq32f")
_HEADER = struct.Struct("=2q")
_DECLINED = "declined: "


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
    """`declined` has the calls of chosen cases that went to cuFFT all the same, with the reason as their obstacle."""

    tallies: list[Tally]
    declined: list[Tally]
    lost_entries: int


def create_ledger(path: Path) -> None:
    path.write_bytes(bytes(_ENTRY.size))


def read_ledger(path: Path) -> Ledger:
    data = path.read_bytes()
    tallies: dict[tuple[str, str], Tally] = {}
    for fields in _ENTRY.iter_unpack(data[_ENTRY.size : len(data) - len(data) % _ENTRY.size]):
        name, obstacle = (text.partition(b"\0")[0].decode(errors="replace") for text in fields[:2])
        calls, captured, embedded, plans, nanoseconds, taken, checked, error, timed, *milliseconds = fields[2:]
        if not calls and not plans:
            continue
        tally = tallies.setdefault((name, obstacle), Tally(name, obstacle.removeprefix(_DECLINED)))
        tally.calls += calls
        tally.captured_calls += captured
        tally.embedded_calls += embedded
        tally.plans += plans
        tally.plan_seconds += nanoseconds * 1e-9
        tally.taken_calls += taken
        tally.checked_calls += checked
        tally.worst_error = max(tally.worst_error, error)
        tally.samples += [sample * 1e-3 for sample in milliseconds[:timed] if sample > 0]
    declined = [tallies.pop(key) for key in list(tallies) if key[1].startswith(_DECLINED)]
    longest_first = sorted(tallies.values(), key=lambda tally: (-(tally.gpu_seconds or 0), -tally.calls, tally.name))
    return Ledger(longest_first, declined, _HEADER.unpack_from(data)[1])
