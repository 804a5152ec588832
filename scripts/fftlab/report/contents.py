"""What a report says, whether on the page or in the terminal."""

import json
from dataclasses import dataclass

from fftlab.report.field import Field, geometric_mean
from fftlab.report.mix_text import lacks, mix_facts, mix_opening, mix_table
from fftlab.report.mix_times import MixTimes
from fftlab.report.summary import opening
from fftlab.report.tables import Rows


@dataclass(frozen=True)
class Lead:
    """The first sentence is the answer. `lacks` are pairs of a sentence and a command."""

    sentences: list[str]
    mix_table: Rows
    lacks: list[tuple[str, str]]


def lead_of(field: Field, mix: MixTimes | None) -> Lead:
    if mix is None:
        return Lead(opening(field), [], [])
    baseline = mix.cards[field.baseline_position]
    first, *rest = opening(field)
    sentences = [*mix_opening(mix, baseline), *mix.caveats, f"Apart from the mix: {first}", *rest]
    return Lead(sentences, mix_table(mix, baseline), lacks(mix))


def as_json(field: Field, mix: MixTimes | None) -> str:
    cards = [
        {
            "name": card.label,
            "method": card.method,
            "speedup": geometric_mean(field.headline_speedups(card)) if field.comparable else None,
            **(mix_facts(mix, mix.cards[position]) if mix else {}),
        }
        for position, card in enumerate(field.cards)
    ]
    return json.dumps({"cards": cards}, indent=1) + "\n"
