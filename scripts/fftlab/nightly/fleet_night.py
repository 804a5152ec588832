"""A night on every card of many nodes. Each card is held to its peers, and each model's median card to the baseline.

Healthy cards differ, so among thousands some would be past the threshold from one baseline every night.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from fftlab.errors import InputError
from fftlab.files import naming, read_bytes, write_text
from fftlab.fleet import render
from fftlab.fleet.lags import FEWEST_CARDS
from fftlab.fleet.ranking import rank
from fftlab.fleet.sources import files_under
from fftlab.fleet.standings import Fleet, Model
from fftlab.fleet.survey import ALLOCATION_KEY, NODE_KEY, Member, Survey, Surveyor
from fftlab.google_benchmark import case_of
from fftlab.nightly.card_night import CardNight
from fftlab.nightly.history import CARDS, FLEET_FILE, RETESTS, RUNS, History
from fftlab.nightly.measurements import save_run
from fftlab.nightly.outcome import Outcome, weigh_in
from fftlab.nightly.panel import EVERY_CARD_SLOWED, Panel
from fftlab.nightly.runner import Run
from fftlab.nightly.suite import Suite
from fftlab.nightly.sweeps import Sweep
from fftlab.text import counted, file_name

_OF_ONE_CARD = ["gpu_uuid", "pci_address", "host_name", NODE_KEY, ALLOCATION_KEY]


class Nodes(Protocol):
    label: str
    resource: str
    sweeps: list[Sweep]

    def measure(self, draft: Path, only: Collection[str] | None = None) -> Iterator[tuple[str, list[Run]]]: ...

    def lost(self, node: str, reason: str) -> Run: ...

    def stop(self) -> None: ...


class FleetNight:
    def __init__(self, suite: Suite, nodes: Nodes) -> None:
        self._suite, self._nodes = suite, nodes
        self.resource, self.stop = nodes.resource, nodes.stop

    def run(self, history: History) -> Outcome:
        try:
            with naming(self._nodes.label):
                return self._run(history, history.draft(self._nodes.label))
        except InputError as error:
            return Outcome(errors=[error])

    def _run(self, history: History, draft: Path) -> Outcome:
        counts: Counter[str] = Counter()
        for node, runs in self._nodes.measure(draft):
            _save(draft / CARDS / file_name(node) / str(counts[file_name(node)]), RUNS, runs)
            counts[file_name(node)] += 1
        surveyor = Surveyor()
        survey = surveyor.adding(files_under([draft / CARDS]))
        fleet = self._rank(survey)

        # Too few cards have no median, and a card's own baseline is closer than any peer.
        crowds = {model.name for model in fleet.models if len(model.speeds) >= FEWEST_CARDS}
        crowds = set() if self._suite.baseline_per_card else crowds
        alone = {
            _folder(one.member): self._card_night(history, one.member)
            for one in fleet.standings
            if one.member.model not in ("", *crowds) and (one.lacks_peers or one.speed > 0)
        }
        singles = Panel(self._suite, history, list(alone.values()))
        doubted = {
            card for card, comparison in singles.verdicts.items() if comparison.names("regressed", "inconclusive")
        }
        if suspects := [
            one.member for one in fleet.standings if one.suspect or alone.get(_folder(one.member)) in doubted
        ]:
            retests = []
            for folder, runs in self._retest(draft, suspects):
                retests += _save(folder, RETESTS, runs)
                if (card := alone.get(folder)) in singles.verdicts:
                    with singles.guarding(card):
                        card.add_retests(runs)
                        singles.verdicts[card] = card.judge()
            survey = surveyor.adding(retests)
            fleet = self._rank(survey)
        singles.tell_cards_from_software()
        for one in fleet.standings:
            if (card := alone.get(_folder(one.member))) in singles.verdicts:
                weigh_in(one, card, singles.verdicts[card])

        models = [model for model in fleet.models if model.name in crowds]
        medians = Panel(self._suite, history, [self._median_night(history, survey, model) for model in models])
        for card, comparison in medians.verdicts.items():
            comparison.notes.append("Each case is that of the card with the median time.")
            if comparison.names("regressed"):
                comparison.notes.append(f"Every card of {card.model} slowed, or most did, {EVERY_CARD_SLOWED}.")
        return self._file(history, draft, fleet, [medians, singles])

    def _file(self, history: History, draft: Path, fleet: Fleet, panels: list[Panel]) -> Outcome:
        outcome = Outcome(standings=fleet.standings, fleets=[fleet])
        for panel in panels:
            panel.file()
            outcome += Outcome([(card.model, comparison) for card, comparison in panel.verdicts.items()], panel.errors)
        folder = history.fleets / draft.name
        fleet.title = f"{counted(len(fleet.standings), 'card')} in {folder}"
        for one in fleet.standings:
            one.reason = one.reason.replace(str(draft), str(folder))
        write_text(draft / FLEET_FILE, render.as_json(fleet))
        outcome.keep_metrics_in(draft)
        history.move(draft, folder)
        return outcome

    def _rank(self, survey: Survey) -> Fleet:
        return replace(rank("", survey, self._suite.gate.threshold), needs_peers=False)

    def _retest(self, draft: Path, suspects: list[Member]) -> Iterator[tuple[Path, list[Run]]]:
        """The whole node runs again, so that a suspect has the same heat around it."""
        waiting = {(str(member.context[NODE_KEY]), member.uuid): _folder(member) for member in suspects}
        why = {}
        for node, runs in self._nodes.measure(draft, {node for node, _ in waiting}):
            if (node, runs[0].card) in waiting:
                yield waiting.pop((node, runs[0].card)), runs
            elif not runs[0].card:
                why[node] = runs[0].rows[0].get("reason")
        for (node, _), folder in waiting.items():
            yield folder, [self._nodes.lost(node, why.get(node) or "its node no longer shows that card")]

    def _card_night(self, history: History, member: Member) -> CardNight:
        label = f"slurm {member.host} {member.uuid}"
        return CardNight(self._suite, history, label, self._nodes.sweeps, history.draft(label), _runs_of(member))

    def _median_night(self, history: History, survey: Survey, model: Model) -> CardNight:
        """Its runs have each case from the card with the median time, and all else from the median card."""
        places = [place for place, member in enumerate(survey.members) if member.model == model.name]
        timings = survey.timings[survey.timings["member"].isin(places)].sort_values("seconds")
        cases = timings.groupby("case")
        middle = timings[cases.cumcount() == (cases["seconds"].transform("size") - 1) // 2]
        names_of = defaultdict(set)
        for place, case in zip(middle["member"], middle["case"], strict=True):
            names_of[place].add(survey.cases[case][1])
        timed = set().union(*names_of.values())
        runs = _runs_of((model.median or model.standings[0]).member)
        for run in runs:
            run.context = {key: value for key, value in run.context.items() if key not in _OF_ONE_CARD}
            run.rows = [row for row in run.rows if case_of(row["name"]) not in timed]
        for place, names in names_of.items():
            for run, theirs in zip(runs, _runs_of(survey.members[place]), strict=False):
                run.rows += [row for row in theirs.rows if case_of(row["name"]) in names]
        label, runs = self._nodes.label, [run for run in runs if run.rows]
        return CardNight(self._suite, history, label, self._nodes.sweeps, history.draft(label), runs)


def _folder(member: Member) -> Path:
    return member.files[0].parent.parent


def _save(folder: Path, stage: str, runs: list[Run]) -> list[Path]:
    return [save_run(folder / stage, number, run) for number, run in enumerate(runs, start=1)]


def _runs_of(member: Member) -> list[Run]:
    """Those that decide its verdict."""
    files = [file for file in member.files if file not in member.unreadable]
    retests = [file for file in files if file.parent.name == RETESTS and not member.not_retested]
    documents = (json.loads(read_bytes(file)) for file in retests or files if retests or file.parent.name == RUNS)
    return [Run(document["context"], document["benchmarks"]) for document in documents]
