"""fftlab frameworks."""

import importlib.util
import json
import platform
import shlex
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fftlab.errors import InputError
from fftlab.files import write_text
from fftlab.gate import FAIL, PASS
from fftlab.installation import default_program
from fftlab.listed_cases import listed_cases
from fftlab.terminal import show
from fftlab.text import printable

if TYPE_CHECKING:
    from fftlab.frameworks.arrays import Arrays

# Each back end, and the package whose arrays it takes.
_OWNERS = {"torch": "torch", "onetrip_torch": "torch", "cupy": "cupy", "onetrip_cupy": "cupy", "numpy": "numpy"}
_FLAGS_OF_CASES = (
    *("--families=", "--sizes=", "--sweep=", "--axes=", "--batches=", "--bytes=", "--precisions=", "--directions="),
    *("--placements=", "--layouts=", "--cases=", "--benchmark_filter="),
)
_INTERRUPTED = 130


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
    # These bring NumPy and pandas, which --help need not wait for.
    from fftlab.frameworks.measure import measure
    from fftlab.google_benchmark import SCHEMA_VERSION

    names = _chosen(backends)
    problems = _listed(program or default_program(), flags or [])
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write {output}: it is a folder, or in one that does not exist")
    opened = {name: _opened(name) for name in names}
    context: dict[str, object] = {
        "schema_version": SCHEMA_VERSION,
        "date": datetime.now().astimezone().isoformat(timespec="seconds"),
        "host_name": platform.node(),
        "command_line": shlex.join(["fftlab", *sys.argv[1:]]),
        "timing": "stream",
        "cache": "hot",
    }
    for arrays, _ in opened.values():
        context |= arrays.context

    rows: list[dict[str, Any]] = []
    try:
        for problem in problems:
            for name, (arrays, functions) in opened.items():
                rows.append(row := measure(problem, name, arrays, functions))
                outcome = f"{row['real_time']:.1f} us" if row["status"] == "ok" else f"{row['status']}: {row['reason']}"
                show(f"{problem}/{name}  {printable(outcome, 300)}\n")
    except KeyboardInterrupt:
        raise typer.Exit(_INTERRUPTED) from None
    finally:
        if rows:
            context["complete"] = len(rows) == len(problems) * len(opened)
            lines = ",\n".join(json.dumps(row, allow_nan=False) for row in rows)
            write_text(output, f'{{"context": {json.dumps(context)},\n"benchmarks": [\n{lines}\n]}}\n')
    statuses = {row["status"] for row in rows}
    raise typer.Exit(PASS if "ok" in statuses and not statuses & {"wrong", "failed"} else FAIL)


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
