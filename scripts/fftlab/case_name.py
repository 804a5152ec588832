"""The parts of a case's name, FAMILY/SIZE/batch:B/PRECISION/DIRECTION/PLACEMENT/BACKEND."""

import math
import re

PARTS = ["family", "size", "points", "batch", "precision", "direction", "placement", "backend"]

_COUNT = r"[1-9]\d{0,13}"
_NAME = re.compile(
    rf"(?P<family>\w{{1,64}})/(?P<size>{_COUNT}(?:x{_COUNT}){{0,2}})/batch:(?P<batch>{_COUNT})"
    r"/(?P<precision>f(?:16|32|64))/(?P<direction>fwd|inv)/(?P<placement>in|out)/(?P<backend>\w{1,64})",
    re.ASCII,
)


def split_name(name: str) -> dict[str, str | float]:
    """The PARTS of an FFT case, where `points` is the product of the size's axes. Empty for any other benchmark."""
    match = _NAME.fullmatch(name)
    if match is None:
        return {}
    points = math.prod(float(axis) for axis in match["size"].split("x"))
    return {**match.groupdict(), "points": points, "batch": float(match["batch"])}
