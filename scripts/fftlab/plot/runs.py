"""Splits results into what one set of figures shows: a workload, as each file measured it."""

from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from fftlab.errors import InputError
from fftlab.result import Result
from fftlab.text import printable

WORKLOAD = ["family", "precision", "direction", "placement"]


@dataclass(frozen=True)
class Run:
    """One file's cases of one workload. `position` is the file's place on the command line."""

    result: Result
    position: int
    label: str
    cases: pd.DataFrame


def device_of(result: Result) -> str:
    name = printable(result.context.get("device_name", "unknown device"))
    return f"CPU: {name}" if result.on_cpu else name


def method_of(result: Result) -> str:
    timing = f"{printable(result.context.get('timing', 'unknown'))} timing"
    return f"{timing}, {printable(result.context['cache'])} cache" if "cache" in result.context else timing


def baseline_of(result: Result) -> str:
    return "fftw" if result.on_cpu else "cufft"


def runs_by_workload(results: list[Result]) -> dict[tuple[str, ...], list[Run]]:
    runs = defaultdict(list)
    for position, (result, label) in enumerate(zip(results, _labels(results), strict=True)):
        cases = result.cases.dropna(subset="family")
        if cases.empty:
            raise InputError(f"{result.path}: no case has a name like C2C/2048/batch:1/f32/fwd/out/cufft")
        for workload, group in _with_speedup(cases, baseline_of(result)).groupby(WORKLOAD, sort=False):
            if (group["status"] == "ok").any():
                runs[tuple(map(str, workload))].append(Run(result, position, label, group))
        if not (cases["status"] == "ok").any():
            first = cases.iloc[0]
            cause = f"{first['name']} is {printable(first['status'])}: {printable(first['reason'])}"
            raise InputError(f"{result.path}: no case was measured ({cause})")
    return runs


def _with_speedup(cases: pd.DataFrame, baseline: str) -> pd.DataFrame:
    problem = [*WORKLOAD, "size", "batch"]
    is_baseline = cases["backend"] == baseline
    baseline_seconds = cases["seconds"].where(is_baseline).groupby([cases[key] for key in problem]).transform("max")
    return cases.assign(speedup=(baseline_seconds / cases["seconds"]).mask(is_baseline))


def _labels(results: list[Result]) -> list[str]:
    """What tells the files apart: the device and the method where they differ, then the file's name if need be."""
    facts = [fact for fact in (device_of, method_of) if len(set(map(fact, results))) > 1]
    plain = [[fact(result) for fact in facts] for result in results]
    names = [result.path.name for result in results]
    files = names if len(set(names)) == len(names) else ["/".join(result.path.parts[-2:]) for result in results]
    return [
        ", ".join(words if plain.count(words) == 1 else [*words, printable(file)])
        for words, file in zip(plain, files, strict=True)
    ]
