"""From which size the GPU beats FFTW, once the data has to go there and back."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fftlab.plot import style
from fftlab.plot.frame import new_panels
from fftlab.plot.metrics import TIME
from fftlab.plot.runs import Run
from fftlab.plot.scales import scale_x, scale_y
from fftlab.series import Series, main_series
from fftlab.text import count_label, size_label

# By column: what the line is called, and its colour and marker.
_GPU_LINES = {
    "pageable": ("with transfers, pageable", "#D55E00", "s"),
    "pinned": ("with transfers, pinned", "#009E73", "^"),
    "seconds": ("cuFFT alone", "#0072B2", "o"),
}


def draw_transfers(runs: list[Run]) -> Figure | None:
    """None unless a GPU's file with --whole_cost has cufft at a size and batch where a CPU's has fftw."""
    pairs = [(gpu, cpu, both) for gpu in runs for cpu in runs if not (both := _in_common(gpu, cpu)).empty]
    contents = [(gpu, cpu, series) for gpu, cpu, both in pairs for series in main_series(both)]
    if not contents:
        return None
    figure, panels, legend = new_panels("GPU against FFTW", runs, len(contents), min(len(contents), 2))
    legend.set_axis_off()
    for axes, (gpu, cpu, series) in zip(panels, contents, strict=True):
        axes.set_title(series.title + (f"\n{gpu.label}\nagainst {cpu.label}" if len(pairs) > 1 else ""))
        _draw_race(axes, series)
        scale_x(axes, [series])
        scale_y(axes, TIME)
        axes.legend(loc="best", fontsize="small")
    return figure


def _in_common(gpu: Run, cpu: Run) -> pd.DataFrame:
    cufft = gpu.cases[gpu.cases["backend"] == "cufft"].dropna(subset=["pageable_total_ms", "pinned_total_ms"])
    fftw = cpu.cases[cpu.cases["backend"] == "fftw"].dropna(subset="seconds")
    both = cufft.merge(fftw[["size", "batch", "seconds"]].rename(columns={"seconds": "fftw"}))
    return both.assign(pageable=both["pageable_total_ms"] / 1e3, pinned=both["pinned_total_ms"] / 1e3)


def _draw_race(axes: Axes, series: Series) -> None:
    cases = series.cases.sort_values(series.axis)
    colour, marker, _ = style.backend_look("fftw")
    axes.plot(cases[series.axis], cases["fftw"], label="FFTW, one thread", color=colour, marker=marker, linewidth=2.5)
    for column, (name, colour, marker) in _GPU_LINES.items():
        # A win counts only if every larger case wins too.
        wins = cases[(cases[column] < cases["fftw"])[::-1].cummin()[::-1]]
        verdict = "no lasting win" if wins.empty else "wins throughout"
        if 0 < len(wins) < len(cases):
            first = wins.iloc[0]
            place = f"batch {count_label(first['batch'])}" if series.axis == "batch" else size_label(first["size"])
            verdict = f"wins from {place}"
            axes.axvline(first[series.axis], color=colour, linewidth=1, linestyle=":")
        label = f"{name}: {verdict}"
        axes.plot(cases[series.axis], cases[column], label=label, color=colour, marker=marker, markersize=4)
