"""fftlab advise."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.gate import FAIL, PASS
from fftlab.installation import default_program
from fftlab.terminal import complain, show
from fftlab.text import file_name, wrapped

if TYPE_CHECKING:
    from fftlab.cards import Card

Word = str | None


def advise(
    result: Annotated[Path, typer.Argument(metavar="RESULT", help="A result file, or a folder of one card's files.")],
    size: Annotated[str, typer.Option(metavar="N", help="Your length or shape: 2047, 2^11 or 1080x1920.")],
    batch: Annotated[int | None, typer.Option(min=1, max=2**40, metavar="B", help="Default: the largest.")] = None,
    family: Annotated[Word, typer.Option(metavar="WORD", help="C2C, R2C or C2R.")] = None,
    layout: Annotated[Word, typer.Option(metavar="WORD", help="contiguous, interleaved or pitched.")] = None,
    precision: Annotated[Word, typer.Option(metavar="WORD", help="f32, f64 or f16.")] = None,
    direction: Annotated[Word, typer.Option(metavar="WORD", help="fwd or inv.")] = None,
    placement: Annotated[Word, typer.Option(metavar="WORD", help="out or in.")] = None,
    run: Annotated[bool, typer.Option("--run", help="Measure what RESULT lacks, and advise from that run.")] = False,
    device: Annotated[Word, typer.Option(metavar="ORDINAL", help="To measure on. Default: 0, or RESULT's cpu.")] = None,
    program: Annotated[Path | None, typer.Option(metavar="FILE", help="Another cufft_bench.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A new file for the measurements.")
    ] = None,
) -> None:
    """Say which length at or above N is fastest, from which batch the card is full, and which back end is best."""
    from fftlab.advise.findings import find
    from fftlab.advise.neighbours import lacking, measuring_flags
    from fftlab.advise.question import ask, parse_size
    from fftlab.advise.render import as_text

    size, card = parse_size(size), _one_card(result)
    given = {"family": family, "layout": layout, "precision": precision, "direction": direction, "placement": placement}
    question = ask(size, given, batch, card.cases)
    findings = find(question, card.cases)
    device = device or ("cpu" if card.runs[0].on_cpu else "0")
    gaps = lacking(findings, device)
    if not gaps:
        show(as_text(findings, card) + "\nNothing is lacking, so nothing was run.\n" * run)
        return

    output = output or Path(f"advise-{file_name('-'.join([size, *question.workload]))}.json")
    command = [_as_typed(program or default_program()), *measuring_flags(findings, card.runs[0], device, output)]
    if not run:
        lacks = wrapped(f"{result} lacks {' and '.join(gaps)}. Add --run, or measure with:")
        show("\n".join([as_text(findings, card), *lacks, f"  {shlex.join(command)}\n"]))
        return

    status = _measure(command, output)
    fresh = _one_card(output)
    show(f"{as_text(find(question, fresh.cases), fresh)}\nThis advice is from the new run alone: {output}\n")
    if fresh.label != card.label:
        show(f"It ran on {fresh.label}, and {result} on {card.label}.\n")
    raise typer.Exit(status)


def _one_card(path: Path) -> "Card":
    from fftlab.cards import load_cards

    cards = load_cards([path])
    if len(cards) > 1:
        raise InputError(f"{path} mixes devices or methods ({'; '.join(card.label for card in cards)}): give one file")
    return cards[0]


def _as_typed(program: Path) -> str:
    return f"./{program.name}" if program.absolute().parent == Path.cwd() else str(program.absolute())


def _measure(command: list[str], output: Path) -> int:
    """Its table goes to standard error, so that standard output holds the advice alone."""
    from fftlab.nightly.program import inherited_environment

    if os.path.lexists(output):
        raise InputError(f"{output} exists. Give it as RESULT, or name another file with -o")
    complain(f"running {shlex.join(command)}")
    with naming(f"cannot run {command[0]}"):
        status = subprocess.run(command, env=inherited_environment(), stdout=2, check=False).returncode
    # After status 1 the other cases still count.
    if status not in (PASS, FAIL) or not output.exists():
        raise InputError(f"{command[0]} ended with status {status}, so there is no advice")
    return status
