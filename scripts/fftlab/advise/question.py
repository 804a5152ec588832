"""The transform that advice is asked for."""

import math
import re
from dataclasses import dataclass, replace

import pandas as pd

from fftlab.errors import InputError
from fftlab.families import FOURIER, WORKLOAD, axes_of, describe
from fftlab.text import printable

MAX_POINTS = 2**36

# The first of each is the default, where the result has it.
CHOICES = {
    "family": [*FOURIER, "Convolve"],
    "layout": ["contiguous", "interleaved", "pitched"],
    "precision": ["f32", "f64", "f16", "bf16"],
    "direction": ["fwd", "inv"],
    "placement": ["out", "in"],
}
_ONLY_DIRECTION = {"R2C": "fwd", "C2R": "inv", "Convolve": "fwd"}
_PROBLEM_ON_A_BACK_END = ["size", "batch", "backend"]


@dataclass(frozen=True)
class Question:
    """`choices` has a value for each key of CHOICES. A `pair` is the forward transform and then its inverse."""

    size: str
    choices: dict[str, str]
    batch: int | None
    pair: bool = False

    @property
    def workload(self) -> list[str]:
        rank, layout = len(axes_of(self.size)), self.choices["layout"]
        family = self.choices["family"] + f"_{rank}D" * (rank > 1) + f"_{layout}" * (layout != "contiguous")
        return [family, *(self.choices[key] for key in WORKLOAD[1:])]

    @property
    def steps(self) -> list["Question"]:
        """The single transforms that it is made of."""
        if not self.pair:
            return [self]
        inverse = {"family": self.choices["family"].replace("R2C", "C2R"), "direction": "inv"}
        return [replace(self, pair=False), replace(self, pair=False, choices=self.choices | inverse)]

    def __str__(self) -> str:
        return f"{self.size} as {describe(*self.workload)}" + ", and back" * self.pair

    def cases_in(self, cases: pd.DataFrame) -> pd.DataFrame:
        """Those that could stand in for it: of its workload, and no shorter on any axis."""
        if self.pair:
            return _added(*(step.cases_in(cases) for step in self.steps))
        cases = cases[(cases[WORKLOAD] == self.workload).all(axis="columns")]
        wanted = axes_of(self.size)
        fits = [len(axes) == len(wanted) and all(map(int.__ge__, axes, wanted)) for axes in map(axes_of, cases["size"])]
        return cases.loc[fits]


def _added(forward: pd.DataFrame, inverse: pd.DataFrame) -> pd.DataFrame:
    """Where one back end ran both."""
    both = forward.merge(inverse, on=_PROBLEM_ON_A_BACK_END, suffixes=("", "_back"))
    seconds = both["seconds"] + both["seconds_back"]
    copies = both["seconds"] / both["copy_ratio"] + both["seconds_back"] / both["copy_ratio_back"]
    outcome = {key: both[key].where(both["status"] != "ok", both[f"{key}_back"]) for key in ("status", "reason")}
    return both.assign(seconds=seconds, copy_ratio=seconds / copies, **outcome)


def parse_size(text: str) -> str:
    axes = [re.fullmatch(r"\s*(?:([0-9]{1,12})|2\^([0-9]{1,2}))\s*", part) for part in re.split(r"[xX*\u00d7]", text)]
    lengths = [int(axis[1]) if axis[1] else 2 ** int(axis[2]) for axis in axes if axis]
    if len(lengths) < len(axes) or len(axes) > 3 or 0 in lengths:
        raise InputError(f'--size: "{printable(text)}" is not one length or shape, such as 2047, 2^11 or 1080x1920')
    if math.prod(lengths) > MAX_POINTS:
        raise InputError(f"--size: {printable(text)} is past the limit of 2^{MAX_POINTS.bit_length() - 1} points")
    return "x".join(map(str, lengths))


def ask(
    size: str, given: dict[str, str | None], batch: int | None, cases: pd.DataFrame, pair: bool = False
) -> Question:
    """What is not given follows the result: a file of f64 cases alone is asked about f64."""
    candidates: list[dict[str, str]] = [{}]
    for key, words in CHOICES.items():
        value = given[key]
        allowed = words if value is None else [word for word in words if word.lower() == value.lower()]
        if not allowed:
            raise InputError(f'--{key}: "{printable(value)}" is not one of {", ".join(words)}')
        candidates = [choices | {key: word} for choices in candidates for word in allowed]
    possible = [one for one in candidates if _ONLY_DIRECTION.get(one["family"], one["direction"]) == one["direction"]]
    if not possible:
        raise InputError("--direction: R2C is always fwd, and C2R always inv")
    possible = [one for one in possible if one["family"] != "Convolve" or _suits_convolve(size, one)]
    if not possible:
        raise InputError("Convolve is 1-D, contiguous and out of place. For any other convolution, give --pair")
    possible = [one for one in possible if not pair or (one["direction"] == "fwd" and one["family"] in FOURIER)]
    if not possible:
        raise InputError("--pair starts with the forward transform: C2C or R2C")
    questions = [Question(size, choices, batch, pair) for choices in possible]
    measured = cases[WORKLOAD].drop_duplicates().to_numpy().tolist()
    return next((question for question in questions if question.workload in measured), questions[0])


def _suits_convolve(size: str, choices: dict[str, str]) -> bool:
    return "x" not in size and choices["layout"] == "contiguous" and choices["placement"] == "out"
