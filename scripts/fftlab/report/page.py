"""The report as one HTML file, with its data, its scripts and the chart library inside."""

import json
from dataclasses import asdict
from importlib import resources
from typing import Any

import numpy as np
import pandas as pd

from fftlab.cards import Card
from fftlab.case_name import TEXT_PARTS
from fftlab.cases import WHOLE_COST
from fftlab.errors import MissingPackageError
from fftlab.families import REFERENCES, TEXTBOOK
from fftlab.fleet.standings import Fleet
from fftlab.palette import card_colour
from fftlab.report.caveats import caveats
from fftlab.report.contents import lead_of
from fftlab.report.field import Field
from fftlab.report.fleet_view import view_of
from fftlab.report.mix_times import MixTimes
from fftlab.report.overview import Overview, overview_of
from fftlab.report.tables import bound_table, card_table, speedup_table
from fftlab.report.trends import Trend
from fftlab.series import LISTED
from fftlab.text import file_name, printable

_SCRIPTS = ["data.js", "filters.js", "plotting.js", "overview.js", "charts.js", "trends.js", "table.js", "main.js"]
# What a name decides is stored once, however many cards ran the case.
_OF_A_NAME = [*TEXT_PARTS, "points", "batch", "input_bytes"]
_OF_A_CASE = [
    *[
        "status",
        "reason",
        "marks",
        "route",
        "fills",
        "bound",
        "ceiling_share",
        "seconds",
        "gflops",
        "bytes_per_second",
        "copy_ratio",
    ],
    *["over_reference", "intensity", "rel_error", "plan_ms", "workspace_bytes", "noise", "module_load_ms"],
    *["joules_per_transform", "gflop_per_joule", *WHOLE_COST],
]
_CEILINGS = ["copy_bytes_per_second", "l2_bytes_per_second", "f32_flops_per_second", "f64_flops_per_second"]


def as_html(field: Field, trends: list[Trend], mix: MixTimes | None = None, fleet: Fleet | None = None) -> str:
    try:
        import jinja2
        from plotly.offline import get_plotlyjs  # type: ignore[import-untyped]
    except ImportError as error:
        raise MissingPackageError("jinja2 plotly", "the HTML report") from error

    overview = overview_of(field, mix)
    assets = resources.files("fftlab.report") / "assets"
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.loader = jinja2.FunctionLoader(lambda name: (assets / name).read_text("utf-8"))
    return environment.get_template("page.html").render(
        fleet=fleet and view_of(fleet),
        labels=[card.label for card in field.cards],
        colours=[card_colour(position) for position in range(len(field.cards))],
        baseline=field.baseline.label,
        lead=lead_of(field, mix),
        overview=overview,
        has_listed=any((card.cases["fills"] == LISTED).any() for card in field.cards),
        caveats=caveats(field),
        card_table=card_table(field),
        speedup_table=speedup_table(field),
        bound_table=bound_table(field),
        has_trends=bool(trends),
        style="\n".join((assets / name).read_text("utf-8") for name in ("page.css", "fleet.css")),
        library=get_plotlyjs(),
        script="\n".join((assets / name).read_text("utf-8") for name in _SCRIPTS),
        # Without a "<", no text in it can end the element or start a comment.
        data=json.dumps(_data(field, trends, overview), separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )


def _data(field: Field, trends: list[Trend], overview: Overview | None) -> dict[str, Any]:
    names = pd.concat(card.cases[_OF_A_NAME] for card in field.cards)
    names = names[~names.index.duplicated()]
    return {
        "baseline": field.baseline_position,
        "overview": overview and asdict(overview),
        "listed": LISTED,
        "textbook": TEXTBOOK,
        "references": REFERENCES,
        "names": {"name": list(names.index), **{key: _plain(names[key], 17) for key in _OF_A_NAME}},
        "cards": [_card(card, position, names.index) for position, card in enumerate(field.cards)],
        "trends": [_trend(trend, field.cards) for trend in trends],
    }


def _card(card: Card, position: int, names: "pd.Index[str]") -> dict[str, Any]:
    return {
        "label": card.label,
        "method": card.method,
        "colour": card_colour(position),
        "ceilings": dict(zip(_CEILINGS, _plain(pd.Series(map(card.fact, _CEILINGS))), strict=True)),
        "names": names.get_indexer(card.cases.index).tolist(),
        "columns": {key: _plain(card.cases[key]) for key in _OF_A_CASE if card.cases[key].notna().any()},
    }


def _trend(trend: Trend, cards: list[Card]) -> dict[str, Any]:
    models = [file_name(printable(card.runs[0].context.get("device_name", ""), 60)) for card in cards]
    gpu = f"{trend.gpu.removeprefix('CPU-')}-"
    return {
        "label": trend.label,
        "note": trend.note,
        "card": next((position for position, model in enumerate(models) if gpu.startswith(f"{model}-")), None),
        "nights": list(trend.seconds.index),
        "cases": [[name, _plain(times, 5)] for name, times in trend.seconds.items()],
        "moves": list(map(asdict, trend.moves)),
    }


def _plain(column: "pd.Series[Any]", digits: int = 6) -> list[str | float | None]:
    if column.dtype == float:
        return [float(f"{value:.{digits}g}") if np.isfinite(value) else None for value in column.tolist()]
    return [value if isinstance(value, str) else None for value in column.tolist()]
