"""fftlab frameworks."""

import importlib.util
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fftlab.errors import InputError
from fftlab.frameworks.rows import require_writable, write_as_measured
from fftlab.installation import default_program
from fftlab.listed_cases import listed_cases
from fftlab.text import printable

if TYPE_CHECKING:
    from fftlab.frameworks.arrays import Arrays

# Each back end, and the package whose arrays it takes.
_OWNERS = {"torch": "torch", "onetrip_torch": "torch", "cupy": "cupy", "onetrip_cupy": "cupy", "numpy": "numpy"}
_FLAGS_OF_CASES = (
    *("--families=", "--sizes=", "--sweep=", "--axes=", "--batches=", "--bytes=", "--precisions=", "--directions="),
    *("--placements=", "--layouts=", "--cases=", "--benchmark_filter="),
)


def frameworks(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The result file.")],
    flags: Annotated[
        list[str] | None, typer.Argument(metavar="-- FLAG...", help="cufft_bench's flags that choose cases.")
    ] = None,
    backends: Annotated[
        str, typer.Option(metavar="LIST", help=f"Of {', '.join(_OWNERS)}. Default: those installed, but numpy.")
    ] = "",
    program: Annotated[Path | None, typer.Option(metavar="FILE", help="Another cufft_bench.")] = None,
) -> None:
    """Time a sweep's cases as calls of torch.fft, cupy.fft and onetrip, check them, and write a result file."""
    # It brings NumPy, which --help need not wait for.
    from fftlab.frameworks.measure import measure

    names = _chosen(backends)
    problems = _listed(program or default_program(), flags or [])
    require_writable(output)
    opened = {name: _opened(name) for name in names}
    facts = {key: value for arrays, _ in opened.values() for key, value in arrays.context.items()}
    rows = (measure(problem, name, *opened[name]) for problem in problems for name in names)
    raise typer.Exit(write_as_measured(output, facts, rows))


def _chosen(backends: str) -> list[str]:
    installed = [name for name, owner in _OWNERS.items() if owner != "numpy" and importlib.util.find_spec(owner)]
    names = list(dict.fromkeys(backends.lower().replace(",", " ").split())) or installed
    if not names:
        raise InputError(f"neither PyTorch nor CuPy is installed for {sys.executable}")
    if unknown := [name for name in names if name not in _OWNERS]:
        raise InputError(f'the back end "{printable(unknown[0])}" is unknown; choose from {", ".join(_OWNERS)}')
    if "numpy" in names and len(names) > 1:
        raise InputError("numpy runs on the CPU, and a result file holds one device: time it by itself")
    return names


def _opened(backend: str) -> tuple["Arrays", Any]:
    from fftlab.frameworks.arrays import CuPyArrays, NumPyArrays, TorchArrays, imported

    owner = _OWNERS[backend]
    arrays = TorchArrays() if owner == "torch" else CuPyArrays() if owner == "cupy" else NumPyArrays()
    return arrays, arrays.fft if backend == owner else imported("onetrip")


def _listed(program: Path, flags: list[str]) -> list[str]:
    """The cases' names without a back end. cufft_bench itself judges the flags' values."""
    for flag in flags:
        if not flag.startswith(_FLAGS_OF_CASES):
            raise InputError(f"{printable(flag)} does not choose cases; those that do are {' '.join(_FLAGS_OF_CASES)}")
    return [transform for transform, _ in listed_cases(program, [*flags, "--backends=cufft"])]
