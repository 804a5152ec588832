"""The keys of a suite file and the values that they take."""

import difflib
import re
from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    ValidationError,
    field_validator,
    model_validator,
)

from fftlab.errors import InputError
from fftlab.gate import Gate, parse_percent
from fftlab.modes import MODES
from fftlab.nightly.history import SLURM
from fftlab.text import printable

SUITE_FORMAT = 1
MAX_RUNS = 50
ALL_DEVICES = "all"

_WEEK_IN_MINUTES = 7 * 24 * 60
# fftlab finds its jobs and their results by these, or has a key of its own for them.
_OWN_SBATCH_OPTIONS = [
    *["job-name", "array", "output", "error", "open-mode", "signal", "wait", "wrap", "parsable", "quiet", "test-only"],
    *["clusters", "nodes", "ntasks", "time", "partition", "constraint", "gres", "account", "qos", "mem", "exclusive"],
]


def _checked(parse: Callable[[Any], object]) -> BeforeValidator:
    def validate(value: object) -> object:
        try:
            return parse(value)
        except InputError as error:
            raise ValueError(error) from error

    return BeforeValidator(validate)


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).isprintable():
        raise InputError(f"{printable(repr(value))} is not one line of text or a number")
    return str(value)


def _entries(limit: int, least: int = 1) -> BeforeValidator:
    """A list, where one value can stand for a list of one."""

    def as_list(value: object) -> list[object]:
        items = value if isinstance(value, list) else [value]
        if not least <= len(items) <= limit:
            raise ValueError(f"it takes {least} to {limit} entries, not {len(items)}")
        return items

    return BeforeValidator(as_list)


def _counting_to(limit: int) -> BeforeValidator:
    def check(value: object) -> object:
        if isinstance(value, bool) or not isinstance(value, int | float) or value not in range(1, limit + 1):
            raise ValueError(f"{printable(repr(value))} is not a whole number from 1 to {limit}")
        return value

    return BeforeValidator(check)


def _one_of(*words: str) -> BeforeValidator:
    def parse(value: object) -> str:
        if (word := _text(value).strip().lower()) not in words:
            raise InputError(f'"{printable(value)}" is not one of {", ".join(words)}')
        return word

    return _checked(parse)


def _slurm_word(word: str, limit: int = 200) -> str:
    """It goes into a job script."""
    if not re.fullmatch(r"[\w.,:&|*()\[\]+@/=%-]+", word, re.ASCII) or len(word) > limit:
        allowed = f"up to {limit:,} letters, digits and .,:&|*()[]+@/=%_- without blanks"
        raise ValueError(f'"{printable(word)}" cannot go into a job script, which takes {allowed}')
    return word


def _node_list(value: object) -> str:
    names = ",".join(map(_text, value if isinstance(value, list) else [value]))
    # Slurm would read a name with a slash as a file, and one with a dash in front as an option.
    if "/" in names or names.startswith("-"):
        raise InputError(f'"{printable(names)}" is not a list of nodes, such as "gpu[01-16],gpu20"')
    return _slurm_word(re.sub(r" *, *", ",", names.strip()), 10_000)


def _sbatch_value(value: object) -> str | bool:
    return value if isinstance(value, bool) else _slurm_word(_text(value))


