"""The commands, joined into one parser."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from fftlab import installation
from fftlab.interpose.commands import accelerate, record, replay
from fftlab.terminal import show


def _print_version(asked: bool) -> None:
    if asked:
        show(f"fftlab {installation.version()}\n")
        raise typer.Exit


def fftlab(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the build's version and commit.")
    ] = False,
) -> None:
    """Plots, compares and advises from the results of cufft_bench, and runs it night after night."""


def plot(
    results: Annotated[
        list[Path], typer.Argument(metavar="RESULT...", help="Result files: JSON or CSV, plain or .gz.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Folder for the plots.")],
) -> None:
    """Plot time, throughput, speed-up, error and more, as SVG and PNG. Several files are also compared."""
    # pandas and matplotlib take a second to import, which --help and a mistyped flag need not wait for.
    from fftlab.plot.write import write_plots
    from fftlab.result import load

    loaded = [load(path) for path in dict.fromkeys(results)]
    paths = write_plots(loaded, output)
    if len(loaded) > 1:
        from fftlab.cards import cards_of
        from fftlab.report.field import field_of
        from fftlab.report.terminal import as_text

        show(as_text(field_of(cards_of([[result] for result in loaded]))) + "\n")
    show("".join(f"{path}\n" for path in paths))


def _all_commands() -> list[Callable[..., None]]:
    from fftlab.advise.command import advise
    from fftlab.compare.command import compare, versus
    from fftlab.fleet.command import fleet
    from fftlab.frameworks.command import frameworks
    from fftlab.nightly.commands import ab, accept, changes, nightly
    from fftlab.pipelines.command import pipelines
    from fftlab.report.command import report

    return [
        plot,
        record,
        replay,
        accelerate,
        report,
        advise,
        compare,
        versus,
        nightly,
        accept,
        changes,
        fleet,
        ab,
        frameworks,
        pipelines,
    ]


def run_app() -> None:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(fftlab)
    # The others take most of a second to import, which a user's program would wait for.
    for command in (record, accelerate) if sys.argv[1:2] in (["record"], ["accelerate"]) else _all_commands():
        app.command()(command)
    app(prog_name="fftlab")
