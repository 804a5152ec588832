"""The likely cause of a slow card, from what else was measured on it and on its peers."""

import math
from collections import Counter

import numpy as np
import pandas as pd

from fftlab.compare.blame import NOTABLE_CHANGE
from fftlab.fleet.lags import LINK, MEMORY, behind_median
from fftlab.fleet.survey import Member
from fftlab.text import printable

# A condition counts where it holds in this much more of a card's cases than of the median card's.
_NOTABLE_SHARE = 0.25
# A lower clock or bandwidth explains a lag if it is this share of it.
_EXPLAINED_SHARE = 1 / 3
_SOFTWARE = {"driver_version": "another driver", "cufft_version": "another cuFFT", "commit": "another build"}
_HARDWARE = {"sm_clock_mhz": "SM", "memory_clock_mhz": "memory"}


class Evidence:
    """Of one model's cards. `timings` are the survey's, and `members` are by their place in it."""

    def __init__(self, members: dict[int, Member], timings: pd.DataFrame) -> None:
        self._members = members
        shares = timings.groupby("member")[["throttled", "shared"]].mean()
        self._excess = shares - shares.median()
        clocks = timings.pivot(index="member", columns="case", values="clock_mhz")
        # A clock may fall only under the heaviest cases.
        self._clock_loss = -behind_median(clocks.where(clocks > 0)).quantile(_NOTABLE_SHARE, axis="columns")
        self._copy = pd.Series({place: _median(one.copy_rates) for place, one in members.items()})
        self._usual = {
            key: Counter(one.context.get(key) for one in members.values()).most_common(1)[0][0]
            for key in _SOFTWARE | _HARDWARE
        }

    def causes(self, place: int, lags: dict[str, float]) -> list[str]:
        """The likeliest first. `lags` are those by which the card is slow."""
        enough = max(
            NOTABLE_CHANGE, _EXPLAINED_SHARE * max(lag for name, lag in (lags | {"": 0}).items() if name != LINK)
        )
        if self._excess["shared"][place] >= _NOTABLE_SHARE:
            return ["another process was using the card"]
        found = []
        if lags.keys() != {LINK}:
            found += [*self._clocks(place, enough), *self._bandwidth(place, enough)]
        if LINK in lags and lags[LINK] >= max(lags.values()) and not found:
            found.append(f"the link to the host: transfers take {math.expm1(lags[LINK]):.0%} longer")
        found += [f"{label}: {change}" for key, label in _SOFTWARE.items() if (change := self._oddity(place, key))]
        if not found and MEMORY in lags and math.isnan(self._copy[place]):
            found.append("memory bandwidth, going by the cases that are slow")
        return found or ["unknown: nothing else that was measured differs from its peers"]

    def _clocks(self, place: int, enough: float) -> list[str]:
        found = []
        if self._excess["throttled"][place] >= _NOTABLE_SHARE:
            found.append(f"throttling ({printable(', '.join(sorted(self._members[place].throttling)))})")
        if (loss := self._clock_loss.get(place, math.nan)) >= enough:
            found.append(f"the SM clock is {-math.expm1(-loss):.0%} lower under load")
        rated = ((label, self._oddity(place, key)) for key, label in _HARDWARE.items())
        return found + [f"the rated {label} clock in MHz is {change}" for label, change in rated if change]

    def _bandwidth(self, place: int, enough: float) -> list[str]:
        own, usual = self._copy[place], self._copy.median()
        if not math.log(usual / own) >= enough:
            return []
        return [f"memory bandwidth: {own / 1e9:,.0f} GB/s, where its peers have {usual / 1e9:,.0f}"]

    def _oddity(self, place: int, key: str) -> str:
        own, usual = self._members[place].context.get(key), self._usual[key]
        if own is None or usual is None or own == usual:
            return ""
        texts = [f"{value:g}" if isinstance(value, float) else printable(value) for value in (own, usual)]
        return "{}, where its peers have {}".format(*texts)


def _median(values: list[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return float(np.median(known)) if known else math.nan
