"""Splits results into what one set of figures shows: a workload, as each file measured it."""

from collections import defaultdict
from dataclasses import dataclass, replace

import pandas as pd

from fftlab.errors import InputError
from fftlab.families import WORKLOAD, gflop_per_joule, over_reference
from fftlab.identity import labels_of
from fftlab.result import Result
from fftlab.text import printable


@dataclass(frozen=True)
class Run:
    """One file's cases of one workload. `position` is the file's place on the command line."""

    result: Result
    position: int
    label: str
    cases: pd.DataFrame


def runs_by_workload(results: list[Result]) -> dict[tuple[str, ...], list[Run]]:
    runs = defaultdict(list)
    for position, (result, label) in enumerate(zip(results, labels_of(results), strict=True)):
        cases = result.cases.dropna(subset="family")
        if cases.empty:
            raise InputError(f"{result.path}: no case has a name like C2C/2048/batch:1/f32/fwd/out/cufft")
        cases = cases.assign(speedup=over_reference(cases), gflop_per_joule=gflop_per_joule(cases))
        for workload, group in cases.groupby(WORKLOAD, sort=False):
            if (group["status"] == "ok").any():
                runs[tuple(map(str, workload))].append(Run(result, position, label, group))
        if not (cases["status"] == "ok").any():
            first = cases.iloc[0]
            cause = f"{first['name']} is {printable(first['status'])}: {printable(first['reason'])}"
            raise InputError(f"{result.path}: no case was measured ({cause})")
    return {workload: _placed(own) for workload, own in runs.items()}


def _placed(runs: list[Run]) -> list[Run]:
    """A length's `place` along the axis is the length. Shapes are evenly spaced, or 1025x1025 would hide 1024x1024."""
    sizes = pd.concat(run.cases for run in runs).drop_duplicates("size").sort_values(["points", "size"])
    places = range(len(sizes)) if sizes["size"].str.contains("x").any() else sizes["points"]
    place_of = dict(zip(sizes["size"], places, strict=True))
    return [replace(run, cases=run.cases.assign(place=run.cases["size"].map(place_of))) for run in runs]
