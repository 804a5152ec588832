"""Text and numbers from a result or a suite, made fit for a terminal, a page or a file's name."""

import math
import re
import textwrap

MAX_CHARACTERS = 80

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LONGEST_PLAIN_POWER = 4096


def printable(value: object, limit: int = MAX_CHARACTERS) -> str:
    """One short line without control characters, which a terminal obeys and XML forbids."""
    text = str(value)
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    return "".join(character if character.isprintable() else " " for character in text)


def file_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", text)[:MAX_CHARACTERS].strip("-") or "unnamed"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    scale, unit = next((pair for pair in ((1, "s"), (1e-3, "ms"), (1e-6, "us")) if seconds >= pair[0]), (1e-9, "ns"))
    return f"{seconds / scale:.4g} {unit}"


def count_label(count: float) -> str:
    """2048, 10007 or 2²⁰."""
    exponent = math.log2(count)
    if count > _LONGEST_PLAIN_POWER and exponent.is_integer():
        return "2" + f"{exponent:.0f}".translate(_SUPERSCRIPTS)
    return f"{count:.0f}"


def size_label(size: str) -> str:
    return "x".join(count_label(float(axis)) for axis in size.split("x"))


def bytes_label(count: float) -> str:
    units = ["B", "KiB", "MiB", "GiB", "TiB"]
    # A batch that fills 1 GiB with an odd length falls just short of it.
    power = min(int(math.log(max(count, 1) * 1.001, 1024)), len(units) - 1)
    return f"{float(f'{count / 1024**power:.3g}'):g} {units[power]}"


def aligned(rows: list[list[str]]) -> list[str]:
    """The lines of a table."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some_of(names: list[str], limit: int) -> str:
    more = len(names) - limit
    return listed([*(printable(name, 200) for name in names[:limit]), *[f"{more:,} more"] * (more > 0)])


def factor(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:.2g}"


def wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, 120, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
