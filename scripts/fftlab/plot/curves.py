"""A metric against size: a panel for each series, a colour for each back end, a line style for each file."""

from collections import defaultdict

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fftlab.plot import style
from fftlab.plot.frame import new_panels, put_legend, ring_disturbed
from fftlab.plot.metrics import Metric
from fftlab.plot.runs import Run, backends_of
from fftlab.plot.scales import scale_x, scale_y
from fftlab.series import LISTED, Series

_MAX_MARKERS = 64


def draw_curves(metric: Metric, runs: list[Run]) -> Figure | None:
    """None when no case has the metric above 0."""
    panels: dict[str, list[tuple[Run, Series]]] = defaultdict(list)
    for run in runs:
        for series in metric.series(run.cases):
            if (series.cases[metric.column] > 0).any():
                panels[series.title].append((run, series))
    if not panels:
        return None

    figure, grid, legend = new_panels(metric.subject, runs, len(panels), min(len(panels), 2))
    for axes, (title, contents) in zip(grid, panels.items(), strict=True):
        for run, series in contents:
            _draw_series(axes, metric, run, series, backends_of(runs))
        axes.set_title(title)
        scale_x(axes, [series for _, series in contents])
        scale_y(axes, metric)
    _add_legend(legend, figure, runs)
    return figure


def _draw_series(axes: Axes, metric: Metric, run: Run, series: Series, company: set[str]) -> None:
    line = style.RUN_LINES[run.position]
    for backend, group in series.cases.groupby("backend", sort=False):
        # Cases without a value stay in as NaN, which breaks the line there.
        cases = group.sort_values(series.axis)
        if cases[metric.column].notna().any():
            colour, marker, marker_size = style.backend_look(str(backend), company)
            axes.plot(
                cases[series.axis],
                cases[metric.column],
                label=backend,
                color=colour,
                linestyle="" if series.title == LISTED else line,
                marker=marker,
                markersize=marker_size if len(cases) <= _MAX_MARKERS else 2,
                fillstyle="none" if run.position else "full",
            )
    ring_disturbed(axes, series.cases, series.axis, metric.column)
    if metric.guide:
        guide = series.cases.assign(guide=metric.guide(series.cases)).groupby(series.axis)["guide"].median().dropna()
        is_scattered = series.title == LISTED and guide.nunique() > 1
        if not guide.empty:
            axes.plot(
                guide,
                label=metric.guide_label,
                color=style.GUIDE_COLOUR,
                linestyle="" if is_scattered else line,
                linewidth=1,
                marker="_" if len(guide) == 1 or is_scattered else "",
                markersize=14 if is_scattered else 40,
                zorder=1.9,
            )


def _add_legend(axes: Axes, figure: Figure, runs: list[Run]) -> None:
    lines = {str(line.get_label()): line for panel in figure.axes for line in panel.get_lines()}
    entries = [
        Line2D([], [], label=label, color=line.get_color(), marker=line.get_marker(), linewidth=line.get_linewidth())
        for label, line in lines.items()
    ]
    columns = min(len(entries), 5)
    if len(runs) > 1:
        entries += [
            Line2D([], [], label=run.label, color="0.6", linewidth=3, linestyle=style.RUN_LINES[run.position])
            for run in runs
        ]
        columns = 3
    put_legend(axes, entries, columns)
