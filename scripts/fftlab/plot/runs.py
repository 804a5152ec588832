"""Splits results into what one set of figures shows: a workload, as each file measured it."""

from collections import defaultdict
from dataclasses import dataclass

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
    return runs
