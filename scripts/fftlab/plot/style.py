"""Colours, line styles and tick labels, the same in every figure."""

from collections.abc import Iterable
from typing import Any

from matplotlib.typing import LineStyleType

RC_PARAMS: dict[str, Any] = {
    # A `$` in a device's or a file's name is text.
    "text.parse_math": False,
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "0.9",
    "legend.frameon": False,
    "savefig.dpi": 130,
    # The same result gives the same bytes.
    "svg.hashsalt": "fftlab",
    "svg.fonttype": "none",
}

# Okabe and Ito's colour-blind-safe palette. The markers tell the back ends apart in grey too, and the
# baselines' are larger, so that they still show where another back end ties with them.
_BACKEND_LOOKS = {
    "cufft": ("#0072B2", "o", 7.5),
    "radix2": ("#E69F00", "s", 4.5),
    "tuned": ("#009E73", "^", 5),
    "vkfft": ("#CC79A7", "D", 4),
    "fftw": ("#56B4E9", "v", 7.5),
    "driver": ("#000000", "x", 5),
    "tuned_plain": ("#999933", "<", 5),
    "tuned_general": ("#6699CC", "2", 7),
    "cufft_jit": ("#332288", "h", 5),
    "cufft_callback": ("#88CCEE", "p", 5),
    "vkfft_fused": ("#882255", "d", 5),
    "cufftdx": ("#76B900", "3", 7),
    # Shift2D's, which never share a figure with those above.
    "linear": ("#0072B2", "o", 7.5),
    "pitched": ("#009E73", "^", 5),
    "texture": ("#CC79A7", "D", 4),
    "serial": ("#E69F00", "s", 4.5),
}
# For plug-ins and other projects' back ends: the palette's last colour, then Paul Tol's muted ones.
_OTHER_LOOKS = [
    *[("#D55E00", "P", 5), ("#AA4499", "X", 5), ("#117733", "*", 6), ("#44AA99", ">", 5)],
    *[("#CC6677", "H", 5), ("#DDCC77", "1", 7), ("#663300", "+", 7), ("#888888", "8", 5)],
]

RUN_LINES: list[LineStyleType] = ["-", "--", ":", "-.", (0, (8, 2)), (0, (4, 1, 1, 1, 1, 1))]
MARK_COLOUR = "#D7191C"
GUIDE_COLOUR = "0.25"
SLANTED: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}


def backend_look(backend: str, company: Iterable[str] = ()) -> tuple[str, str, float]:
    """Colour, marker and marker size, unlike those of the figure's other back ends, which are its `company`."""
    if backend in _BACKEND_LOOKS:
        return _BACKEND_LOOKS[backend]
    others = sorted({backend, *company} - _BACKEND_LOOKS.keys())
    return _OTHER_LOOKS[others.index(backend) % len(_OTHER_LOOKS)]
