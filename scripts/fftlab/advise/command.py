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
from fftlab.modes import mode_flags
from fftlab.terminal import complain, show
from fftlab.text import file_name, listed, wrapped

if TYPE_CHECKING:
    from fftlab.cards import Card

Word = str | None


def advise(
    size: Annotated[str, typer.Option(metavar="N", help="Your length or shape: 2047, 2^11 or 1080x1920.")],
    result: Annotated[
        Path | None,
        typer.Argument(metavar="[RESULT]", help="A result file, or a folder of one card's files. Default: measure."),
    ] = None,
    batch: Annotated[int | None, typer.Option(min=1, max=2**40, metavar="B", help="Default: the largest.")] = None,
    family: Annotated[Word, typer.Option(metavar="WORD", help="C2C, R2C, C2R or Convolve.")] = None,
    layout: Annotated[Word, typer.Option(metavar="WORD", help="contiguous, interleaved or pitched.")] = None,
    precision: Annotated[Word, typer.Option(metavar="WORD", help="f32, f64, f16 or bf16.")] = None,
    direction: Annotated[Word, typer.Option(metavar="WORD", help="fwd or inv.")] = None,
    placement: Annotated[Word, typer.Option(metavar="WORD", help="out or in.")] = None,
    pair: Annotated[bool, typer.Option("--pair", help="Score the forward transform plus its inverse.")] = False,
    run: Annotated[bool, typer.Option("--run", help="Measure what RESULT lacks, and advise from that run.")] = False,
    device: Annotated[Word, typer.Option(metavar="ORDINAL", help="To measure on. Default: 0, or RESULT's cpu.")] = None,
    program: Annotated[Path | None, typer.Option(metavar="FILE", help="Another cufft_bench.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A new file for the measurements.")
    ] = None,
) -> None:
    """Say which length at or above N is fastest, from which batch the card is full, and which back end is best."""
    from fftlab.advise.back_ends import offered_back_ends
    from fftlab.advise.findings import find, no_cases
    from fftlab.advise.neighbours import lacking, measuring_flags, untried, workload_flags
    from fftlab.advise.question import ask, parse_size
    from fftlab.advise.render import as_text

    size, card = parse_size(size), _one_card(result) if result else None
    cases, context = (card.cases, card.runs[0].context) if card else (no_cases(), {})
    given = {"family": family, "layout": layout, "precision": precision, "direction": direction, "placement": placement}
    question = ask(size, given, batch, cases, pair)
    findings = find(question, cases)
    device = (device or ("cpu" if context.get("device") == "cpu" else "0")).lower()
    program = program or default_program()
    backends = offered_back_ends(program, [*workload_flags(question, device), f"--sizes={size}"])
    gaps, others = lacking(findings, device), untried(findings, backends)

    name = file_name("-".join([size, *question.workload, *["pair"] * pair]))
    output = output or Path(f"advise-{name}.json")
    flags = [*measuring_flags(findings, device, backends), *mode_flags(context), f"--benchmark_out={output}"]
    command = [_as_typed(program), *flags]
    if result and card and not (run and (gaps or others)):
        remarks = list(card.left_out)
        remarks += [f"{result} lacks {' and '.join(gaps)}."] if gaps else []
        remarks += [f"It has not tried {listed(others)}."] if others else []
        remarks += (
            ["Add --run, or measure with:"] if gaps or others else ["Nothing is lacking, so nothing was run."] * run
        )
        lines = [*wrapped(" ".join(remarks)), *([f"  {shlex.join(command)}"] if gaps or others else [])]
        show(as_text(findings, card) + "".join(f"\n{line}" for line in lines) + "\n" * bool(lines))
        return

    status = _measure(command, output)
    fresh = _one_card(output)
    show(f"{as_text(find(question, fresh.cases), fresh)}\nThis advice is from the new run alone: {output}\n")
    if card and fresh.label != card.label:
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
    from fftlab.nightly.process import inherited_environment

    if os.path.lexists(output):
        raise InputError(f"{output} exists. Give it as RESULT, or name another file with -o")
    complain(f"running {shlex.join(command)}")
    with naming(f"cannot run {command[0]}"):
        status = subprocess.run(command, env=inherited_environment(), stdout=2, check=False).returncode
    # After status 1 the other cases still count.
    if status not in (PASS, FAIL) or not output.exists():
        raise InputError(f"{command[0]} ended with status {status}, so there is no advice")
    return status
