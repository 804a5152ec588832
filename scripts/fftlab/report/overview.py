"""The bars on the page's first screen, which show what its first sentence says."""

import math
from dataclasses import dataclass

from fftlab.bounds import BOUNDS
from fftlab.families import REFERENCES, reference_names
from fftlab.palette import card_colour
from fftlab.report.field import Field, geometric_mean
from fftlab.report.mix_times import MixTimes
from fftlab.report.summary import back_end_gains
from fftlab.text import counted

_KINDS = {"launch": "small", "L2": "in the L2 cache", "DRAM": "in main memory", "arithmetic": "heavy in arithmetic"}
_MAX_GROUPS = 8


@dataclass(frozen=True)
class Bars:
    """One card's, with a value for each group. A margin of 0 is not drawn."""

    label: str
    colour: str
    values: list[float]
    margins: list[float] | None = None


@dataclass(frozen=True)
class Overview:
    title: str
    groups: list[str]
    bars: list[Bars]
    unit: str = ""


def overview_of(field: Field, mix: MixTimes | None) -> Overview | None:
    if mix and mix.shared:
        return _of_mix(mix)
    return _of_cards(field) if field.comparable else _of_back_ends(field) or _of_rates(field)


def _of_mix(mix: MixTimes) -> Overview:
    bars = [
        Bars(
            times.card.label,
            card_colour(position),
            [total.seconds for total in (times.on_library, times.best)],
            [0 if math.isnan(total.margin) else total.margin for total in (times.on_library, times.best)],
        )
        for position, times in enumerate(mix.cards)
    ]
    libraries = reference_names({times.library for times in mix.cards})
    return Overview("Time of the mix. Shorter is better.", [libraries, "best back ends"], bars, "s")


def _of_cards(field: Field) -> Overview:
    cases = field.headline
    groups = {"all cases": cases.index} | {_KINDS[bound]: cases.index[cases["bound"] == bound] for bound in BOUNDS}
    groups = {title: names for title, names in groups.items() if len(names)}
    bars = [
        Bars(card.label, card_colour(position), [geometric_mean(ratios.loc[names]) for names in groups.values()])
        for position, card in enumerate(field.cards)
        for ratios in [field.speedups(card)]
    ]
    library = f" on {REFERENCES[field.library]}" if field.library else ""
    return Overview(f"Speed{library}, where {field.baseline.label} is 1. Longer is better.", list(groups), bars)


def _of_back_ends(field: Field) -> Overview | None:
    reference, gains = back_end_gains(field, [field.baseline])
    if not gains:
        return None
    backends = list(gains)[:_MAX_GROUPS]
    values = [1.0, *(geometric_mean(gains[backend].iloc[:, 0]) for backend in backends)]
    bars = Bars(field.baseline.label, card_colour(field.baseline_position), values)
    if len({len(gains[backend]) for backend in backends}) > 1:
        backends = [f"{backend} ({counted(len(gains[backend]), 'case')})" for backend in backends]
    return Overview(
        f"Speed of each back end, where {reference} is 1. Longer is better.", [reference, *backends], [bars]
    )


def _of_rates(field: Field) -> Overview | None:
    cases = field.baseline.timed
    rates = cases[cases["gflops"] > 0].groupby("family")["gflops"].max().nlargest(_MAX_GROUPS)
    if rates.empty:
        return None
    bars = Bars(field.baseline.label, card_colour(field.baseline_position), list(rates))
    return Overview("Highest rate of each family, in GFLOP/s.", list(rates.index), [bars])
