"""Runs a command as the shell would."""

import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import FrameType

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.text import printable

_TICK_SECONDS = 0.5
_PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)


def run_command(
    command: Sequence[str],
    environment: Mapping[str, str],
    on_tick: Callable[[], None] | None = None,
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
                status = process.wait(_TICK_SECONDS if on_tick else None)
            except subprocess.TimeoutExpired:
                if on_tick:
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
