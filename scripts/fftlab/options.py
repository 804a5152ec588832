"""The options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.gate import parse_percent

Cases = Annotated[str, typer.Option(metavar="REGEX", help="Only the cases that match.")]
MarkdownFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the summary as Markdown.")]
JsonFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Write every verdict as JSON.")]
JunitFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Write every verdict as JUnit XML.")]
MetricsFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the verdicts as Prometheus' metrics.")]
Allowance = Annotated[
    str | None, typer.Option(metavar="PERCENT", help="Replaces the default allowance for noise between runs.")
]


def percent(flag: str, text: str) -> float:
    with naming(flag):
        return parse_percent(text)


def case_pattern(cases: str) -> re.Pattern[str]:
    try:
        return re.compile(cases)
    except re.error as error:
        raise InputError(f"--cases is not a regular expression: {error}") from error
