"""Reads a JSON file, plain or gzipped, within limits."""

import gzip
import json
import zlib
from pathlib import Path

from fftlab.errors import InputError

MAX_MEBIBYTES = 256


def read_json(path: Path) -> object:
    limit = MAX_MEBIBYTES * 2**20
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"truncated or damaged gzip file: {error}") from error
    except OSError as error:
        raise InputError(error.strerror) from error

    if len(data) > limit:
        raise InputError(f"larger than the limit of {MAX_MEBIBYTES} MiB")
    if not data or data.isspace():
        raise InputError("the file is empty")
    try:
        # As floats, integers of any length cannot overflow later.
        return json.loads(data, parse_int=float)
    except UnicodeDecodeError as error:
        raise InputError("not UTF-8 text (a gzipped file needs a name that ends in .gz)") from error
    except json.JSONDecodeError as error:
        raise InputError(f"truncated, or not JSON: {error}") from error
    except RecursionError as error:
        raise InputError("nested too deeply: a result file has 4 levels") from error
