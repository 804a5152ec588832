"""A Slurm target of one card: each shard of the cases is a job, on whichever card is free."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from fftlab.errors import InputError
from fftlab.fleet.survey import NODE_KEY
from fftlab.nightly.listing import list_sweeps
from fftlab.nightly.node_jobs import measure_card, measure_shard
from fftlab.nightly.runner import Run
from fftlab.nightly.slurm_jobs import Jobs, Lost, Task
from fftlab.nightly.slurm_nodes import host_names, nodes_of, whole_node
from fftlab.nightly.suite import SbatchOptions, Suite
from fftlab.nightly.suite_file import TargetTable
from fftlab.nightly.sweeps import Sweep


class SlurmTarget:
    def __init__(self, suite: Suite, target: TargetTable) -> None:
        self._jobs = Jobs(suite)
        self.label = self.resource = target.label
        # Slurm shows a job only its own card.
        self.sweeps = list_sweeps(suite, "cpu" if suite.devices == ["cpu"] else "0")
        self._suite, self._target = suite, target
        # The node and the card that measured each case.
        self._seat_of: dict[str, tuple[str, str]] = {}

    def measure(self, names: set[str], runs: int, draft: Path) -> list[Run]:
        options, shards = self._any_card(), _split(self.sweeps, names, self._suite.slurm.shards)
        tasks = {
            Task(partial(measure_shard, self._suite, self.sweeps, shard, runs), options): shard for shard in shards
        }
        answers = dict(self._jobs.run(list(tasks), draft / "slurm"))
        for answer in answers.values():
            if isinstance(answer, Lost) and answer.was_refused:
                raise InputError(f"{self._suite.path}: {answer.reason}")
        found = [run for task, shard in tasks.items() for run in self._runs_in(answers[task], shard)]
        self._seat_of = {name: (run.context[NODE_KEY], run.card) for run in found if run.card for name in run.names()}
        return found

    def measure_again(self, names: set[str], runs: int, draft: Path) -> list[Run]:
        names_at = defaultdict(set)
        for name in names:
            names_at[self._seat_of.get(name, ("", ""))].add(name)
        nodes, tasks, found = nodes_of(self._suite, self._target), {}, []
        for (name, card), own in sorted(names_at.items()):
            if (node := nodes.get(name)) is None or node.trouble:
                found += self._runs_in(Lost(f"{name}: {node.trouble}" if node else "its node is not known"), own)
                continue
            options = whole_node(self._suite, self._target, node)
            tasks[Task(partial(measure_card, self._suite, self.sweeps, own, runs, card, options), options, name)] = own
        for task, answer in self._jobs.run(list(tasks), draft / "slurm"):
            found += self._runs_in(answer, tasks[task])
        return found

    def stop(self) -> None:
        self._jobs.stop()

    def _any_card(self) -> SbatchOptions:
        target = self._target
        excluded = [str(self._suite.slurm.options.get("exclude", "")), target.exclude]
        # To sbatch, a nodelist names nodes that the job needs all at once.
        if target.nodelist:
            excluded += sorted(nodes_of(self._suite, target).keys() - host_names(target.nodelist))
        gres = "" if self._suite.devices == ["cpu"] else target.gres(1)
        place = {"partition": target.partition, "constraint": target.constraint, "gres": gres}
        place["exclude"] = ",".join(filter(None, excluded))
        return self._suite.slurm.options | {key: word for key, word in place.items() if word}

    def _runs_in(self, answer: list[Run] | Lost, names: set[str]) -> list[Run]:
        return [Run.lost(self._suite, sorted(names), answer.reason)] if isinstance(answer, Lost) else answer


def _split(sweeps: list[Sweep], names: set[str], shards: int) -> list[set[str]]:
    """Runs of neighbours, so that a case is measured in the same company each night."""
    ordered = list(dict.fromkeys(name for sweep in sweeps for name in sweep.names if name in names))
    shards = min(shards, len(ordered))
    return [set(ordered[len(ordered) * n // shards : len(ordered) * (n + 1) // shards]) for n in range(shards)]
