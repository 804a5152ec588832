"""fftlab pipelines."""

import importlib.util
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from fftlab.errors import InputError
from fftlab.frameworks.rows import require_writable, write_as_measured
from fftlab.text import printable

_BACKENDS = ["torch", "torch_compile", "jax", "onetrip_swapped", "onetrip_fuse"]


def pipelines(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The result file.")],
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[PIPELINE]...", help="Such as welch. Default: all.")
    ] = None,
    backends: Annotated[
        str, typer.Option(metavar="LIST", help=f"Of {', '.join(_BACKENDS)}. Default: all, jax if it is installed.")
    ] = "",
) -> None:
    """Time whole PyTorch functions as they are, compiled, in JAX and fused, check them, and write a result file."""
    # It brings NumPy, which --help need not wait for.
    from fftlab.frameworks.arrays import TorchArrays, imported

    installed = [name for name in _BACKENDS if name != "jax" or importlib.util.find_spec("jax")]
    ways = _known("back end", backends.replace(",", " ").split(), _BACKENDS) or installed
    require_writable(output)
    imported("torch")
    from fftlab.pipelines.catalogue import PIPELINES
    from fftlab.pipelines.measure import measure

    chosen = _known("pipeline", names or [], PIPELINES) or list(PIPELINES)
    arrays = TorchArrays()
    facts = dict(arrays.context)
    if "jax" in ways:
        facts["jax_version"] = imported("jax").__version__
    if any(way.startswith("onetrip") for way in ways):
        facts["onetrip_version"] = imported("onetrip").version()
    rows = (row for name in chosen for row in measure(name, PIPELINES[name], ways, arrays))
    raise typer.Exit(write_as_measured(output, facts, rows))


def _known(what: str, typed: list[str], choices: Collection[str]) -> list[str]:
    names = list(dict.fromkeys(name.lower() for name in typed))
    if unknown := [name for name in names if name not in choices]:
        raise InputError(f'the {what} "{printable(unknown[0])}" is unknown; choose from {", ".join(choices)}')
    return names
