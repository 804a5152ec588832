"""fftlab fleet."""

from pathlib import Path
from typing import Annotated

import typer

from fftlab.errors import InputError
from fftlab.files import refuse_overwriting, write_text
from fftlab.options import Cases, JsonFile, MetricsFile, case_pattern, percent
from fftlab.terminal import show
from fftlab.text import counted, some_of


def fleet(
    results: Annotated[
        list[Path], typer.Argument(metavar="RESULT...", help="Result files, folders of them, or a history.")
    ],
    threshold: Annotated[
        str, typer.Option(metavar="PERCENT", help="How much longer than its peers a slow card takes.")
    ] = "5%",
    cases: Cases = "",
    json: JsonFile = None,
    prometheus: MetricsFile = None,
) -> None:
    """Rank each card against the others of its model, and name the slow and the wrong. Exits as compare does."""
    from fftlab.fleet import render
    from fftlab.fleet.absent import add_absent_cards
    from fftlab.fleet.metrics import as_metrics
    from fftlab.fleet.ranking import rank
    from fftlab.fleet.sources import files_under, last_nights
    from fftlab.fleet.survey import survey_of

    smallest, pattern, results = percent("--threshold", threshold), case_pattern(cases), last_nights(results)
    files = files_under(results)
    refuse_overwriting(files, list(filter(None, [json, prometheus])))
    survey = survey_of(files, pattern)
    add_absent_cards(survey, results)
    if survey.timings.empty and not any(member.faults for member in survey.members):
        gaps = (why for member in survey.members for why in member.gaps.values())
        raise InputError(f"no {'matching ' * bool(cases)}case has a time on any card. {next(gaps, '')}".strip())
    title = f"{counted(len(survey.members), 'card')} in {some_of(list(map(str, results)), 3)}"
    outcome = rank(title, survey, smallest)
    try:
        if json:
            write_text(json, render.as_json(outcome))
        if prometheus:
            write_text(prometheus, as_metrics(outcome.standings, outcome.status, {}))
    finally:
        show(render.as_text(outcome))
    raise typer.Exit(outcome.status)
