"""Keeps the recordings of fused calls, and decides when a call takes separate steps instead.

Separate steps are the framework's own operators around onetrip's plain transforms. They beat a large fused plan that is
not yet promoted, and they spare a shape that comes only once the millisecond or two that recording takes.
"""

import collections
import threading
from collections.abc import Callable, Hashable
from typing import Any

from onetrip import plans
from onetrip.execution import CACHED_CALLS
from onetrip.framework import Framework
from onetrip.recording import Recording

# From here on, one call gains more than recording it takes.
LEAST_REPAYING_BYTES = 256 << 20
_CALLS_TO_RECORD = 3

_lock = threading.Lock()
_recordings: collections.OrderedDict[Hashable, Recording] = collections.OrderedDict()
# The calls so far of shapes that have no recording, the oldest first.
_postponed: collections.OrderedDict[Hashable, int] = collections.OrderedDict()


class Replayer:
    """For the calls of one function. New shapes are recorded at once until they lead known ones by `patience` calls."""

    def __init__(self, patience: int) -> None:
        self._patience, self._lead = patience, 0
        self._latest: Hashable = None

    def run(
        self,
        framework: Framework,
        device: int,
        key: Hashable,
        arguments: list[Any],
        record: Callable[[], tuple[Recording, list[Any] | None]],
        in_steps: Callable[..., list[Any]] | None,
    ) -> list[Any]:
        """The key says all that the steps depend on. `record` may leave the results to a replay."""
        recording = find(key)
        self._lead = max(self._lead - 1, 0) if recording else min(self._lead + 1, self._patience + 1)
        if not recording:
            if in_steps and not plans.must_wait(framework, device) and self._postpones(key, arguments):
                return in_steps(*arguments)
            recording, results = record()
            keep(key, recording)
            self._latest = key
            if results is not None:
                return results
        if in_steps and not recording.is_fast() and not plans.must_wait(framework, device):
            return in_steps(*arguments)
        return recording.replay(arguments)

    def _postpones(self, key: Hashable, arguments: list[Any]) -> bool:
        if self._lead <= self._patience:
            return False
        # Shapes that differ only in their batch or their frames share their kernels, so the latest speaks for this one.
        is_large = sum(getattr(own, "nbytes", 0) for own in arguments) >= LEAST_REPAYING_BYTES
        if is_large and ((latest := find(self._latest)) is None or latest.is_fast()):
            return False
        with _lock:
            calls = _postponed.get(key, 0) + 1
            _add(_postponed, key, calls)
        return calls < _CALLS_TO_RECORD


def find(key: Hashable) -> Recording | None:
    with _lock:
        if recording := _recordings.get(key):
            _recordings.move_to_end(key)
        return recording


def keep(key: Hashable, recording: Recording) -> None:
    with _lock:
        _postponed.pop(key, None)
        _add(_recordings, key, recording)


def postponed() -> list[Any]:
    with _lock:
        return list(_postponed)


def forget_all() -> None:
    with _lock:
        _recordings.clear()
        _postponed.clear()


def _add(table: collections.OrderedDict[Hashable, Any], key: Hashable, entry: object) -> None:
    table[key] = entry
    if len(table) > CACHED_CALLS:
        table.popitem(last=False)
