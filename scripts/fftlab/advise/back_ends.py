"""The back ends that a program offers for a question."""

import contextlib
import subprocess
from pathlib import Path

from fftlab.google_benchmark import case_of
from fftlab.nightly.process import inherited_environment

# These run only when named, and not every build has them.
_ON_REQUEST = ["vkfft", "cufft_jit", "tuned_plain", "driver"]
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

    return list(dict.fromkeys([*listed(), *(name for name in _ON_REQUEST if listed(f"--backends={name}"))]))
