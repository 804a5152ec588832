"""One back end against another: the reference's rows take the other's names, and are then the base of a comparison."""

from dataclasses import replace

from fftlab.cases import SKIPS, disturbances, outcomes
from fftlab.compare.comparison import Comparison, compare
from fftlab.compare.verdicts import all_rows, worst_first
from fftlab.errors import InputError
from fftlab.gate import PASS, Gate
from fftlab.result import Result
from fftlab.text import counted, printable, some_of

_MAX_BACKENDS_NAMED = 12


def judge_back_end(
    source: str, runs: list[Result], backend: str, reference: str | None, gate: Gate, require_all: bool
) -> Comparison:
    reference = reference or ("fftw" if all(run.on_cpu for run in runs) else "cufft")
    backend, reference = (_as_spelled_in(source, runs, name) for name in (backend, reference))
    if backend == reference:
        raise InputError(f"--backend and --reference are both {backend}; name two back ends")

    base, new = _rows_of(runs, reference, backend), _rows_of(runs, backend, backend)
    comparison = compare(f"{backend} against {reference}, in {source}", base, new, gate)
    cases = comparison.cases
    # Only slowness is gated, and a gain that is unsure is no worse than no change at all.
    cases.loc[(cases["verdict"] == "inconclusive") & (cases["ratio"] < 1), ["verdict", "runs_needed"]] = (
        "unchanged",
        float("nan"),
    )
    if not require_all:
        status = cases["name"].map(outcomes(all_rows(new))["status"])
        # In a run that was cut short, a row that is absent may be one that was lost.
        declined = (status == "unsupported") | (status.isna() & all(run.complete for run in runs))
        cases.loc[declined, "verdict"] = "skipped"
        if declined.any():
            comparison.notes.append(
                f"{backend} does not offer {counted(int(declined.sum()), 'problem')}; --require-all makes that fail."
            )
    if cases["ratio"].isna().all() and comparison.status == PASS:
        raise InputError(f"{source}: no problem has a time on both {backend} and {reference}")

    comparison.cases = worst_first(cases)
    comparison.changes = [f"back end: {reference} -> {backend}"]
    comparison.warnings = [*dict.fromkeys(comparison.warnings), *_doubts(base, reference), *_doubts(new, backend)]
    if (faults := ~outcomes(all_rows(base))["status"].isin(["ok", *SKIPS])).any():
        comparison.warnings.append(f"{reference} itself failed on {counted(int(faults.sum()), 'problem')}")
    return comparison


def _as_spelled_in(source: str, runs: list[Result], typed: str) -> str:
    present = [str(name) for name in all_rows(runs)["backend"].dropna().unique()]
    for name in present:
        if name.lower() == typed.strip().lower():
            return name
    others = some_of(present, _MAX_BACKENDS_NAMED) or "no FFT case"
    raise InputError(f'{source}: no case ran on the back end "{printable(typed)}"; it has {others}')


def _rows_of(runs: list[Result], backend: str, new_name: str) -> list[Result]:
    narrowed = []
    for run in runs:
        rows = run.cases[run.cases["backend"] == backend]
        if len(rows):
            narrowed.append(replace(run, cases=rows.assign(name=rows["name"].str.removesuffix(backend) + new_name)))
    return narrowed


def _doubts(runs: list[Result], backend: str) -> list[str]:
    rows = all_rows(runs)
    counts = rows.groupby(disturbances(rows))["name"].nunique()
    return [f"{counted(count, 'case')} of {backend}: {marks}" for marks, count in counts.items() if marks]
