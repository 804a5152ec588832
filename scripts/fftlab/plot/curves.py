"""A metric against size: a panel for each series, a colour for each back end, a line style for each file."""

import math
from collections import defaultdict

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fftlab.plot import style
from fftlab.plot.frame import new_figure
from fftlab.plot.metrics import Metric
from fftlab.plot.runs import Run
from fftlab.plot.series import Series

_PANEL_INCHES = 4.0
_MAX_TICKS = 12
_MAX_MARKERS = 64
# Over a narrower range a logarithmic axis has too few ticks to read.
_LOG_SCALE_SPREAD = 8


def draw_curves(metric: Metric, runs: list[Run]) -> Figure | None:
    """None when no case has the metric."""
    panels: dict[str, list[tuple[Run, Series]]] = defaultdict(list)
    for run in runs:
        for series in metric.series(run.cases):
            if series.cases[metric.column].notna().any():
                panels[series.title].append((run, series))
    if not panels:
        return None

    columns = min(len(panels), 2)
    rows = math.ceil(len(panels) / columns)
    figure = new_figure(metric.subject, runs, _PANEL_INCHES * rows + 0.3 * len(runs))
    # The legend has a row of its own, since the layout would put a figure's legend on top of the note.
    grid = figure.add_gridspec(rows + 1, columns, height_ratios=[*[1.0] * rows, 0.01])
    for index, (title, contents) in enumerate(panels.items()):
        axes = figure.add_subplot(grid[divmod(index, columns)])
        for run, series in contents:
            _draw_series(axes, metric, run, series)
        axes.set_title(title)
        axes.grid()
        _scale_x(axes, [series for _, series in contents])
        _scale_y(axes, metric)
    _add_legend(figure.add_subplot(grid[rows, :]), figure, runs)
    return figure


def _draw_series(axes: Axes, metric: Metric, run: Run, series: Series) -> None:
    line = style.RUN_LINES[run.position]
    for backend, group in series.cases.groupby("backend", sort=False):
        # Cases without a value stay in as NaN, which breaks the line there.
        cases = group.sort_values(series.axis)
        if cases[metric.column].notna().any():
            colour, marker, marker_size = style.backend_look(str(backend))
            axes.plot(
                cases[series.axis],
                cases[metric.column],
                label=backend,
                color=colour,
                linestyle=line,
                marker=marker,
                markersize=marker_size if len(cases) <= _MAX_MARKERS else 2,
                fillstyle="none" if run.position else "full",
            )
    if metric.guide:
        guide = series.cases.assign(guide=metric.guide(series.cases)).groupby(series.axis)["guide"].median().dropna()
        if not guide.empty:
            axes.plot(
                guide,
                label=metric.guide_label,
                color=style.GUIDE_COLOUR,
                linestyle=line,
                linewidth=1,
                marker="_" if len(guide) == 1 else "",
                markersize=40,
                zorder=1.9,
            )


def _scale_x(axes: Axes, contents: list[Series]) -> None:
    axis = contents[0].axis
    values = np.unique(pd.concat(series.cases[axis] for series in contents))
    low, high = math.log2(values[0]), math.log2(values[-1])
    axes.set_xlabel("batch" if axis == "batch" else "size (points in one transform)")
    axes.set_xscale("log", base=2)
    margin = (high - low) / 25 or 1
    axes.set_xlim(2 ** (low - margin), 2 ** (high + margin))

    powers = 2.0 ** np.arange(math.ceil(low), math.floor(high) + 1)
    is_sparse = len(values) <= _MAX_TICKS and (np.diff(np.log2(values)) > (high - low) / _MAX_TICKS).all()
    if is_sparse:
        ticks = values
    elif len(powers) >= 3:
        ticks = powers[:: math.ceil(len(powers) / _MAX_TICKS)]
    else:
        ticks = np.unique(np.geomspace(values[0], values[-1], 5).round())
    axes.set_xticks(ticks, [style.count_label(tick) for tick in ticks])


def _scale_y(axes: Axes, metric: Metric) -> None:
    low, high = axes.dataLim.intervaly
    axes.set_ylabel(metric.axis_label)
    if metric.from_zero:
        axes.set_ylim(0, 1.1 * high or 1)
    elif low > 0 and high > _LOG_SCALE_SPREAD * low:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
        axes.yaxis.set_minor_locator(ticker.NullLocator())
    axes.yaxis.set_major_formatter(ticker.EngFormatter(metric.unit) if metric.unit else "{x:g}")


def _add_legend(axes: Axes, figure: Figure, runs: list[Run]) -> None:
    lines = {str(line.get_label()): line for panel in figure.axes for line in panel.get_lines()}
    entries = [
        Line2D([], [], label=label, color=line.get_color(), marker=line.get_marker(), linewidth=line.get_linewidth())
        for label, line in lines.items()
    ]
    columns = len(entries)
    if len(runs) > 1:
        entries += [
            Line2D([], [], label=run.label, color="0.6", linewidth=3, linestyle=style.RUN_LINES[run.position])
            for run in runs
        ]
        columns = 3
    axes.set_axis_off()
    axes.legend(handles=entries, loc="upper center", ncols=columns, handlelength=4, borderaxespad=0)
