"""The back ends that a program offers for a question."""

import contextlib
import subprocess
from pathlib import Path

from fftlab.google_benchmark import case_of
from fftlab.nightly.process import inherited_environment

# It compiles and times eight routes for each case, which is too slow for a search over lengths.
_LEFT_OUT = "tuned_measured"
_SECONDS_TO_LIST = 60


def offered_back_ends(program: Path, flags: list[str]) -> list[str]:
    """Empty where the program cannot be asked. Listing needs no GPU."""

    def listed(*choice: str) -> list[str]:
        command = [str(program.absolute()), *flags, *choice, "--batches=1", "--benchmark_list_tests=true"]
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            names = subprocess.check_output(
                command, env=inherited_environment(), stderr=subprocess.DEVNULL, text=True, timeout=_SECONDS_TO_LIST
            )
            return [case_of(name).rpartition("/")[2] for name in names.split()]
        return []

    # An older release does not know "all".
    return [name for name in dict.fromkeys(listed("--backends=all") or listed()) if name != _LEFT_OUT]
