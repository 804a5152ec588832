"""fftlab nightly, accept, changes and ab."""

import signal
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fftlab.errors import InputError
from fftlab.files import naming, write_text
from fftlab.nightly.history import History, by_target, read_nights
from fftlab.options import Cases, JunitFile, MarkdownFile, MetricsFile, case_pattern, percent
from fftlab.terminal import complain, show
from fftlab.text import counted, printable

if TYPE_CHECKING:
    from fftlab.nightly.suite import Suite

SuiteFile = Annotated[
    Path,
    typer.Argument(
        metavar="SUITE.toml",
        help="What to measure: a suite, a recording (.json), or `default` or `fleet`, which come with fftlab.",
    ),
]
HistoryFolder = Annotated[Path, typer.Option(metavar="DIR", help="The folder of nights and baselines.")]
Program = Annotated[Path | None, typer.Option(metavar="FILE", help="A cufft_bench, instead of the suite's.")]
Library = Annotated[
    Path | None,
    typer.Option(metavar="PATH|VERSION", help="A libcufft.so, its folder, or a version such as 12.1, which pip gets."),
]
Plugins = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="A plug-in, instead of the suite's. May be repeated.")
]


def nightly(
    suite_file: SuiteFile,
    history: HistoryFolder,
    slurm: Annotated[bool, typer.Option("--slurm", help="Measure in Slurm jobs, on the suite's targets.")] = False,
    devices: Annotated[str | None, typer.Option(metavar="LIST", help="Ordinals such as 0,1; all; or cpu.")] = None,
    program: Program = None,
    plugin: Plugins = None,
    markdown: MarkdownFile = None,
    junit: JunitFile = None,
    prometheus: MetricsFile = None,
) -> None:
    """Measure a suite, file it in the history, and judge it against each GPU's baseline. Exits as compare does."""
    from fftlab.nightly.night import run_night
    from fftlab.nightly.placement import targets_of

    suite = _suite_on(suite_file, devices).using(program, plugin)
    targets, fleet = targets_of(suite, slurm, devices is not None)
    # As an exception, a signal lets the night cancel its jobs.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    outcome = run_night(suite, targets, fleet, History(history))
    try:
        for path, text in (
            (markdown, outcome.as_markdown),
            (junit, outcome.as_junit),
            (prometheus, outcome.as_metrics),
        ):
            if path:
                write_text(path, text())
    finally:
        for error in outcome.errors:
            complain(error)
        show(outcome.as_text())
    raise typer.Exit(outcome.status)


def accept(
    history: HistoryFolder,
    night: Annotated[str | None, typer.Option(metavar="NAME", help="Instead of each GPU's last night.")] = None,
    cases: Cases = "",
) -> None:
    """Make a night the baseline."""
    from fftlab.nightly import baseline
    from fftlab.nightly.rounds import round_around

    store, pattern = History(history), case_pattern(cases)
    by_gpu = store.gpus_with_nights().values()
    chosen = [nights[-1] for nights in by_gpu]
    if night is not None:
        chosen = [folder for nights in by_gpu for folder in nights if folder.name == Path(night).name]
        if not chosen:
            raise InputError(f"{history}: no night is named {printable(night)}")
    rounds = {folder: round_around(folder) for folder in chosen}
    counts = {folder: baseline.accept(store, nights, pattern) for folder, nights in rounds.items()}
    if not any(counts.values()):
        raise InputError(f"{chosen[-1]}: nothing to accept, as no {'matching ' if cases else ''}case has a time")
    for folder, count in counts.items():
        others = f", as the median of {len(rounds[folder])} cards" * (len(rounds[folder]) > 1)
        show(f"{folder.parent.name}: accepted {counted(count, 'case')} of night {folder.name}{others}\n")


def changes(
    history: HistoryFolder,
    threshold: Annotated[str, typer.Option(metavar="PERCENT", help="The smallest move to name.")] = "3%",
    cases: Cases = "",
) -> None:
    """Name the nights on which each case moved to another level."""
    from fftlab.nightly.change_points import find_moves

    smallest, pattern = percent("--threshold", threshold), case_pattern(cases)
    for gpu, folders in History(history).gpus_with_nights().items():
        readable, damage = read_nights(folders)
        for line in damage:
            complain(line)
        for target, nights in by_target(readable).items():
            names = sorted(filter(pattern.search, {name for night in nights for name in night.seconds}))
            moves = find_moves(nights, names, smallest)
            extent = f"{counted(len(names), 'case')} over {counted(len(nights), 'night')}"
            show(f"{printable(gpu.name)}, {printable(target)}: {counted(len(moves), 'move')} in {extent}\n")
            show("".join(f"  {move}\n" for move in moves))


def ab(
    suite_file: SuiteFile,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder for runs and verdict.")],
    a_program: Program = None,
    b_program: Program = None,
    a_cufft: Library = None,
    b_cufft: Library = None,
    plugin: Plugins = None,
    a_plugin: Plugins = None,
    b_plugin: Plugins = None,
    device: Annotated[str | None, typer.Option(metavar="ORDINAL", help="Or cpu. Default: the suite's first.")] = None,
) -> None:
    """Measure two builds, plug-ins or cuFFT libraries in turns, and judge B against A. Exits as compare does."""
    from fftlab.compare.render import as_text
    from fftlab.nightly.ab import Choice, Side, require_empty, run_ab
    from fftlab.nightly.suite_file import ALL_DEVICES

    suite = _suite_on(suite_file, device).using(None, plugin)
    if device is not None and (len(suite.devices) > 1 or ALL_DEVICES in suite.devices):
        raise InputError("--device takes one device: both sides run on the same card")
    card = "0" if ALL_DEVICES in suite.devices else suite.devices[0]
    require_empty(output)
    b = Side(suite, card, Choice(b_program, b_cufft, b_plugin), output / "b")
    a = Side(suite, card, Choice(a_program, a_cufft, a_plugin), output / "a", newer=b.sweeps)
    comparison = run_ab(suite, a, b, output)
    show(as_text(comparison))
    raise typer.Exit(comparison.status)


def _suite_on(path: Path, devices: str | None) -> "Suite":
    from fftlab.nightly.suite import SHIPPED_SUITES, load_suite
    from fftlab.nightly.suite_file import parse_devices

    suite = load_suite(SHIPPED_SUITES.get(path, path))
    with naming("the choice of device"):
        return suite if devices is None else replace(suite, devices=parse_devices(devices))
