"""Finds the nights on which a case's time moved to another level."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import ndimage, stats

from fftlab.errors import MissingPackageError
from fftlab.nightly.history import Night
from fftlab.text import duration, printable

# Twice the Bayesian information criterion's penalty, since timings have heavier tails than it assumes.
_PENALTY = 4


@dataclass(frozen=True)
class Move:
    night: str
    name: str
    before: float
    after: float

    def __str__(self) -> str:
        change = f"{self.after / self.before - 1:+.1%} ({duration(self.before)} -> {duration(self.after)})"
        return f"{printable(self.night, 200)}  {printable(self.name, 200)}  {change}"


def find_moves(nights: list[Night], names: Collection[str], smallest: float) -> list[Move]:
    """`nights` are one target's, oldest first. Those in other modes than the last one's are passed over."""
    try:
        from ruptures import KernelCPD
    except ImportError as error:
        raise MissingPackageError("ruptures", "finding the night when a case moved") from error

    alike = [night for night in nights if night.modes == nights[-1].modes]
    table = pd.DataFrame([night.seconds for night in alike], [night.folder.name for night in alike], list(names))
    moves = []
    for name, column in table.items():
        times = column.dropna()
        if len(times) < 2:
            continue
        logs = np.log(times.to_numpy(float))
        spread = stats.median_abs_deviation(np.diff(logs), scale="normal") / math.sqrt(2)
        # One odd night between two like ones is no new level.
        smooth = ndimage.median_filter(logs, size=3, mode="nearest")
        penalty = max(_PENALTY * spread**2 * math.log(len(logs)), smallest**2)
        ends = KernelCPD(kernel="linear", min_size=1).fit(smooth - smooth.mean()).predict(pen=penalty)
        # Measured from the last level named, so that the small steps of a drift add up.
        level = times.iloc[: ends[0]].median()
        for start, end in pairwise(ends):
            if abs((later := times.iloc[start:end].median()) / level - 1) >= smallest:
                moves.append(Move(str(times.index[start]), str(name), level, later))
                level = later
    return sorted(moves, key=lambda move: (move.night, -move.after / move.before))
