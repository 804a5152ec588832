"""A round is one night of each of a GPU's cards. Its median card is what the model can do."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from fftlab.nightly.history import STAMP, Night, nights_of, read_nights

_LENGTH = timedelta(hours=12)


def round_around(folder: Path) -> list[Night]:
    """That night, and of each other card the nearest one. Several hosts may each run their own."""
    chosen = Night.read(folder)
    if (began := _began(folder)) is None:
        return [chosen]
    distance = {other: abs(time - began) for other in nights_of(folder.parent) if (time := _began(other))}
    nearest = {chosen.place: chosen}
    for night in read_nights(
        sorted((other for other in distance if distance[other] < _LENGTH), key=distance.__getitem__)
    )[0]:
        # A night that records no card is known by its target alone.
        is_twin = any(one.target == night.target and not (one.card and night.card) for one in nearest.values())
        if night.modes == chosen.modes and not is_twin:
            nearest.setdefault(night.place, night)
    return list(nearest.values())


def median_nights(nights: Iterable[Night]) -> dict[str, Night]:
    """For each case, the night with the median time. Of two in the middle it is the faster, as faults only slow."""
    timed = defaultdict(list)
    for night in nights:
        for name in night.seconds:
            timed[name].append(night)
    return {
        name: sorted(group, key=lambda night: night.seconds[name])[(len(group) - 1) // 2]
        for name, group in timed.items()
    }


def _began(folder: Path) -> datetime | None:
    try:
        return datetime.strptime(folder.name.partition("Z")[0], STAMP).replace(tzinfo=UTC)
    except ValueError:
        return None
