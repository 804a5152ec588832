"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from fftlab.files import naming
from fftlab.gate import parse_percent

MarkdownFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the summary as Markdown.")]
JunitFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Write every verdict as JUnit XML.")]


def percent(flag: str, text: str) -> float:
    with naming(flag):
        return parse_percent(text)
