"""The cards of one night, judged side by side. Trouble with one doesn't stop the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from fftlab.compare.comparison import Comparison
from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.nightly.advice import how_to_accept
from fftlab.nightly.baseline import add_new_cases
from fftlab.nightly.card_night import CardNight
from fftlab.nightly.history import History
from fftlab.nightly.references import References
from fftlab.nightly.suite import Suite
from fftlab.text import counted

EVERY_CARD_SLOWED = "which points at the software, or at something else that they share"


class Panel:
    """`verdicts` has those of the cards that can still be judged."""

    def __init__(self, suite: Suite, history: History, cards: list[CardNight]) -> None:
        self._suite, self._history = suite, history
        self.errors: list[InputError] = []
        self.verdicts: dict[CardNight, Comparison] = {}
        tonight = defaultdict(list)
        for card in cards:
            tonight[card.model].append(card.summary(card.draft))
        references = References(history, tonight, suite.baseline_per_card)
        self._unjudged: list[CardNight] = []
        for card in cards:
            with self.guarding(card, "The night is filed as {folder}, and was not judged"):
                references.baseline(card.gpu)
                with self.guarding(card):
                    card.hold_to(references)
                    self.verdicts[card] = card.judge()

    @contextmanager
    def guarding(self, card: CardNight, outcome: str = "The night is filed as {folder}. {accept}") -> Iterator[None]:
        """A night that cannot be judged, as after a change of timing mode, can still be accepted."""
        try:
            yield
        except InputError as error:
            self.verdicts.pop(card, None)
            self._unjudged.append(card)
            outcome = outcome.format(folder=card.folder, accept=how_to_accept(self._history, card.folder))
            self.errors.append(InputError(f"{card.label}: {error}. {outcome}"))

    def tell_cards_from_software(self) -> None:
        by_model = defaultdict(list)
        for card in self.verdicts:
            by_model[card.model].append(card)
        for cards in (cards for cards in by_model.values() if len(cards) > 1):
            counts = Counter(name for card in cards for name in self.verdicts[card].names("regressed"))
            shared = {name for name, count in counts.items() if 2 * count > len(cards)}
            for card in cards:
                comparison = self.verdicts[card]
                card.behind |= comparison.names("regressed") - shared
                if common := comparison.names("regressed") & shared:
                    most = max(counts[name] for name in common)
                    who = "Every card" if most == len(cards) else f"{most:,} of the {len(cards):,} cards"
                    comparison.notes.append(f"{who} of this model slowed, {EVERY_CARD_SLOWED}.")
        for card, comparison in self.verdicts.items():
            card.behind |= comparison.held_to_peers & comparison.names("regressed")
            if card.behind:
                comparison.notes.append(f"This card is behind its peers in {counted(len(card.behind), 'case')}.")

    def file(self) -> None:
        """The baselines come last, when every card has had its say."""
        by_gpu = defaultdict(list)
        for card in [*self._unjudged, *self.verdicts]:
            try:
                with naming(card.label):
                    if comparison := self.verdicts.get(card):
                        card.conclude(comparison)
                    night = card.file()
            except InputError as error:
                self.verdicts.pop(card, None)
                self.errors.append(error)
                continue
            if comparison:
                # A level that is in doubt would let its own card pass from now on.
                doubted = comparison.held_to_peers if self._suite.baseline_per_card else set()
                seconds = {name: time for name, time in night.seconds.items() if name not in doubted}
                by_gpu[card.gpu].append(replace(night, seconds=seconds))
        for nights in by_gpu.values():
            try:
                add_new_cases(self._history, nights)
            except InputError as error:
                self.errors.append(error)
