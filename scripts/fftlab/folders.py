"""The results in a folder, at any depth."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fftlab.errors import ForeignFileError, InputError
from fftlab.files import naming
from fftlab.identity import device_of, method_of
from fftlab.result import Result, is_named_as_result, load
from fftlab.text import some_of

MAX_FILES_IN_FOLDER = 1000

_MAX_FILES_NAMED = 6


@dataclass(frozen=True)
class Runs:
    """`left_out` has a sentence for each reason why files are not among the `results`."""

    results: list[Result]
    left_out: list[str]


def result_files(path: Path, apart: Iterable[Path] = (), limit: int = MAX_FILES_IN_FOLDER) -> list[Path]:
    """A file, or those under a folder. Hidden ones are passed over, and so are the folders `apart`."""
    with naming(path):
        if not path.is_dir():
            return [path]
        files = list(islice(_walk(path, {other.resolve() for other in apart if other.is_dir()}), limit + 1))
        if len(files) > limit:
            raise InputError(f"the folder holds more result files than the limit of {limit:,}")
    return files


def load_runs(path: Path, apart: Iterable[Path] = ()) -> Runs:
    """A subfolder's results join those of the folder itself, where they share a device and a method with one."""
    if not (files := result_files(path, apart)):
        raise InputError(f"{path}: the folder holds no .json, .csv or .tsv file, plain or gzipped")
    results = [load(file) for file in files if path in (file, file.parent)]
    kinds = {(device_of(result), method_of(result)) for result in results}
    left_out: dict[str, list[str]] = {}
    for file in files[len(results) :]:
        try:
            result = load(file)
        except ForeignFileError:
            left_out.setdefault("no result", []).append(str(file))
            continue
        if not kinds or (device_of(result), method_of(result)) in kinds:
            results.append(result)
        else:
            left_out.setdefault(f"{device_of(result)} with {method_of(result)}", []).append(str(file))
    if not results:
        raise InputError(f"{path}: none of the folder's files is a result")
    return Runs(results, [f"Left out ({why}): {some_of(names, _MAX_FILES_NAMED)}." for why, names in left_out.items()])


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """A folder's own files come first. `seen` keeps a link from leading in a circle."""
    pending = [folder]
    seen.add(folder.resolve())
    while pending:
        current = pending.pop()
        entries = sorted((entry.name, entry.is_dir()) for entry in os.scandir(current))
        visible = [(current / name, is_folder) for name, is_folder in entries if not name.startswith(".")]
        yield from (path for path, is_folder in visible if not is_folder and is_named_as_result(path))
        for path, is_folder in reversed(visible):
            if is_folder and (real := path.resolve()) not in seen:
                seen.add(real)
                pending.append(path)
