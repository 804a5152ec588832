"""What differs between two sides besides the times, and whether they can be compared at all."""

import pandas as pd

from fftlab.compare.verdicts import all_rows
from fftlab.errors import InputError
from fftlab.result import Result
from fftlab.text import counted, printable

MODES = ["timing", "cache"]

_FACTS = {
    "device_name": "device",
    "driver_version": "driver",
    "cuda_driver_version": "CUDA driver",
    "cuda_runtime_version": "CUDA runtime",
    "cufft_version": "cuFFT",
    "cufft_library": "cuFFT library",
    "fftw_version": "FFTW",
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
_NOTABLE_CHANGE = 0.02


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
    found = [
        f"{label}: {_change(base, new, key)}"
        for key, label in _FACTS.items()
        if _values(base, key) != _values(new, key)
    ]
    before, after = all_rows(base), all_rows(new)
    clocks = [rows["sm_clock_mhz"].median() for rows in (before, after)]
    if abs(clocks[1] / max(clocks[0], 1) - 1) >= _NOTABLE_CHANGE:
        found.append(f"SM clock under load: {clocks[0]:.0f} -> {clocks[1]:.0f} MHz")
    for label, was, is_now in (
        ("throttled", before["throttling"] != "", after["throttling"] != ""),
        ("shared the card with another process", before["other_processes"] > 0, after["other_processes"] > 0),
    ):
        old, now = set(before.loc[was, "name"]), set(after.loc[is_now, "name"])
        if old or now:
            among = f", {len(now & set(regressed))} of them regressed" if len(regressed) else ""
            found.append(f"{label}: {len(old)} -> {counted(len(now), 'case')}{among}")
    return found + _copy_bandwidth(base, new) + _copies_beside(regressed, before, after)


def _values(runs: list[Result], key: str) -> list[str]:
    values = (run.context[key] for run in runs if key in run.context)
    return sorted({f"{value:g}" if isinstance(value, float) else printable(value, 200) for value in values})


def _change(base: list[Result], new: list[Result], key: str) -> str:
    def listed(values: list[str]) -> str:
        more = ["…"] if len(values) > _MAX_VALUES_SHOWN else []
        return ", ".join(values[:_MAX_VALUES_SHOWN] + more) or "not recorded"

    return f"{listed(_values(base, key))} -> {listed(_values(new, key))}"


def _copy_bandwidth(base: list[Result], new: list[Result]) -> list[str]:
    def gigabytes_per_second(runs: list[Result]) -> float:
        rates = [run.context.get("copy_bytes_per_second") for run in runs]
        return pd.Series([rate for rate in rates if isinstance(rate, float)], dtype=float).median() / 1e9

    old, now = gigabytes_per_second(base), gigabytes_per_second(new)
    if not (old > 0 and now > 0):
        return []
    slowdown = old / now - 1
    meaning = "the copy held steady"
    if abs(slowdown) >= _NOTABLE_CHANGE:
        meaning = f"the copy itself {'slowed' if slowdown > 0 else 'sped up'}, which points at the machine"
    return [f"copy bandwidth: {old:,.1f} -> {now:,.1f} GB/s ({now / old - 1:+.1%}): {meaning}"]


def _copies_beside(regressed: "pd.Series[str]", before: pd.DataFrame, after: pd.DataFrame) -> list[str]:
    """Each case is timed beside a copy of its own bytes, which also sees a disturbance that came and went."""
    old, now = (
        rows[rows["name"].isin(regressed) & (rows["copy_ratio"] > 0)]
        .assign(copy=lambda table: table["seconds"] / table["copy_ratio"])
        .groupby("name")[["seconds", "copy"]]
        .median()
        for rows in (before, after)
    )
    growth = (now / old - 1).dropna()
    if growth.empty:
        return []
    with_copy = int((growth["copy"] > growth["seconds"] / 2).sum())
    culprit = "the machine" if 2 * with_copy > len(growth) else "the code or its libraries"
    return [
        f"a copy of the same bytes slowed along with {with_copy} of {counted(len(growth), 'regressed case')}, "
        f"which points at {culprit}"
    ]