def parse_devices(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    devices = [part.strip().lower() for item in items for part in _text(item).split(",")]
    are_ordinals = all(re.fullmatch("cpu|0|[1-9][0-9]{0,2}", device) for device in devices)
    if devices != [ALL_DEVICES] and not (are_ordinals and 1 <= len(devices) <= 64):
        raise InputError(f'{printable(value)} is not a list of CUDA ordinals, "{ALL_DEVICES}" or "cpu"')
    return sorted(set(devices))


Text = Annotated[str, _checked(_text)]
Values = Annotated[list[Text], _entries(10_000)]
Percent = Annotated[float, _checked(parse_percent)]
SlurmWord = Annotated[Text, AfterValidator(_slurm_word)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: object) -> object:
        if not isinstance(values, dict):
            raise ValueError("not a table of keys and values")
        for key in (key for key in values if key not in cls.model_fields):
            if key in TargetTable.model_fields:
                raise ValueError(f'"{key}" is a key of a target: write it under [[slurm.target]]')
            near = difflib.get_close_matches(printable(key).lower(), cls.model_fields, n=1)
            hint = f'did you mean "{near[0]}"?' if near else f"the keys here are {', '.join(cls.model_fields)}"
            raise ValueError(f'unknown key "{printable(key)}"; {hint}')
        return values


class SweepTable(_Table):
    """cufft_bench judges the values."""

    sizes: Values = []
    sweep: Values = []
    batches: Values = []
    bytes: Values = []
    families: Values = []
    backends: Values = []
    precisions: Values = []
    directions: Values = []
    placements: Values = []
    layouts: Values = []
    axes: Values = []
    cases: Text = ""
    filter: Text = ""
    min_time: Text = ""
    energy: StrictBool = False
    whole_cost: StrictBool = False


class TargetTable(_Table):
    partition: SlurmWord = ""
    constraint: SlurmWord = ""
    gpu: SlurmWord = ""
    nodelist: Annotated[str, _checked(_node_list)] = ""
    exclude: Annotated[str, _checked(_node_list)] = ""
    every_card: StrictBool = False

    @property
    def label(self) -> str:
        words = [self.partition, self.constraint, self.gpu, self.nodelist, self.exclude and f"without {self.exclude}"]
        return " ".join([SLURM, *filter(None, words)])

    def gres(self, cards: int) -> str:
        return ":".join(filter(None, ["gpu", self.gpu, str(cards)]))


class SlurmTable(_Table):
    target: Annotated[list[TargetTable], _entries(64)] = [TargetTable()]
    shards: Annotated[int, _counting_to(100)] = 1
    max_jobs: Annotated[int, _counting_to(100_000)] = 500
    minutes: Annotated[int, _counting_to(_WEEK_IN_MINUTES)] = 60
    wait_minutes: Annotated[float, Field(strict=True, gt=0, le=_WEEK_IN_MINUTES)] = 360.0
    account: SlurmWord = ""
    qos: SlurmWord = ""
    memory: SlurmWord = ""
    exclusive: StrictBool = False
    options: dict[str, Annotated[str | bool, _checked(_sbatch_value)]] = {}

    @field_validator("options")
    @classmethod
    def _name_options(cls, options: dict[str, str | bool]) -> dict[str, str | bool]:
        named = {key.removeprefix("--").replace("_", "-"): value for key, value in options.items()}
        for key in named:
            if not re.fullmatch("[a-z][a-z-]{1,40}", key):
                raise ValueError(f'"{printable(key)}" is not a long option of sbatch, such as mail-type')
            # sbatch takes any start of an option's name for the whole.
            if any(own.startswith(key) for own in _OWN_SBATCH_OPTIONS):
                raise ValueError(f'"{key}" is set by fftlab, or by another key of [slurm]')
        return named

    @model_validator(mode="after")
    def _refuse_equal_targets(self) -> Self:
        if any(self.target.count(target) > 1 for target in self.target):
            raise ValueError("two targets are the same")
        return self

    @model_validator(mode="after")
    def _refuse_what_cannot_apply(self) -> Self:
        if self.shards > 1 and all(target.every_card for target in self.target):
            raise ValueError("shards cannot apply with every_card, where each card runs every case: remove it")
        counting = [key for key in self.options if key.startswith("gpus")]
        if counting and any(target.every_card for target in self.target):
            raise ValueError(
                f"options: {counting[0]} cannot apply with every_card: choose a type with gpu, or remove it"
            )
        return self


class SuiteTable(_Table):
    format: Text = str(SUITE_FORMAT)
    program: Text = ""
    plugins: Annotated[list[Text], _entries(64, least=0)] = []
    environment: dict[str, Text] = {}
    devices: Annotated[list[str], _checked(parse_devices)] = ["0"]
    timing: Annotated[str, _one_of(*MODES["timing"])] = MODES["timing"][0]
    cache: Annotated[str, _one_of(*MODES["cache"])] = MODES["cache"][0]
    sweep: Annotated[list[SweepTable], _entries(100)] = []
    runs: Annotated[int, _counting_to(MAX_RUNS)] = 5
    timeout_seconds: Annotated[int, _counting_to(86_400)] = 60
    threshold: Percent = Gate.threshold
    plan_threshold: Percent | None = None
    allowance: Percent | None = None
    baseline_per: Annotated[str, _one_of("model", "card")] = "model"
    slurm: SlurmTable = SlurmTable()

    @field_validator("environment")
    @classmethod
    def _check_names(cls, variables: dict[str, str]) -> dict[str, str]:
        if not all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in variables):
            raise ValueError("not a table of variables, whose names hold letters, digits and _")
        return variables


def validate_suite(document: dict[str, object]) -> SuiteTable:
    # First, since a newer format has keys that are unknown here.
    if str(version := document.get("format", SUITE_FORMAT)) != str(SUITE_FORMAT):
        is_newer = isinstance(version, int) and version > SUITE_FORMAT
        advice = "use a newer fftlab" if is_newer else f"write format = {SUITE_FORMAT}"
        raise InputError(f"format: it is {printable(version)}, and this fftlab reads {SUITE_FORMAT}: {advice}")
    try:
        return SuiteTable.model_validate(document)
    except ValidationError as errors:
        error = errors.errors()[0]
        place = [f"entry {step + 1}" if isinstance(step, int) else printable(step) for step in error["loc"]]
        raise InputError(": ".join([*place, error["msg"].removeprefix("Value error, ")])) from errors
