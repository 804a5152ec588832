"""Prints so that a reader who has gone, as after `| head`, changes no exit status."""

import os
import sys
from typing import TextIO


def show(text: str) -> None:
    _write(sys.stdout, text)


def show_aside(text: str) -> None:
    """Where standard output belongs to a program that we run."""
    _write(sys.stderr, text)


def complain(message: object) -> None:
    _write(sys.stderr, f"fftlab: {message}\n")


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # Python flushes once more as it exits, and would then replace the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            raise
