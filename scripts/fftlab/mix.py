"""A mix: how often a program calls each transform. It is a table with the columns name and calls, or a recording."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fftlab.case_name import problem_name
from fftlab.csv_table import read_csv_table
from fftlab.errors import InputError
from fftlab.files import naming, parse_json, read_bytes
from fftlab.text import counted, duration, printable, some_of

RECORDING_FORMAT = 1
MAX_PROBLEMS = 2**18  # all that a ledger holds, so that every recording can be read
MAX_CALLS = 2**53

_MAX_NAMED = 3
_DECIMAL_MARKS = {",": ".", ";": ","}
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([,.' \u2019\u00a0\u202f])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[,.]00?)?")


@dataclass(frozen=True)
class Mix:
    """A problem is a case's name without its back end. `places` has the file and line where each first stands."""

    calls: dict[str, int]  # of those that have any
    places: dict[str, str]
    recorded: list[dict[str, Any]]  # the cases of recordings, with all their keys
    caveats: list[str]  # on what the calls leave out


def load_mix(paths: list[Path]) -> Mix:
    """The calls of the files add up. Some may have none, as a rank without transforms records."""
    calls = Counter[str]()
    places: dict[str, str] = {}
    recorded: list[dict[str, Any]] = []
    caveats = []
    for path in paths:
        with naming(path):
            text = read_bytes(path).decode("utf-8-sig")
            document = parse_json(text) if text.lstrip().startswith("{") else None
            for place, name, count in _tabulated(text) if document is None else _recorded(document):
                with naming(place):
                    calls[problem := problem_name(name)] += count
                places.setdefault(problem, f"{path}: {place}")
                if len(calls) > MAX_PROBLEMS:
                    raise InputError(f"more than the limit of {MAX_PROBLEMS:,} cases")
        if isinstance(document, dict):
            recorded += document["cases"]
            caveats += [f"{printable(path.name)}: {caveat}." for caveat in _caveats(document)]
    if not calls.total():
        files = some_of([str(path) for path in paths], _MAX_NAMED)
        raise InputError(" ".join([f"{files}: the mix has no calls.", *caveats[:_MAX_NAMED]]))
    return Mix(dict(+calls), places, recorded, caveats)


def amount(case: object, key: str) -> float:
    """An optional number of a recorded case, or 0."""
    value = case.get(key) if isinstance(case, dict) else None
    return value if isinstance(value, float) and 0 < value < math.inf else 0.0


def _caveats(recording: dict[str, Any]) -> list[str]:
    def total(group: str, key: str) -> float:
        cases = recording.get(group)
        return sum(min(amount(case, key), MAX_CALLS) for case in cases) if isinstance(cases, list) else 0

    caveats = []
    if calls := int(total("not_replayable", "calls")):
        time = f" ({duration(seconds)})" if (seconds := total("not_replayable", "gpu_seconds")) else ""
        caveats.append(f"these times leave out {counted(calls, 'call')}{time} that cannot be replayed")
    if calls := int(total("cases", "captured_calls")):
        caveats.append(f"{counted(calls, 'call')} in graphs count once each, however often the graphs ran")
    if ranks := int(min(amount(recording, "lacking_ranks"), MAX_CALLS)):
        caveats.append(f"it has no calls from {counted(ranks, 'rank')} of the program")
    if recording.get("complete") is False:
        caveats.append("the program failed or had not ended, so calls may be missing")
    return caveats


def _recorded(document: object) -> Iterator[tuple[str, str, int]]:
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
        # The separator tells the country, and so its decimal mark. Without that, a whole count still rules out 1,250.
        mark, decimal = grouped[2], _DECIMAL_MARKS.get(separator)
        may_be_decimal = mark == decimal or (decimal is None and cell.endswith("000"))
        if may_be_decimal and re.fullmatch("[0-9]+[,.][0-9]{3}", cell):
            raise InputError(f'calls is "{cell}", which may be units or thousands; write it in digits alone')
        return float(grouped[1].replace(mark, ""))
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
