"""The back ends that a program offers for a question."""

import contextlib
from pathlib import Path

from fftlab.errors import InputError
from fftlab.listed_cases import listed_cases

# It compiles and times eight routes for each case, which is too slow for a search over lengths.
_LEFT_OUT = "tuned_measured"


def offered_back_ends(program: Path, flags: list[str]) -> list[str]:
    """Empty where the program cannot be asked."""

    def listed(*choice: str) -> list[str]:
        with contextlib.suppress(InputError):
            return [back_end for _, back_end in listed_cases(program, [*flags, *choice, "--batches=1"])]
        return []

    # An older release does not know "all".
    return [name for name in dict.fromkeys(listed("--backends=all") or listed()) if name != _LEFT_OUT]
