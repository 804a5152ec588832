"""The fused convolution: the filters' spectra, then one plan that pads, transforms, multiplies, returns and cuts."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from onetrip.execution import CACHED_CALLS, execute
from onetrip.framework import Array, Framework
from onetrip.prepared import PreparedCall
from onetrip.request import C2C, R2C, Request, Shape, Window
from onetrip.schedule import MAX_BATCH_RANK, RESULT, SOURCE, Axis, Description, Filtering, Schedule, Step
from onetrip.views import NUMBER_TYPES, View, dense_like, is_complex


class _Prepared(NamedTuple):
    of_taps: Request
    new_spectra: Callable[[], Array]
    call: PreparedCall


def fused(framework: Framework, signals: Array, taps: Array, axis: int, window: Window) -> Array | None:
    """None where the library cannot do it. The taps have the signals' rank, and their type with 32 bits at least."""
    device = framework.device(signals)
    if device != framework.current_device():
        with framework.on_device(device):
            return fused(framework, signals, taps, axis, window)
    layout = framework.layout(signals)
    prepared = prepare(framework, device, layout, tuple(taps.shape), framework.dtype(taps), axis, window)
    if prepared is None:
        return None
    spectra = execute(framework, prepared.of_taps, taps, prepared.new_spectra())
    return prepared.call.run(signals, spectra=spectra)


@functools.lru_cache(CACHED_CALLS)
def prepare(
    framework: Framework, device: int, layout: Any, taps: Shape, taps_type: str, axis: int, window: Window
) -> _Prepared | None:
    source = framework.view(layout)
    request = Request(C2C if is_complex(source.dtype) else R2C, False, (axis,), (window.period,), 0.0)
    spectra = _with_bins_innermost(request.result_shape(taps), axis, NUMBER_TYPES[taps_type].complex)
    shape = [own if other == 1 else other for own, other in zip(source.shape, taps, strict=True)]
    shape[axis] = window.points
    batches = [place for place, length in enumerate(shape) if place != axis and length != 1]
    if source.conjugated or 0 in shape or len(batches) > MAX_BATCH_RANK:
        return None

    result = dense_like(source, tuple(shape), source.dtype)
    description = Description(
        request.kind,
        NUMBER_TYPES[source.dtype].precision,
        False,
        (Axis(window.period, source.strides[axis], result.strides[axis]),),
        tuple(Axis(shape[place], _broadcast_stride(source, place), result.strides[place]) for place in batches),
        filtering=Filtering(
            source.shape[axis],
            window.start,
            window.points,
            tuple(_broadcast_stride(spectra, place) for place in batches),
        ),
    )
    step = Step(description, SOURCE, RESULT, ((0, 0),), False, (-1 if source.negated else 1) / window.period)
    try:
        call = PreparedCall(framework, device, Schedule(None, None, result, (step,)))
    except NotImplementedError:
        return None
    return _Prepared(request, framework.allocator(spectra, device), call)


def _broadcast_stride(view: View, axis: int) -> int:
    return view.strides[axis] if view.shape[axis] > 1 else 0


def _with_bins_innermost(shape: Shape, axis: int, dtype: str) -> View:
    order = tuple(1 if place == axis else 1 + len(shape) - place for place in range(len(shape)))
    return dense_like(View(shape, order, dtype), shape, dtype)
