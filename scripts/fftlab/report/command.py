"""fftlab report."""

from pathlib import Path
from typing import Annotated

import typer

from fftlab.errors import InputError
from fftlab.files import refuse_overwriting, write_text
from fftlab.nightly.history import History
from fftlab.options import percent
from fftlab.terminal import show


def report(
    results: Annotated[
        list[Path], typer.Argument(metavar="RESULT...", help="For each card, a result file or a folder of them.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.html", help="Write the page with the charts.")
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="CARD", help="A card's number or a part of its name. Default: the first.")
    ] = None,
    history: Annotated[Path | None, typer.Option(metavar="DIR", help="Add the trends of a nightly history.")] = None,
    threshold: Annotated[str, typer.Option(metavar="PERCENT", help="The smallest move to mark in a trend.")] = "3%",
) -> None:
    """Compare cards: what is faster, where and why. Prints the tables, and writes one self-contained page."""
    from fftlab.cards import load_cards
    from fftlab.report.field import field_of
    from fftlab.report.page import as_html
    from fftlab.report.terminal import as_text
    from fftlab.report.trends import read_trends

    smallest = percent("--threshold", threshold)
    if history and not output:
        raise InputError("--history adds charts to the page, so it needs -o FILE.html")
    field = field_of(load_cards(list(dict.fromkeys(results))), baseline)
    if output:
        refuse_overwriting([run.path for card in field.cards for run in card.runs], [output])
        write_text(output, as_html(field, read_trends(History(history), smallest) if history else []))
    show(as_text(field) + (f"\nReport: {output}\n" if output else ""))
