"""The suite file: what to measure, where, and what to hold it to."""

import importlib.metadata
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import naming, read_bytes
from fftlab.gate import Gate, parse_percent
from fftlab.nightly.toml_table import boolean, count, each, one_of, positive, reading, text
from fftlab.text import printable

SUITE_FORMAT = 1
MAX_KIBIBYTES = 32
MAX_RUNS = 50
ALL_DEVICES = "all"
# The first of each is the default.
MODES = {"timing": ["device", "graph", "stream", "host"], "cache": ["hot", "cold"]}
DEFAULT_SUITE = Path(__file__).with_name("default.toml")

_AXES = [
    "sizes",
    "sweep",
    "batches",
    "bytes",
    "families",
    "backends",
    "precisions",
    "directions",
    "placements",
    "layouts",
]
_WEEK_IN_MINUTES = 7 * 24 * 60


@dataclass(frozen=True)
class SlurmSettings:
    """A target holds partition, constraint and gpu, where given. `options` are sbatch's."""

    targets: list[dict[str, str]]
    shards: int
    wait_minutes: float
    options: dict[str, str | int | bool]


@dataclass(frozen=True)
class Suite:
    """A sweep is a list of cufft_bench's flags."""

    path: Path
    program: Path
    environment: dict[str, str]
    devices: list[str]
    modes: dict[str, str]
    sweeps: list[list[str]]
    runs: int
    timeout_seconds: int
    gate: Gate
    baseline_per_card: bool
    slurm: SlurmSettings


def default_program() -> Path:
    """The checkout's link, or the program that was installed with this package."""
    packages = Path(__file__).resolve().parents[2]
    if packages.name == "scripts":
        return packages.parent / "cufft_bench"
    installed = importlib.metadata.files("cufft_bench") or []
    return next(Path(file.locate()).resolve() for file in installed if file.name == "cufft_bench")


def load_suite(path: Path) -> Suite:
    with naming(path), reading(_read_toml(path)) as top:
        top.get("format", _check_format, None)
        program = top.get("program", text, "")
        suite = Suite(
            path=path,
            program=path.absolute().parent / Path(program).expanduser() if program else default_program(),
            environment=top.get("environment", _environment, {}),
            devices=top.get("devices", parse_devices, ["0"]),
            modes={mode: top.get(mode, one_of(*words), words[0]) for mode, words in MODES.items()},
            sweeps=top.get("sweep", each(_sweep, 100), []),
            runs=top.get("runs", count(MAX_RUNS), 5),
            timeout_seconds=top.get("timeout_seconds", count(86_400), 60),
            gate=Gate(
                top.get("threshold", parse_percent, Gate.threshold),
                top.get("plan_threshold", parse_percent, None),
                top.get("allowance", parse_percent, None),
            ),
            baseline_per_card=top.get("baseline_per", one_of("model", "card"), "model") == "card",
            slurm=top.get("slurm", _slurm, _slurm({})),
        )
    if not suite.sweeps:
        raise InputError(f'{path}: a suite needs at least one [[sweep]], with a line such as sizes = "2^8..2^20"')
    return suite


def parse_devices(value: object) -> list[str]:
    devices = [part.strip().lower() for item in each(text, 64)(value) for part in item.split(",")]
    if devices != [ALL_DEVICES] and not all(re.fullmatch("cpu|0|[1-9][0-9]{0,2}", device) for device in devices):
        raise InputError(f'{printable(value)} is not a list of CUDA ordinals, "{ALL_DEVICES}" or "cpu"')
    return sorted(set(devices))


def _read_toml(path: Path) -> object:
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


def _check_format(value: object) -> None:
    if text(value) != str(SUITE_FORMAT):
        raise InputError(f"it is {printable(value)}, and this fftlab reads {SUITE_FORMAT}: use a newer fftlab")


def _environment(value: object) -> dict[str, str]:
    if not isinstance(value, dict) or not all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in value):
        raise InputError("not a table of variables, whose names hold letters, digits and _")
    return {name: text(setting) for name, setting in value.items()}


def _sweep(value: object) -> list[str]:
    with reading(value) as table:
        flags = {axis: ",".join(table.get(axis, each(text, 10_000), [])) for axis in _AXES}
        flags |= {f"benchmark_{key}": table.get(key, text, "") for key in ("filter", "min_time")}
        flags |= {key: "true" for key in ("energy", "whole_cost") if table.get(key, boolean, False)}
    return [f"--{flag}={setting}" for flag, setting in flags.items() if setting]


def _slurm(value: object) -> SlurmSettings:
    with reading(value) as table:
        options: dict[str, str | int | bool] = {
            "time": table.get("minutes", count(_WEEK_IN_MINUTES), 60),
            "account": table.get("account", _slurm_word, ""),
            "qos": table.get("qos", _slurm_word, ""),
            "mem": table.get("memory", _slurm_word, ""),
            "exclusive": table.get("exclusive", boolean, False),
        }
        targets: list[dict[str, str]] = table.get("target", each(_target, 64), [{}])
        if any(targets.count(target) > 1 for target in targets):
            raise InputError("two targets are the same")
        return SlurmSettings(
            targets=targets,
            shards=table.get("shards", count(100), 1),
            wait_minutes=table.get("wait_minutes", positive(_WEEK_IN_MINUTES), 360.0),
            options={option: setting for option, setting in options.items() if setting},
        )


def _target(value: object) -> dict[str, str]:
    with reading(value) as table:
        return {key: word for key in ("partition", "constraint", "gpu") if (word := table.get(key, _slurm_word, ""))}


def _slurm_word(value: object) -> str:
    """It goes into a job script."""
    if not re.fullmatch(r"[\w.,:&|*()\[\]+-]{1,200}", word := text(value), re.ASCII):
        raise InputError(f'"{printable(word)}" is not a name or a constraint that Slurm knows how to read')
    return word
