"""The opening sentences."""

import math

import pandas as pd

from fftlab.bounds import BOUNDS
from fftlab.cards import Card
from fftlab.families import REFERENCES, reference_names
from fftlab.report.field import Field, geometric_mean
from fftlab.text import counted, factor, listed, printable

# The cases that are nearest to each ceiling.
_PLAINLY = {
    "launch": "small transforms",
    "L2": "transforms that fit the L2 cache",
    "DRAM": "transforms that go through main memory",
    "arithmetic": "transforms that are heavy in arithmetic",
}


def opening(field: Field) -> list[str]:
    """Two cards at most are named: the baseline, and the fastest of the others."""
    if not field.comparable:
        sentences = [_back_ends(field, [field.baseline]), _extent(field), _bounds(field), _best_energy(field)]
    else:
        rival = max(field.others, key=lambda card: geometric_mean(field.headline_speedups(card)))
        sentences = [
            _overall(field, rival),
            _extremes(field, rival),
            _why(field, rival),
            _back_ends(field, [field.baseline, rival]),
            _energy(field, rival) or _best_energy(field),
        ]
    return list(filter(None, [*sentences, _accuracy(field)]))


def _extent(field: Field) -> str:
    if field.others:
        return "No case has a time on every card, so there are no means."
    card = field.baseline
    sentence = f"{card.label} has a time for {counted(len(card.timed), 'case')}."
    rates = card.timed.loc[card.timed["gflops"] > 0, "gflops"]
    if rates.empty:
        return sentence
    return f"{sentence} Its highest rate is {factor(rates.max())} GFLOP/s, at {_case(rates.idxmax())}."


def _overall(field: Field, rival: Card) -> str:
    speedups = field.headline_speedups(rival)
    role = f", the fastest of the other {len(field.others)}," if len(field.others) > 1 else ""
    library = f" on {REFERENCES[field.library]}," if field.library else ""
    sentence = (
        f"{rival.label}{role} is {factor(geometric_mean(speedups))} times as fast as {field.baseline.label},{library} "
        f"by the geometric mean of the {counted(len(speedups), 'case')} that every card ran."
    )
    if rival.method != field.baseline.method:
        sentence += " The two were timed in different ways, so part of this is the method."
    return sentence


def _extremes(field: Field, rival: Card) -> str:
    speedups = field.headline_speedups(rival)
    if len(speedups) < 2:
        return ""
    return (
        f"The speed-up ranges from {factor(speedups.min())} at {_case(speedups.idxmin())} "
        f"to {factor(speedups.max())} at {_case(speedups.idxmax())}."
    )


def _why(field: Field, rival: Card) -> str:
    sentences = []
    bandwidth = rival.fact("copy_bytes_per_second") / field.baseline.fact("copy_bytes_per_second")
    if not math.isnan(bandwidth):
        sentences.append(f"{rival.label} has {factor(bandwidth)} times the measured memory bandwidth.")
    for card in (field.baseline, rival):
        bounds, speedups = field.values(card, "bound").loc[field.headline.index], field.headline_speedups(rival)
        parts = [
            f"{factor(geometric_mean(part))} on {_PLAINLY[bound]} ({counted(len(part), 'case')})"
            for bound in BOUNDS
            if len(part := speedups[bounds == bound])
        ]
        if parts:
            sentences.append(f"The speed-up is {listed(parts)}.")
            break
    return " ".join(sentences)


def _bounds(field: Field) -> str:
    counts = field.common["bound"].value_counts()
    parts = [f"{counts[bound]:,} {_PLAINLY[bound]}" for bound in BOUNDS if bound in counts]
    return f"There are {listed(parts)}." if parts else ""


def back_end_gains(field: Field, cards: list[Card]) -> tuple[str, dict[str, pd.DataFrame]]:
    """The reference's name, and each other back end's speed-ups over it, best first, with a column for each card."""
    gains = pd.concat([field.values(card, "over_reference") for card in cards], axis="columns").dropna()
    # Shift2D has another reference than the library, so it counts only where it is alone.
    is_shift = field.common["family"].reindex(gains.index) == "Shift2D"
    gains = gains if is_shift.all() else gains[~is_shift]
    reference = reference_names({"linear"} if is_shift.all() else set(field.common["backend"]) - {"linear"})
    # So that all are ranked on the same problems, one that a back end lacks counts as the reference's.
    groups = sorted(gains.groupby(field.common["backend"]), key=lambda group: -group[1].iloc[:, 0].map(math.log).sum())
    return reference or "the library", {str(backend): own for backend, own in groups}


def _back_ends(field: Field, cards: list[Card]) -> str:
    reference, gains = back_end_gains(field, cards)
    if not gains:
        return ""
    backend, own = next(iter(gains.items()))
    role = f", the best of {len(gains)} others," if len(gains) > 1 else ""
    first, *rest = (factor(geometric_mean(own.iloc[:, index])) for index in range(len(cards)))
    elsewhere = "".join(f" and {gain} times on {card.label}" for gain, card in zip(rest, cards[1:], strict=True))
    return (
        f"The back end {backend}{role} is {first} times as fast as {reference} on {cards[0].label}{elsewhere}, "
        f"over {counted(len(own), 'case')}."
    )


def _energy(field: Field, rival: Card) -> str:
    ratios = (field.values(rival, "gflop_per_joule") / field.common["gflop_per_joule"]).dropna()
    if ratios.empty:
        return ""
    return (
        f"{rival.label} does {factor(geometric_mean(ratios))} times as much work per joule, "
        f"over {counted(len(ratios), 'case')} with energy on both."
    )


def _best_energy(field: Field) -> str:
    measured = [(card, rates) for card in field.cards if len(rates := card.cases["gflop_per_joule"].dropna())]
    if not measured:
        return ""
    card, rates = max(measured, key=lambda pair: pair[1].max())
    if len(measured) == 1:
        alone = ", the only card whose energy was measured," if field.others else ""
        return f"{card.label}{alone} does up to {factor(rates.max())} GFLOP per joule, at {_case(rates.idxmax())}."
    return f"The most work per joule is {factor(rates.max())} GFLOP, on {card.label} at {_case(rates.idxmax())}."


def _accuracy(field: Field) -> str:
    worst = pd.concat(card.timed for card in field.cards).groupby("precision")["rel_error"].max().dropna()
    parts = [f"{error:.1e} in {precision}" for precision, error in worst.items()]
    return f"The largest relative error of a timed case is {listed(parts)}." if parts else ""


def _case(name: object) -> str:
    return printable(name, 200)
