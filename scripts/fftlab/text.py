"""Text from a result or a suite, made fit for a terminal, a page or a file's name."""

import re

MAX_CHARACTERS = 80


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
