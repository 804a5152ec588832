"""Prints the tables of the manual from results/, as Markdown."""

import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from scipy.stats import gmean

RESULTS = Path(__file__).resolve().parents[1] / "results"
CARDS = ("h100", "h200")
DRAWS = ("lists/random", "lists/random-more")
PEERS = ("cufft", "cufft_jit", "cufft_callback", "cufftdx", "vkfft", "vkfft_fused")

Row = dict[str, Any]
Case = dict[str, Row]  # by back end


def load_all(card: str, run: str) -> dict[str, Case]:
    """The timed cases of a run, by the problem's name."""
    cases: dict[str, Case] = {}
    for row in json.loads((RESULTS / card / f"{run}.json").read_text())["benchmarks"]:
        problem, backend, _ = row["name"].rsplit("/", 2)
        if row["status"] == "ok":
            cases.setdefault(problem, {})[backend] = row
    return cases


def load_stored(card: str, runs: tuple[str, ...]) -> dict[str, Case]:
    """Those of whichever of the runs the card has."""
    stored = [run for run in runs if (RESULTS / card / f"{run}.json").exists()]
    return {name: case for run in stored for name, case in load_all(card, run).items()}


def load(card: str, run: str, family: str) -> dict[str, Case]:
    """Those of one family by size, for a run that has one batch for each size."""
    return {name.split("/")[1]: case for name, case in load_all(card, run).items() if name.startswith(f"{family}/")}


def speed(case: Case, own: str, *rivals: str) -> float:
    """Over the fastest of the rivals that has a time."""
    return float(min(case[rival]["real_time"] for rival in rivals if rival in case) / case[own]["real_time"])


def gain(case: Case) -> float:
    return speed(case, "tuned", "cufft")


def best_peer(case: Case) -> str:
    return min((backend for backend in case if backend in PEERS), key=lambda backend: case[backend]["real_time"])


def gain_over_peers(case: Case) -> float:
    return speed(case, "tuned", *PEERS)


def label(size: str) -> str:
    return f"2^{int(size).bit_length() - 1}" if size.isdigit() and int(size) > 8192 else size


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def spread(gains: list[float]) -> str:
    return f"**{gmean(gains):.2f}** ({min(gains):.2f} to {max(gains):.2f})"


def time(row: Row, decimals: int) -> str:
    return f"{row['real_time']:.{decimals}f}" + "†" * ("ungated_samples" in row)


def times(run: str, decimals: int) -> str:
    def cells(case: Case) -> list[str]:
        measured = [time(case[backend], decimals) for backend in ("cufft", "vkfft", "tuned")]
        return [*measured, f"**{gain(case):.2f}**"]

    h100, h200 = (load(card, run, "C2C") for card in CARDS)
    header = [title for card in CARDS for title in (f"{card.upper()}: cuFFT", "VkFFT", "`tuned`", "gain")]
    return table(["Size", *header], [[label(size), *cells(h100[size]), *cells(h200[size])] for size in h100])


def summary(groups: dict[str, Callable[[str], list[Case]]], with_peers: bool) -> str:
    gains = {"over cuFFT": gain} | ({"over the best peer": gain_over_peers} if with_peers else {})
    header = [f"{card.upper()}, {title}" for title in gains for card in CARDS]
    rows = [
        [name, *(spread(list(map(of, cases(card)))) for of in gains.values() for card in CARDS)]
        for name, cases in groups.items()
    ]
    return table(["Cases", *header], rows)


def whole(run: str) -> Callable[[str], list[Case]]:
    return lambda card: list(load_all(card, run).values())


def between(run: str, family: str, first: int, last: int) -> Callable[[str], list[Case]]:
    """The sizes from 2^first to 2^last."""
    return lambda card: [
        case for size, case in load(card, run, family).items() if 2**first <= int(size.split("x")[0]) <= 2**last
    ]


def summaries() -> list[str]:
    with_peers = {
        "52 transforms that applications run, 512 MiB": whole("lists/applications"),
        "18 small ones, in a graph": whole("lists/latency"),
        "Convolution, 256 to 4096": between("workloads", "Convolve", 8, 12),
        "Convolution, 2^14 to 2^20, 512 MiB": whole("long/convolve"),
    }
    with_cufft = {
        "2 to 8192": between("throughput", "C2C", 1, 13),
        "2^15 to 2^20": between("throughput", "C2C", 15, 20),
        "2^21 to 2^27": between("throughput", "C2C", 21, 27),
        "f64, 2^14 to 2^19": between("throughput-f64", "C2C", 14, 19),
        "f16, 2^14 to 2^20, 512 MiB": whole("long/half"),
        "Batch 1 in a graph, 2048 to 2^14": between("graph/latency", "C2C", 11, 14),
        "2-D, 64x64 to 1024x1024": between("images", "C2C_2D", 6, 10),
        "R2C, 256 to 8192": between("real", "R2C", 8, 13),
        "C2R, 256 to 8192": between("real", "C2R", 8, 13),
    }
    return [summary(with_peers, with_peers=True), summary(with_cufft, with_peers=False)]


def lists() -> str:
    titles = {
        "random transforms, 4 MiB to 1 GiB": DRAWS,
        "with a prime factor above 31": ("lists/rough",),
        "of at most 100 points": ("lists/short",),
        "that simulations run": ("lists/simulations",),
        "strided, 256 MiB": ("lists/strided",),
    }
    rows = []
    for card in CARDS:
        for title, runs in titles.items():
            if cases := list(load_stored(card, runs).values()):
                copies = gmean([case["tuned"]["copy_ratio"] for case in cases])
                over_vkfft = [speed(case, "tuned", "vkfft") for case in cases if "vkfft" in case]
                gains = [spread(own) if own else "" for own in (list(map(gain, cases)), over_vkfft)]
                rows.append([card.upper(), f"{len(cases)} {title}", f"{copies:.2f}", *gains])
    return table(["Card", "Cases", "`tuned` over a copy", "Over cuFFT", "Over VkFFT"], rows)


