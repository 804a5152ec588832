"""One comparison: the verdicts, and all that is said about them."""

from dataclasses import dataclass, field

import pandas as pd

from fftlab.compare import circumstances, noise
from fftlab.compare.blame import assign_blame
from fftlab.compare.verdicts import FAILING, VERDICTS, all_rows, judge
from fftlab.errors import InputError
from fftlab.gate import FAIL, INCONCLUSIVE, PASS, Gate
from fftlab.result import Result
from fftlab.text import counted, printable


@dataclass
class Comparison:
    """`disturbed` are the slower cases that the machine explains.

    Those `held_to_peers` had no baseline, and were slower than the median card.
    """

    title: str
    gate: Gate
    cases: pd.DataFrame
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    disturbed: set[str] = field(default_factory=set)
    held_to_peers: set[str] = field(default_factory=set)

    def names(self, *verdicts: str) -> set[str]:
        return set(self.cases.loc[self.cases["verdict"].isin(verdicts), "name"])

    @property
    def status(self) -> int:
        return FAIL if self.names(*FAILING) else INCONCLUSIVE if self.names("inconclusive") else PASS

    @property
    def summary(self) -> str:
        counts = self.cases["verdict"].value_counts()
        word = {PASS: "PASS", FAIL: "FAIL", INCONCLUSIVE: "INCONCLUSIVE"}[self.status]
        return f"{word}: " + ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in VERDICTS if verdict in counts)


def compare(title: str, base: list[Result], new: list[Result], gate: Gate) -> Comparison:
    """With no base runs, only failed and lost cases count against the new ones."""
    circumstances.refuse_different_modes(base + new)
    comparison = Comparison(title, gate, judge(base, new, gate))
    if not base:
        if not comparison.names("new", *FAILING):
            raise InputError(f"{title}: every case was skipped")
        return comparison

    before, after = all_rows(base)["name"], all_rows(new)["name"]
    if not before.isin(after).any():
        raise InputError(
            f"{title}: no case in common; one side has {printable(before[0])} and the other {printable(after[0])}"
        )
    compared = comparison.cases.dropna(subset="ratio")
    if compared.empty and comparison.status == PASS:
        raise InputError(f"{title}: no case has a time on both sides")
    if gate.plan_threshold is not None and len(compared) and not (compared["metric"] == "plan").any():
        raise InputError(f"{title}: plan time is to be gated, and no case has plan_ms on both sides")

    slower = compared.query("metric == 'time' and ratio > 1 and verdict in ['regressed', 'inconclusive']")
    regressed = slower.loc[slower["verdict"] == "regressed", "name"]
    blame = assign_blame(base, new, slower)
    comparison.changes = circumstances.what_else_changed(base, new, regressed) + blame.lines
    comparison.disturbed = blame.disturbed
    comparison.warnings = circumstances.warnings(base, new)
    comparison.notes = _method(compared, gate, any(run.on_cpu for run in base + new))
    return comparison


def _method(compared: pd.DataFrame, gate: Gate, on_cpu: bool) -> list[str]:
    if compared.empty:
        return []
    plan = "" if gate.plan_threshold is None else f" ({gate.plan_threshold * 100:g}% for plan time)"
    base_runs, new_runs = (counted(int(compared[side].median()), "run") for side in ("base_runs", "new_runs"))
    notes = [
        f"{base_runs} against {new_runs}; threshold {gate.threshold * 100:g}%{plan}; "
        f"false discovery rate {noise.FALSE_DISCOVERY_RATE:.0%}."
    ]
    if ((compared["base_runs"] == 1) & (compared["new_runs"] == 1)).any():
        allowance = "{:.0%} for short cases, falling to {:.0%} for long ones".format(*noise.GPU_ALLOWANCES)
        if gate.allowance or on_cpu:
            allowance = f"{(gate.allowance or noise.CPU_ALLOWANCE) * 100:g}%"
        notes.append(
            "With one run a side, noise between runs is not measured: the samples inside each run are used, "
            f"plus an allowance of {allowance}. A case without samples cannot be judged."
        )
    return notes
