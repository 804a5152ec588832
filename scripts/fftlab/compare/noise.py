"""How much of a difference between two sides noise explains. All spreads are of log times, so they are relative."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

FALSE_DISCOVERY_RATE = 0.01
MAX_RUNS_ADVISED = 100

# The allowances: standard deviations between runs. On a GPU the first holds up to its time, the second from its own.
# The gaps between launches differ from process to process, so a chain of short kernels is the noisiest case.
GPU_SECONDS = (30e-6, 300e-6)
GPU_ALLOWANCES = (0.04, 0.01)
CPU_ALLOWANCE = 0.05
PLAN_ALLOWANCE = 0.25

# Runs that follow each other agree better than nights do, and event timing can make them agree exactly.
_LEAST_SHARE_OF_ALLOWANCE = 1 / 3
_SHARE_WITHOUT_PEERS = 1 / 2
_BORROWED_DEGREES = 6
_FEWEST_PEERS = 8
_UNLIKE_PEERS_LEVEL = 0.999
_FEWEST_RUNS_TO_DROP_ONE = 4
_OUTLIER_GAP = 5
_FARTHEST_ALLOWANCES = 2.5

Numbers = NDArray[np.float64]


def default_allowance(seconds: Numbers, on_cpu: bool) -> Numbers:
    if on_cpu:
        return np.full(len(seconds), CPU_ALLOWANCE)
    return np.interp(np.log(seconds), np.log(GPU_SECONDS), GPU_ALLOWANCES)


def weigh(base: pd.DataFrame, new: pd.DataFrame, allowance: "pd.Series[float]") -> pd.DataFrame:
    """For each case in `allowance`: its `base` and `new` levels, whether it is `slower` or `faster` than noise
    explains, and the `runs_needed` to tell.

    A side has a row for each case and run, with name, value, standard_error and observations.
    """
    before, after = _summarise(base, allowance), _summarise(new, allowance)
    variance, degrees = _variance_of_a_run(before, after, allowance)
    shift = (after["mean"] - before["mean"]).to_numpy()
    score = shift / np.sqrt(variance * (1 / before["runs"] + 1 / after["runs"]).to_numpy())

    def discovered(scores: Numbers) -> NDArray[np.bool_]:
        chances = np.nan_to_num(stats.t.sf(scores, degrees), nan=1.0)
        return np.asarray(stats.false_discovery_control(chances) <= FALSE_DISCOVERY_RATE)

    needed = _runs_needed(np.abs(shift) / np.sqrt(np.where(np.isnan(variance), allowance**2, variance)))
    # Each direction has its own family, so that many gains don't lower the bar for a loss.
    return pd.DataFrame(
        {
            "base": before["level"],
            "new": after["level"],
            "slower": discovered(score),
            "faster": discovered(-score),
            "runs_needed": np.maximum(needed, np.minimum(before["runs"], after["runs"]) + 1),
        },
        index=allowance.index,
    )


def _summarise(side: pd.DataFrame, allowance: "pd.Series[float]") -> pd.DataFrame:
    side = side.assign(log=np.log(side["value"]), within=side["standard_error"] ** 2)
    side = side[~_is_outlier(side, allowance)]
    # Processes fall into a fast and a slow group, between which a median jumps. A clipped mean is steady and robust.
    reach = _FARTHEST_ALLOWANCES * side["name"].map(allowance)
    offset = np.log(side["value"] / side.groupby("name")["value"].transform("median"))
    cases = side.assign(offset=np.clip(offset, -reach, reach)).groupby("name")
    return pd.DataFrame(
        {
            "runs": cases.size(),
            "level": cases["value"].median() * np.exp(cases["offset"].mean()),
            "mean": cases["log"].mean(),
            "squares": cases["log"].var(ddof=0) * cases.size(),
            "within": cases["within"].median(),
            "observations": cases["observations"].median(),
        }
    ).reindex(allowance.index)


def _is_outlier(side: pd.DataFrame, allowance: "pd.Series[float]") -> "pd.Series[bool]":
    """A case's slowest run, where it lies far beyond the rest: one disturbed process must not hide a slowdown."""
    logs = side.groupby("name")["log"]
    slowest = logs.rank(method="first", ascending=False) == 1
    second = side["log"].mask(slowest).groupby(side["name"]).transform("max")
    spread = np.maximum(second - logs.transform("min"), side["name"].map(allowance))
    far: pd.Series[bool] = side["log"] - second > _OUTLIER_GAP * spread
    return slowest & far & (logs.transform("size") >= _FEWEST_RUNS_TO_DROP_ONE)


def _variance_of_a_run(
    before: pd.DataFrame, after: pd.DataFrame, allowance: "pd.Series[float]"
) -> tuple[Numbers, Numbers]:
    """With its degrees of freedom. NaN for single runs without samples, of which nothing can be said."""
    within = (before["within"] + after["within"]) / 2
    assumed = allowance**2 + within
    # Satterthwaite's formula, in which the allowance is exact and few samples count for little.
    doubt = sum((side["within"] / 2) ** 2 / (side["observations"] - 1) for side in (before, after))
    assumed_degrees = assumed**2 / doubt

    degrees = before["runs"] + after["runs"] - 2
    own = (before["squares"] + after["squares"]) / degrees.where(degrees > 0)
    # A few runs give a poor variance, so a case borrows from those of like duration, unless it is plainly noisier.
    peers = (own * degrees / stats.chi2.median(degrees)).groupby(np.floor(before["mean"] / np.log(10)))
    has_peers = peers.transform("count") >= _FEWEST_PEERS
    usual = peers.transform("median").where(has_peers, (_SHARE_WITHOUT_PEERS * allowance) ** 2)
    typical = np.fmax(np.fmax(usual, (_LEAST_SHARE_OF_ALLOWANCE * allowance) ** 2), within)
    is_typical = own * degrees <= typical * stats.chi2.ppf(_UNLIKE_PEERS_LEVEL, degrees)
    return (
        np.where(degrees > 0, np.maximum(own, typical), assumed),
        np.where(degrees > 0, degrees + _BORROWED_DEGREES * is_typical, assumed_degrees),
    )


def _runs_needed(effect: Numbers) -> Numbers:
    """The runs a side at which a shift of `effect` standard deviations would be the family's one discovery."""
    runs = np.arange(2, MAX_RUNS_ADVISED + 1)
    critical = stats.t.isf(FALSE_DISCOVERY_RATE / len(effect), 2 * runs - 2 + _BORROWED_DEGREES)
    smallest_effects = critical * np.sqrt(2 / runs)
    return np.asarray(runs[0] + np.searchsorted(-smallest_effects, -effect), dtype=np.float64)
