"""Splits results into what one set of figures shows: a workload, as each file measured it."""

from collections import defaultdict
from dataclasses import dataclass, replace

import pandas as pd

from fftlab.cases import disturbances
from fftlab.errors import InputError
from fftlab.families import WORKLOAD, gflop_per_joule, over_reference
from fftlab.identity import labels_of
from fftlab.result import Result
from fftlab.series import is_list_of_shapes
from fftlab.text import printable

FEWEST_LISTED_SIZES = 8


@dataclass(frozen=True)
class Run:
    """One file's cases, or those of one workload. `position` is the file's place on the command line."""

    result: Result
    position: int
    label: str
    cases: pd.DataFrame


def backends_of(runs: list[Run]) -> set[str]:
    return {backend for run in runs for backend in run.result.cases["backend"].dropna().unique()}


def whole_runs(results: list[Result]) -> list[Run]:
    """One for each file, with all its workloads."""
    runs = []
    for position, (result, label) in enumerate(zip(results, labels_of(results), strict=True)):
        cases = result.cases.dropna(subset="family")
        if cases.empty:
            raise InputError(f"{result.path}: no case has a name like C2C/2048/batch:1/f32/fwd/out/cufft")
        if not (cases["status"] == "ok").any():
            first = cases.iloc[0]
            cause = f"{first['name']} is {printable(first['status'])}: {printable(first['reason'])}"
            raise InputError(f"{result.path}: no case was measured ({cause})")
        cases = cases.assign(
            problem=cases["name"].str.rpartition("/")[0],
            speedup=over_reference(cases),
            gflop_per_joule=gflop_per_joule(cases),
            marks=disturbances(cases),
        )
        runs.append(Run(result, position, label, cases))
    return runs


def runs_by_workload(results: list[Result]) -> dict[tuple[str, ...], list[Run]]:
    """Of a list of shapes, only the workloads that have enough sizes for figures of their own."""
    runs = defaultdict(list)
    for run in whole_runs(results):
        fewest_sizes = FEWEST_LISTED_SIZES if is_list_of_shapes(run.cases) else 1
        for workload, group in run.cases.groupby(WORKLOAD, sort=False):
            if group.loc[group["status"] == "ok", "size"].nunique() >= fewest_sizes:
                runs[tuple(map(str, workload))].append(replace(run, cases=group))
    return {workload: _placed(own) for workload, own in runs.items()}


def _placed(runs: list[Run]) -> list[Run]:
    """A length's `place` along the axis is the length. Shapes are evenly spaced, or 1025x1025 would hide 1024x1024."""
    sizes = pd.concat(run.cases for run in runs).drop_duplicates("size").sort_values(["points", "size"])
    places = range(len(sizes)) if sizes["size"].str.contains("x").any() else sizes["points"]
    place_of = dict(zip(sizes["size"], places, strict=True))
    return [replace(run, cases=run.cases.assign(place=run.cases["size"].map(place_of))) for run in runs]
