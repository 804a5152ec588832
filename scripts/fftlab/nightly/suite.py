"""A suite: what to measure, where, and what to hold it to."""

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import naming, read_bytes
from fftlab.gate import Gate
from fftlab.installation import default_program
from fftlab.mix import load_mix
from fftlab.modes import MODES
from fftlab.nightly.suite_file import SlurmTable, SweepTable, TargetTable, validate_suite
from fftlab.text import printable

MAX_KIBIBYTES = 32
SHIPPED_SUITES = {Path(name): Path(__file__).with_name(f"{name}.toml") for name in ("default", "fleet")}

SbatchOptions = dict[str, str | int | bool]


@dataclass(frozen=True)
class SlurmSettings:
    targets: list[TargetTable]
    shards: int
    max_jobs: int
    wait_minutes: float
    options: SbatchOptions


@dataclass(frozen=True)
class Suite:
    """A sweep is a list of cufft_bench's flags."""

    path: Path
    program: Path
    plugins: list[Path]
    environment: dict[str, str]
    devices: list[str]
    modes: dict[str, str]
    sweeps: list[list[str]]
    runs: int
    timeout_seconds: int
    gate: Gate
    baseline_per_card: bool
    slurm: SlurmSettings

    def using(self, program: Path | None, plugins: list[Path] | None) -> "Suite":
        """With the choices of a command line, where it makes them."""
        files = [file.absolute() for file in plugins or self.plugins]
        return replace(self, program=(program or self.program).absolute(), plugins=files)


def load_suite(path: Path) -> Suite:
    """Of a TOML file, or of a recording, which is one sweep with every key at its default."""
    is_recording = path.suffix.lower() == ".json"
    if is_recording:
        load_mix([path])
    with naming(path):
        table = validate_suite({"sweep": {"cases": str(path.absolute())}} if is_recording else _read_toml(path))
        if not table.sweep:
            raise InputError('a suite needs at least one [[sweep]], with a line such as sizes = "2^8..2^20"')
    folder = path.absolute().parent
    return Suite(
        path=path,
        program=folder / Path(table.program).expanduser() if table.program else default_program(),
        plugins=[folder / Path(plugin).expanduser() for plugin in table.plugins],
        environment=table.environment,
        devices=table.devices,
        modes={mode: getattr(table, mode) for mode in MODES},
        sweeps=[_flags(sweep, folder) for sweep in table.sweep],
        runs=table.runs,
        timeout_seconds=table.timeout_seconds,
        gate=Gate(table.threshold, table.plan_threshold, table.allowance),
        baseline_per_card=table.baseline_per == "card",
        slurm=_slurm_settings(table.slurm),
    )


def _read_toml(path: Path) -> dict[str, object]:
    data = read_bytes(path)
    if len(data) > MAX_KIBIBYTES * 2**10:
        raise InputError(f"larger than a suite's limit of {MAX_KIBIBYTES} KiB")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError("not UTF-8 text, which TOML must be") from error
    except ValueError as error:
        raise InputError(f"truncated, or not TOML: {printable(error, 200)}") from error
    except RecursionError as error:
        raise InputError("nested too deeply: a suite has 3 levels") from error


def _flags(sweep: SweepTable, folder: Path) -> list[str]:
    flags = {key: ",".join(values) for key, values in sweep if isinstance(values, list)}
    flags["cases"] = sweep.cases and str(folder / Path(sweep.cases).expanduser())
    flags |= {"benchmark_filter": sweep.filter, "benchmark_min_time": sweep.min_time}
    flags |= {key: "true" for key, value in sweep if value is True}
    return [f"--{flag}={setting}" for flag, setting in flags.items() if setting]


def _slurm_settings(table: SlurmTable) -> SlurmSettings:
    options: SbatchOptions = {
        "time": table.minutes,
        "account": table.account,
        "qos": table.qos,
        "mem": table.memory,
        "exclusive": table.exclusive,
        **table.options,
    }
    return SlurmSettings(
        targets=table.target,
        shards=table.shards,
        max_jobs=table.max_jobs,
        wait_minutes=table.wait_minutes,
        options={option: setting for option, setting in options.items() if setting},
    )
