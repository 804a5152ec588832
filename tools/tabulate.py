"""Prints the tables of the manual from results/, as Markdown."""

import json
from pathlib import Path
from typing import Any

from scipy.stats import gmean

RESULTS = Path(__file__).resolve().parents[1] / "results"
CARDS = ("h100", "h200")

Row = dict[str, Any]
Case = dict[str, Row]  # by back end


def load(card: str, run: str, family: str) -> dict[str, Case]:
    """The timed cases of a run that has one batch for each size."""
    cases: dict[str, Case] = {}
    for row in json.loads((RESULTS / card / f"{run}.json").read_text())["benchmarks"]:
        row_family, size, *_, backend, _ = row["name"].split("/")
        if row_family == family and row["status"] == "ok":
            cases.setdefault(size, {})[backend] = row
    return cases


def gain(case: Case) -> float:
    return float(case["cufft"]["real_time"] / case["tuned"]["real_time"])


def label(size: str) -> str:
    return f"2^{int(size).bit_length() - 1}" if size.isdigit() and int(size) > 8192 else size


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def time(row: Row, decimals: int) -> str:
    return f"{row['real_time']:.{decimals}f}" + "†" * ("ungated_samples" in row)


def times(run: str, decimals: int) -> str:
    def cells(case: Case) -> list[str]:
        copy = case["tuned"]["real_time"] / case["tuned"]["copy_ratio"]
        measured = [time(case[backend], decimals) for backend in ("cufft", "vkfft", "tuned")]
        return [f"{copy:.{decimals}f}", *measured, f"**{gain(case):.2f}**"]

    h100, h200 = (load(card, run, "C2C") for card in CARDS)
    header = [title for card in CARDS for title in (f"{card.upper()}: copy", "cuFFT", "VkFFT", "`tuned`", "gain")]
    return table(["Size", *header], [[label(size), *cells(h100[size]), *cells(h200[size])] for size in h100])


def summary() -> str:
    def spread(card: str, run: str, family: str, first: int, last: int) -> str:
        cases = load(card, run, family).items()
        gains = [gain(case) for size, case in cases if 2**first <= int(size.split("x")[0]) <= 2**last]
        return f"**{gmean(gains):.2f}** ({min(gains):.2f} to {max(gains):.2f})"

    groups = {
        "2 to 8192": ("throughput", "C2C", 1, 13),
        "2^15 to 2^20": ("throughput", "C2C", 15, 20),
        "2^21 to 2^27": ("throughput", "C2C", 21, 27),
        "f64, 2^14 to 2^19": ("throughput-f64", "C2C", 14, 19),
        "Batch 1 in a graph, 2048 to 2^14": ("graph/latency", "C2C", 11, 14),
        "2-D, 64x64 to 1024x1024": ("images", "C2C_2D", 6, 10),
        "R2C, 256 to 8192": ("real", "R2C", 8, 13),
        "C2R, 256 to 8192": ("real", "C2R", 8, 13),
        "Convolution, 256 to 4096": ("workloads", "Convolve", 8, 12),
    }
    rows = [[name, *(spread(card, *group) for card in CARDS)] for name, group in groups.items()]
    return table(["Cases", *map(str.upper, CARDS)], rows)


def other_families() -> str:
    def cells(case: Case) -> list[str]:
        return [f"{case['tuned']['copy_ratio']:.2f}", f"**{gain(case):.2f}**"]

    rows = []
    for run, family, sizes in [
        ("images", "C2C_2D", "64x64 128x128 256x256 512x512 1024x1024 2048x2048 8192x8192"),
        ("real", "R2C", "2048 16384 32768 65536"),
        ("real", "C2R", "2048 16384 32768 65536"),
        ("workloads", "Convolve", "256 1024 4096 8192"),
        ("workloads", "Filter2D", "256x256 1024x1024"),
    ]:
        h100, h200 = (load(card, run, family) for card in CARDS)
        rows += [[f"`{family}` {label(size)}", *cells(h100[size]), *cells(h200[size])] for size in sizes.split()]
    return table(["Case", "H100: `tuned` over a copy", "gain", "H200: `tuned` over a copy", "gain"], rows)


def shifts() -> str:
    ways = ("linear", "pitched", "texture")
    cards = [load(card, "shift", "Shift2D") for card in CARDS]
    rows = [[size, *(f"{card[size][way]['copy_ratio']:.2f}" for card in cards for way in ways)] for size in cards[0]]
    header = [title for card in CARDS for title in (f"{card.upper()}: linear", *ways[1:])]
    return table(["Size", *header], rows)


if __name__ == "__main__":
    print(summary(), times("throughput", 0), times("graph/latency", 2), other_families(), shifts(), sep="\n\n")
