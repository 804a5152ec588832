"""The one loader: a result file becomes its context and a table of cases."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fftlab.errors import InputError
from fftlab.json_file import read_json
from fftlab.rows import tabulate
from fftlab.text import printable

SCHEMA_VERSION = "1"


@dataclass(frozen=True)
class Result:
    path: Path
    context: dict[str, str | float | bool]
    cases: pd.DataFrame

    @property
    def complete(self) -> bool:
        return self.context.get("complete") is not False

    @property
    def on_cpu(self) -> bool:
        return self.context.get("device") == "cpu"


def load(path: Path) -> Result:
    try:
        match read_json(path):
            case {"context": dict(context), "benchmarks": list(rows)}:
                facts = {key: value for key, value in context.items() if isinstance(value, str | float | bool)}
                _check_schema(facts.get("schema_version", SCHEMA_VERSION))
                return Result(path, facts, tabulate(rows))
            case _:
                raise InputError('not a Google Benchmark result: it needs a "context" object and a "benchmarks" list')
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _check_schema(version: object) -> None:
    if version not in (SCHEMA_VERSION, float(SCHEMA_VERSION)):
        raise InputError(
            f"schema_version is {printable(version)}, and this fftlab reads {SCHEMA_VERSION}: "
            "use the fftlab of the version that wrote the file"
        )
