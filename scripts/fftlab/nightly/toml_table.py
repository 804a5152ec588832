"""A table of a TOML file, read key by key, so that a wrong value or an unknown key is named."""

import difflib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.text import printable

Value = TypeVar("Value")


class Table:
    def __init__(self, values: dict[str, object]) -> None:
        self._values = values
        self.known: list[str] = []

    def get(self, key: str, parse: Callable[[object], Value], default: Value) -> Value:
        self.known.append(key)
        with naming(key):
            return parse(self._values[key]) if key in self._values else default


@contextmanager
def reading(values: object) -> Iterator[Table]:
    """Refuses, at the end, any key that was not asked for."""
    if not isinstance(values, dict):
        raise InputError("not a table of keys and values")
    table = Table(values)
    yield table
    for key in values:
        if key not in table.known:
            near = difflib.get_close_matches(printable(key).lower(), table.known, n=1)
            hint = f'did you mean "{near[0]}"?' if near else f"the keys here are {', '.join(table.known)}"
            raise InputError(f'unknown key "{printable(key)}"; {hint}')


def each(parse: Callable[[object], Value], limit: int) -> Callable[[object], list[Value]]:
    """A list, where one value can stand for a list of one."""

    def parse_all(value: object) -> list[Value]:
        items = value if isinstance(value, list) else [value]
        if not 1 <= len(items) <= limit:
            raise InputError(f"it takes 1 to {limit} entries, not {len(items)}")
        parsed = []
        for number, item in enumerate(items, start=1):
            with naming(f"entry {number}"):
                parsed.append(parse(item))
        return parsed

    return parse_all


def text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).isprintable():
        raise InputError(f"{printable(repr(value))} is not one line of text or a number")
    return str(value)


def count(limit: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if isinstance(value, bool) or not isinstance(value, int | float) or value not in range(1, limit + 1):
            raise InputError(f"{printable(repr(value))} is not a whole number from 1 to {limit}")
        return int(value)

    return parse


def positive(limit: int) -> Callable[[object], float]:
    def parse(value: object) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= limit:
            raise InputError(f"{printable(repr(value))} is not a number above 0 and up to {limit}")
        return value

    return parse


def one_of(*words: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if (word := text(value).strip().lower()) not in words:
            raise InputError(f'"{printable(value)}" is not one of {", ".join(words)}')
        return word

    return parse


def boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{printable(repr(value))} is neither true nor false")
    return value
