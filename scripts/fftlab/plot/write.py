"""Draws every figure of every workload, and saves them."""

import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure

from fftlab.errors import InputError
from fftlab.files import naming, write_bytes
from fftlab.plot import style
from fftlab.plot.cards import draw_cards
from fftlab.plot.curves import draw_curves
from fftlab.plot.heat_map import draw_heat_map
from fftlab.plot.metrics import curve_metrics
from fftlab.plot.runs import Run, runs_by_workload, whole_runs
from fftlab.plot.shapes import draw_shapes
from fftlab.plot.transfers import draw_transfers
from fftlab.result import Result
from fftlab.series import is_list_of_shapes

MAX_FILES = len(style.RUN_LINES)
MAX_WORKLOADS = 64
MAX_BACKENDS = 8
MAX_LISTED_SHAPES = 2000


def write_plots(results: list[Result], folder: Path) -> list[Path]:
    _check_limit("files", len(results), MAX_FILES)
    workloads = runs_by_workload(results)
    _check_limit("workloads", len(workloads), MAX_WORKLOADS)
    lists = [run for run in whole_runs(results) if is_list_of_shapes(run.cases)]
    _check_limit("listed shapes", len({name for run in lists for name in run.cases["problem"]}), MAX_LISTED_SHAPES)
    for run in chain(lists, *workloads.values()):
        _check_limit(f"back ends in {run.result.path}", run.cases["backend"].nunique(), MAX_BACKENDS)

    paths = []
    with naming(f"cannot write {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
    # "default" sets the user's matplotlibrc aside.
    with matplotlib.style.context(["default", style.RC_PARAMS]):
        for name, figure in _named_figures(lists, workloads):
            for extension in ("png", "svg"):
                figure.savefig(picture := io.BytesIO(), format=extension, metadata={"Date": None})
                paths.append(folder / f"{name}.{extension}")
                write_bytes(paths[-1], picture.getvalue())
    return paths


def _named_figures(lists: list[Run], workloads: dict[tuple[str, ...], list[Run]]) -> Iterator[tuple[str, Figure]]:
    for number, figure in enumerate(draw_shapes(lists) if lists else [], start=1):
        yield "shapes" + f"-{number}" * (number > 1), figure
    for workload, runs in workloads.items():
        for kind, figure in draw_figures(runs):
            yield "-".join([kind, *workload]), figure


def draw_figures(runs: list[Run]) -> Iterator[tuple[str, Figure]]:
    """Each figure that the runs have data for, with the word that starts its file's name."""
    for kind, metric in curve_metrics(runs).items():
        if figure := draw_curves(metric, runs):
            yield kind, figure
    for kind, draw in (("heat_map", draw_heat_map), ("cards", draw_cards), ("transfers", draw_transfers)):
        if figure := draw(runs):
            yield kind, figure


def _check_limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"too many {what} to plot: {count}, and the limit is {limit}")
