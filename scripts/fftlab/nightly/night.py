"""One night: measure on every target at once, judge each card against its baseline and its peers, and file it."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TypeVar

import pandas as pd

from fftlab.compare.verdicts import worst_first
from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.fleet.again import command_for
from fftlab.fleet.ranking import rank
from fftlab.fleet.render import as_comparison
from fftlab.fleet.sources import files_under
from fftlab.fleet.standings import Standing
from fftlab.fleet.survey import survey_of
from fftlab.nightly.card_night import CardNight
from fftlab.nightly.fleet_night import FleetNight
from fftlab.nightly.history import History
from fftlab.nightly.measurements import with_retests
from fftlab.nightly.outcome import Outcome, weigh_in
from fftlab.nightly.panel import Panel
from fftlab.nightly.suite import Suite
from fftlab.nightly.targets import Target, all_names
from fftlab.text import file_name

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def run_night(suite: Suite, targets: list[Target], fleet: FleetNight | None, history: History) -> Outcome:
    """Each of `targets` is one card, and `fleet` has all of the others."""
    everywhere: list[Target | FleetNight] = [*targets, *filter(None, [fleet])]
    with ExitStack() as held:
        # In one order everywhere, so that two runs cannot wait for each other.
        for resource in sorted({file_name(target.resource) for target in everywhere}):
            held.enter_context(history.lock(resource))
        for target in everywhere:
            held.callback(target.stop)
        parts: list[Callable[[], Outcome]] = [lambda: _Cards(suite, history).run(targets)] if targets else []
        parts += [lambda: fleet.run(history)] if fleet else []
        return sum(_at_once(lambda part: part(), parts), Outcome())


def _at_once(function: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
    # These threads are daemons, so an interrupt doesn't wait for them.
    with ThreadPool(max(1, len(items := list(items)))) as pool:
        return pool.map(function, items, chunksize=1)


class _Cards:
    def __init__(self, suite: Suite, history: History) -> None:
        self._suite, self._history = suite, history
        self._target_of: dict[CardNight, Target] = {}
        self._errors: list[InputError] = []

    def run(self, targets: list[Target]) -> Outcome:
        drafts = [(target, self._history.draft(target.label)) for target in targets]
        cards = list(filter(None, _at_once(lambda pair: self._measure(*pair), drafts)))
        panel = Panel(self._suite, self._history, cards)
        _at_once(lambda card: self._retest_cases(panel, card), panel.verdicts)

        # A baseline may itself be a slow card's, which only tonight's peers can show.
        standings = self._rank(cards)
        unseen = [card for card in panel.verdicts if not panel.verdicts[card].names("regressed")]
        if suspects := [card for card in unseen if any(one.verdict == "slow" for one in standings[card])]:
            _at_once(lambda card: self._retest_whole(panel, card), suspects)
            standings = self._rank(cards)
        panel.tell_cards_from_software()
        for card, comparison in panel.verdicts.items():
            comparison.notes += [f"Card: {one.member.name}" for one in standings[card] if one.member.uuid]
            self._add_peers(panel, card, [one for one in standings[card] if one.verdict == "slow"])
            for one in standings[card]:
                weigh_in(one, card, comparison)
            Outcome([(card.model, comparison)], standings=standings[card]).keep_metrics_in(card.draft)
        panel.file()
        comparisons = [(card.model, comparison) for card, comparison in panel.verdicts.items()]
        return Outcome(comparisons, self._errors + panel.errors, [one for card in cards for one in standings[card]])

    def _measure(self, target: Target, draft: Path) -> CardNight | None:
        try:
            with naming(target.label):
                first = target.measure(all_names(target.sweeps), self._suite.runs, draft)
                card = CardNight(self._suite, self._history, target.label, target.sweeps, draft, first)
        except InputError as error:
            self._errors.append(error)
            return None
        self._target_of[card] = target
        return card

    def _retest(self, card: CardNight, names: set[str], runs: int) -> None:
        card.add_retests(self._target_of[card].measure_again(names, runs, card.draft))

    def _retest_cases(self, panel: Panel, card: CardNight) -> None:
        with panel.guarding(card):
            panel.verdicts[card] = with_retests(
                panel.verdicts[card],
                card.judge,
                lambda names, runs: self._retest(card, names, runs),
                card.sweeps,
                self._suite.runs,
            )

    def _retest_whole(self, panel: Panel, card: CardNight) -> None:
        with panel.guarding(card):
            self._retest(card, all_names(card.sweeps) - panel.verdicts[card].names("failed"), self._suite.runs)
            panel.verdicts[card] = card.judge()

    def _rank(self, cards: list[CardNight]) -> dict[CardNight, list[Standing]]:
        """A target's shards may have run on several cards."""
        survey = survey_of(files_under([card.draft for card in cards]))
        standings = rank("", survey, self._suite.gate.threshold).standings
        return {
            card: [one for one in standings if any(card.draft in file.parents for file in one.member.files)]
            for card in cards
        }

    def _add_peers(self, panel: Panel, card: CardNight, slow: list[Standing]) -> None:
        comparison = panel.verdicts[card]
        if slow and not comparison.names("regressed"):
            rows = as_comparison("", comparison.gate.threshold, slow).cases
            comparison.cases = worst_first(pd.concat([rows, comparison.cases], ignore_index=True))
        for one in slow:
            comparison.notes.append(f"{one.member.name} is {one.reason}. Likely cause: {'; '.join(one.causes)}.")
            comparison.advice.append(f"To measure the card again: {command_for(one.member)}")
            card.behind |= comparison.names("regressed")
