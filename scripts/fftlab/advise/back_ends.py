"""The back ends that a program offers for a question."""

from pathlib import Path

from fftlab.errors import InputError
from fftlab.listed_cases import listed_cases

# The first times eight routes for each case, too slow for a search over lengths. The second only bridges a compilation.
_LEFT_OUT = ("tuned_measured", "tuned_general")


def offered_back_ends(program: Path, flags: list[str]) -> list[str]:
    """Empty where the program cannot be asked."""
    try:
        cases = listed_cases(program, [*flags, "--backends=all", "--batches=1"])
    except InputError:
        return []
    return [name for name in dict.fromkeys(back_end for _, back_end in cases) if name not in _LEFT_OUT]
