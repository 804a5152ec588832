"""The axes of a panel of curves."""

import math

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from fftlab.plot.metrics import Metric
from fftlab.plot.style import SLANTED
from fftlab.series import Series
from fftlab.text import count_label, size_label

_MAX_TICKS = 12
_MAX_SHAPE_TICKS = 16
# Over a narrower range a logarithmic axis has too few ticks to read.
_LOG_SCALE_SPREAD = 8


def scale_x(axes: Axes, contents: list[Series]) -> None:
    axis = contents[0].axis
    cases = pd.concat(series.cases for series in contents)
    if axis == "place" and cases["size"].str.contains("x").any():
        shapes = cases.groupby("place")["size"].first()
        shapes = shapes.iloc[:: math.ceil(len(shapes) / _MAX_SHAPE_TICKS)]
        axes.set_xticks(shapes.index, [size_label(shape) for shape in shapes], fontsize="small", **SLANTED)
        axes.set_xlabel("shape")
        return

    values = np.unique(cases[axis])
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
    axes.set_xticks(ticks, [count_label(tick) for tick in ticks])


def scale_y(axes: Axes, metric: Metric) -> None:
    low, high = axes.dataLim.intervaly
    axes.set_ylabel(metric.axis_label)
    if metric.from_zero:
        axes.set_ylim(0, 1.1 * high or 1)
    elif low > 0 and high > _LOG_SCALE_SPREAD * low:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
        axes.yaxis.set_minor_locator(ticker.NullLocator())
    axes.yaxis.set_major_formatter(ticker.EngFormatter(metric.unit) if metric.unit else "{x:g}")
