"""What differs between two sides besides the times, and whether they can be compared at all."""

import pandas as pd

from fftlab.compare.blame import NOTABLE_CHANGE
from fftlab.compare.verdicts import all_rows
from fftlab.errors import InputError
from fftlab.modes import MODES
from fftlab.result import Result
from fftlab.text import counted, printable

# Of the keys that fftlab adds to the context of a run that it made.
SUITE_PREFIX = "suite "

_PLUGIN_PREFIX = "plugin_"
_FACTS = {
    "device_name": "device",
    "driver_version": "driver",
    "cuda_driver_version": "CUDA driver",
    "cuda_runtime_version": "CUDA runtime",
    "cufft_version": "cuFFT",
    "cufft_library": "cuFFT library",
    "fftw_version": "FFTW",
    "fftw_threads": "FFTW's threads",
    "fftw_plan_flags": "FFTW's planning",
    "commit": "commit",
    "executable": "program",
    "cuda_compiler": "CUDA compiler",
    "host_compiler": "host compiler",
    "cuda_architectures": "CUDA architectures",
    "build_type": "build type",
    "library_version": "Google Benchmark",
    "sm_clock_mhz": "rated SM clock, MHz",
    "memory_clock_mhz": "rated memory clock, MHz",
    "ecc": "ECC",
    "gpu_uuid": "card",
    "host_name": "host",
}
_MAX_VALUES_SHOWN = 4
_MAX_ROUTES_SHOWN = 10


def refuse_different_modes(runs: list[Result]) -> None:
    for mode in MODES:
        recorded = [run for run in runs if mode in run.context]
        for run in recorded:
            if run.context[mode] != recorded[0].context[mode]:
                pair = " and ".join(
                    f"{one.path} has --{mode}={printable(one.context[mode])}" for one in (recorded[0], run)
                )
                raise InputError(f"times of different {mode} modes cannot be compared: {pair}")


def warnings(base: list[Result], new: list[Result]) -> list[str]:
    found = []
    if len(_values(base + new, "device_name")) > 1:
        found.append(f"different GPUs are compared: {_change(base, new, 'device_name')}")
    if len({"timing" in run.context for run in base + new}) > 1:
        found.append("some runs don't record their timing mode, so they may have been timed in another way")
    found += [f"{run.path} was cut short" for run in base + new if not run.complete]
    return found


def what_else_changed(base: list[Result], new: list[Result], regressed: "pd.Series[str]") -> list[str]:
    of_plugins = sorted({key for run in base + new for key in run.context if key.startswith(_PLUGIN_PREFIX)})
    found = [
        f"{label}: {_change(base, new, key)}"
        for key, label in (_FACTS | {key: printable(key, 100) for key in of_plugins}).items()
        if _values(base, key) != _values(new, key)
    ]
    before, after = all_rows(base), all_rows(new)
    clocks = [rows["sm_clock_mhz"].median() for rows in (before, after)]
    if abs(clocks[1] / max(clocks[0], 1) - 1) >= NOTABLE_CHANGE:
        found.append(f"SM clock under load: {clocks[0]:.0f} -> {clocks[1]:.0f} MHz")
    for label, was, is_now in (
        ("throttled", before["throttling"] != "", after["throttling"] != ""),
        ("shared the card with another process", before["other_processes"] > 0, after["other_processes"] > 0),
    ):
        old, now = set(before.loc[was, "name"]), set(after.loc[is_now, "name"])
        if old or now:
            among = f", {len(now & set(regressed))} of them regressed" if len(regressed) else ""
            found.append(f"{label}: {len(old)} -> {counted(len(now), 'case')}{among}")
    return found + _suite_changes(base, new) + _route_changes(before, after, regressed)


def _values(runs: list[Result], key: str) -> list[str]:
    values = (run.context[key] for run in runs if key in run.context)
    return sorted({f"{value:g}" if isinstance(value, float) else printable(value, 1000) for value in values})


def _change(base: list[Result], new: list[Result], key: str, absent: str = "not recorded") -> str:
    def listed(values: list[str]) -> str:
        more = ["…"] if len(values) > _MAX_VALUES_SHOWN else []
        return ", ".join(values[:_MAX_VALUES_SHOWN] + more) or absent

    return f"{listed(_values(base, key))} -> {listed(_values(new, key))}"


def _suite_changes(base: list[Result], new: list[Result]) -> list[str]:
    """Only where fftlab ran both sides, and recorded how."""
    keys = [{key for run in runs for key in run.context if key.startswith(SUITE_PREFIX)} for runs in (base, new)]
    return [
        f"{printable(key)}: {_change(base, new, key, 'not set')}"
        for key in sorted(keys[0] | keys[1])
        if all(keys) and _values(base, key) != _values(new, key)
    ]


def _route_changes(before: pd.DataFrame, after: pd.DataFrame, regressed: "pd.Series[str]") -> list[str]:
    """The regressed cases first."""
    old, now = (rows[rows["route"] != ""].groupby("name")["route"].agg(set).to_dict() for rows in (before, after))
    changed = [
        name for name in dict.fromkeys([*regressed, *now]) if name in old and old[name] != now.get(name, old[name])
    ]
    lines = [
        f"route of {name}: {' or '.join(sorted(old[name]))} -> {' or '.join(sorted(now[name]))}"
        for name in changed[:_MAX_ROUTES_SHOWN]
    ]
    if more := len(changed) - len(lines):
        lines.append(f"route of {counted(more, 'more case')}")
    return lines
