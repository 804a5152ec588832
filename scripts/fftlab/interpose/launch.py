"""Runs a command as the shell would, with one of our libraries preloaded."""

import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import FrameType

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.interpose.ledger import create_ledger
from fftlab.text import printable

LEDGER_FILE = "ledger"

NO_CALLS = """\
The command made no call of cuFFT that could be seen. The likely causes:
  - It links cuFFT statically (libcufft_static.a). Link libcufft.so instead.
  - Its transforms run on the CPU, or on another library such as VkFFT or cuFFTDx.
  - It runs them in a container, on another node, or under sudo or a launcher that drops LD_PRELOAD.
    Put fftlab inside that.
  - It ended before its first transform.
"""

_TICK_SECONDS = 0.5
_PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)


def preloading(purpose: str, program: Path, folder: Path) -> dict[str, str]:
    """An environment with the library of `purpose` that was built with `program`, and a new ledger in `folder`."""
    if "FFTLAB_LEDGER" in os.environ:
        raise InputError("this is already running under fftlab record or accelerate, which do not nest")
    name, home = f"libfftlab_{purpose}.so", program.resolve().parent
    library = next((place / name for place in (home, home.parent / "lib") if (place / name).is_file()), None)
    if library is None:
        raise InputError(f"{name} is not beside {program} or in its ../lib; build it, or name another with --program")
    # The loader splits its list at these, and has no way to quote them.
    if set(str(library)) & set(" :"):
        (folder / name).symlink_to(library)
        library = folder / name
    create_ledger(folder / LEDGER_FILE)
    return {
        **os.environ,
        "LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')}:{library}".lstrip(":"),
        "FFTLAB_LEDGER": str(folder / LEDGER_FILE),
        # A program built with AddressSanitizer would refuse to start behind any preloaded library.
        "ASAN_OPTIONS": f"verify_asan_link_order=0:{os.environ.get('ASAN_OPTIONS', '')}".rstrip(":"),
    }


def run_command(
    command: Sequence[str],
    environment: Mapping[str, str],
    on_tick: Callable[[], None] = lambda: None,
    stdout: int | None = None,
) -> int:
    """Gives its exit status, or 128 plus the signal that ended it. A signal to us goes to it."""
    with naming(f"cannot run {printable(command[0], 300)}"):
        try:
            # A launcher such as mpirun hands descriptors down to its ranks.
            process = subprocess.Popen(command, env=environment, stdout=stdout, close_fds=False)
        except FileNotFoundError as error:
            lacking = "its interpreter was not found: check its #! line, and that this does not end in CRLF"
            raise InputError(lacking if shutil.which(command[0]) else "command not found") from error

    def pass_on(number: int, _frame: FrameType | None) -> None:
        if number not in (signal.SIGINT, signal.SIGQUIT) or not _is_in_foreground():
            process.send_signal(number)

    handlers = {number: signal.signal(number, pass_on) for number in _PASSED_ON}
    try:
        while True:
            try:
                status = process.wait(_TICK_SECONDS)
            except subprocess.TimeoutExpired:
                on_tick()
            else:
                return status if status >= 0 else 128 - status
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _is_in_foreground() -> bool:
    """A terminal's keys then signal the command too, and twice would cut its clean-up short."""
    try:
        with Path("/dev/tty").open("rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
