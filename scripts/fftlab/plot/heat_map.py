"""copy_ratio by size and batch, with a panel for each back end of each file."""

import math

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from fftlab.families import TEXTBOOK
from fftlab.plot.frame import new_figure
from fftlab.plot.runs import Run
from fftlab.plot.style import MARK_COLOUR, SLANTED
from fftlab.series import all_series
from fftlab.text import size_label

_COLOURS = "cividis_r"
_MAX_LABELLED_SIZES = 27
_MAX_LABELLED_BATCHES = 16
_ROW_INCHES = 0.28


def draw_heat_map(runs: list[Run]) -> Figure | None:
    """None when no case has a copy_ratio."""
    grids = [
        (f"{backend}, {run.label}" if len(runs) > 1 else backend, ratios, marks)
        for run in runs
        for backend, (ratios, marks) in _grids(run.cases).items()
    ]
    if not grids:
        return None

    cases = pd.concat(run.cases for run in runs).query("copy_ratio > 0")
    # The textbook's ratios are so large that all others would share one colour.
    rivals = cases[~cases["backend"].isin(TEXTBOOK)]
    ratios = (rivals if len(rivals) else cases)["copy_ratio"]
    # The scale always spans 1 to 2, so that a few percent of noise at the ceiling does not look like a finding.
    norm = LogNorm(min(ratios.min(), 1), top := max(ratios.max(), 2))
    heights = [_ROW_INCHES * min(len(grid), _MAX_LABELLED_BATCHES) for _, grid, _ in grids]
    figure = new_figure("Time over a copy's time", runs, max(sum(heights) + 0.65 * len(grids) + 0.4, 2.5))
    panels = figure.subplots(len(grids), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, grid, marks) in zip(panels, grids, strict=True):
        axes.set_title(title)
        _draw_grid(axes, grid, norm)
        for row, column in np.argwhere((marks.notna() & (marks != "")).to_numpy()):
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, edgecolor=MARK_COLOUR, linewidth=1.5))
    panels[-1].set_xlabel("size")
    bar = figure.colorbar(
        ScalarMappable(norm, _COLOURS),
        ax=panels,
        label="copy_ratio (1 is the ceiling)",
        ticks=ticker.LogLocator(subs=(1, 2, 5)),
        format="{x:g}",
        extend="max" if cases["copy_ratio"].max() > top else "neither",
        aspect=40,
        pad=0.02,
    )
    bar.minorticks_off()
    return figure


def _grids(cases: pd.DataFrame) -> dict[str, list[pd.DataFrame]]:
    """For each back end that has any, its ratios and its marks, by series down and by size across."""
    series = all_series(cases)
    titles = [one.title for one in series]
    sizes = cases.sort_values("points")["size"].unique()
    cells = pd.concat(one.cases.assign(row=one.title) for one in series)
    return {
        str(backend): [
            group.pivot(index="row", columns="size", values=key).reindex(index=titles, columns=sizes)
            for key in ("copy_ratio", "marks")
        ]
        for backend, group in cells[cells["copy_ratio"] > 0].groupby("backend")
    }


def _draw_grid(axes: Axes, grid: pd.DataFrame, norm: LogNorm) -> None:
    ratios = grid.to_numpy()
    rows, columns = ratios.shape
    axes.imshow(ratios, cmap=_COLOURS, norm=norm, aspect="auto", origin="lower", interpolation="none")
    x_ticks = range(0, columns, 1 if columns <= _MAX_LABELLED_SIZES else math.ceil(columns / 12))
    sizes = [size_label(grid.columns[tick]) for tick in x_ticks]
    y_ticks = range(0, rows, math.ceil(rows / _MAX_LABELLED_BATCHES))
    axes.set_xticks(x_ticks, sizes, fontsize="small", **(SLANTED if len(sizes) * max(map(len, sizes)) > 120 else {}))
    axes.set_yticks(y_ticks, [grid.index[tick] for tick in y_ticks], fontsize="small")
    if columns <= _MAX_LABELLED_SIZES and rows <= _MAX_LABELLED_BATCHES:
        for row, column in np.argwhere(np.isfinite(ratios)):
            ratio = ratios[row, column]
            text = f"{ratio:.2f}" if ratio < 10 else f"{ratio:.0f}"
            colour = "white" if norm(ratio) > 0.5 else "black"
            axes.text(column, row, text, color=colour, fontsize=8, ha="center", va="center")
