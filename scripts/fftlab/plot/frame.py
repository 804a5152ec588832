"""What every figure has around its panels: a title, and a note of what is not drawn."""

import math
import textwrap
from collections.abc import Iterable

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fftlab.cases import DISTURBANCES
from fftlab.families import WORKLOAD, describe
from fftlab.identity import device_of, method_of
from fftlab.plot import style
from fftlab.plot.runs import Run
from fftlab.text import counted, printable, some_of

WIDTH_INCHES = 11
_PANEL_INCHES = 4.0
_LINE_INCHES = 0.25
_TITLE_COLUMNS = 110
_NOTE_COLUMNS = 140
_MAX_NAMED = 3


def new_figure(subject: str, runs: list[Run], panels_inches: float) -> Figure:
    workloads = runs[0].cases[WORKLOAD].drop_duplicates()
    workload = describe(*workloads.iloc[0]) if len(workloads) == 1 else counted(len(workloads), "workload")
    devices = _join_distinct(device_of(run.result) for run in runs)
    methods = _join_distinct(method_of(run.result) for run in runs)
    title = [f"{subject}: {workload}", *textwrap.wrap(f"{devices} — {methods}", _TITLE_COLUMNS)]
    note = textwrap.wrap(_omissions(runs), _NOTE_COLUMNS, max_lines=6, break_long_words=False)

    height = panels_inches + _LINE_INCHES * (len(title) + len(note))
    figure = Figure(figsize=(WIDTH_INCHES, height), layout="constrained")
    figure.suptitle("\n".join(title))
    if note:
        figure.supxlabel("\n".join(note), fontsize="small", color="0.35")
    return figure


def new_panels(subject: str, runs: list[Run], count: int, columns: int) -> tuple[Figure, list[Axes], Axes]:
    """A figure, its panels row by row, and the place for its legend."""
    rows = math.ceil(count / columns)
    figure = new_figure(subject, runs, _PANEL_INCHES * rows + 0.3 * len(runs))
    # The legend has a row of its own, since the layout would put a figure's legend on top of the note.
    grid = figure.add_gridspec(rows + 1, columns, height_ratios=[*[1.0] * rows, 0.01])
    panels = [figure.add_subplot(grid[divmod(index, columns)]) for index in range(count)]
    for axes in panels:
        axes.grid()
    return figure, panels, figure.add_subplot(grid[rows, :])


def put_legend(axes: Axes, entries: list[Line2D], columns: int) -> None:
    axes.set_axis_off()
    axes.legend(handles=entries, loc="upper center", ncols=columns, handlelength=4, borderaxespad=0)


def ring_disturbed(axes: Axes, cases: pd.DataFrame, x: str, y: str) -> None:
    marked = cases[cases["marks"] != ""].dropna(subset=[x, y])
    if len(marked):
        axes.scatter(marked[x], marked[y], s=130, facecolors="none", edgecolors=style.MARK_COLOUR, zorder=3)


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
    for word in DISTURBANCES:
        if names := list(cases.loc[cases["marks"].str.contains(word), "name"].unique()):
            notes.append(f"Marked in red as {word}: {some_of(names, _MAX_NAMED)}.")
    return " ".join(notes)
