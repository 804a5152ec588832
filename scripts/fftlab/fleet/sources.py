"""The result files that `fftlab fleet` is given: files, folders, nights, or a history."""

from contextlib import suppress
from pathlib import Path

from fftlab.errors import InputError
from fftlab.folders import result_files
from fftlab.nightly.history import BASELINES, RECORD_FILES, RETESTS, History, nights_of
from fftlab.nightly.rounds import round_around

MAX_FILES = 200_000


def last_nights(paths: list[Path]) -> list[Path]:
    """A history stands for its last night, and any other path for itself."""
    return [place for path in paths for place in (_last_night(History(path)) if History(path).exists() else [path])]


def files_under(paths: list[Path]) -> list[Path]:
    """A folder without results stands for itself, so that it is named as a card that was not measured."""
    files: dict[Path, Path] = {}
    for path in paths:
        for file in result_files(path, limit=MAX_FILES) or [path]:
            if file == path or not _is_record(file):
                files.setdefault(file.resolve(), file)
        if len(files) > MAX_FILES:
            raise InputError(f"more result files than the limit of {MAX_FILES:,}")
    # A retest comes after the runs that name its card.
    return sorted(files.values(), key=lambda file: file.parent.name == RETESTS)


def _is_record(file: Path) -> bool:
    """Of a history, or the JSON of an earlier verdict."""
    if file.name in RECORD_FILES or file.parent.name == BASELINES:
        return True
    with suppress(OSError), file.open("rb") as text:
        return text.read(20).startswith(b'{\n "title": ')
    return False


def _last_night(history: History) -> list[Path]:
    if fleets := nights_of(history.fleets):
        return fleets[-1:]
    return [night.folder for nights in history.gpus_with_nights().values() for night in round_around(nights[-1])]
