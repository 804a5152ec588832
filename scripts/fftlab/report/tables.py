"""The tables that the page and the terminal share. The first row of each is its header, and a column is a card."""

import math
from collections.abc import Callable

import pandas as pd

from fftlab.bounds import BOUNDS
from fftlab.cards import Card
from fftlab.families import REFERENCES, kind_of
from fftlab.report.field import Field, geometric_mean
from fftlab.text import factor, printable

Rows = list[list[str]]

# Past this, ranks and layouts of one transform share a row.
_MAX_GROUPS = 40

_TEXTS = {
    "Compute capability": "compute_capability",
    "Driver": "driver_version",
    "CUDA runtime": "cuda_runtime_version",
    "cuFFT": "cufft_version",
}
# The key, and its unit in the key's own.
_NUMBERS = {
    "SMs": ("sm_count", 1.0),
    "Memory, GiB": ("memory_bytes", 2.0**30),
    "L2, MiB": ("l2_bytes", 2.0**20),
    "Launch, us": ("launch_seconds", 1e-6),
    "L2 copy, GB/s": ("l2_bytes_per_second", 1e9),
    "Memory copy, GB/s": ("copy_bytes_per_second", 1e9),
    "f32, TFLOP/s": ("f32_flops_per_second", 1e12),
    "f64, TFLOP/s": ("f64_flops_per_second", 1e12),
}


def card_table(field: Field) -> Rows:
    """A fact that no card has is left out."""

    def row(title: str, cell: Callable[[Card], str]) -> list[str]:
        return [title, *map(cell, field.cards)]

    def texts(title: str, key: str) -> list[str]:
        return row(title, lambda card: ", ".join(sorted(_recorded(card, key))))

    def numbers(title: str, key: str, unit: float) -> list[str]:
        return row(title, lambda card: _number(card.fact(key) / unit))

    speedup = f"Speed-up on {REFERENCES[field.library]}" if field.library else "Speed-up"
    rows = [
        row(speedup, lambda card: factor(geometric_mean(field.headline_speedups(card))) if field.comparable else ""),
        row("Timed cases", lambda card: f"{len(card.timed):,}"),
        row("Method", lambda card: card.method),
        *(texts(title, key) for title, key in _TEXTS.items()),
        *(numbers(title, *source) for title, source in _NUMBERS.items()),
        row("Best GFLOP/s", lambda card: _number(card.cases["gflops"].max())),
        row("Best GFLOP per joule", lambda card: _number(card.cases["gflop_per_joule"].max())),
    ]
    return [row("", lambda card: card.label), *(cells for cells in rows if any(cells[1:]))]


def speedup_table(field: Field) -> Rows:
    """Geometric means over the common cases. Empty where there are none."""
    if not field.comparable:
        return []
    common = field.common
    parts = {"All": common.index}
    parts |= {f"Nearest ceiling {bound}": common.index[common["bound"] == bound] for bound in BOUNDS}
    groups = common.groupby(["family", "precision", "backend"], sort=False)
    if len(groups) > _MAX_GROUPS:
        groups = common.groupby([common["family"].map(kind_of, na_action="ignore"), "precision", "backend"], sort=False)
    parts |= {" ".join(map(str, key)): group.index for key, group in groups}
    speedups = [field.speedups(card) for card in field.cards]
    return [
        ["Cases (count)", *(card.label for card in field.cards)],
        *(
            [f"{title} ({len(names):,})", *(factor(geometric_mean(ratios.loc[names])) for ratios in speedups)]
            for title, names in parts.items()
            if len(names)
        ),
    ]


def bound_table(field: Field) -> Rows:
    """How many of each card's cases have each bound. Empty where no card has ceilings."""
    counts = [card.cases["bound"].value_counts() for card in field.cards]
    if not any(map(len, counts)):
        return []
    return [
        ["Nearest ceiling", *(card.label for card in field.cards)],
        *([bound, *(f"{own.get(bound, 0):,}" if len(own) else "" for own in counts)] for bound in BOUNDS),
    ]


def _recorded(card: Card, key: str) -> set[str]:
    return {printable(run.context[key]) for run in card.runs if key in run.context}


def _number(value: float) -> str:
    if pd.isna(value) or not 0 < value < math.inf:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
