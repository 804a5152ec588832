"""The command lines of record, replay and accelerate. What accelerate does not need is imported late."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from fftlab.errors import InputError
from fftlab.installation import default_program
from fftlab.interpose.accelerate import Acceleration, accelerate_command, print_exports, summarise
from fftlab.options import percent
from fftlab.text import printable

Program = Annotated[Path | None, typer.Option(metavar="FILE", help="The cufft_bench of another build.")]
PrintEnv = Annotated[
    bool, typer.Option("--print-env", help="Run nothing, and print export lines that do the same without fftlab.")
]
LedgerFolder = Annotated[
    Path | None,
    typer.Option(
        metavar="FOLDER", help="Where every rank counts its calls. With no command or --print-env, it is summed up."
    ),
]


def record(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="COMMAND...", help="After --: your program, with its arguments.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="APP.json", help="The recording.")] = Path(
        "app.json"
    ),
    print_env: PrintEnv = False,
    ledger: LedgerFolder = None,
    program: Program = None,
) -> None:
    """Run a program, and note each of its cuFFT transforms with its calls and time. The status is the program's."""
    from fftlab.interpose.record import print_variables, record_command, record_from

    _require_one_job(command, print_env, ledger)
    if command:
        raise typer.Exit(record_command(command, output, program or default_program(), ledger))
    if ledger is None:
        raise InputError("record --print-env needs --ledger FOLDER, for the calls to be counted in")
    if print_env:
        print_variables(program or default_program(), ledger)
    else:
        record_from(ledger, output)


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
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RESULT.json] -- COMMAND...",
            help="Your program, with its arguments. A result of fftlab replay decides in the place of trials.",
        ),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Run both libraries and compare. The program gets cuFFT's results.")
    ] = False,
    margin: Annotated[
        str, typer.Option(metavar="PERCENT", help="How much faster onetrip must be.")
    ] = f"{Acceleration.margin:.0%}",
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A transform to leave on cuFFT, or its start, as in C2R. May be repeated."),
    ] = None,
    print_env: PrintEnv = False,
    ledger: LedgerFolder = None,
    program: Program = None,
) -> None:
    """Run a program with onetrip in place of cuFFT, wherever it agrees and is faster. The status is the program's."""
    result, command = _result_and_command(words or [])
    _require_one_job(command, print_env, ledger)
    acceleration = Acceleration(program or default_program(), result, percent("--margin", margin), check, exclude or [])
    if command:
        raise typer.Exit(accelerate_command(acceleration, command, ledger))
    if print_env:
        print_exports(acceleration, ledger)
    elif ledger and not result:
        raise typer.Exit(summarise(ledger))
    else:
        raise InputError("a result needs a command after --, or --print-env")


def _result_and_command(words: list[str]) -> tuple[Path | None, list[str]]:
    """The parser drops the --, which alone tells a result from a program."""
    after_dashes = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    if words == after_dashes:
        return None, words
    if not after_dashes and not Path(words[0]).exists():
        raise InputError(f"there is no result {printable(words[0], 300)}; if that is your program, put -- before it")
    return Path(words[0]), words[1:]


def _require_one_job(command: list[str] | None, print_env: bool, ledger: Path | None) -> None:
    if command and print_env:
        raise InputError("--print-env runs nothing, so it takes no command")
    if not (command or print_env or ledger):
        raise InputError("give your program after --, or --print-env, or a --ledger to sum up")
