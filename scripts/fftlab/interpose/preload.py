"""The variables that put one of our libraries under a program, and the folder that it counts in."""

import contextlib
import os
import re
import shlex
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import naming

NO_CALLS = """\
The command made no call of cuFFT that could be seen. The likely causes:
  - It links cuFFT statically (libcufft_static.a). Link libcufft.so instead.
  - Its transforms run on the CPU, or on another library such as VkFFT or cuFFTDx.
  - It runs them in a container, or under sudo or a launcher that drops LD_PRELOAD. Put fftlab inside that.
  - It runs them on other nodes, which cannot write to the ledger. Give --ledger a folder that all nodes share.
  - It ended before its first transform.
"""

_OURS = re.compile(r"libfftlab_(record|accelerate)\.so$")
# A program built with AddressSanitizer would refuse to start behind any preloaded library.
_ANY_LINK_ORDER = "verify_asan_link_order=0"


def preloading(purpose: str, program: Path, ledger: Path | None) -> dict[str, str]:
    """For the library of `purpose` that was built with `program`. They replace those of an earlier --print-env."""
    name, home = f"libfftlab_{purpose}.so", program.resolve().parent
    # The last is for pip's command, which only starts the program.
    places = (home, home.parent / "lib", *home.parent.glob("lib/python*/site-packages/fftlab/lib"))
    library = next((place / name for place in places if (place / name).is_file()), None)
    if library is None:
        raise InputError(f"{name} is not beside {program} or in its ../lib; build it, or name another with --program")
    if not _can_be_listed(library):
        if ledger is None or not _can_be_listed(ledger):
            raise InputError(f"LD_PRELOAD cannot name {library}; give --ledger a path with no space or colon")
        with naming(ledger):
            (ledger / name).unlink(missing_ok=True)
            (ledger / name).symlink_to(library)
        library = ledger / name
    others = [other for other in _preloaded() if not _OURS.search(other)]
    sanitizing = os.environ.get("ASAN_OPTIONS", "").removeprefix(_ANY_LINK_ORDER).lstrip(":")
    return {
        "LD_PRELOAD": ":".join([*others, str(library)]),
        "FFTLAB_LEDGER": str(ledger or ""),
        "ASAN_OPTIONS": f"{_ANY_LINK_ORDER}:{sanitizing}".rstrip(":"),
    }


def as_exports(variables: Mapping[str, str]) -> str:
    """An empty one is the same as none, and is printed only to clear an earlier value."""
    needed = {name: value for name, value in variables.items() if value or os.environ.get(name)}
    return "".join(f"export {name}={shlex.quote(value)}\n" for name, value in needed.items())


def made(ledger: Path) -> Path:
    with naming(f"cannot write to the ledger {ledger}"):
        ledger.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=ledger).close()
    return ledger.resolve()


@contextlib.contextmanager
def ledger_for_command(given: Path | None) -> Iterator[Path]:
    """By default a passing one in onetrip's cache, which other nodes are likelier to share than /tmp."""
    if os.environ.get("FFTLAB_LEDGER") or any(map(_OURS.search, _preloaded())):
        raise InputError("this is already running under fftlab record or accelerate, which do not nest")
    if given:
        yield made(given)
        return
    with tempfile.TemporaryDirectory(prefix="fftlab-", dir=_usable_cache(), ignore_cleanup_errors=True) as name:
        yield Path(name)


def _usable_cache() -> Path | None:
    try:
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        cache = made(Path(os.environ.get("ONETRIP_CACHE") or caches / "onetrip"))
        # A full disk may still take empty files.
        with tempfile.TemporaryFile(dir=cache) as room:
            room.write(bytes(1 << 16))
    except (InputError, OSError, RuntimeError):
        return None
    return cache if _can_be_listed(cache) else None


def _preloaded() -> list[str]:
    return re.findall("[^ :]+", os.environ.get("LD_PRELOAD", ""))


def _can_be_listed(path: Path) -> bool:
    """The loader splits its list at these, and has no way to quote them."""
    return not set(str(path)) & set(" :")
