"""A mix: how often a program calls each transform. It is a table with the columns name and calls, or a recording."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fftlab.case_name import problem_name
from fftlab.csv_table import read_csv_table
from fftlab.errors import InputError
from fftlab.files import naming, parse_json, read_bytes
from fftlab.text import printable

RECORDING_FORMAT = 1
MAX_PROBLEMS = 10_000
MAX_CALLS = 2**53

_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,.' \u2019\u00a0\u202f])[0-9]{3}(?:\1[0-9]{3})*")


def load_mix(path: Path) -> dict[str, int]:
    """The calls of each problem that has any. A problem is a case's name without its back end."""
    calls: Counter[str] = Counter()
    with naming(path):
        text = read_bytes(path).decode("utf-8-sig")
        for place, name, count in _recorded(text) if text.lstrip().startswith("{") else _tabulated(text):
            with naming(place):
                calls[problem_name(name)] += count
            if len(calls) > MAX_PROBLEMS:
                raise InputError(f"more than the limit of {MAX_PROBLEMS:,} cases")
        if not calls.total():
            raise InputError("the mix has no calls")
    return dict(+calls)


def _recorded(text: str) -> Iterator[tuple[str, str, int]]:
    document = parse_json(text)
    if isinstance(document, dict) and (version := document.get("format", RECORDING_FORMAT)) != RECORDING_FORMAT:
        if not isinstance(version, float):
            raise InputError(f"format is {printable(repr(version))}, not a number")
        raise InputError(f"format is {version:g}, and this fftlab reads {RECORDING_FORMAT}: use a newer fftlab")
    if not isinstance(document, dict) or not isinstance(document.get("cases"), list):
        raise InputError('not a recording: it needs a list of "cases", each with "name" and "calls"')
    for number, case in enumerate(document["cases"], start=1):
        with naming(place := f"case {number}"):
            if not isinstance(case, dict) or not isinstance(case.get("name"), str):
                raise InputError('it has no "name"')
            calls = case.get("calls")
            count = _whole(calls if isinstance(calls, float) else _number(str(calls), ""), calls)
        yield place, case["name"], count


def _tabulated(text: str) -> Iterator[tuple[str, str, int]]:
    table = read_csv_table(text, ["name", "calls"], "a mix")
    for number, row in table.rows.items():
        with naming(place := f"line {number}"):
            count = _whole(_number(row["calls"], table.separator), row["calls"])
        yield place, row["name"], count


def _number(cell: str, separator: str) -> float:
    if grouped := _GROUPED.fullmatch(cell):
        # A count is whole, so only 1,000 and 1.000 could be decimals too. The separator tells the country.
        if re.fullmatch("[0-9]+[,.]000", cell) and (separator, grouped[1]) not in ((",", ","), (";", ".")):
            raise InputError(f'calls is "{cell}", which may be units or thousands; write it in digits alone')
        return float(cell.replace(grouped[1], ""))
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


def _whole(number: float, written: object) -> int:
    if number < 0:
        raise InputError(f"calls is negative: {number:g}")
    if not (number <= MAX_CALLS and number.is_integer()):
        raise InputError(f'calls is "{printable(written)}", not a whole number up to 2^53')
    return int(number)
