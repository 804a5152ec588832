"""The runs of one night, or of one side of an A/B test, in their folder; and the retest of suspects."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from fftlab.cases import LOST
from fftlab.compare.comparison import Comparison
from fftlab.files import naming, write_text
from fftlab.nightly.history import RETESTS, RUNS
from fftlab.nightly.runner import Run
from fftlab.nightly.sweeps import Sweep
from fftlab.result import Result, load
from fftlab.text import counted

_MAX_RETEST_FACTOR = 2


class Measurements:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._results = {
            stage: [load(path) for path in sorted((folder / stage).glob("*.json.gz"))] for stage in (RUNS, RETESTS)
        }

    def add(self, stage: str, runs: list[Run]) -> None:
        for run in runs:
            self._results[stage].append(load(save_run(self._folder / stage, len(self._results[stage]) + 1, run)))

    def logs(self) -> list[Path]:
        """Of the processes that went wrong, and of Slurm's jobs. They are relative to the folder."""
        files = [file for stage in (RUNS, RETESTS) for file in sorted((self._folder / stage).glob("*.log"))]
        return [path.relative_to(self._folder) for path in [*files, *self._folder.glob("slurm")]]

    def deciding_runs(self) -> list[Result]:
        """A retested case is judged by its retests alone: its first runs were picked out for looking bad."""
        retests = [done for run in self._results[RETESTS] if len((done := _without_lost(run)).cases)]
        return only(self._results[RUNS], _names(self._results[RUNS]) - _names(retests)) + retests

    def not_retested(self) -> dict[str, str]:
        """The cases whose every retest was lost, and why. Their first runs stand."""
        retests = self._results[RETESTS]
        retested = _names([_without_lost(run) for run in retests])
        pairs = (pair for run in retests for pair in zip(run.cases["name"], run.cases["reason"], strict=True))
        return {name: reason for name, reason in pairs if name not in retested}


def _without_lost(run: Result) -> Result:
    return replace(run, cases=run.cases[run.cases["status"] != LOST])


def save_run(folder: Path, number: int, run: Run) -> Path:
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    write_text(path := folder / f"{number:03}.json.gz", run.as_json())
    if run.logs:
        write_text(folder / f"{number:03}.log", "\n".join(run.logs))
    return path


def only(runs: list[Result], names: Collection[str]) -> list[Result]:
    narrowed = (replace(run, cases=run.cases[run.cases["name"].isin(names)]) for run in runs)
    return [run for run in narrowed if len(run.cases)]


def with_retests(
    comparison: Comparison,
    judge: Callable[[], Comparison],
    retest: Callable[[set[str], int], None],
    sweeps: list[Sweep],
    runs: int,
) -> Comparison:
    """Measures all that moved again, and what is then still inconclusive once more, with more runs."""
    notes = []
    for verdicts, count in ((["regressed", "inconclusive"], runs), (["inconclusive"], _MAX_RETEST_FACTOR * runs)):
        doubted = comparison.cases[comparison.cases["verdict"].isin(verdicts)]
        if doubted.empty:
            break
        # A plan's time depends on what its process planned before, so it is retested among its whole sweep.
        slow_plans = set(doubted.loc[doubted["metric"] == "plan", "name"])
        company = [sweep.names for sweep in sweeps if slow_plans.intersection(sweep.names)]
        names = set(doubted["name"]).union(*company) - comparison.names("failed")
        retest(names, count)
        notes.append(f"Measured {counted(len(names), 'case')} again, in {counted(count, 'more run')}.")
        comparison = judge()
    comparison.notes += notes
    return comparison


def _names(runs: list[Result]) -> set[str]:
    return {name for run in runs for name in run.cases["name"]}
