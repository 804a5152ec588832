"""The comparison as text."""

from fftlab.report.caveats import caveats
from fftlab.report.contents import lead_of
from fftlab.report.field import Field
from fftlab.report.mix_times import MixTimes
from fftlab.report.tables import Rows, card_table, speedup_table
from fftlab.text import aligned, wrapped


def as_text(field: Field, mix: MixTimes | None = None) -> str:
    facts, lead = card_table(field), lead_of(field, mix)
    blocks = [
        [line for sentence in lead.sentences for line in wrapped(sentence)],
        *([*wrapped(sentence), f"  {command}"] for sentence, command in lead.lacks),
        [f"[{number}] {card.label}: {card.method}" for number, card in enumerate(field.cards, start=1)],
        *([_numbered(lead.mix_table)] if lead.mix_table else []),
        _numbered([row for row in facts if row[0] != "Method"]),
    ]
    if speedups := speedup_table(field):
        blocks.append([f"Speed-up over {field.baseline.label}, by the geometric mean:", *_numbered(speedups)])
    if notes := caveats(field):
        blocks.append(["Left out or not compared:", *(line for note in notes for line in wrapped(f"- {note}"))])
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def _numbered(rows: Rows) -> list[str]:
    """The cards' labels are too long to head the columns."""
    return aligned([[rows[0][0], *(f"[{number}]" for number in range(1, len(rows[0])))], *rows[1:]])
