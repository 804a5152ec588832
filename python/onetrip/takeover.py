"""enable() and disable()."""

import threading
from typing import Self

from onetrip.tally import Tally


class Takeover(Tally):
    """Lasts from enable() to disable(). `taken` counts onetrip's calls, and `declined` cuFFT's, by their cause."""

    def __init__(self) -> None:
        import onetrip.torch_kernels as torch_kernels

        super().__init__()
        self._undo = torch_kernels.register(self)
        self._holders = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with _lock:
            self._holders -= 1
            if self._holders == 0 and self is _current:
                disable()


_lock = threading.RLock()
_current: Takeover | None = None


def enable() -> Takeover:
    """Sends PyTorch's own FFT operators on a GPU to onetrip, in all threads. It imports PyTorch.

    As a context manager, it leaves things as it found them. Print the result to see which calls onetrip ran.
    """
    global _current
    with _lock:
        _current = _current or Takeover()
        _current._holders += 1
        return _current


def disable() -> None:
    """Gives PyTorch its own kernels back, however often enable() was called."""
    global _current
    with _lock:
        if _current:
            _current._undo()
        _current = None
