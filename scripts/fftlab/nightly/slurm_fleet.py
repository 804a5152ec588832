"""The Slurm targets with every_card: a job for each node, which measures all of its cards."""

from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from fftlab.errors import InputError
from fftlab.fleet.survey import NODE_KEY
from fftlab.nightly.listing import list_sweeps
from fftlab.nightly.node_jobs import measure_node
from fftlab.nightly.runner import Run
from fftlab.nightly.slurm_jobs import Jobs, Lost, Task
from fftlab.nightly.slurm_nodes import chosen_nodes, whole_node
from fftlab.nightly.suite import Suite
from fftlab.nightly.suite_file import TargetTable
from fftlab.nightly.targets import all_names
from fftlab.text import counted


class SlurmFleet:
    """They are one target, so that like cards in two partitions are peers."""

    label = resource = "slurm every card"

    def __init__(self, suite: Suite, targets: list[TargetTable]) -> None:
        self._jobs = Jobs(suite)
        self.sweeps = list_sweeps(suite, "0")
        self._suite, self._targets = suite, targets

    def measure(self, draft: Path, only: Collection[str] | None = None) -> Iterator[tuple[str, list[Run]]]:
        """A node's name and the runs of one card, for all nodes or `only` some. One lost run stands for all that a
        node did not measure.
        """
        chosen = [(node, target) for target in self._targets for node in chosen_nodes(self._suite, target)]
        whole = {node.name for node, target in chosen if not target.gpu}
        seats = {
            (node.name, target.gpu): (node, target)
            for node, target in chosen
            if not target.gpu or node.name not in whole
        }
        tasks = {}
        # Busy nodes must not fill the queue while idle ones wait.
        for node, target in sorted(seats.values(), key=lambda seat: not seat[0].is_idle):
            if only is not None and node.name not in only:
                continue
            if node.trouble:
                yield node.name, [self.lost(node.name, node.trouble)]
                continue
            options = whole_node(self._suite, target, node)
            tasks[Task(partial(measure_node, self._suite, self.sweeps, options), options, node.name)] = node

        refusals = []
        for task, answer in self._jobs.run(list(tasks), draft / "slurm"):
            if isinstance(answer, Lost):
                refusals += [answer.reason] * answer.was_refused
                yield task.node, [self.lost(task.node, answer.reason)]
            elif (elsewhere := answer[0][0].context[NODE_KEY]) != task.node:
                yield task.node, [self.lost(task.node, f"Slurm ran its job on {elsewhere}")]
            else:
                yield from ((task.node, runs) for runs in answer)
                if (cards := tasks[task].cards) > len(answer):
                    reason = f"Slurm gave the job {counted(cards, 'card')}, and CUDA shows {len(answer)}"
                    yield task.node, [self.lost(task.node, reason)]
        if only is None and refusals and len(refusals) == len(tasks):
            raise InputError(f"{self._suite.path}: {refusals[0]}")

    def lost(self, node: str, reason: str) -> Run:
        run = Run.lost(self._suite, sorted(all_names(self.sweeps)), reason)
        run.context[NODE_KEY] = node
        return run

    def stop(self) -> None:
        self._jobs.stop()
