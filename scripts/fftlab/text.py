"""Text from a result file, made fit for a terminal or a title."""

MAX_CHARACTERS = 80


def printable(value: object) -> str:
    """One short line without control characters, which a terminal obeys and XML forbids."""
    text = str(value)
    if len(text) > MAX_CHARACTERS:
        text = text[: MAX_CHARACTERS - 1] + "…"
    return "".join(character if character.isprintable() else " " for character in text)
