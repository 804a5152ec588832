"""Whether the machine or the code made cases slower. The evidence is weighed once, so no two lines disagree."""

import math
from dataclasses import dataclass

import pandas as pd

from fftlab.compare.verdicts import all_rows
from fftlab.result import Result
from fftlab.text import counted

NOTABLE_CHANGE = 0.02

# A disturbance explains a slowdown if a copy slowed by this share of it.
_EXPLAINED_SHARE = 0.5


@dataclass(frozen=True)
class Blame:
    """`disturbed` are the slower cases that the machine explains."""

    disturbed: set[str]
    lines: list[str]


def assign_blame(base: list[Result], new: list[Result], slower: pd.DataFrame) -> Blame:
    """`slower` has the name, verdict and ratio of the cases that are past the threshold."""
    growth = slower.set_index("name")["ratio"] - 1
    before, after = (_conditions(all_rows(runs)).reindex(growth.index) for runs in (base, new))
    old_rate, new_rate = map(_copy_gigabytes_per_second, (base, new))
    large_copy_growth = old_rate / new_rate - 1

    # Each case is timed beside a copy of its own bytes, which also sees a disturbance that came and went.
    copy_growth = after["copy"] / before["copy"] - 1
    with_copy = copy_growth.fillna(large_copy_growth) > _EXPLAINED_SHARE * growth
    hindered = (after["others"] > before["others"]) | (after["throttled"] > before["throttled"])
    disturbed = with_copy | hindered

    regressed = growth.index[slower["verdict"] == "regressed"]
    is_machine = 2 * disturbed[regressed].sum() > len(regressed)
    lines = []
    if not math.isnan(large_copy_growth):
        meaning = "the copy held steady"
        if abs(large_copy_growth) >= NOTABLE_CHANGE:
            meaning = f"the copy itself {'slowed' if large_copy_growth > 0 else 'sped up'}"
            if is_machine and large_copy_growth > 0:
                meaning += ", which points at the machine"
        lines.append(
            f"copy bandwidth: {old_rate:,.1f} -> {new_rate:,.1f} GB/s ({new_rate / old_rate - 1:+.1%}): {meaning}"
        )
    if copy_growth[regressed].notna().any() or disturbed[regressed].any():
        evidence = (
            f"a copy slowed along with {with_copy[regressed].sum()} of {counted(len(regressed), 'regressed case')}"
        )
        if count := hindered[regressed].sum():
            evidence += f", and {count} ran throttled or on a shared card as the base did not"
        lines.append(f"{evidence}, which points at {'the machine' if is_machine else 'the code or its libraries'}")
    return Blame(set(growth.index[disturbed]), lines)


def _conditions(rows: pd.DataFrame) -> pd.DataFrame:
    """Of each case's typical run. Large cases meet the power limit on any night, so only a change counts."""
    conditions = {
        "copy": rows["seconds"] / rows["copy_ratio"].where(rows["copy_ratio"] > 0),
        "others": rows["other_processes"].fillna(0),
        "throttled": (rows["throttling"] != "").astype(float),
    }
    return pd.DataFrame(conditions).groupby(rows["name"]).median()


def _copy_gigabytes_per_second(runs: list[Result]) -> float:
    return pd.Series([run.fact("copy_bytes_per_second") for run in runs]).dropna().median() / 1e9
