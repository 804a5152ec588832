"""What a comparison is asked to hold to, and the exit statuses that it ends in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from fftlab.errors import InputError
from fftlab.text import printable

PASS, FAIL, BAD_INPUT, INCONCLUSIVE = 0, 1, 2, 3


@dataclass(frozen=True)
class Gate:
    """Fractions, such as 0.05. `allowance` replaces the default noise between runs."""

    threshold: float = 0.05
    plan_threshold: float | None = None
    allowance: float | None = None


def parse_percent(value: object) -> float:
    # A bare 0.05 or 5 could be a fraction or a percentage, and "1,000" one or a thousand.
    match = re.fullmatch(r"\s*([0-9]{0,5}\.?[0-9]{1,9}|[0-9]{1,5},[0-9]{1,2})\s*%\s*", str(value))
    if match is None or not (percent := float(match[1].replace(",", "."))):
        raise InputError(f'"{printable(value)}" is not a percentage above 0 with its sign, such as "5%" or "2.5%"')
    return percent / 100


def worst_status(statuses: Iterable[int]) -> int:
    return min(statuses, key=[FAIL, BAD_INPUT, INCONCLUSIVE, PASS].index)
