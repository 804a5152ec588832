"""fftlab compare."""

from pathlib import Path
from typing import Annotated

import typer

from fftlab.files import refuse_overwriting, write_text
from fftlab.gate import Gate
from fftlab.options import JunitFile, MarkdownFile, percent
from fftlab.terminal import show


def compare(
    base: Annotated[Path, typer.Argument(metavar="BASE", help="A result file, or a folder of runs.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The same, measured later.")],
    threshold: Annotated[str, typer.Option(metavar="PERCENT", help="The smallest slowdown that counts.")] = "5%",
    plan_threshold: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="Gate plan time too, at this threshold.")
    ] = None,
    allowance: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="Replaces the default allowance for noise between runs.")
    ] = None,
    json: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every verdict as JSON.")] = None,
    markdown: MarkdownFile = None,
    junit: JunitFile = None,
) -> None:
    """Judge NEW against BASE. Exits 0 (pass), 1 (regressed, failed or missing), 2 (bad input) or 3 (inconclusive)."""
    from fftlab.compare import comparison, render
    from fftlab.result import load_runs

    gate = Gate(
        percent("--threshold", threshold),
        None if plan_threshold is None else percent("--plan-threshold", plan_threshold),
        None if allowance is None else percent("--allowance", allowance),
    )
    before, after = load_runs(base), load_runs(new)
    refuse_overwriting([run.path for run in before + after], list(filter(None, (json, markdown, junit))))

    outcome = comparison.compare(f"{new} against {base}", before, after, gate)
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