def losses() -> str:
    """Every stored case in which a peer is more than 1% faster."""
    lost = defaultdict(list)
    for card in CARDS:
        for file in sorted((RESULTS / card).glob("**/*.json")):
            run = str(file.relative_to(RESULTS / card).with_suffix(""))
            for name, case in load_all(card, run).items():
                if {"cufft", "tuned"} <= case.keys() and gain_over_peers(case) < 0.99:
                    lost[card.upper(), f"`{run}`", f"`{best_peer(case)}`"].append(
                        f"`{name}` {gain_over_peers(case):.2f}"
                    )
    rows = [[*key, "<br>".join(cases)] for key, cases in lost.items()]
    return table(["Card", "Run", "Peer", "Cases, and the gain over it"], rows)


def convolutions() -> str:
    ways = ("cufft", "cufft_callback", "vkfft_fused", "tuned")
    cards = [load(card, "workloads", "Convolve") | load(card, "long/convolve", "Convolve") for card in CARDS]
    rows = [
        [label(size), *(f"{card[size][way]['copy_ratio']:.2f}" for card in cards for way in ways)] for size in cards[0]
    ]
    header = [f"{card.upper()}: `{way}`" if way == "cufft" else f"`{way}`" for card in CARDS for way in ways]
    return table(["Size", *header], rows)


def gain_cells(case: Case) -> list[str]:
    return [f"{case['tuned']['copy_ratio']:.2f}", f"**{gain(case):.2f}**"]


def other_families() -> str:
    rows = []
    for run, family, sizes in [
        ("images", "C2C_2D", "64x64 256x256 1024x1024 2048x2048 8192x8192"),
        ("real", "R2C", "16384 32768 65536"),
        ("real", "C2R", "16384 32768 65536"),
        ("workloads", "Filter2D", "256x256 1024x1024"),
    ]:
        h100, h200 = (load(card, run, family) for card in CARDS)
        for size in sizes.split():
            rows.append([f"`{family}` {label(size)}", *gain_cells(h100[size]), *gain_cells(h200[size])])
    return table(["Case", "H100: `tuned` over a copy", "gain", "H200: `tuned` over a copy", "gain"], rows)


def shifts() -> str:
    ways = ("linear", "pitched", "texture")
    cards = [load(card, "shift", "Shift2D") for card in CARDS]
    rows = [[size, *(f"{card[size][way]['copy_ratio']:.2f}" for card in cards for way in ways)] for size in cards[0]]
    header = [title for card in CARDS for title in (f"{card.upper()}: linear", *ways[1:])]
    return table(["Size", *header], rows)


def fused_workloads(card: str) -> str:
    ways = ("cufft", "cufft_callback", "cufftdx", "tuned")
    rows = []
    for family in ("Convolve", "Spectrogram"):
        cases = load(card, f"fused/{family.lower()}", family)
        gains = {size: speed(case, "tuned", "cufftdx") for size, case in cases.items() if "cufftdx" in case}
        for size, case in cases.items():
            copies = [f"{case[way]['copy_ratio']:.2f}" if way in case else "" for way in ways]
            rows.append([f"`{family}` {label(size)}", *copies, f"{gains[size]:.2f}" if size in gains else ""])
        rows.append([f"`{family}`, all", *[""] * len(ways), spread(list(gains.values()))])
    return table([f"{card.upper()}, in copies", *(f"`{way}`" for way in ways), "Gain over cuFFTDx"], rows)


def pipelines(card: str) -> str:
    """In microseconds. The gains are those of onetrip.fuse."""
    ways = {"torch": "PyTorch", "torch_compile": "Compiled", "jax": "JAX", "onetrip_swapped": "Swapped"}
    rivals = {"PyTorch": ["torch"], "best peer": ["torch", "torch_compile", "jax"], "swapped": ["onetrip_swapped"]}
    named = load_all(card, "fused/pipelines").items()
    cases = {name.split("/")[0].removeprefix("Pipeline_"): case for name, case in named}
    rows = []
    for title, backward in [("Forward", False), ("Forward and backward", True)]:
        own = {name: case for name, case in cases.items() if name.endswith("_backward") == backward}
        gains = {name: [speed(case, "onetrip_fuse", *of) for of in rivals.values()] for name, case in own.items()}
        for name, case in own.items():
            fused = case["onetrip_fuse"]
            measured = [time(case[way], 0) if way in case else "" for way in [*ways, "onetrip_fuse"]]
            copy, error = f"{fused['real_time'] / fused['copy_ratio']:.0f}", f"{fused['rel_error']:.1e}"
            rows.append([f"`{name}`", copy, *measured, error, *(f"{one:.2f}" for one in gains[name])])
        if own:
            means = [spread(list(column)) for column in zip(*gains.values(), strict=True)]
            rows.append([title, *[""] * (len(ways) + 3), *means])
    return table([card.upper(), "Copy", *ways.values(), "Fused", "Error", *(f"Over {of}" for of in rivals)], rows)


if __name__ == "__main__":
    powers = [times("throughput", 0), times("graph/latency", 2), other_families(), convolutions()]
    fused = [of(card) for card in CARDS if (RESULTS / card / "fused").is_dir() for of in (fused_workloads, pipelines)]
    print(*summaries(), lists(), losses(), *powers, shifts(), *fused, sep="\n\n")
