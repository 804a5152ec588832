"""What the page shows of a fleet."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fftlab.fleet.again import command_for
from fftlab.fleet.render import model_table
from fftlab.fleet.standings import Fleet, Model, Standing
from fftlab.text import counted, listed

_BINS = 41
# A histogram reaches this many thresholds from the median card.
_REACH = 2
_SHADES = 3
_MARKS = {"failed": "✕", "slow": "S", "inconclusive": "?"}


@dataclass(frozen=True)
class Tile:
    """A card. `kind` is its verdict, or for one that is ok, its shade. `anchor` names its row among the outliers."""

    standing: Standing
    kind: str
    mark: str
    speed: str
    anchor: str
    command: str


@dataclass(frozen=True)
class Spread:
    """`bins` hold a label, a count and a height from 0 to 1. The first and the last take all that lies beyond."""

    model: str
    ends: tuple[str, str]
    bins: list[tuple[str, int, float]]


@dataclass(frozen=True)
class FleetView:
    answer: str
    title: str
    outliers: list[Tile]
    nodes: list[tuple[str, list[Tile]]]
    models: list[list[str]]
    spreads: list[Spread]


def view_of(fleet: Fleet) -> FleetView:
    tiles = [_tile(one, place, fleet.threshold) for place, one in enumerate(fleet.standings)]
    by_host = defaultdict(list)
    for tile in sorted(tiles, key=lambda tile: (tile.standing.member.text("pci_address"), tile.standing.member.uuid)):
        by_host[tile.standing.member.host or "unknown host"].append(tile)
    return FleetView(
        _answer(fleet),
        fleet.title,
        [tile for tile in tiles if tile.anchor],
        sorted(by_host.items(), key=lambda node: re.sub("[0-9]+", lambda digits: digits[0].zfill(12), node[0])),
        model_table(fleet),
        [_spread(model, fleet.threshold) for model in fleet.models if model.speeds],
    )


def _answer(fleet: Fleet) -> str:
    verdicts = [one.verdict for one in fleet.standings]
    phrases = {"failed": "failed", "slow": "slow", "inconclusive": "inconclusive or not measured"}
    found = [f"{verdicts.count(verdict):,} {phrase}" for verdict, phrase in phrases.items() if verdict in verdicts]
    if not found:
        return f"All {len(verdicts):,} cards keep up with their peers, and computed rightly."
    found.append(f"{verdicts.count('ok'):,} ok")
    return f"{counted(len(verdicts), 'card')}: {listed(found)}."


def _tile(standing: Standing, place: int, threshold: float) -> Tile:
    speed = "" if math.isnan(standing.speed) else f"{standing.speed:.3f}"
    if standing.verdict != "ok":
        mark, command = _MARKS[standing.verdict], command_for(standing.member)
        return Tile(standing, standing.verdict, mark, speed, f"card-{place}", command)
    shade = int(np.clip(round(_SHADES * (standing.speed - 1) / threshold), -_SHADES, _SHADES))
    return Tile(standing, f"shade{shade + _SHADES}", "", speed, "", "")


def _spread(model: Model, threshold: float) -> Spread:
    reach = min(_REACH * threshold, 1)
    counts, edges = np.histogram(np.clip(model.speeds, 1 - reach, 1 + reach), _BINS, (1 - reach, 1 + reach))
    labels = [f"{low:.3f} to {high:.3f}" for low, high in pairwise(edges)]
    labels[0], labels[-1] = f"below {edges[1]:.3f}", f"above {edges[-2]:.3f}"
    bins = [(label, int(count), count / counts.max()) for label, count in zip(labels, counts, strict=True)]
    return Spread(model.name, (f"≤ {edges[0]:.2f}", f"≥ {edges[-1]:.2f}"), bins)
