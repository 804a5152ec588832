"""A fleet's verdicts as text, as JSON, and as a comparison for Markdown and JUnit."""

import json
import math

import numpy as np
import pandas as pd
from scipy import stats

from fftlab.compare.comparison import Comparison
from fftlab.fleet.again import command_for
from fftlab.fleet.standings import Fleet, Model, Standing
from fftlab.fleet.survey import ALLOCATION_KEY
from fftlab.gate import Gate
from fftlab.text import aligned, counted, factor, printable, some_of

_MAX_EXPLAINED = 20
_MAX_NAMED = 200
_MAX_RANKED = 32
_AS_A_CASE = {"failed": "failed", "slow": "regressed", "inconclusive": "inconclusive", "ok": "unchanged"}


def as_text(fleet: Fleet) -> str:
    standings = fleet.standings
    blocks = [[printable(fleet.title, 500), fleet.summary]]
    for verdict in ("failed", "slow"):
        group = [one for one in standings if one.verdict == verdict]
        blocks += map(_explained, group[:_MAX_EXPLAINED])
        if rest := [one.member.name for one in group[_MAX_EXPLAINED:]]:
            blocks.append([f"Also {verdict}: {some_of(rest, _MAX_NAMED)}. The JSON explains each."])
    open_cards = [one for one in standings if one.verdict == "inconclusive"]
    lines = [f"{one.verdict}  {one.member.name}: {one.reason}" for one in open_cards[:_MAX_NAMED]]
    if more := len(open_cards) - len(lines):
        lines.append(f"and {more:,} more inconclusive; the JSON lists every card")
    blocks.append(lines)
    if len(models := model_table(fleet)) > 1:
        blocks.append(aligned(models))
    ranked = sorted((one for one in standings if one.speed > 0), key=lambda one: one.speed)
    if ranked:
        rows = [[f"{one.speed:.3f}", one.verdict, one.member.name, one.member.model] for one in ranked]
        shown = rows if len(rows) <= _MAX_RANKED else rows[:10]
        heading = [] if shown is rows else [f"The last {len(shown)} of {len(rows):,} cards:"]
        blocks.append([*heading, *aligned([["speed", "verdict", "card", "model"], *shown])])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _explained(standing: Standing) -> list[str]:
    member = standing.member
    lines = [
        f"{standing.verdict}  {member.name}" + f" ({member.model})" * bool(member.model),
        f"  {standing.reason}",
        f"  Likely cause: {'; '.join(standing.causes)}",
    ]
    if command := command_for(member):
        where = "" if ALLOCATION_KEY in member.context or not member.host else f", on {member.host}"
        lines.append(f"  To measure it again{where}: {command}")
    return lines


def model_table(fleet: Fleet) -> list[list[str]]:
    """With a heading. Generations are compared by their median cards."""
    models = [model for model in fleet.models if model.name and model.median]
    rows = [["model", "cards", "90% have a speed of", "slow from", "median card", "its speed-up"]]
    for model in models:
        spread = "{:.3f} to {:.3f}".format(*np.percentile(model.speeds, [5, 95])) if model.speeds else ""
        bar = "" if math.isnan(model.bar) else f"{model.bar:+.1%} time"
        median = model.median.member.name if model.median else ""
        rows.append([model.name, f"{len(model.standings):,}", spread, bar, median, _speed_up(model, models[0])])
    return rows if len(models) > 1 else [row[:-1] for row in rows]


def _speed_up(model: Model, first: Model) -> str:
    """On cuFFT where both ran it, as in the report."""
    common = [case for case in first.seconds if case in model.seconds]
    cases = [case for case in common if case[1].endswith("/cufft")] or common
    return factor(stats.gmean([first.seconds[case] / model.seconds[case] for case in cases])) if cases else ""


def as_json(fleet: Fleet) -> str:
    heading = {"title": fleet.title, "status": fleet.status, "threshold": fleet.threshold}
    # A card to a line, for grep.
    cards = ",\n".join(json.dumps(_facts(one)) for one in fleet.standings)
    return json.dumps(heading, indent=1).removesuffix("\n}") + f',\n "cards": [\n{cards}\n]}}\n'


def _facts(standing: Standing) -> dict[str, object]:
    member = standing.member
    return {
        "uuid": member.uuid or None,
        "host": member.host or None,
        "model": member.model or None,
        "speed": None if math.isnan(standing.speed) else round(standing.speed, 6),
        "verdict": standing.verdict,
        "pci_address": member.text("pci_address") or None,
        "reason": standing.reason,
        "causes": standing.causes,
        "command": (standing.verdict != "ok" and command_for(member)) or None,
    }


def as_comparison(title: str, threshold: float, standings: list[Standing]) -> Comparison:
    """With a card in the place of each case."""
    rows = [
        {
            "name": f"card {one.member.name}",
            "verdict": "skipped" if one.lacks_peers else _AS_A_CASE[one.verdict],
            "ratio": 1 / one.speed,
            "reason": ". Likely cause: ".join([one.reason, *["; ".join(one.causes)] * bool(one.causes)]),
        }
        for one in standings
    ]
    unused = dict.fromkeys(["base", "new", "base_runs", "new_runs", "runs_needed"], math.nan)
    cases = pd.DataFrame(rows).assign(metric="peers", **unused)
    notes = [f"{counted(len(rows), 'card')}, each against the median card of its model."]
    return Comparison(title, Gate(threshold), cases, notes=notes)
