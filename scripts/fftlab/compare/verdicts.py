"""Gives each case its verdict."""

import math

import numpy as np
import pandas as pd

from fftlab.cases import LOST, SKIPS, outcomes
from fftlab.compare.noise import PLAN_ALLOWANCE, default_allowance, weigh
from fftlab.gate import Gate
from fftlab.result import Result

# From worst to best.
VERDICTS = ["failed", "regressed", "missing", "inconclusive", "improved", "new", "skipped", "unchanged"]
FAILING = ["failed", "regressed", "missing"]

# Keeps a ratio of exactly the threshold, which floats may round down, past it.
_ROUNDING = 1e-12


def all_rows(runs: list[Result]) -> pd.DataFrame:
    return pd.concat([run.cases for run in runs], ignore_index=True)


def judge(base_runs: list[Result], new_runs: list[Result], gate: Gate) -> pd.DataFrame:
    """A row for each case and metric, worst first. With no base runs, every measured case is new."""
    new = all_rows(new_runs)
    base = all_rows(base_runs) if base_runs else new[:0]
    before, after = outcomes(base), outcomes(new)
    names = before.index.union(after.index, sort=False)
    before, after = before.reindex(names), after.reindex(names)
    was_timed, is_timed = before["status"] == "ok", after["status"] == "ok"
    # The empty verdict is left for the times to decide.
    verdict = np.select(
        [
            after["status"].notna() & ~after["status"].isin(["ok", LOST, *SKIPS]),
            (after["status"] == LOST) | (was_timed & ~is_timed),
            ~is_timed,
            ~was_timed,
        ],
        ["failed", "missing", "skipped", "new"],
        "",
    )
    reason = (after["status"] + ": " + after["reason"]).str.removesuffix(": ").fillna("not in the new runs")
    base, new = base[base["name"].isin(names[was_timed])], new[new["name"].isin(names[is_timed])]

    on_cpu = any(run.on_cpu for run in base_runs + new_runs)
    times = _measure(_values(base, "seconds"), _values(new, "seconds"), gate.threshold, gate.allowance, on_cpu)
    times = times.reindex(names)
    times["verdict"] = times["verdict"].where(verdict == "", pd.Series(verdict, names))
    tables = [times.assign(metric="time", reason=reason.where(~is_timed, ""))]
    if gate.plan_threshold is not None:
        plans = _measure(_plan_values(base), _plan_values(new), gate.plan_threshold, PLAN_ALLOWANCE, on_cpu)
        tables.append(plans.dropna(subset="ratio").assign(metric="plan", reason=""))

    return worst_first(pd.concat(tables).rename_axis("name").reset_index())


def worst_first(table: pd.DataFrame) -> pd.DataFrame:
    order = table.assign(rank=table["verdict"].map(VERDICTS.index), size=-np.abs(np.log(table["ratio"])))
    return table.loc[order.sort_values(["rank", "size"], kind="stable").index].reset_index(drop=True)


def _values(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows.assign(value=rows[column]).loc[rows[column] > 0, ["name", "value", "standard_error", "observations"]]


def _plan_values(rows: pd.DataFrame) -> pd.DataFrame:
    """A process makes a plan once, so all its noise lies between runs."""
    return _values(rows.assign(plan=rows["plan_ms"] / 1e3, standard_error=0.0, observations=math.inf), "plan")


def _measure(
    base: pd.DataFrame, new: pd.DataFrame, threshold: float, allowance: float | None, on_cpu: bool
) -> pd.DataFrame:
    before, after = base.groupby("name")["value"], new.groupby("name")["value"]
    table = pd.DataFrame(
        {"base": before.median(), "new": after.median(), "base_runs": before.size(), "new_runs": after.size()}
    )
    both = table.dropna()
    if both.empty:
        return table.assign(ratio=math.nan, verdict="", runs_needed=math.nan)

    allowances = allowance or default_allowance(both["base"].to_numpy(), on_cpu)
    evidence = weigh(base, new, pd.Series(allowances, index=both.index))
    table.loc[both.index, ["base", "new"]] = evidence[["base", "new"]]
    ratio = evidence["new"] / evidence["base"]
    rose, fell = ratio >= 1 + threshold - _ROUNDING, ratio <= 1 - threshold + _ROUNDING
    verdict = np.select(
        [rose & evidence["slower"], fell & evidence["faster"], rose | fell],
        ["regressed", "improved", "inconclusive"],
        "unchanged",
    )
    return table.assign(
        ratio=ratio,
        verdict=pd.Series(verdict, both.index),
        runs_needed=evidence["runs_needed"].where(verdict == "inconclusive"),
    )
