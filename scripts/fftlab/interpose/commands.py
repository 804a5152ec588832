"""The command lines of record, replay and accelerate. Each imports its work late, to start the program sooner."""

from pathlib import Path
from typing import Annotated

import typer

from fftlab.installation import default_program
from fftlab.options import percent

Command = Annotated[list[str], typer.Argument(metavar="COMMAND...", help="After --: your program, with its arguments.")]
Program = Annotated[Path | None, typer.Option(metavar="FILE", help="The cufft_bench of another build.")]


def record(
    command: Command,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="APP.json", help="The recording.")] = Path(
        "app.json"
    ),
    program: Program = None,
) -> None:
    """Run a program, and note each of its cuFFT transforms with its calls and time. The status is the program's."""
    from fftlab.interpose.record import record_command

    raise typer.Exit(record_command(command, output, program or default_program()))


def replay(
    recordings: Annotated[
        list[Path], typer.Argument(metavar="APP.json...", help="Recordings, or CSV with the columns name and calls.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="RESULT.json", help="The result.")] = Path(
        "result.json"
    ),
    device: Annotated[str, typer.Option(metavar="N", help="A CUDA ordinal, or cpu.")] = "0",
    backends: Annotated[str, typer.Option(metavar="LIST", help="Such as cufft,tuned, which is quicker.")] = "all",
    plugin: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A plug-in, whose back ends run too. May be repeated.")
    ] = None,
    program: Program = None,
) -> None:
    """Measure a recording's transforms on every back end, and say what the best would save."""
    from fftlab.interpose.replay import replay_recordings

    flags = [f"--device={device}", f"--backends={backends}", *(f"--plugin={file}" for file in plugin or [])]
    raise typer.Exit(replay_recordings(recordings, output, (program or default_program()).absolute(), flags))


def accelerate(
    result: Annotated[Path, typer.Argument(metavar="RESULT.json", help="From fftlab replay, on this model of card.")],
    command: Command,
    check: Annotated[
        bool, typer.Option("--check", help="Run both libraries and compare. The program gets cuFFT's results.")
    ] = False,
    margin: Annotated[str, typer.Option(metavar="PERCENT", help="How much faster onetrip must be.")] = "3%",
    program: Program = None,
) -> None:
    """Run a program with onetrip in place of cuFFT, where the result shows it verified and faster."""
    from fftlab.interpose.accelerate import accelerate_command

    least_gain = percent("--margin", margin)
    raise typer.Exit(accelerate_command(result, command, program or default_program(), least_gain, check))
