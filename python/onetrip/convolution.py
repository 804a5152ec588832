"""Convolution along one axis, as a circular one that is long enough for the wanted part to be untouched by the wrap."""

from onetrip.execution import execute
from onetrip.filtering import fused
from onetrip.framework import Array, Framework
from onetrip.request import C2C, LINEAR, R2C, Request, Window
from onetrip.views import is_complex

# Padded lengths are one of these times a power of two: fast, and few enough to share their kernels.
_ODD_FACTORS = (1, 3, 5, 9)


def convolved(framework: Framework, signals: Array, taps: Array, axis: int, window: Window) -> Array:
    """The taps have the signals' rank, and their type with 32 bits at least."""
    period, start, points = window
    if period == LINEAR:
        own, other = signals.shape[axis], taps.shape[axis]
        window = Window(_fast_length(max(own + other - 1 - start, start + points, own, other)), start, points)
    result = fused(framework, signals, taps, axis, window)
    return _through_spectra(framework, signals, taps, axis, window) if result is None else result


def _through_spectra(framework: Framework, signals: Array, taps: Array, axis: int, window: Window) -> Array:
    """In the taps' type, as in the fused plan: a spectrum can overflow 16 bits where the result does not."""
    dtype = framework.dtype(taps)
    forward = Request(C2C if is_complex(dtype) else R2C, False, (axis,), (window.period,), 0.0)
    spectrum = execute(framework, forward._replace(power=1.0), framework.converted(signals, dtype, signals))
    response = execute(framework, forward, taps)
    if any(own == 1 and other != 1 for own, other in zip(spectrum.shape, response.shape, strict=True)):
        spectrum = spectrum * response
    else:
        spectrum *= response
    circular = execute(framework, forward.adjoint(), spectrum)
    wanted = circular[(slice(None),) * axis + (slice(window.start, window.start + window.points),)]
    return framework.converted(wanted, framework.dtype(signals), signals)


def _fast_length(least: int) -> int:
    lengths = []
    for factor in _ODD_FACTORS:
        length = 2 * factor
        while length < least:
            length *= 2
        lengths.append(length)
    return min(lengths)
