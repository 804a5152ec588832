"""Runs requests on a framework's arrays, through a cache of prepared calls."""

import functools
from typing import Any

from onetrip.framework import Array, Framework
from onetrip.fusion import ELEMENTS
from onetrip.prepared import PreparedCall
from onetrip.request import C2C, Arguments, Request, resolve
from onetrip.schedule import result_of, schedule_of
from onetrip.views import NUMBER_TYPES, View

CACHED_CALLS = 256


def execute(framework: Framework, asked: Request | Arguments, array: Array, out: Array = None) -> Array:
    device = framework.device(array)
    if device != framework.current_device():
        with framework.on_device(device):
            return execute(framework, asked, array, out)
    layout = framework.layout(array)
    if out is None:
        return prepare(framework, device, asked, layout).run(array)

    if framework.device(out) != device:
        raise ValueError(f"out is on device {framework.device(out)}, and the input on device {device}")
    given, target = framework.view(layout), framework.view(framework.layout(out))
    source_at, target_at = framework.address(array), framework.address(out)
    in_place = source_at == target_at and given == target and resolve(asked, given.shape).kind == C2C
    if target.conjugated or target.negated or (not in_place and _overlap(given, source_at, target, target_at)):
        require_fit(target, result_of(resolve(asked, given.shape), given, framework.promotions))
        out[...] = execute(framework, asked, array)
        return out
    return prepare(framework, device, asked, layout, target, in_place).run(array, out)


def require_fit(out: View, result: View) -> None:
    if out.shape != result.shape:
        raise ValueError(f"out has the shape {tuple(out.shape)}, and the result {tuple(result.shape)}")
    if out.dtype != result.dtype:
        raise TypeError(f"out has the type {out.dtype}, and the result {result.dtype}")


def _overlap(source: View, source_at: int, target: View, target_at: int) -> bool:
    # Any other type is refused, or copied before anything is written.
    if source.dtype not in ELEMENTS or target.dtype not in NUMBER_TYPES:
        return False
    read, written = source.byte_range(source_at), target.byte_range(target_at)
    return read.start < written.stop and written.start < read.stop


@functools.lru_cache(CACHED_CALLS)
def prepare(
    framework: Framework,
    device: int,
    asked: Request | Arguments,
    layout: Any,
    out: View | None = None,
    in_place: bool = False,
) -> PreparedCall:
    given = framework.view(layout)
    request = resolve(asked, given.shape)
    if out:
        require_fit(out, result_of(request, given, framework.promotions))
    return PreparedCall(framework, device, schedule_of(request, given, framework.promotions, out, in_place))
