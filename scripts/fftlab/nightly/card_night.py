"""One card's night, from its first runs until it is filed."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd

from fftlab.cases import SKIPS
from fftlab.compare.comparison import Comparison, compare
from fftlab.compare.render import write_verdict_files
from fftlab.compare.verdicts import all_rows, worst_first
from fftlab.errors import InputError
from fftlab.nightly.advice import advise_on, how_to_accept, may_be_accepted
from fftlab.nightly.change_points import find_moves
from fftlab.nightly.history import RETESTS, RUNS, History, Night, nights_of, read_nights
from fftlab.nightly.measurements import Measurements, only
from fftlab.nightly.references import Reference, References
from fftlab.nightly.runner import Run
from fftlab.nightly.suite import Suite
from fftlab.nightly.sweeps import Sweep
from fftlab.text import counted, file_name, printable

UNKNOWN_GPU = "unknown"

_MAX_CASES_DATED = 10


class CardNight:
    """`behind` are the slower cases that are this card's own fault, and not its model's."""

    def __init__(
        self, suite: Suite, history: History, label: str, sweeps: list[Sweep], draft: Path, first: list[Run]
    ) -> None:
        self._suite, self._history, self.label, self.sweeps, self.draft = suite, history, label, sweeps, draft
        seen = Counter(name for run in first if (name := self._gpu_of(run)))
        self.gpu = history.folder / (seen.most_common(1)[0][0] if seen else UNKNOWN_GPU)
        first = [self._unless_another_gpu(run) for run in first]
        self.model = next((str(run.context["device_name"]) for run in first if self._gpu_of(run)), "")
        self._card_of = {name: run.card for run in first for name in run.names() if run.card}
        self.measurements = Measurements(draft)
        self.measurements.add(RUNS, first)
        self.behind: set[str] = set()
        self._reference = Reference(0, [], [])

    @property
    def folder(self) -> Path:
        return self.gpu / self.draft.name

    def summary(self, folder: Path) -> Night:
        rows = all_rows(self.measurements.deciding_runs())
        spoiled = set(rows.loc[~rows["status"].isin(["ok", *SKIPS]), "name"])
        timed = rows[~rows["name"].isin(spoiled)].groupby("name", sort=False)["seconds"].median().dropna()
        seconds, cards = {str(name): time for name, time in timed.items()}, set(self._card_of.values())
        return Night(folder, self.label, self._suite.modes, seconds, sorted(spoiled), " ".join(sorted(cards)))

    def hold_to(self, references: References) -> None:
        self._reference = references.of(self.gpu, self.model, self.summary(self.draft))

    def add_retests(self, runs: list[Run]) -> None:
        self.measurements.add(RETESTS, [self._unless_another_card(self._unless_another_gpu(run)) for run in runs])

    def judge(self) -> Comparison:
        reference, runs = self._reference, self.measurements.deciding_runs()
        against = f", against baseline {reference.number}" if reference.baseline else ""
        comparison = compare(
            f"{self.gpu.name}, night {self.draft.name}{against}", reference.baseline, runs, self._suite.gate
        )
        if peers := only(reference.peers, comparison.names("new")):
            gate = replace(self._suite.gate, plan_threshold=None)
            self._hold_new_cases(comparison, compare("", peers, only(runs, set(all_rows(peers)["name"])), gate))
        cases = comparison.cases
        why_open = cases["name"].map(self.measurements.not_retested()).astype(object)
        is_open = why_open.notna() & cases["verdict"].isin(["regressed", "inconclusive"])
        cases.loc[is_open, "reason"] = [f"stays open, as it was not measured again: {why}" for why in why_open[is_open]]
        cases.loc[is_open, "runs_needed"] = float("nan")
        return comparison

    def conclude(self, comparison: Comparison) -> None:
        """Adds the notes and the advice, and writes the verdict."""
        if fresh := len(comparison.names("new")):
            comparison.notes.append(
                f"{counted(fresh, 'case')} had no baseline, which the first night with a time sets."
            )
        comparison.notes += _when_they_moved(comparison, self.summary(self.folder))
        logs = self.measurements.logs()
        comparison.advice += advise_on(comparison, self._suite, self.sweeps, self.folder, logs)
        # A model's baseline is its median card's, so accepting would not let this one pass.
        may_pass = self._suite.baseline_per_card or not self.behind
        if self.measurements.not_retested():
            comparison.advice.append("Run the night again, as not every suspect was measured again on its own card.")
        elif may_pass and may_be_accepted(comparison):
            how = how_to_accept(self._history, self.folder)
            comparison.advice.append(f"If the change is intended, accept the night. {how}")
        comparison.warnings[:] = [warning.replace(str(self.draft), str(self.folder)) for warning in comparison.warnings]
        write_verdict_files(comparison, self.draft)

    def file(self) -> Night:
        self._history.file(self.draft, night := self.summary(self.folder))
        return night

    def _hold_new_cases(self, comparison: Comparison, with_peers: Comparison) -> None:
        slower = with_peers.cases.query("ratio > 1 and verdict in ['regressed', 'inconclusive']")
        if slower.empty:
            return
        others = comparison.cases[~comparison.cases["name"].isin(slower["name"])]
        slower = slower.assign(reason="it has no baseline, so the base is the median card of its model")
        comparison.cases = worst_first(pd.concat([slower, others], ignore_index=True))
        comparison.held_to_peers = set(slower["name"])
        comparison.disturbed |= with_peers.disturbed
        comparison.changes = comparison.changes or with_peers.changes

    def _gpu_of(self, run: Run) -> str | None:
        """The name of its folder in the history."""
        if "device_name" not in run.context:
            return None
        kind = "CPU " if run.context.get("device") == "cpu" else ""
        card = run.card if self._suite.baseline_per_card else ""
        return file_name(f"{kind}{printable(run.context['device_name'], 60)} {printable(card, 16)}")

    def _unless_another_gpu(self, run: Run) -> Run:
        """A partition can mix GPUs, and times from one say nothing about another."""
        if (other := self._gpu_of(run)) in (None, self.gpu.name):
            return run
        reason = f"it ran on {other}, not on {self.gpu.name}; narrow the target to one kind of GPU"
        return Run.lost(self._suite, run.names(), reason)

    def _unless_another_card(self, run: Run) -> Run:
        """A healthy card must not clear a slow one."""
        others = {self._card_of.get(name, run.card) for name in run.names()} - {run.card}
        if not run.card or not others:
            return run
        return Run.lost(
            self._suite, run.names(), f"the retest ran on {printable(run.card)}, not on {printable(min(others))}"
        )


def _when_they_moved(comparison: Comparison, tonight: Night) -> list[str]:
    cases = comparison.cases.query("verdict == 'regressed' and metric == 'time'")
    if cases.empty:
        return []
    nights, damage = read_nights(nights_of(tonight.folder.parent))
    earlier = [night for night in nights if night.target == tonight.target]
    try:
        moves = find_moves([*earlier, tonight], list(cases["name"][:_MAX_CASES_DATED]), comparison.gate.threshold / 2)
    except InputError as error:
        return [str(error)]
    return [*damage, *(f"Last moved on {move}" for move in {move.name: move for move in moves}.values())]
