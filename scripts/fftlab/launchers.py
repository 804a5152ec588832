"""The commands that pip puts on the PATH for the compiled programs, which lie inside this package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def cufft_bench() -> NoReturn:
    _become("cufft_bench")


def fft_apply() -> NoReturn:
    _become("fft_apply")


def _become(name: str) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = str(Path(__file__).with_name("bin") / name)
    os.execv(program, [program, *sys.argv[1:]])
