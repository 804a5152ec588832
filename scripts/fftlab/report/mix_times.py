"""How long a mix takes on each card."""

import math
from dataclasses import dataclass

import pandas as pd
from scipy import stats

from fftlab.cards import Card
from fftlab.errors import InputError
from fftlab.mix import Mix
from fftlab.text import printable

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Total:
    """`margin` is half the interval, or NaN unless every case has several runs."""

    seconds: float
    margin: float


@dataclass(frozen=True)
class CardTimes:
    """`library` is cufft, or fftw on a CPU. `best` takes each problem's fastest back end, which `winners` counts."""

    card: Card
    library: str
    on_library: Total
    best: Total
    winners: dict[str, int]
    lacking: list[str]
    price: float | None

    def cost(self, total: Total) -> float | None:
        return None if self.price is None else self.price * total.seconds / 3600


@dataclass(frozen=True)
class MixTimes:
    """So that cards compare, every total is of the `shared` problems: those that every card has on its library."""

    calls: dict[str, int]
    shared: list[str]
    cards: list[CardTimes]
    caveats: list[str]


def time_mix(mix: Mix, cards: list[Card], prices: list[float]) -> MixTimes:
    """`prices` are for an hour of each card, or empty."""
    calls = mix.calls
    if prices and len(prices) != len(cards):
        labels = "; ".join(card.label for card in cards)
        raise InputError(f"--price is given {len(prices)} times. Give it once for each card, in order: {labels}")
    lacking = [
        [problem for problem in calls if f"{problem}/{library_of(card)}" not in card.timed.index] for card in cards
    ]
    absent = {problem for own in lacking for problem in own}
    shared = {problem: count for problem, count in calls.items() if problem not in absent}
    times = [
        _on_card(shared, card, lacking[position], prices[position] if prices else None)
        for position, card in enumerate(cards)
    ]
    return MixTimes(calls, list(shared), times, mix.caveats)


def library_of(card: Card) -> str:
    return "fftw" if card.runs[0].on_cpu else "cufft"


def whole_mix(calls: dict[str, int], times: CardTimes) -> CardTimes | None:
    """The card's totals of all problems, whatever other cards lack. None if it lacks one itself."""
    return None if times.lacking else _on_card(calls, times.card, [], times.price)


def _on_card(calls: dict[str, int], card: Card, lacking: list[str], price: float | None) -> CardTimes:
    problems = pd.Series([name.rpartition("/")[0] for name in card.timed.index], card.timed.index, dtype=object)
    own = card.timed[problems.isin(list(calls))]
    fastest = own["seconds"].groupby(problems).idxmin()
    library = library_of(card)
    return CardTimes(
        card,
        library,
        _total({f"{problem}/{library}": count for problem, count in calls.items()}, card),
        _total({str(fastest[problem]): count for problem, count in calls.items()}, card),
        {printable(backend): count for backend, count in own.loc[fastest, "backend"].value_counts().items()},
        lacking,
        price,
    )


def _total(calls: dict[str, int], card: Card) -> Total:
    weights = pd.Series(calls, dtype=float)
    seconds = float((card.cases["seconds"].reindex(weights.index) * weights).sum())
    by_run = pd.concat(
        [run.cases.set_index("name")["seconds"].reindex(weights.index) * weights for run in card.runs],
        axis="columns",
        ignore_index=True,
    )
    if by_run.empty or (by_run.count(axis="columns") < 2).any():
        return Total(seconds, math.nan)
    # The cases of one process are slow or fast together, so those that share their runs are summed within each.
    runs_of_case = by_run.notna().apply(lambda row: row.to_numpy().tobytes(), axis="columns")
    sums = [part.dropna(axis="columns").sum() for _, part in by_run.groupby(runs_of_case)]
    error = math.hypot(*(stats.sem(own) for own in sums))
    return Total(seconds, float(stats.t.ppf((1 + CONFIDENCE) / 2, min(map(len, sums)) - 1) * error))
