"""fftlab compare and versus."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fftlab.files import refuse_overwriting, write_text
from fftlab.gate import Gate
from fftlab.options import Allowance, JsonFile, JunitFile, MarkdownFile, percent
from fftlab.terminal import show

if TYPE_CHECKING:
    from fftlab.compare.comparison import Comparison


def compare(
    base: Annotated[Path, typer.Argument(metavar="BASE", help="A result file, or a folder of runs.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The same, measured later.")],
    threshold: Annotated[str, typer.Option(metavar="PERCENT", help="The smallest slowdown that counts.")] = "5%",
    plan_threshold: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="Gate plan time too, at this threshold.")
    ] = None,
    allowance: Allowance = None,
    json: JsonFile = None,
    markdown: MarkdownFile = None,
    junit: JunitFile = None,
) -> None:
    """Judge NEW against BASE. Exits 0 (pass), 1 (regressed, failed or missing), 2 (bad input) or 3 (inconclusive)."""
    from fftlab.compare import comparison
    from fftlab.folders import load_runs

    gate = Gate(
        percent("--threshold", threshold),
        None if plan_threshold is None else percent("--plan-threshold", plan_threshold),
        None if allowance is None else percent("--allowance", allowance),
    )
    before, after = load_runs(base, apart=[new]), load_runs(new, apart=[base])
    refuse_overwriting(
        [run.path for run in before.results + after.results], list(filter(None, (json, markdown, junit)))
    )

    outcome = comparison.compare(f"{new} against {base}", before.results, after.results, gate)
    outcome.warnings += before.left_out + after.left_out
    _conclude(outcome, json, markdown, junit)


def versus(
    result: Annotated[Path, typer.Argument(metavar="RESULT", help="A result file, or a folder of runs.")],
    backend: Annotated[str, typer.Option(metavar="NAME", help="The back end to judge.")],
    reference: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one to hold it to. Default: cufft, or fftw on the CPU.")
    ] = None,
    threshold: Annotated[str, typer.Option(metavar="PERCENT", help="How much slower counts as too slow.")] = "5%",
    require_all: Annotated[
        bool, typer.Option("--require-all", help="Fail on a problem that only the reference supports.")
    ] = False,
    allowance: Allowance = None,
    json: JsonFile = None,
    markdown: MarkdownFile = None,
    junit: JunitFile = None,
) -> None:
    """Judge one back end against another, on the problems of the same runs. Exits as compare does."""
    from fftlab.compare.versus import judge_back_end
    from fftlab.folders import load_runs

    gate = Gate(
        percent("--threshold", threshold), allowance=None if allowance is None else percent("--allowance", allowance)
    )
    runs = load_runs(result)
    refuse_overwriting([run.path for run in runs.results], list(filter(None, (json, markdown, junit))))
    outcome = judge_back_end(str(result), runs.results, backend, reference, gate, require_all)
    outcome.warnings += runs.left_out
    _conclude(outcome, json, markdown, junit)


def _conclude(outcome: "Comparison", json: Path | None, markdown: Path | None, junit: Path | None) -> None:
    from fftlab.compare import render

    try:
        if json:
            write_text(json, render.as_json(outcome))
        if markdown:
            write_text(markdown, render.as_markdown(outcome))
        if junit:
            write_text(junit, render.as_junit([outcome]))
    finally:
        show(render.as_text(outcome))
    raise typer.Exit(outcome.status)
