"""scipy.signal's convolution: gives its arguments their meaning."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from onetrip.convolution import convolution
from onetrip.dispatch import framework_of
from onetrip.framework import Array, Framework, widest_type
from onetrip.functions import integers
from onetrip.request import LINEAR, Shape, Window, place_of
from onetrip.schedule import MAX_RANK
from onetrip.views import NUMBER_TYPES, is_complex

_MODES = ("full", "same", "valid", "circular")


def convolve(
    a: Array, taps: Any, mode: str = "full", axis: Sequence[int] | int = -1, *, dim: Sequence[int] | int | None = None
) -> Array:
    """Convolves every signal along up to three axes, as scipy.signal.fftconvolve(a, taps, mode, axes=axis) does.

    `taps` is one filter, or has filters that broadcast against the other axes of `a`. It is an array of the same
    framework, or a list or NumPy array. `mode` is "full", "same", "valid", or "circular" for the period of `a`.
    """
    if dim is not None and axis != -1:
        raise TypeError("give either axis or dim, not both")
    framework = framework_of(a)
    places = tuple([place_of(own, a.ndim) for own in integers(axis if dim is None else dim) or ()])
    if not 0 < len(set(places)) == len(places) <= MAX_RANK:
        raise ValueError(f"convolve takes one to three axes that differ, and they are {places}")
    on_host = isinstance(taps, (np.ndarray, list, tuple))
    if on_host:
        taps = np.asarray(taps)
        if taps.dtype.kind not in "biufc":
            raise TypeError(f"the taps must be numbers, and are {taps.dtype}")
    elif framework_of(taps) is not framework:
        raise TypeError("the signal and the taps belong to different frameworks")
    elif taps.device != a.device:
        raise ValueError(f"the taps are on {taps.device}, and the signal on {a.device}")
    if taps.ndim == len(places) < a.ndim:
        # One filter has its axes in the order in which they are named.
        order = sorted(range(len(places)), key=lambda own: places[own])
        taps = taps if order == sorted(order) else (taps.permute if hasattr(taps, "permute") else taps.transpose)(order)
    places = tuple(sorted(places))
    shape = _aligned_shape(tuple(taps.shape), tuple(a.shape), places)
    windows = tuple([(place, _window_of(a.shape[place], shape[place], mode)) for place in places])
    longer = {a.shape[place] > shape[place] for place in places if a.shape[place] != shape[place]}
    if mode == "valid" and len(longer) > 1:
        raise ValueError(
            f"for the mode 'valid', one of the shapes {tuple(a.shape)} and {shape} must be the larger along every axis"
        )

    signal_type, taps_type = _types_of(framework, a, taps, on_host)
    a, taps = framework.converted(a, signal_type, a), framework.converted(taps.reshape(shape), taps_type, a)
    if len(windows) == 1:
        return framework.convolve(a, taps, *windows[0])
    return framework.compose(convolution, (windows, taps_type), a, taps)


def _window_of(points: int, taps: int, mode: str) -> Window:
    if mode not in _MODES:
        raise ValueError(f"the mode {mode!r} is unknown; choose from {', '.join(_MODES)}")
    if points < 1 or taps < 1:
        raise ValueError(f"cannot convolve {points} points with {taps} taps: the axis is empty")
    if mode == "circular":
        if taps > points:
            raise ValueError(f"a circular convolution of {points} points cannot take {taps} taps")
        return Window(points, 0, points)
    full = points + taps - 1
    count = {"full": full, "same": points, "valid": abs(points - taps) + 1}[mode]
    return Window(LINEAR, (full - count) // 2, count)


def _types_of(framework: Framework, a: Array, taps: Any, on_host: bool) -> tuple[str, str]:
    """Those to which the signal and the taps are converted."""
    # Values on the host count as Python's numbers do: they take the signal's precision.
    number_type = widest_type(framework, a) if on_host else widest_type(framework, a, taps)
    taps_type = taps.dtype.name if on_host else framework.dtype(taps)
    is_real = not is_complex(framework.dtype(a)) and not is_complex(taps_type)
    # Not by identity, which torch.compile does not keep.
    wide = NUMBER_TYPES["float32"] if number_type.real == "float16" else number_type
    return (number_type.real, wide.real) if is_real else (number_type.complex, wide.complex)


def _aligned_shape(taps: Shape, signal: Shape, axes: Shape) -> Shape:
    """The shape of the taps, with as many axes as the signal has."""
    if len(taps) == len(axes):
        return tuple([taps[axes.index(axis)] if axis in axes else 1 for axis in range(len(signal))])
    if not len(signal) - axes[0] <= len(taps) <= len(signal):
        raise ValueError(f"taps of the shape {taps} do not fit axis {axes[0]} of the shape {signal}")
    aligned = (1,) * (len(signal) - len(taps)) + taps
    for place, (own, other) in enumerate(zip(aligned, signal, strict=True)):
        if place not in axes and own != other and own != 1 and other != 1:
            raise ValueError(f"taps of the shape {taps} do not broadcast against the shape {signal}")
    return aligned
