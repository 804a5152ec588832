"""Reads a table with named columns, however a spreadsheet saved it."""

import csv
from dataclasses import dataclass
from itertools import product

from fftlab.errors import ForeignFileError, InputError

MAX_LINES_ABOVE_HEADER = 100

# A heading in quotes may hold line breaks.
_MAX_HEADER_LINES = 20


@dataclass(frozen=True)
class CsvTable:
    """`rows` are by the number of their line, and a row's cells by their heading in lower case."""

    lines_above: list[str]
    separator: str
    rows: dict[int, dict[str, str]]


def read_csv_table(text: str, columns: list[str], what: str, optional: str = "") -> CsvTable:
    """Further columns are kept, and the `optional` one of `columns` may be absent. `what` is the kind of file."""
    lines = text.splitlines(keepends=True)
    start, end, separator, header = _find_header(lines, columns, what, optional)
    # Columns without a heading may follow.
    needed = max(place for place, heading in enumerate(header, start=1) if heading)
    reader = csv.reader(lines[end:], delimiter=separator, skipinitialspace=True)
    try:
        rows = [(end + reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    except csv.Error as error:
        raise InputError(f"line {end + reader.line_num}: {error}") from error
    for number, cells in rows:
        if len(cells) < needed or "".join(cells[len(header) :]).strip():
            counts = f"it has {len(cells)} cells, and the header has {needed}"
            raise InputError(f"line {number}: truncated or damaged: {counts}")
    named = {number: dict(zip(header, map(str.strip, cells), strict=False)) for number, cells in rows}
    return CsvTable(lines[:start], separator, named)


def _find_header(lines: list[str], columns: list[str], what: str, optional: str) -> tuple[int, int, str, list[str]]:
    """Its first line, the line after it, its separator and its headings."""
    for start, separator in product(range(min(len(lines), MAX_LINES_ABOVE_HEADER + 1)), ",;\t|"):
        reader = csv.reader(lines[start : start + _MAX_HEADER_LINES], delimiter=separator, skipinitialspace=True)
        try:
            header = [cell.strip().strip('"').strip().lower() for cell in next(reader)]
        except csv.Error:
            continue
        if len(set(columns) & set(header)) < max(2, len(columns) // 2):
            continue
        for column in columns:
            if header.count(column) != 1 and (column in header or column != optional):
                raise InputError(f'line {start + 1}: the header of {what} needs exactly one column "{column}"')
        return start, start + reader.line_num, separator, header
    raise ForeignFileError(
        f"not {what}: no header with {', '.join(columns)} in the first {MAX_LINES_ABOVE_HEADER} lines"
    )
