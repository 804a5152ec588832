"""The one loader: a result file becomes its context and a table of cases."""

import math
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fftlab.cases import tabulate
from fftlab.errors import ForeignFileError, InputError
from fftlab.files import naming, read_bytes, read_json
from fftlab.gearshifft import read_table
from fftlab.google_benchmark import Context, read_document
from fftlab.text import some_of

MAX_FILES_IN_FOLDER = 1000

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
    with naming(path):
        try:
            if _unpacked_name(path).endswith(_TABLE_SUFFIXES):
                context, readings = read_table(read_bytes(path).decode("utf-8-sig"))
            else:
                context, readings = read_document(read_json(path))
        except ForeignFileError as error:
            raise InputError(f"{error}. {_FORMATS}") from error
        return Result(path, context, tabulate(readings))


def load_runs(path: Path) -> list[Result]:
    """A file, or every result file directly in a folder."""
    with naming(path):
        files = _result_files(path) if path.is_dir() else [path]
    return [load(file) for file in files]


def unread_folders(path: Path) -> list[str]:
    """A sentence on what `load_runs` passes over, if anything."""
    folders = sorted(f"{folder.name}/" for folder in path.glob("[!.]*") if folder.is_dir())
    return [f"Subfolders of {path} were skipped: {some_of(folders, 10)}."] if folders else []


def _result_files(folder: Path) -> list[Path]:
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    files = sorted(path for path in visible if _unpacked_name(path).endswith((".json", *_TABLE_SUFFIXES)))
    if not files:
        raise InputError("the folder holds no .json, .csv or .tsv file, plain or gzipped")
    if len(files) > MAX_FILES_IN_FOLDER:
        raise InputError(f"the folder holds {len(files)} result files, and the limit is {MAX_FILES_IN_FOLDER}")
    return files


def _unpacked_name(path: Path) -> str:
    return path.name.lower().removesuffix(".gz")
