"""Asks cufft_bench which cases some flags choose. Listing needs no GPU."""

import subprocess
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.google_benchmark import case_of
from fftlab.nightly.process import inherited_environment

_SECONDS_TO_LIST = 120


class RefusedError(InputError):
    """The program ran, and did not take its flags or its input."""


def listed_cases(program: Path, flags: list[str], standard_input: str = "") -> list[tuple[str, str]]:
    """Each case's transform and back end."""
    with naming(f"cannot run {program}"):
        try:
            done = subprocess.run(
                [program.absolute(), *flags, "--benchmark_list_tests=true"],
                input=standard_input,
                env=inherited_environment(),
                capture_output=True,
                text=True,
                timeout=_SECONDS_TO_LIST,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"it listed no cases in {_SECONDS_TO_LIST} s") from None
    if done.returncode != 0:
        raise RefusedError(done.stderr.strip() or f"{program} ended with the status {done.returncode}")
    return [case_of(name).rpartition("/")[::2] for name in done.stdout.split()]
