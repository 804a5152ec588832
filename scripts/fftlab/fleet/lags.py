"""How far each card lies behind the others of its model, and how far is too far.

A lag is the logarithm of a card's time over the median card's, so 0.05 is about 5% slower.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from fftlab.compare.noise import GPU_SECONDS, default_allowance

FEWEST_CARDS = 3
# The chance that a night blames any healthy card, if their lags are normal.
FALSE_ALARM_RATE = 0.01

_FEWEST_CARDS_TO_SHOW_NOISE = 16
_FEWEST_CASES_IN_A_PART = 3
_SHARE_IN_WORST_PART = 0.1
# Short cases move together from process to process, so more of them average out only this much of their noise.
_LEAST_SHARE_OF_ALLOWANCE = 1 / 3
# One case, or a transfer over a shared bus, varies far more than a median over cases.
_THRESHOLDS_FOR_ONE_CASE = 4
_ROUNDING = 1e-12

ALL, MEMORY, CACHE, WORST_PART, WORST_CASE, LINK = (
    "over all cases",
    "in the cases too large for L2",
    "in the cases that fit L2",
    "in its worst cases",
    "in one case, in repeated runs",
    "with upload and download",
)


@dataclass(frozen=True)
class Yardstick:
    """One way to hold cards against each other. A lag from `doubt` on is suspect, and from `bar` on it is sure."""

    lags: "pd.Series[float]"
    doubt: float
    bar: float


def behind_median(times: pd.DataFrame) -> pd.DataFrame:
    """The lags, of a row for each card and a column for each case. Cases that too few cards have are dropped."""
    logs = times.loc[:, times.count() >= FEWEST_CARDS].transform(np.log)
    return logs - logs.median()


def yardsticks(
    seconds: pd.DataFrame,
    runs: pd.DataFrame,
    link: pd.DataFrame,
    is_large: "pd.Series[bool]",
    on_cpu: bool,
    threshold: float,
    cards_judged: int,
) -> dict[str, Yardstick]:
    """A fault may slow only one kind of case, which a mean over all would dilute. `cards_judged` is of all models."""
    lags = behind_median(seconds)
    usual = seconds[lags.columns].median()
    allowance = pd.Series(default_allowance(usual.to_numpy(), on_cpu), usual.index)
    sigmas = float(stats.norm.isf(FALSE_ALARM_RATE / cards_judged))

    def yardstick(values: "pd.Series[float]", least: float, noise: float = 0) -> Yardstick:
        centred = values - values.median()
        doubt = _bar(centred, math.log1p(least) - _ROUNDING, sigmas)
        # A few cards may agree by luck, so the noise that such cases usually have counts too.
        return Yardstick(centred, doubt, max(doubt, sigmas * noise * (values.count() < _FEWEST_CARDS_TO_SHOW_NOISE)))

    def noise_of(cases: "pd.Index[Any]") -> float:
        share = max(len(cases) ** -0.5, _LEAST_SHARE_OF_ALLOWANCE)
        return float(allowance[cases].median() * share / math.sqrt(runs[cases].median().median()))

    large = lags.columns[is_large.reindex(lags.columns, fill_value=False)]
    small = lags.columns.difference(large)
    long = lags.columns[usual >= GPU_SECONDS[1] / 3]
    found = {}
    for name, cases, fewest in ((ALL, lags.columns, 1), (MEMORY, large, 1), (CACHE, small, _FEWEST_CASES_IN_A_PART)):
        if len(cases) >= fewest and (name == ALL or len(cases) < len(lags.columns)):
            found[name] = yardstick(lags[cases].median(axis="columns"), threshold, noise_of(cases))
    part = max(_FEWEST_CASES_IN_A_PART, math.ceil(_SHARE_IN_WORST_PART * len(long)))
    if len(long) > part:
        least_of_part = -np.sort(-lags[long].to_numpy(), axis=1)[:, part - 1]
        found[WORST_PART] = yardstick(pd.Series(least_of_part, lags.index), threshold, noise_of(long[:1]))
    if len(long):
        repeated = lags[long].where(runs[long] > 1).max(axis="columns")
        found[WORST_CASE] = yardstick(repeated, _THRESHOLDS_FOR_ONE_CASE * threshold, noise_of(long[:1]))
    # The largest transfers show the link's bandwidth, and the small ones only the host's delays.
    transfers = behind_median(link.where(link > 0).loc[:, link.median() >= link.median().max() / 4])
    if len(transfers.columns):
        found[LINK] = yardstick(transfers.median(axis="columns"), _THRESHOLDS_FOR_ONE_CASE * threshold)
    return found


def _bar(lags: "pd.Series[float]", least: float, sigmas: float) -> float:
    """`least`, or more where healthy cards differ so much that one in the fleet would reach it by chance.

    The spread is that of the cards within the bar, so slow ones cannot hide each other.
    """
    bar = least
    for _ in range(2):
        within = lags[lags.abs() < bar]
        bar = max(least, sigmas * math.sqrt((within**2).mean())) if len(within) else least
    return bar
