"""The parts of a case's name, FAMILY/SIZE/batch:B/PRECISION/DIRECTION/PLACEMENT/BACKEND."""

import math
import re

from fftlab.errors import InputError
from fftlab.families import KINDS, TRANSFORMS, axes_of, batch_bytes
from fftlab.text import printable

TEXT_PARTS = ["family", "size", "precision", "direction", "placement", "backend"]
PARTS = [*TEXT_PARTS, "points", "batch", "input_bytes"]

_COUNT = r"[1-9]\d{0,13}"
_NAME = re.compile(
    rf"(?P<family>\w{{1,200}})/(?P<size>{_COUNT}(?:x{_COUNT}){{0,2}})/batch:(?P<batch>{_COUNT})"
    r"/(?P<precision>bf16|f(?:16|32|64))/(?P<direction>fwd|inv)/(?P<placement>in|out)/(?P<backend>[\w.-]{1,64})",
    re.ASCII,
)


def split_name(name: str) -> dict[str, str | float]:
    """The PARTS of an FFT case, where `points` is the product of the size's axes. Empty for any other benchmark."""
    match = _NAME.fullmatch(name)
    if match is None:
        return {}
    points = math.prod(float(axis) for axis in match["size"].split("x"))
    batch = float(match["batch"])
    input_bytes = batch_bytes(match["family"], match["precision"], match["size"], batch)
    return {**match.groupdict(), "points": points, "batch": batch, "input_bytes": input_bytes}


def problem_name(typed: str) -> str:
    """A case's name without its back end, as results spell it, from one in any letter case that may have it."""
    parts = [part.strip() for part in typed.lower().strip().removesuffix("/manual_time").split("/")]
    kind, *variant = parts[0].split("_")
    kinds = {known.lower(): known for known in KINDS}
    if kind not in kinds or len(parts) > 7 or not _NAME.fullmatch("/".join([*parts[:6], "cufft"])):
        raise InputError(f'"{printable(typed, 200)}" is an unknown case; write it like C2C/2048/batch:64/f32/fwd/out')
    rank = len(axes_of(parts[1]))
    if kinds[kind] in TRANSFORMS and rank > 1 and not re.match("[123]d|axes", "".join(variant)):
        variant.insert(0, f"{rank}d")
    family = "_".join([kinds[kind], *(word.upper() if word[:1].isdecimal() else word for word in variant)])
    return "/".join([family, *parts[1:6]])
