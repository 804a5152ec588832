"""What every figure has around its panels: a title, and a note of what is not drawn."""

import textwrap
from collections.abc import Iterable

import pandas as pd
from matplotlib.figure import Figure

from fftlab.plot.runs import Run, device_of, method_of
from fftlab.text import printable

WIDTH_INCHES = 11
_LINE_INCHES = 0.25
_TITLE_COLUMNS = 110
_NOTE_COLUMNS = 150
_WORDS = {"fwd": "forward", "inv": "inverse", "out": "out of place", "in": "in place"}


def new_figure(subject: str, runs: list[Run], panels_inches: float) -> Figure:
    first = runs[0].cases.iloc[0]
    workload = f"{first['family']}, {first['precision']}, {_WORDS[first['direction']]}, {_WORDS[first['placement']]}"
    devices = _join_distinct(device_of(run.result) for run in runs)
    methods = _join_distinct(method_of(run.result) for run in runs)
    title = [f"{subject}: {workload}", *textwrap.wrap(f"{devices} — {methods}", _TITLE_COLUMNS)]
    note = textwrap.wrap(_omissions(runs), _NOTE_COLUMNS, max_lines=3)

    height = panels_inches + _LINE_INCHES * (len(title) + len(note))
    figure = Figure(figsize=(WIDTH_INCHES, height), layout="constrained")
    figure.suptitle("\n".join(title))
    if note:
        figure.supxlabel("\n".join(note), fontsize="small", color="0.35")
    return figure


def _join_distinct(texts: Iterable[str]) -> str:
    return " / ".join(dict.fromkeys(texts))


def _omissions(runs: list[Run]) -> str:
    notes = [f"{printable(run.result.path.name)} was cut short." for run in runs if not run.result.complete]
    cases = pd.concat(run.cases for run in runs)
    counts = [
        f"{len(group)} {printable(status).replace('_', ' ')} ({backend})"
        for (status, backend), group in cases[cases["status"] != "ok"].groupby(["status", "backend"])
    ]
    if counts:
        notes.append(f"Cases without a time: {', '.join(counts)}.")
    return " ".join(notes)
