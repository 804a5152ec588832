"""Runs a ready-made function as fused plans."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from onetrip import lazy, replay
from onetrip.framework import Array, Framework
from onetrip.recording import Recorder, Recording


class _Call(NamedTuple):
    function: Callable[..., Any]
    framework: Framework
    device: int
    options: Hashable
    layouts: tuple[Hashable, ...]

    def record(self) -> tuple[Recording, None]:
        """It needs no arrays."""
        recorder = Recorder(self.framework, self.device, computes=False)
        result = self.function(
            lazy, self.options, *[recorder.given(None, self.framework.view(own)) for own in self.layouts]
        )
        if not result.size():
            view = result.laid_out()
            result = recorder.given(recorder.call(self.framework.allocator(view, self.device), []), view)
        result.wanted = 1
        return recorder.finish([result])[0], None


# Little is needed, since wait() records what was postponed.
PATIENCE = 2
_replayer = replay.Replayer(PATIENCE)
_with_steps: set[Callable[..., Any]] = set()


def has_steps(function: Callable[..., Any]) -> Callable[..., Any]:
    """Marks a function that is made of plain transforms, and so can run in separate steps."""
    _with_steps.add(function)
    return function


def composed(framework: Framework, function: Callable[..., Any], options: Hashable, *arrays: Array) -> Array:
    """`function(lazy, options, *values)` as the library's plans."""
    device = framework.device(arrays[0])
    if device != framework.current_device():
        with framework.on_device(device):
            return composed(framework, function, options, *arrays)
    call = _Call(function, framework, device, options, tuple(map(framework.layout, arrays)))
    in_steps = None
    if framework.in_steps and function in _with_steps:
        in_steps = functools.partial(framework.in_steps, function, options)
    return _replayer.run(framework, device, call, [*arrays], call.record, in_steps)[0]


def record_postponed() -> None:
    for call in replay.postponed():
        if isinstance(call, _Call):
            with call.framework.on_device(call.device):
                replay.keep(call, call.record()[0])
