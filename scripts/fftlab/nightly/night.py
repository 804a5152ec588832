"""One night: measure on every target at once, judge each against its GPU's baseline, and file it."""

from collections import Counter
from contextlib import ExitStack
from multiprocessing.pool import ThreadPool
from pathlib import Path

from fftlab.cases import SKIPS
from fftlab.compare.comparison import Comparison, compare
from fftlab.compare.render import write_verdict_files
from fftlab.compare.verdicts import all_rows
from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.nightly.advice import advise_on, how_to_accept, may_be_accepted
from fftlab.nightly.baseline import Baseline, add_new_cases
from fftlab.nightly.change_points import find_moves
from fftlab.nightly.history import History, Night, nights_of, read_nights
from fftlab.nightly.measurements import RETESTS, RUNS, Measurements, with_retests
from fftlab.nightly.runner import Run
from fftlab.nightly.suite import Suite
from fftlab.nightly.targets import Target, all_names
from fftlab.text import counted, file_name, printable

UNKNOWN_GPU = "unknown"

_MAX_CASES_DATED = 10


def run_night(suite: Suite, targets: list[Target], history: History) -> list[Comparison | InputError]:
    """An outcome for each target: trouble with one doesn't stop the others."""
    with ExitStack() as held:
        # In one order everywhere, so that two runs cannot wait for each other.
        for resource in sorted({file_name(target.resource) for target in targets}):
            held.enter_context(history.lock(resource))
        # Read before any target adds one: on a first night, no card is judged against its neighbour.
        baselines = {gpu: _baseline_or_fault(gpu) for gpu in history.gpus()}

        def outcome(target: Target) -> Comparison | InputError:
            try:
                with naming(target.label):
                    return _run_target(suite, target, history, baselines)
            except InputError as error:
                return error

        for target in targets:
            held.callback(target.stop)
        # These threads are daemons, so an interrupt doesn't wait for them.
        return held.enter_context(ThreadPool(len(targets))).map(outcome, targets, chunksize=1)


def _baseline_or_fault(gpu: Path) -> Baseline | InputError:
    try:
        return Baseline.read(gpu)
    except InputError as error:
        return error


def _run_target(
    suite: Suite, target: Target, history: History, baselines: dict[Path, Baseline | InputError]
) -> Comparison:
    draft = history.draft(target.label)
    first = target.measure(all_names(target.sweeps), suite.runs, draft)
    seen = Counter(name for run in first if (name := _gpu_of(suite, run)))
    gpu = history.folder / (seen.most_common(1)[0][0] if seen else UNKNOWN_GPU)
    measurements = Measurements(draft)

    def keep(stage: str, runs: list[Run]) -> None:
        measurements.add(stage, [_unless_elsewhere(suite, run, gpu.name) for run in runs])

    keep(RUNS, first)
    baseline = baselines.get(gpu, Baseline(gpu, 0, {}, {}))
    folder = gpu / draft.name
    if isinstance(baseline, InputError):
        history.file(draft, _summarise(suite, target, measurements, folder))
        raise InputError(f"{baseline}. The night is filed as {folder}, and was not judged")
    try:
        base = baseline.runs()
        title = f"{gpu.name}, night {draft.name}" + (f", against baseline {baseline.number}" if base else "")
        comparison = with_retests(
            lambda: compare(title, base, measurements.deciding_runs(), suite.gate),
            lambda names, runs: keep(RETESTS, target.measure(names, runs, draft)),
            target.sweeps,
            suite.runs,
        )
    except InputError as error:
        # A night that cannot be judged, as after a change of timing mode, can still be accepted.
        history.file(draft, _summarise(suite, target, measurements, folder))
        raise InputError(f"{error}. The night is filed as {folder}. {how_to_accept(history, folder)}") from error

    night = _summarise(suite, target, measurements, folder)
    if fresh := len(comparison.names("new")):
        comparison.notes.append(f"{counted(fresh, 'case')} had no baseline, which the first night with a time sets.")
    comparison.notes += _when_they_moved(comparison, night)
    comparison.advice = advise_on(comparison, suite, target.sweeps, folder, measurements.logs())
    if may_be_accepted(comparison):
        comparison.advice.append(f"If the change is intended, accept the night. {how_to_accept(history, folder)}")
    comparison.warnings[:] = [warning.replace(str(draft), str(folder)) for warning in comparison.warnings]
    write_verdict_files(comparison, draft)
    history.file(draft, night)
    add_new_cases(history, night)
    return comparison


def _gpu_of(suite: Suite, run: Run) -> str | None:
    """The name of its folder in the history."""
    if "device_name" not in run.context:
        return None
    kind = "CPU " if run.context.get("device") == "cpu" else ""
    card = run.context.get("gpu_uuid", run.context.get("host_name", "")) if suite.baseline_per_card else ""
    return file_name(f"{kind}{printable(run.context['device_name'], 60)} {printable(card, 16)}")


def _unless_elsewhere(suite: Suite, run: Run, gpu: str) -> Run:
    """A partition can mix GPUs, and times from one say nothing about another."""
    if (other := _gpu_of(suite, run)) in (None, gpu):
        return run
    return Run.lost(suite, run.names(), f"it ran on {other}, not on {gpu}; narrow the target to one kind of GPU")


def _summarise(suite: Suite, target: Target, measurements: Measurements, folder: Path) -> Night:
    rows = all_rows(measurements.deciding_runs())
    spoiled = set(rows.loc[~rows["status"].isin(["ok", *SKIPS]), "name"])
    timed = rows[~rows["name"].isin(spoiled)].groupby("name", sort=False)["seconds"].median().dropna()
    return Night(folder, target.label, suite.modes, {str(name): time for name, time in timed.items()}, sorted(spoiled))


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
