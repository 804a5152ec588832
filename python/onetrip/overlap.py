"""Whether frames under a window reach every point of a signal, without which they cannot be put together."""

from typing import Any

import numpy as np

# That of torch.istft.
_LEAST_WEIGHT = 1e-11


def require_overlap(window: Any, size: int, hop: int, frames: int, start: int, length: int) -> None:
    """The window is on the host, and centred in frames of that size."""
    reach = -(size // -hop)
    squares = np.zeros(reach * hop, complex)
    squares[(size - len(window)) // 2 :][: len(window)] = np.square(window, dtype=complex)
    # The middle of a long signal repeats, so a few frames stand for all.
    dropped = max(frames - 3 * reach, 0)
    end = min(start + length, size + hop * (frames - 1))
    end = max(end - dropped * hop, min(end, start + (reach + 1) * hop))
    sums = np.zeros((frames - dropped + reach, hop), complex)
    for frame in range(frames - dropped):
        sums[frame : frame + reach] += squares.reshape(reach, hop)
    if np.abs(sums.ravel()[start:end]).min(initial=np.inf) < _LEAST_WEIGHT:
        raise RuntimeError(
            f"windows of {len(window)} points, {hop} apart, give some points no weight, so istft has no result"
        )
