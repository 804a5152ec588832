"""fftlab report."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fftlab.errors import InputError
from fftlab.files import refuse_overwriting, write_text
from fftlab.installation import default_program
from fftlab.nightly.history import History
from fftlab.options import Cases, case_pattern, percent
from fftlab.terminal import show
from fftlab.text import printable

if TYPE_CHECKING:
    from fftlab.cards import Card
    from fftlab.mix import Mix


def report(
    results: Annotated[
        list[Path],
        typer.Argument(metavar="RESULT...", help="For each card or fleet, a result file or a folder of them."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.html", help="Write the page with the charts.")
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="CARD", help="A card's number or a part of its name. Default: the first.")
    ] = None,
    history: Annotated[Path | None, typer.Option(metavar="DIR", help="Add the trends of a nightly history.")] = None,
    threshold: Annotated[str, typer.Option(metavar="PERCENT", help="The smallest move to mark in a trend.")] = "3%",
    slow: Annotated[str, typer.Option(metavar="PERCENT", help="In a fleet: fftlab fleet's --threshold.")] = "5%",
    cases: Cases = "",
    mix: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Lead with your program's time: CSV of name,calls, or JSON. Several add up."),
    ] = None,
    price: Annotated[
        list[str] | None, typer.Option(metavar="NUMBER", help="Of an hour, once for each card, for the mix's cost.")
    ] = None,
    json: Annotated[Path | None, typer.Option(metavar="FILE", help="Write each card's figures as JSON.")] = None,
) -> None:
    """Compare cards: what is faster, where and why. Prints the tables, and writes one self-contained page."""
    from fftlab.cards import narrowed
    from fftlab.fleet import render
    from fftlab.mix import load_mix
    from fftlab.report.contents import as_json
    from fftlab.report.field import field_of
    from fftlab.report.fleet import fleet_and_cards
    from fftlab.report.mix_text import lacks
    from fftlab.report.mix_times import time_mix
    from fftlab.report.page import as_html
    from fftlab.report.terminal import as_text
    from fftlab.report.trends import read_trends

    smallest, pattern, prices = percent("--threshold", threshold), case_pattern(cases), list(map(_price, price or []))
    if history and not output:
        raise InputError("--history adds charts to the page, so it needs -o FILE.html")
    if prices and not mix:
        raise InputError("--price gives the cost of a mix, so it needs --mix FILE")
    mixes = mix or []
    loaded = load_mix(mixes) if mixes else None
    paths, by_argument = list(dict.fromkeys(results)), bool(mix or baseline)
    fleet, cards = fleet_and_cards(paths, pattern, percent("--slow", slow), by_argument)
    field = field_of(narrowed(cards, pattern), baseline)
    times = time_mix(_named_as_in(loaded, cards), cards, prices) if loaded else None
    if times and all(len(one.lacking) == len(times.calls) for one in times.cards):
        hints = " ".join([*times.caveats, *lacks(times)[0]])
        raise InputError(f"{', '.join(map(str, mixes))}: every case is unknown to these results. {hints}")

    inputs = [run.path for card in cards for run in card.runs]
    inputs += [file for one in fleet.standings for file in one.member.files] if fleet else []
    refuse_overwriting([*inputs, *mixes], list(filter(None, [output, json])))
    if output:
        write_text(output, as_html(field, read_trends(History(history), smallest) if history else [], times, fleet))
    if json:
        write_text(json, as_json(field, times))
    if fleet:
        show(render.as_text(fleet) + "\n")
    show(as_text(field, times) + (f"\nReport: {output}\n" if output else ""))


def _named_as_in(mix: "Mix", cards: list["Card"]) -> "Mix":
    """A case that no card has may be spelled in another way, or be no case at all."""
    from fftlab.plainest_names import under_plainest_names

    known = {name.rpartition("/")[0] for card in cards for name in card.cases.index}
    if (program := default_program()).exists():
        mix = under_plainest_names(mix, [name for name in mix.calls if name not in known], program)
    return mix


def _price(text: str) -> float:
    # "1,000" could be one or a thousand.
    if not re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,9}|[0-9]{1,9},[0-9]{1,2}", text.strip()):
        raise InputError(f'--price: "{printable(text)}" is not the price of an hour, such as 2.49')
    return float(text.replace(",", "."))
