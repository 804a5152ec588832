"""Colours, line styles and tick labels, the same in every figure."""

import math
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
}
_OTHER_LOOK = ("#D55E00", "P", 5)

RUN_LINES: list[LineStyleType] = ["-", "--", ":", "-.", (0, (8, 2)), (0, (4, 1, 1, 1, 1, 1))]
GUIDE_COLOUR = "0.25"

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LONGEST_PLAIN_POWER = 4096


def backend_look(backend: str) -> tuple[str, str, float]:
    """Colour, marker and marker size."""
    return _BACKEND_LOOKS.get(backend, _OTHER_LOOK)


def count_label(count: float) -> str:
    """2048, 10007 or 2²⁰."""
    exponent = math.log2(count)
    if count > _LONGEST_PLAIN_POWER and exponent.is_integer():
        return "2" + f"{exponent:.0f}".translate(_SUPERSCRIPTS)
    return f"{count:.0f}"


def size_label(size: str) -> str:
    return "x".join(count_label(float(axis)) for axis in size.split("x"))


def bytes_label(count: float) -> str:
    units = ["B", "KiB", "MiB", "GiB", "TiB"]
    # A batch that fills 1 GiB with an odd length falls just short of it.
    power = min(int(math.log(count * 1.001, 1024)), len(units) - 1)
    return f"{float(f'{count / 1024**power:.3g}'):g} {units[power]}"
