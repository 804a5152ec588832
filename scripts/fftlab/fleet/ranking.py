"""Gives each card its verdict."""

import math
from collections import Counter, defaultdict
from typing import SupportsInt

from fftlab.errors import InputError
from fftlab.fleet.causes import Evidence
from fftlab.fleet.lags import ALL, FEWEST_CARDS, Yardstick, behind_median, yardsticks
from fftlab.fleet.standings import Fleet, Model, Standing
from fftlab.fleet.survey import MAX_READINGS, Member, Survey
from fftlab.text import counted, printable

_USUAL_L2_BYTES = 64 * 2**20


def rank(title: str, survey: Survey, threshold: float) -> Fleet:
    by_model: dict[str, dict[int, Member]] = defaultdict(dict)
    for place, member in enumerate(survey.members):
        by_model[member.model][place] = member
    return Fleet(
        title, threshold, [_Peers(survey, members, threshold).model(name) for name, members in by_model.items()]
    )


class _Peers:
    """The cards of one model, by their places in the survey."""

    def __init__(self, survey: Survey, members: dict[int, Member], threshold: float) -> None:
        self._survey, self._members = survey, members
        self._timings = timings = survey.timings[survey.timings["member"].isin(members)]
        if len(members) * timings["case"].nunique() > MAX_READINGS:
            raise InputError(f"a model's cards times its cases is past the limit of {MAX_READINGS:,}")
        self._seconds, runs, link = (
            timings.pivot(index="member", columns="case", values=column).reindex(list(members))
            for column in ("seconds", "runs", "link_ms")
        )
        # Cards that don't name their model are no peers of each other.
        is_named = bool(next(iter(members.values())).model)
        self._lags = behind_median(self._seconds if is_named else self._seconds.iloc[:, :0])
        mean = self._lags.mean(axis="columns")
        self._mean_lag = mean - mean.median()
        self._yardsticks: dict[str, Yardstick] = {}
        if len(self._lags.columns):
            contexts = [member.context for member in members.values()]
            l2 = next((size for one in contexts if isinstance(size := one.get("l2_bytes"), float)), _USUAL_L2_BYTES)
            is_large, on_cpu = timings.groupby("case")["moved_bytes"].median() > l2, contexts[0].get("device") == "cpu"
            cards = len(survey.members)
            self._yardsticks = yardsticks(self._seconds, runs, link, is_large, on_cpu, threshold, cards)
            self._evidence = Evidence(members, timings)
        timed = self._seconds.count(axis="columns")
        self._timed, self._cards_timed = timed.to_dict(), int((timed > 0).sum())
        self._expected = self._seconds.loc[:, 2 * self._seconds.count() > self._cards_timed].isna()
        self._lacks = self._expected.any(axis="columns").to_dict()
        self._faults = Counter(name for member in members.values() for name in member.faults)

    def model(self, name: str) -> Model:
        standings = {place: self._standing(place) for place in self._members}
        timed = [place for place in standings if self._timed[place]]
        # Of two that are as near to the median, the choice must not depend on the files' order.
        median = min(
            timed,
            key=lambda place: (
                standings[place].verdict != "ok",
                round(abs(self._mean_lag[place]), 9) if standings[place].speed > 0 else math.inf,
                -self._timed[place],
                self._seconds.loc[place].sum() if len(timed) < FEWEST_CARDS else self._mean_lag[place],
            ),
            default=None,
        )
        own = self._timings[self._timings["member"] == median]
        return Model(
            name,
            list(standings.values()),
            None if median is None else standings[median],
            math.expm1(self._yardsticks[ALL].bar) if self._yardsticks else math.nan,
            {self._survey.cases[case]: seconds for case, seconds in zip(own["case"], own["seconds"], strict=True)},
        )

    def _standing(self, place: int) -> Standing:
        member, speed = self._members[place], math.exp(-self._mean_lag[place])
        if member.faults:
            return self._failed(member, speed)
        lags = {name: (one.lags[place], one) for name, one in self._yardsticks.items()}
        if sure := {name: lag for name, (lag, one) in lags.items() if lag >= one.bar}:
            causes = self._evidence.causes(place, sure)
            return Standing(member, "slow", self._how_slow(place, sure), speed, causes, suspect=True)
        is_alone = math.isnan(speed) and self._timed[place] and not member.gaps
        if not is_alone and (gap := self._gap(place)):
            return Standing(member, "inconclusive", gap, speed)
        if math.isnan(speed):
            reason = f"too few peers: it takes {FEWEST_CARDS} cards of a model with a case in common, timed in one way"
            return Standing(member, "inconclusive", reason, lacks_peers=True)
        doubts = {name: lag for name, (lag, one) in lags.items() if lag >= one.doubt}
        if self._mean_lag[place] >= 2 * self._yardsticks[ALL].bar:
            doubts[ALL] = self._mean_lag[place]
        if doubts:
            reason = f"{self._how_slow(place, doubts)}, on too few runs to be sure"
            return Standing(member, "inconclusive", reason, speed, suspect=True)
        return Standing(member, "ok", "", speed)

    def _failed(self, member: Member, speed: float) -> Standing:
        name, why = min(member.faults.items(), key=lambda fault: self._faults[fault[0]])
        is_wrong = any(fault.startswith("wrong") for fault in member.faults.values())
        cause = "a wrong result" if is_wrong else "a crash, a hang or an error"
        if self._faults[name] > max(1, len(self._members) / 2):
            cause += f", as on {self._faults[name]:,} of {len(self._members):,} cards, which points at the software"
        reason = f"{counted(len(member.faults), 'case')}, such as {printable(name, 200)}: {printable(why, 300)}"
        return Standing(member, "failed", reason, speed, [cause])

    def _how_slow(self, place: int, lags: dict[str, float]) -> str:
        name, lag = next(iter(lags.items()))
        sentence = f"behind its peers: it takes {math.expm1(lag):.1%} longer {name}"
        own = self._lags.loc[place].fillna(0).to_numpy()
        if own.max() >= lag:
            sentence += (
                f", and most at {self._name(self._lags.columns[int(own.argmax())])} ({math.expm1(own.max()):+.0%})"
            )
        if why := self._members[place].not_retested:
            sentence += f"; it stays open, as it was not measured again: {printable(why, 300)}"
        return sentence

    def _name(self, case: SupportsInt | str) -> str:
        return printable(self._survey.cases[int(case)][1], 200)

    def _gap(self, place: int) -> str:
        gaps = self._members[place].gaps
        if not self._timed[place]:
            why = next(iter(gaps.values()), "no case has a time")
            return f"not measured: {printable(why, 400).removeprefix('lost: ')}"
        # A case that fits no card of the model says nothing about this one.
        reasons = [why for why in gaps.values() if self._lacks[place] or not why.startswith("out_of_memory")]
        if self._lacks[place]:
            lacking = self._expected.columns[self._expected.loc[place].to_numpy()]
            example = self._name(lacking[0])
            reasons.insert(0, f"it lacks {counted(len(lacking), 'case')} that its peers have, such as {example}")
        return f"partly measured: {'; '.join(printable(why, 400) for why in reasons[:2])}" if reasons else ""
