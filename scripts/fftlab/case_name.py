"""The parts of a case's name, FAMILY/SIZE/batch:B/PRECISION/DIRECTION/PLACEMENT/BACKEND."""

import math
import re

from fftlab.families import signal_bytes

TEXT_PARTS = ["family", "size", "precision", "direction", "placement", "backend"]
PARTS = [*TEXT_PARTS, "points", "batch", "input_bytes"]

_COUNT = r"[1-9]\d{0,13}"
_NAME = re.compile(
    rf"(?P<family>\w{{1,200}})/(?P<size>{_COUNT}(?:x{_COUNT}){{0,2}})/batch:(?P<batch>{_COUNT})"
    r"/(?P<precision>bf16|f(?:16|32|64))/(?P<direction>fwd|inv)/(?P<placement>in|out)/(?P<backend>\w{1,64})",
    re.ASCII,
)


def split_name(name: str) -> dict[str, str | float]:
    """The PARTS of an FFT case, where `points` is the product of the size's axes. Empty for any other benchmark."""
    match = _NAME.fullmatch(name)
    if match is None:
        return {}
    points = math.prod(float(axis) for axis in match["size"].split("x"))
    batch = float(match["batch"])
    input_bytes = batch * signal_bytes(match["family"], match["precision"], match["size"])
    return {**match.groupdict(), "points": points, "batch": batch, "input_bytes": input_bytes}
