"""Reads files within limits, and writes them whole or not at all."""

import gzip
import json
import os
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fftlab.errors import ForeignFileError, InputError

MAX_MEBIBYTES = 256


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Puts the place, such as a file or a row, before the message of an InputError or of the system's error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    except OSError as error:
        raise InputError(f"{place}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(
            f"{place}: not UTF-8 text: save it as that, or if it is gzipped, end its name in .gz"
        ) from error


def read_bytes(path: Path) -> bytes:
    limit = MAX_MEBIBYTES * 2**20
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"truncated or damaged gzip file: {error}") from error
    if len(data) > limit:
        raise InputError(f"larger than the limit of {MAX_MEBIBYTES} MiB")
    if not data or data.isspace():
        raise InputError("the file is empty")
    return data


def read_json(path: Path) -> object:
    return parse_json(read_bytes(path))


def parse_json(text: str | bytes) -> object:
    try:
        # As floats, integers of any length cannot overflow later.
        return json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        if not error.doc.lstrip().startswith("{") or error.msg == "Extra data":
            raise ForeignFileError("not one JSON object") from error
        raise InputError(f"truncated, or not JSON: {error}") from error
    except RecursionError as error:
        raise InputError("nested too deeply: a result file has 4 levels") from error


def write_text(path: Path, text: str) -> None:
    """Gzips where the name ends in .gz."""
    write_bytes(path, gzip.compress(text.encode(), mtime=0) if path.suffix == ".gz" else text.encode())


def write_bytes(path: Path, data: bytes) -> None:
    """A device or a pipe, such as /dev/stdout, is written in place, for as long as it has a reader."""
    with naming(f"cannot write {path}"):
        if path.is_symlink() or (path.exists() and not path.is_file()):
            with suppress(BrokenPipeError):
                path.write_bytes(data)
            return
        draft = path.with_name(f".{uuid.uuid4().hex}")
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def require_writable(path: Path) -> None:
    """Before long work, and without touching what is there."""
    with naming(f"cannot write {path}"):
        if path.is_dir():
            raise InputError("it is a folder")
        if path.is_file() or not path.exists():
            tempfile.TemporaryFile(dir=path.resolve().parent).close()


def refuse_overwriting(inputs: list[Path], outputs: list[Path]) -> None:
    resolved = {path.resolve() for path in inputs}
    for number, path in enumerate(outputs):
        if (path.is_file() or not path.exists()) and path.resolve() in map(Path.resolve, outputs[:number]):
            raise InputError(f"{path} is named for two outputs; give each its own file")
        if path.resolve() in resolved:
            raise InputError(f"{path} is one of the results to compare, and would be overwritten")
