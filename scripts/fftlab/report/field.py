"""The cards of a report, and the cases on which all of them can be compared."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from scipy import stats

from fftlab.cards import Card
from fftlab.errors import InputError
from fftlab.text import printable


@dataclass(frozen=True)
class Field:
    cards: list[Card]
    baseline: Card

    @cached_property
    def common(self) -> pd.DataFrame:
        """The baseline's rows of the cases that have a time on every card."""
        cases = self.baseline.timed
        for card in self.cards:
            cases = cases[cases.index.isin(card.timed.index)]
        return cases

    @cached_property
    def library(self) -> str | None:
        """The back end that speaks for a card: the one that its buyer would run."""
        return next((name for name in ("cufft", "fftw") if (self.common["backend"] == name).any()), None)

    @cached_property
    def headline(self) -> pd.DataFrame:
        """The library's common cases, or all of them where it did not run."""
        return self.common[self.common["backend"] == self.library] if self.library else self.common

    @property
    def baseline_position(self) -> int:
        return [card is self.baseline for card in self.cards].index(True)

    @property
    def others(self) -> list[Card]:
        return [card for card in self.cards if card is not self.baseline]

    @property
    def comparable(self) -> bool:
        return bool(self.others) and not self.common.empty

    def values(self, card: Card, column: str) -> "pd.Series[float]":
        """Of the common cases."""
        return card.cases[column].reindex(self.common.index)

    def speedups(self, card: Card) -> "pd.Series[float]":
        return self.common["seconds"] / self.values(card, "seconds")

    def headline_speedups(self, card: Card) -> "pd.Series[float]":
        return self.speedups(card).loc[self.headline.index]


def field_of(cards: list[Card], baseline: str | None = None) -> Field:
    """`baseline` is a card's number from 1, or a part of its label."""
    if baseline is None:
        return Field(cards, cards[0])
    numbered = [card for number, card in enumerate(cards, start=1) if str(number) == baseline]
    named = [card for card in cards if card.label == baseline]
    matching = numbered or named or [card for card in cards if baseline.lower() in card.label.lower()]
    if len(matching) != 1:
        choices = "; ".join(f"{number} is {card.label}" for number, card in enumerate(cards, start=1))
        raise InputError(f'--baseline: "{printable(baseline)}" fits {len(matching)} cards. Give a number: {choices}')
    return Field(cards, matching[0])


def geometric_mean(ratios: "pd.Series[float]") -> float:
    return float(stats.gmean(ratios.to_numpy(float)))
