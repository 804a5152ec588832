"""A report on many like cards: their verdicts, and the median card that then stands for each model."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from fftlab.cards import MAX_CARDS, Card, cards_of, load_cards
from fftlab.errors import InputError
from fftlab.fleet.absent import add_absent_cards
from fftlab.fleet.lags import FEWEST_CARDS
from fftlab.fleet.ranking import rank
from fftlab.fleet.sources import files_under, last_nights
from fftlab.fleet.standings import Fleet, Model
from fftlab.fleet.survey import Survey, survey_of
from fftlab.identity import method_of
from fftlab.result import load
from fftlab.text import counted, some_of


def fleet_and_cards(
    paths: list[Path], pattern: re.Pattern[str], threshold: float, by_argument: bool
) -> tuple[Fleet | None, list[Card]]:
    """The fleet, if the results are of one, and the cards of the report's columns.

    With `by_argument`, the user refers to the columns by their places, so a card that is given alone keeps its own.
    """
    # A pipe can be read only once.
    if not all(path.is_file() or path.is_dir() or not path.exists() for path in paths):
        return None, load_cards(paths)
    places = last_nights(paths)
    files = files_under(places)
    survey = survey_of(files, pattern) if len(files) >= FEWEST_CARDS or places != paths else None
    if survey is None or not (places != paths or _is_a_fleet(survey)):
        return None, load_cards(paths)

    add_absent_cards(survey, places)
    title = f"{counted(len(survey.members), 'card')} in {some_of(list(map(str, places)), 3)}"
    fleet = rank(title, survey, threshold)
    models = [model for model in fleet.models if model.median]
    is_whole = not any(one.unreadable for one in survey.members)
    if is_whole and len(survey.members) == len(paths) <= MAX_CARDS and (by_argument or len(models) == 1):
        return fleet, load_cards(paths)
    if not models:
        first = fleet.standings[0]
        raise InputError(f"no card has a time to report on. {first.member.name}: {first.reason}")
    if len(models) > MAX_CARDS:
        raise InputError(f"{len(models):,} models have a time, and a report takes up to {MAX_CARDS}")
    return fleet, list(map(_median_card, models))


def _is_a_fleet(survey: Survey) -> bool:
    """Whether like cards mostly ran the same cases. Cards that each ran others are parts of one model's results."""
    timings = survey.timings.assign(
        model=survey.timings["member"].map({place: one.model for place, one in enumerate(survey.members) if one.uuid})
    ).dropna(subset="model")
    has_peers = timings.groupby(["model", "case"])["member"].transform("size") >= FEWEST_CARDS
    shares = has_peers.groupby([timings["model"], timings["member"]]).mean()
    return bool(((shares > 1 / 2).groupby(level=0).mean() > 1 / 2).any())


def _median_card(model: Model) -> Card:
    member = (model.median or model.standings[0]).member
    runs = [load(file) for file in member.files if file not in member.unreadable]
    method = Counter(method for method, _ in model.seconds).most_common(1)[0][0]
    (card,) = cards_of([[run for run in runs if method_of(run) == method]])
    others = [str(run.path) for run in runs if method_of(run) != method]
    left_out = [f"Left out (not {method}): {some_of(others, 6)}."] if others else []
    label = card.label + f" (median of {len(model.standings):,})" * (len(model.standings) > 1)
    return replace(card, label=label, left_out=left_out, stands_for=len(model.standings))
