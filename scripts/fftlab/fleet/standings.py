"""A fleet's verdicts."""

import math
from collections import Counter
from dataclasses import dataclass, field

from fftlab.fleet.survey import Member
from fftlab.gate import FAIL, INCONCLUSIVE, PASS

# From worst to best.
VERDICTS = ["failed", "slow", "inconclusive", "ok"]


@dataclass
class Standing:
    """`speed` is 1 for the model's median card. A `suspect` one is worth measuring again."""

    member: Member
    verdict: str
    reason: str = ""
    speed: float = math.nan
    causes: list[str] = field(default_factory=list)
    suspect: bool = False
    lacks_peers: bool = False


@dataclass(frozen=True)
class Model:
    """`bar` is how much longer than the median card a card must take over all cases to be slow, or NaN.

    `seconds` are the median card's.
    """

    name: str
    standings: list[Standing]
    median: Standing | None
    bar: float
    seconds: dict[tuple[str, str], float]

    @property
    def speeds(self) -> list[float]:
        return [one.speed for one in self.standings if not math.isnan(one.speed)]


@dataclass
class Fleet:
    """Where cards are also held to a baseline, it does not `need_peers`, and a lack of them changes no status."""

    title: str
    threshold: float
    models: list[Model]
    needs_peers: bool = True

    @property
    def standings(self) -> list[Standing]:
        """The worst first."""
        every = (one for model in self.models for one in model.standings)
        return sorted(every, key=lambda one: (VERDICTS.index(one.verdict), one.speed if one.speed > 0 else math.inf))

    @property
    def status(self) -> int:
        verdicts = {one.verdict for one in self.standings if self.needs_peers or not one.lacks_peers}
        return FAIL if verdicts & {"failed", "slow"} else INCONCLUSIVE if "inconclusive" in verdicts else PASS

    @property
    def summary(self) -> str:
        counts = Counter(one.verdict for one in self.standings)
        word = {PASS: "PASS", FAIL: "FAIL", INCONCLUSIVE: "INCONCLUSIVE"}[self.status]
        return f"{word}: " + ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items())
