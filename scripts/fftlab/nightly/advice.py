"""What to do about a night, by the cause of each verdict."""

import shlex
from pathlib import Path

from fftlab.cases import LOST
from fftlab.compare.comparison import Comparison
from fftlab.nightly.history import History
from fftlab.nightly.suite import Suite
from fftlab.nightly.sweeps import Sweep
from fftlab.text import counted

_MAX_LOGS_NAMED = 3


def advise_on(comparison: Comparison, suite: Suite, sweeps: list[Sweep], night: Path, logs: list[Path]) -> list[str]:
    """`night` is the folder that it is filed as, and `logs` are within it."""
    cases = comparison.cases
    missing = cases[cases["verdict"] == "missing"]
    statuses = missing["reason"].str.partition(":")[0] if len(missing) else missing["reason"]
    lost, crowded_out = (set(missing.loc[statuses == status, "name"]) for status in (LOST, "out_of_memory"))
    failed, listed = comparison.names("failed"), {name for sweep in sweeps for name in sweep.names}
    no_longer_offered = (set(missing["name"]) & listed) - lost - crowded_out
    slower = (comparison.names("regressed") & listed) - comparison.disturbed
    unsettled = comparison.names("inconclusive") - comparison.disturbed

    def reproduce(names: set[str]) -> str:
        worst = next(name for name in cases["name"] if name in names)
        return f"To reproduce{' the first' * (len(names) > 1)}: {_command_for(worst, suite, sweeps)}"

    advice = []
    if failed:
        advice += [f"{counted(len(failed), 'case')} crashed, hung or gave a wrong result.", reproduce(failed)]
    if lost:
        advice.append(
            f"{counted(len(lost), 'case')} went unmeasured, as a job or process was lost. Run the night again."
        )
    if failed or lost:
        advice += [f"Log: {night / log}" for log in logs[:_MAX_LOGS_NAMED]]
    if crowded_out:
        advice.append(f"{counted(len(crowded_out), 'case')} no longer fit the free memory. Rerun on an idle card.")
    if comparison.disturbed:
        advice.append(
            f"{counted(len(comparison.disturbed), 'case')} slowed while the card was shared, throttled or slow at "
            "copying. Rerun on an idle card."
        )
    if no_longer_offered:
        advice += [f"The program now skips {counted(len(no_longer_offered), 'case')}.", reproduce(no_longer_offered)]
    if slower:
        advice += [f"{counted(len(slower), 'case')} slowed with no sign of a disturbance.", reproduce(slower)]
    if unsettled:
        advice.append(f"{counted(len(unsettled), 'case')} stayed too noisy to judge. Raise the suite's runs.")
    return advice


def may_be_accepted(comparison: Comparison) -> bool:
    """Accepting a disturbed or broken night would hide the next real slowdown, or mend nothing."""
    reasons = comparison.cases.loc[comparison.cases["verdict"] == "missing", "reason"]
    is_spoiled = comparison.disturbed or comparison.names("failed") or reasons.str.startswith((LOST, "out_of")).any()
    is_spoiled = is_spoiled or (comparison.cases["metric"] == "peers").any()
    return not is_spoiled and bool(comparison.names("regressed", "missing", "improved"))


def how_to_accept(history: History, night: Path) -> str:
    command = shlex.join(["fftlab", "accept", "--history", str(history.folder), "--night", night.name])
    return f"To make it the baseline: {command}"


def _command_for(name: str, suite: Suite, sweeps: list[Sweep]) -> str:
    sweep = next(sweep for sweep in sweeps if name in sweep.names)
    variables = [f"{variable}={value}" for variable, value in suite.environment.items()]
    return shlex.join([*["env"] * bool(variables), *variables, str(suite.program), *sweep.filtered(f"^{name}/")])
