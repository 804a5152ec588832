"""Convolution, as a circular one that is long enough for the wanted part to be untouched by the wrap."""

from typing import Any

from onetrip.composing import composed, has_steps
from onetrip.framework import Array, Framework, Operations
from onetrip.request import C2C, LINEAR, R2C, Request, Window

# Padded lengths are one of these times a power of two: fast, and few enough to share their kernels.
_ODD_FACTORS = (1, 3, 5, 9)
# For one axis and for two: blocks that take one trip through DRAM, each with the most taps for which it is the best.
_BLOCKS: tuple[tuple[tuple[int, int], ...], ...] = (
    ((1024, 96), (2048, 256), (4096, 768), (8192, 2049)),
    ((64, 17), (128, 41)),
    (),
)

Windows = tuple[tuple[int, Window], ...]


def convolved(framework: Framework, signals: Array, taps: Array, axis: int, window: Window) -> Array:
    # A saved model may hold 16-bit taps.
    if wide := {"float16": "float32", "complex32": "complex64"}.get(framework.dtype(taps)):
        taps = framework.converted(taps, wide, taps)
    return composed(framework, convolution, (((axis, window),), framework.dtype(taps)), signals, taps)


@has_steps
def convolution(do: Operations, options: tuple[Windows, str], signals: Any, taps: Any) -> Any:
    """The taps have the signals' rank, and their type with 32 bits at least: a spectrum can overflow 16 bits."""
    windows, dtype = options
    own_type, signals = do.dtype(signals), do.converted(signals, dtype)
    rank = len(signals.shape)
    blocks = _blocks_for(windows, signals.shape, taps.shape)
    lengths, kept = {}, {}
    for axis, (period, start, points) in windows:
        own, other = signals.shape[axis], taps.shape[axis]
        if axis in blocks:
            # Blocks overlap by what the wrap spoils. The axis counts them, and a new last one runs within a block.
            hop, before, last = blocks[axis] - other + 1, other - 1 - start, len(signals.shape)
            after = -(points // -hop) * hop + start - own
            signals = do.framed(do.padded(signals, axis, before, after), axis, blocks[axis], hop)
            taps = do.moved(do.moved(do.expanded(taps, (1, *taps.shape)), axis + 1, last), 0, axis)
            lengths[last], kept[last] = blocks[axis], (other - 1, hop)
        else:
            # Only a gradient's window starts before the convolution does.
            signals, own, start = do.padded(signals, axis, max(-start, 0), 0), own + max(-start, 0), max(start, 0)
            least = max(own + other - 1 - start, start + points, own, other)
            lengths[axis], kept[axis] = _fast_length(least) if period == LINEAR else period, (start, points)

    forward = Request(C2C if "complex" in dtype else R2C, False, tuple(lengths), tuple(lengths.values()), 0.0)
    response = do.transformed(taps, forward)
    result = do.transformed(
        do.product(do.transformed(signals, forward), response), forward.adjoint()._replace(power=1.0)
    )
    for axis, (start, points) in kept.items():
        result = do.narrowed(result, axis, start, points)
    for axis, window in windows:
        if axis in blocks:
            result = do.narrowed(do.merged(do.moved(result, rank, axis + 1), axis), axis, 0, window.points)
    return do.converted(result, own_type)


def _blocks_for(windows: Windows, signals: Any, taps: Any) -> dict[int, int]:
    """Overlapping blocks pay where the filter is short, and a whole signal would take several trips."""
    sizes = _BLOCKS[len(windows) - 1]
    blocks = {axis: next((size for size, most in sizes if taps[axis] <= most), 0) for axis, _ in windows}
    batch_axes = sum(own > 1 or other > 1 for own, other in zip(signals, taps, strict=True))
    is_long = all(
        window.period == LINEAR and min(window.points, signals[axis]) > 2 * blocks[axis] for axis, window in windows
    )
    is_large = len(windows) > 1 or signals[windows[0][0]] > sizes[-1][0]
    return blocks if all(blocks.values()) and is_long and is_large and batch_axes <= 4 else {}


def _fast_length(least: int) -> int:
    lengths = []
    for factor in _ODD_FACTORS:
        length = 2 * factor
        while length < least:
            length *= 2
        lengths.append(length)
    return min(lengths)
