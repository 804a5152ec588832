"""A list of unrelated shapes, which make no curves: a row for each, and a mark for each back end."""

from collections.abc import Iterator

import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fftlab.families import reference_names
from fftlab.plot import style
from fftlab.plot.frame import new_figure, put_legend, ring_disturbed
from fftlab.plot.runs import Run, backends_of

MAX_ROWS = 100

_ROW_INCHES = 0.19
_FILLS = ["full", "none", "left", "right", "top", "bottom"]


def draw_shapes(runs: list[Run]) -> Iterator[Figure]:
    """A figure for each MAX_ROWS problems."""
    cases = pd.concat(run.cases for run in runs).sort_values(["family", "precision", "points", "batch"])
    problems = list(cases["problem"].unique())
    for start in range(0, len(problems), MAX_ROWS):
        yield _draw_rows(runs, problems[start : start + MAX_ROWS], cases)


def _draw_rows(runs: list[Run], problems: list[str], cases: pd.DataFrame) -> Figure:
    titles = {"copy_ratio": "time over a copy's time (lower is better)"}
    if not (cases["copy_ratio"] > 0).any():
        titles = {"seconds": "seconds (lower is better)"}
    if (cases["speedup"] > 0).any():
        titles["speedup"] = f"speed-up over {reference_names(set(cases['backend']))} (higher is better)"

    figure = new_figure("Listed shapes", runs, _ROW_INCHES * len(problems) + 1.4)
    grid = figure.add_gridspec(2, len(titles), height_ratios=[1, 0.001])
    row_of = {problem: row for row, problem in enumerate(problems)}
    marks: dict[str, Line2D] = {}
    for place, (column, title) in enumerate(titles.items()):
        axes = figure.add_subplot(grid[0, place])
        for run in runs:
            own = run.cases.assign(row=run.cases["problem"].map(row_of)).dropna(subset=["row", column])
            marks = _draw_marks(axes, own, column, run, runs) | marks
        _scale(axes, title, problems if place == 0 else [""] * len(problems))
        if column != "seconds":
            axes.axvline(1, color=style.GUIDE_COLOUR, linewidth=1, zorder=1.9)
    put_legend(figure.add_subplot(grid[1, :]), list(marks.values()), 2 if len(runs) > 1 else 5)
    return figure


def _draw_marks(axes: Axes, cases: pd.DataFrame, column: str, run: Run, runs: list[Run]) -> dict[str, Line2D]:
    marks = {}
    for backend, own in cases.groupby("backend", sort=False):
        colour, marker, size = style.backend_look(str(backend), backends_of(runs))
        label = f"{backend}, {run.label}" if len(runs) > 1 else str(backend)
        (marks[label],) = axes.plot(own[column], own["row"], linestyle="", marker=marker, color=colour, label=label)
        marks[label].set(markersize=min(size, 6), fillstyle=_FILLS[run.position])
    ring_disturbed(axes, cases, column, "row")
    return marks


def _scale(axes: Axes, title: str, labels: list[str]) -> None:
    axes.set_title(title)
    axes.set_xscale("log")
    low, high = axes.dataLim.intervalx
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 1.5, 2, 3, 5, 7) if high < 12 * low else (1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.set_yticks(range(len(labels)), labels, fontsize=8)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="x", labelsize=8, top=True, labeltop=True)
    axes.grid()
