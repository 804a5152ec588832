"""Several cards in one picture: each one's time or throughput, and below it the speed-up over the first."""

import math
from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fftlab.families import REFERENCES
from fftlab.identity import device_of
from fftlab.palette import card_colour
from fftlab.plot import style
from fftlab.plot.frame import new_panels, put_legend, ring_disturbed
from fftlab.plot.metrics import TIME, Metric, throughput_metric
from fftlab.plot.runs import Run
from fftlab.plot.scales import scale_x, scale_y
from fftlab.series import LISTED, Series, main_series

_REFERENCE_LOOK = {"linestyle": "-", "marker": "o", "markersize": 4.5}
_RIVAL_LOOK = {"linestyle": "--", "marker": "^", "markersize": 5, "fillstyle": "none"}


def draw_cards(runs: list[Run]) -> Figure | None:
    """Of the reference back end and its closest rival. None unless another file has a case of the first file's."""
    base = runs[0].cases.dropna(subset="seconds").set_index("name")["seconds"]
    shared = {name for run in runs[1:] for name in run.cases.dropna(subset="seconds")["name"]}.intersection(base.index)
    if not shared:
        return None
    common = runs[0].cases[runs[0].cases["name"].isin(shared)]
    backends = _two_back_ends(common)
    series = main_series(common[common["backend"].isin(backends)])
    series = [series[0], series[-1]][: len(series)]

    _, throughput = throughput_metric(runs)
    speedup = Metric("gain", "", f"speed-up over {runs[0].label}")
    figure, panels, legend = new_panels("Cards compared", runs, 2 * len(series), len(series))
    for one, above, below in zip(series, panels, panels[len(series) :], strict=False):
        above.set_title(one.title)
        # Small batches are about latency, and their rates span so many decades that all cards look alike.
        is_latency = len(series) > 1 and one is series[0]
        headline = TIME if is_latency else replace(throughput, from_zero=True)
        for run in runs:
            cases = run.cases[run.cases["name"].isin(one.cases["name"])].sort_values(one.axis)
            cases = cases.assign(gain=cases["name"].map(base) / cases["seconds"])
            _draw_card(above, run, Series(one.title, one.axis, cases), headline.column, backends)
            if run is not runs[0]:
                _draw_card(below, run, Series(one.title, one.axis, cases), "gain", backends)
                _draw_bandwidth_ratio(below, run, runs[0], labelled=one is series[0])
        below.axhline(1, color=card_colour(runs[0].position), linewidth=1)
        below.margins(y=0.12)
        for axes, metric in ((above, headline), (below, speedup)):
            scale_x(axes, [one])
            scale_y(axes, metric)
    put_legend(legend, _legend_entries(runs, backends), 4 if len(runs) == 2 else 3)
    return figure


def _two_back_ends(cases: pd.DataFrame) -> list[str]:
    """More would hide the cards. The rival is the one with the highest median speed-up over the reference."""
    gains = cases.groupby("backend")["speedup"].median().sort_values(ascending=False)
    return sorted(map(str, gains.index), key=lambda backend: backend not in REFERENCES)[:2]


def _draw_card(axes: Axes, run: Run, series: Series, column: str, backends: list[str]) -> None:
    for backend, look in zip(backends, (_REFERENCE_LOOK, _RIVAL_LOOK), strict=False):
        cases = series.cases[series.cases["backend"] == backend]
        (line,) = axes.plot(cases[series.axis], cases[column], color=card_colour(run.position))
        line.set(label=f"{run.label}, {backend}", **look)
        if series.title == LISTED:
            line.set_linestyle("")
        ring_disturbed(axes, cases, series.axis, column)


def _draw_bandwidth_ratio(axes: Axes, run: Run, first: Run, labelled: bool) -> None:
    ratio = run.result.fact("copy_bytes_per_second") / first.result.fact("copy_bytes_per_second")
    if math.isnan(ratio) or device_of(run.result) == device_of(first.result):
        return
    colour = card_colour(run.position)
    axes.axhline(ratio, color=colour, linewidth=1, linestyle=":")
    axes.annotate(
        f"{ratio:.2f} times the copy bandwidth",
        (0.01, ratio),
        (0, 3),
        xycoords=("axes fraction", "data"),
        textcoords="offset points",
        color=colour,
        visible=labelled,
    )


def _legend_entries(runs: list[Run], backends: list[str]) -> list[Line2D]:
    entries = [Line2D([], [], label=run.label, color=card_colour(run.position), linewidth=4) for run in runs]
    for backend, look in zip(backends, (_REFERENCE_LOOK, _RIVAL_LOOK), strict=False):
        entries.append(Line2D([], [], label=backend, color=style.GUIDE_COLOUR))
        entries[-1].set(**look)
    return entries
