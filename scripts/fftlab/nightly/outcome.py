"""What a night comes to."""

import contextlib
import math
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from scipy import stats

from fftlab.compare import render
from fftlab.compare.comparison import Comparison
from fftlab.errors import InputError, MissingPackageError
from fftlab.files import write_text
from fftlab.fleet import render as fleet_render
from fftlab.fleet.metrics import as_metrics
from fftlab.fleet.standings import Fleet, Standing
from fftlab.gate import BAD_INPUT, FAIL, PASS, worst_status
from fftlab.nightly.card_night import CardNight
from fftlab.text import counted, printable

_MAX_SHOWN = 20


@dataclass
class Outcome:
    """Each of `comparisons` comes with its card's model. `standings` are of all cards, in `fleets` or not."""

    comparisons: list[tuple[str, Comparison]] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)
    fleets: list[Fleet] = field(default_factory=list)

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(*(own + theirs for own, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def status(self) -> int:
        statuses = [comparison.status for _, comparison in self.comparisons] + [fleet.status for fleet in self.fleets]
        return worst_status([PASS, *statuses, *[BAD_INPUT] * len(self.errors)])

    def as_text(self) -> str:
        return "\n".join([*map(fleet_render.as_text, self.fleets), *map(render.as_text, self._worth_showing())])

    def as_markdown(self) -> str:
        summaries = map(render.as_markdown, [*self._fleets_as_comparisons(), *self._worth_showing()])
        return "\n".join([*summaries, *map(render.error_as_markdown, self.errors)])

    def as_junit(self) -> str:
        comparisons = [comparison for _, comparison in self.comparisons]
        return render.as_junit([*self._fleets_as_comparisons(), *comparisons], self.errors)

    def _fleets_as_comparisons(self) -> list[Comparison]:
        return [fleet_render.as_comparison(fleet.title, fleet.threshold, fleet.standings) for fleet in self.fleets]

    def _worth_showing(self) -> list[Comparison]:
        """Of a fleet in which each card has its own, only the first that did not pass."""
        comparisons = [comparison for _, comparison in self.comparisons]
        if not self.fleets or len(comparisons) <= _MAX_SHOWN:
            return comparisons
        return [comparison for comparison in comparisons if comparison.status != PASS][:_MAX_SHOWN]

    def as_metrics(self) -> str:
        ratios = defaultdict(list)
        for model, comparison in self.comparisons:
            cases = comparison.cases.query("metric == 'time' and ratio > 0")
            if len(own := cases.loc[~cases["name"].isin(comparison.held_to_peers), "ratio"]):
                ratios[printable(model)].append(float(stats.gmean(own.to_numpy(float))))
        return as_metrics(self.standings, self.status, {model: median(own) for model, own in ratios.items()})

    def keep_metrics_in(self, night: Path) -> None:
        """A night is worth more than its metrics, so only --prometheus insists on them."""
        with contextlib.suppress(MissingPackageError):
            write_text(night / "metrics.prom", self.as_metrics())


def weigh_in(standing: Standing, card: CardNight, comparison: Comparison) -> None:
    """A card that holds up against its peers, or has none, may still be behind its baseline."""
    if standing.verdict != "ok" and not standing.lacks_peers:
        return
    standing.lacks_peers &= comparison.status == PASS and not comparison.names("unchanged", "improved")
    if slower := comparison.names("regressed") if math.isnan(standing.speed) else card.behind:
        standing.verdict, standing.reason = "slow", f"behind its baseline in {counted(len(slower), 'case')}"
        standing.causes = [f"see {card.folder / 'verdict.md'}"]
    elif comparison.status != PASS and not (comparison.status == FAIL and comparison.names("regressed")):
        standing.verdict, standing.reason = "inconclusive", f"against its baseline, {comparison.summary}"
    elif not standing.lacks_peers:
        standing.verdict, standing.reason = "ok", ""
