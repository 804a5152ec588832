"""A card: what one file, or one folder of files, measured on one device in one way."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from fftlab.bounds import FLOORS, floors, with_bounds
from fftlab.case_name import PARTS
from fftlab.cases import METRICS, disturbances, outcomes
from fftlab.errors import InputError
from fftlab.families import WORKLOAD, gflop_per_joule, over_reference
from fftlab.folders import load_runs
from fftlab.identity import device_of, labels_of, method_of
from fftlab.result import Result
from fftlab.series import LISTED, filled_series, is_list_of_shapes
from fftlab.text import printable

MAX_CARDS = 32
MAX_CASES = 200_000

_DERIVED = ["over_reference", "gflop_per_joule", "intensity"]


@dataclass(frozen=True)
class Card:
    """`cases` are indexed by name. Beside a result's columns they have the bounds, `fills`, `marks` and _DERIVED.

    `left_out` names the files of its folder that no card has. A median card `stands_for` all of its model.
    """

    label: str
    runs: list[Result]
    cases: pd.DataFrame
    left_out: Sequence[str] = ()
    stands_for: int = 1

    @cached_property
    def timed(self) -> pd.DataFrame:
        return self.cases[self.cases["status"] == "ok"]

    @property
    def method(self) -> str:
        return method_of(self.runs[0])

    @property
    def uuids(self) -> list[str]:
        return sorted({printable(run.context["gpu_uuid"]) for run in self.runs if "gpu_uuid" in run.context})

    def fact(self, key: str) -> float:
        """The median over the runs that record it, or NaN."""
        return pd.Series([run.fact(key) for run in self.runs]).dropna().median()


def load_cards(paths: list[Path]) -> list[Card]:
    """A folder gives a card for each device and method in it."""
    _check_limit("cards", len(paths), MAX_CARDS)
    groups: list[list[Result]] = []
    left_out = {}
    for path in paths:
        alike, found = defaultdict(list), load_runs(path, apart=paths)
        left_out[len(groups)] = found.left_out
        for run in found.results:
            alike[device_of(run), method_of(run)].append(run)
        groups += alike.values()
        _check_limit("cards", len(groups), MAX_CARDS)
        _check_limit("cases", sum(len(run.cases) for runs in groups for run in runs), MAX_CASES)
    return [replace(card, left_out=left_out.get(place, ())) for place, card in enumerate(cards_of(groups))]


def narrowed(cards: list[Card], pattern: re.Pattern[str]) -> list[Card]:
    """To the cases whose names match."""
    chosen = [replace(card, cases=card.cases.loc[list(filter(pattern.search, card.cases.index))]) for card in cards]
    for card in chosen:
        if card.cases.empty:
            raise InputError(f"--cases matches no case of {card.label}")
    return chosen


def cards_of(groups: list[list[Result]]) -> list[Card]:
    named = [runs[0] if len(runs) == 1 else replace(runs[0], path=runs[0].path.parent) for runs in groups]
    return [Card(label, runs, _join(runs)) for label, runs in zip(labels_of(named), groups, strict=True)]


def _join(runs: list[Result]) -> pd.DataFrame:
    """Whatever is a ratio of two measurements is taken within one run, before the median over runs."""
    rows = pd.concat(map(_derive, runs), ignore_index=True)
    rows["marks"] = disturbances(rows)
    # A case that a sweep ran too stays on that sweep's curve.
    is_swept = (rows["fills"] != LISTED).groupby(rows["name"]).transform("any")
    rows["fills"] = rows["fills"].mask(is_swept & (rows["fills"] == LISTED))
    by_name, verdict = rows.groupby("name", sort=False), outcomes(rows)
    numbers = by_name[[*METRICS, *FLOORS, *_DERIVED]].median()[verdict["status"] == "ok"]
    return with_bounds(by_name[[*PARTS, "fills", "marks", "route"]].first().join([verdict, numbers]))


def _derive(run: Result) -> pd.DataFrame:
    cases = run.cases
    gflops = cases["gflops"].where(cases["gflops"] > 0)
    fills = pd.Series(None, cases.index, dtype=object)
    if is_list_of_shapes(cases):
        fills[:] = LISTED
    for _, workload in cases[fills.isna()].groupby(WORKLOAD):
        if series := filled_series(workload):
            fills[series.cases.index] = series.title
    return cases.join(floors(run)).assign(
        over_reference=over_reference(cases),
        gflop_per_joule=gflop_per_joule(cases),
        intensity=gflops * 1e9 / cases["bytes_per_second"].where(cases["bytes_per_second"] > 0),
        fills=fills,
    )


def _check_limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"too many {what}: {count:,} or more, and the limit is {limit:,}")
