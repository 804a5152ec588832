"""The one loader: a result file becomes its context and a table of cases."""

import math
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fftlab.cases import Reading, tabulate
from fftlab.errors import ForeignFileError, InputError
from fftlab.files import naming, read_bytes, read_json
from fftlab.gearshifft import read_table
from fftlab.google_benchmark import Context, read_document

_TABLE_SUFFIXES = (".csv", ".tsv")
_FORMATS = (
    "fftlab reads the JSON of cufft_bench and Google Benchmark (--benchmark_out), "
    "and gearshifft's CSV under a name that ends in .csv or .tsv"
)


@dataclass(frozen=True)
class Result:
    path: Path
    context: Context
    cases: pd.DataFrame

    @property
    def complete(self) -> bool:
        return self.context.get("complete") is not False

    @property
    def on_cpu(self) -> bool:
        return self.context.get("device") == "cpu"

    def fact(self, key: str) -> float:
        """A positive number of the context, or NaN."""
        value = self.context.get(key)
        return value if isinstance(value, float) and 0 < value < math.inf else math.nan


def load(path: Path) -> Result:
    context, readings = read(path)
    with naming(path):
        return Result(path, context, tabulate(readings))


def read(path: Path) -> tuple[Context, list[Reading]]:
    """Without the table, which costs far more than the reading."""
    try:
        with naming(path):
            if _unpacked_name(path).endswith(_TABLE_SUFFIXES):
                return read_table(read_bytes(path).decode("utf-8-sig"))
            return read_document(read_json(path))
    except InputError as error:
        if isinstance(error.__cause__, ForeignFileError):
            raise ForeignFileError(f"{error}. {_FORMATS}") from error
        raise


def is_named_as_result(path: Path) -> bool:
    return _unpacked_name(path).endswith((".json", *_TABLE_SUFFIXES))


def _unpacked_name(path: Path) -> str:
    return path.name.lower().removesuffix(".gz")
