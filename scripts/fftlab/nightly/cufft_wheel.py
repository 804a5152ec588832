"""Gets a version of cuFFT from NVIDIA's wheels, through pip, into a cache."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.terminal import complain
from fftlab.text import printable

_VERSION = re.compile(r"[0-9]{1,4}(\.[0-9]{1,4}){0,3}")
_PARTS_OF_A_RELEASE = 4
# cuFFT 11 came with CUDA 12, the oldest that cufft_bench builds with. From CUDA 13 on, the package has no suffix.
_OLDEST_MAJOR = 11


def locate_cufft(choice: Path) -> Path:
    """A path that exists stands for itself. A version such as 12.1 stands for its newest release."""
    if choice.exists() or not _VERSION.fullmatch(version := str(choice)):
        return choice.absolute()
    with naming(f"cuFFT {version}"):
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "fftlab", "cufft").absolute()
        folder = cache / version if (cache / version).is_dir() else _install(version, cache)
        library = next(folder.rglob("libcufft.so*"), None)
        if library is None:
            raise InputError(f"{folder} holds no libcufft.so; delete it to fetch it again")
    return library


def _install(version: str, cache: Path) -> Path:
    parts = version.split(".")
    if int(parts[0]) < _OLDEST_MAJOR:
        raise InputError(f"cufft_bench needs cuFFT {_OLDEST_MAJOR} or later")
    package = "nvidia-cufft-cu12" if int(parts[0]) == _OLDEST_MAJOR else "nvidia-cufft"
    requirement = f"{package}=={version}" + ".*" * (len(parts) < _PARTS_OF_A_RELEASE)
    complain(f"getting {requirement} through pip")
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=cache) as scratch:
        draft = Path(scratch, "packages")
        # With its dependencies: cuFFT loads the nvJitLink that lies beside it.
        options = ["--quiet", "--disable-pip-version-check", "--no-input", "--only-binary=:all:", f"--target={draft}"]
        command = [sys.executable, "-m", "pip", "install", *options, requirement]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode != 0:
            raise InputError(f"pip could not get {requirement}: {printable(done.stderr.strip(), 1000)}")
        folder = cache / next(iter(distributions(name=package, path=[str(draft)]))).version
        # It may be there already, from a shorter spelling or from another run at this moment.
        with suppress(OSError):
            draft.rename(folder)
    return folder
