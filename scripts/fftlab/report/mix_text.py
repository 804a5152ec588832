"""A mix's times in words, as a table and as JSON."""

import math
import shlex
from typing import Any

from fftlab.families import REFERENCES
from fftlab.modes import mode_flags
from fftlab.report.mix_times import CONFIDENCE, CardTimes, MixTimes, Total, whole_mix
from fftlab.report.tables import Rows
from fftlab.text import counted, duration, factor, listed, printable, some_of

_MAX_NAMED = 10
_MAX_CARDS_IN_A_SENTENCE = 4


def mix_opening(mix: MixTimes, baseline: CardTimes) -> list[str]:
    if not mix.shared:
        return ["No case of the mix has a time on every card, so the cards cannot be compared on it."]
    subject = f"the mix, {counted(sum(mix.calls.values()), 'call')} of {counted(len(mix.calls), 'case')},"
    if len(mix.shared) < len(mix.calls):
        subject = f"the part of the mix that every card has, {len(mix.shared):,} of its {len(mix.calls):,} cases,"
    by_speed = sorted(mix.cards, key=lambda times: times.on_library.seconds)
    others = [times for times in by_speed if times is not baseline]
    named = [baseline, *others[: _MAX_CARDS_IN_A_SENTENCE - 1]]

    def sentence(start: str, totals: list[Total]) -> str:
        parts = [f"{_timed(total)} on {one.card.label}" for one, total in zip(named, totals, strict=True)]
        text = f"{start} {listed(parts)}."
        if others:
            gain = factor(totals[0].seconds / totals[1].seconds)
            text += f" So {others[0].card.label} is {gain} times as fast as {baseline.card.label}."
        return text

    sentences = [
        sentence(f"With {_libraries(mix)}, {subject} takes", [one.on_library for one in named]),
        sentence("With the best back end for each case, it takes", [one.best for one in named]),
    ]
    if baseline.price is not None:
        costs = [f"{one.cost(one.on_library):.3g} on {one.card.label}" for one in named]
        sentences.append(f"At the given prices, one run of it with {_libraries(mix)} costs {listed(costs)}.")
    if any(math.isfinite(one.on_library.margin) for one in mix.cards):
        sentences.append(f"After a time, ± is its {CONFIDENCE:.0%} interval, from the spread between runs.")
    return sentences


def mix_table(mix: MixTimes, baseline: CardTimes) -> Rows:
    if not mix.shared:
        return []
    rows = [["The mix", *(one.card.label for one in mix.cards)]]
    for title, totals, base in (
        (_libraries(mix), [one.on_library for one in mix.cards], baseline.on_library),
        ("best back ends", [one.best for one in mix.cards], baseline.best),
    ):
        rows.append([f"Time, {title}", *map(_timed, totals)])
        if len(totals) > 1:
            rows.append([f"Speed-up, {title}", *(factor(base.seconds / total.seconds) for total in totals)])
        if baseline.price is not None:
            costs = (one.cost(total) for one, total in zip(mix.cards, totals, strict=True))
            rows.append([f"Cost of a run, {title}", *(f"{cost:.3g}" for cost in costs)])
    winners = (", ".join(f"{backend} {count:,}" for backend, count in one.winners.items()) for one in mix.cards)
    return [*rows, ["Cases won", *winners]]


def lacks(mix: MixTimes) -> list[tuple[str, str]]:
    """For each card that lacks cases: a sentence, and the command that measures them."""
    return [
        (
            f"{times.card.label} has no {REFERENCES[times.library]} time for {_named(times)}. Measure on that card, "
            "and give a folder that holds the new file and its others:",
            _measuring_command(times, number),
        )
        for number, times in enumerate(mix.cards, start=1)
        if times.lacking
    ]


def mix_facts(mix: MixTimes, times: CardTimes) -> dict[str, Any]:
    """Of the whole mix, so they are null on a card that lacks a case."""
    totals: dict[str, Total | None] = dict.fromkeys(["cufft", times.library, "best"])
    if whole := whole_mix(mix.calls, times):
        totals |= {times.library: whole.on_library, "best": whole.best}

    def interval(total: Total | None) -> list[float] | None:
        if total is None or math.isnan(total.margin):
            return None
        return [max(0, total.seconds - total.margin), total.seconds + total.margin]

    return {
        "mix_seconds": {key: total and total.seconds for key, total in totals.items()},
        "mix_interval": {key: interval(total) for key, total in totals.items()},
        "mix_cost": {key: total and times.cost(total) for key, total in totals.items()},
        "lacking": times.lacking,
    }


def _libraries(mix: MixTimes) -> str:
    return " or ".join(dict.fromkeys(REFERENCES[one.library] for one in mix.cards))


def _timed(total: Total) -> str:
    return duration(total.seconds) + ("" if math.isnan(total.margin) else f" ± {total.margin / total.seconds:.1%}")


def _named(times: CardTimes) -> str:
    statuses = times.card.cases["status"]
    names = [
        problem + (f" ({printable(status)})" if (status := statuses.get(f"{problem}/{times.library}")) else "")
        for problem in times.lacking
    ]
    return some_of(names, _MAX_NAMED)


def _measuring_command(times: CardTimes, number: int) -> str:
    run = times.card.runs[0]
    flags = [*["--device=cpu"] * run.on_cpu, *mode_flags(run.context), f"--benchmark_out=mix-card{number}.json"]
    return f"printf '%s\\n' {shlex.join(times.lacking)} | ./cufft_bench --cases=/dev/stdin {shlex.join(flags)}"
