"""Where this fftlab came from: a checkout, or an installed package."""

import contextlib
import re
import subprocess
from pathlib import Path

_PACKAGES = Path(__file__).resolve().parents[1]
_CHECKOUT = _PACKAGES.parent if _PACKAGES.name == "scripts" else None


def default_program() -> Path:
    """The checkout's link, or the program that was installed with this package."""
    if _CHECKOUT:
        return _CHECKOUT / "cufft_bench"
    return _PACKAGES / "fftlab/bin/cufft_bench"


def version() -> str:
    """With the commit, which only the built program knows."""
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        printed = subprocess.run([default_program(), "--version"], capture_output=True, text=True, check=True).stdout
        return printed.removeprefix("cufft_bench").strip()
    if _CHECKOUT:
        number = re.findall(r"project\(cufft_bench VERSION ([0-9.]+)", (_CHECKOUT / "CMakeLists.txt").read_text())[0]
    else:
        # It takes as long to import as all else that accelerate needs.
        from importlib import metadata

        number = metadata.version("cufft_bench")
    return f"{number} (no working cufft_bench)"
