"""Prints the figures of docs/python.md that compare plain PyTorch with the same calls under onetrip.enable()."""

import math
import random
import statistics
import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import torch

import onetrip
from onetrip.request import Shape
from timings import Call, microseconds


class Case(NamedTuple):
    function: str
    shape: Shape  # of the input
    axes: Shape
    hop: int = 0  # between the signals along the last axis, where they are frames that overlap

    def call(self) -> Call:
        dtype = torch.float32 if self.function == "rfftn" else torch.complex64
        x = torch.randn(self.shape, dtype=dtype, device="cuda")
        if self.hop:
            frames, points = self.shape[1:]
            x = x.as_strided(self.shape, ((frames - 1) * self.hop + points, self.hop, 1))
        return partial(getattr(torch.fft, self.function), x, dim=self.axes)


APPLICATIONS = [
    Case("rfftn", (16, 2998, 400), (2,), hop=160),
    Case("rfftn", (256, 131072), (1,)),
    Case("irfftn", (256, 65537), (1,)),
    Case("rfftn", (512, 256, 256), (1, 2)),
    Case("irfftn", (512, 256, 129), (1, 2)),
    Case("rfftn", (16, 256, 256, 32), (1, 2)),
    Case("irfftn", (8, 90, 91, 768), (1, 2)),
    Case("fftn", (512, 320, 320), (1, 2)),
    Case("ifftn", (128, 1024, 1024), (1, 2)),
    Case("fftn", (16, 128, 128, 128), (2,)),
    Case("rfftn", (64, 100, 100, 108), (1, 2, 3)),
    Case("irfftn", (64, 100, 100, 55), (1, 2, 3)),
]
SMALL = [
    *(Case(name, (4, 64, 256), (2,)) for name in ("fftn", "ifftn", "rfftn")),
    Case("rfftn", (4, 64, 256), (1, 2)),
    Case("irfftn", (4, 64, 129), (1, 2)),
]


def drawn(seed: int, count: int) -> Iterator[Case]:
    """Of 4 to 64 million points, in one to three dimensions. One in three has its channels last."""
    draw = random.Random(seed)
    for _ in range(count):
        function, rank = draw.choice(("fftn", "ifftn", "rfftn", "irfftn")), draw.randint(1, 3)
        factors = draw.choice(((1,), (1, 3, 5, 7, 9, 15, 25), range(1, 64)))
        lengths = []
        for _ in range(rank):
            factor = draw.choice(factors)
            lengths.append(factor << max(1, round(draw.uniform(4, (19, 10, 7)[rank - 1]) - math.log2(factor))))
        channels = (draw.choice((3, 16, 64)),) if draw.random() < 1 / 3 else ()
        batch = max(1, int(2 ** draw.uniform(22, 26) / math.prod((*lengths, *channels))))
        if function == "irfftn":
            lengths[-1] = lengths[-1] // 2 + 1
        yield Case(function, (batch, *lengths, *channels), tuple(range(1, rank + 1)))


def compile_all(cases: list[Case]) -> None:
    with onetrip.enable():
        for case in cases:
            call = case.call()
            call()
            call()
    onetrip.wait()


def print_table(title: str, cases: list[Case], count: int = 10, waits: bool = True) -> None:
    print(f"\n| {title} | Shape | Axes | PyTorch, us | Enabled, us | Speed-up |\n|---|---|---|---|---|---|")
    gains = []
    for case in cases:
        call = case.call()
        exact, before = call(), microseconds(call, count, waits)
        with onetrip.enable() as tally:
            result, after = call(), microseconds(call, count, waits)
        note = "" if tally.taken else ", on cuFFT"
        error = (result - exact).norm() / exact.norm()
        if not error < 1e-5 or result.stride() != exact.stride():
            sys.exit(f"{case}: the results differ by {error:.1e}, with strides {result.stride()} and {exact.stride()}")
        gains.append(before / after)
        shape = "x".join(map(str, case.shape))
        print(f"| `{case.function}`{note} | {shape} | {case.axes} | {before:.1f} | {after:.1f} | {gains[-1]:.2f} |")
    print(f"Geometric mean {statistics.geometric_mean(gains):.2f}, from {min(gains):.2f} to {max(gains):.2f}")


if __name__ == "__main__":
    draws = list(drawn(int(sys.argv[1]) if sys.argv[1:] else 1, 40))
    compile_all(APPLICATIONS + draws + SMALL)
    print_table("Applications", APPLICATIONS)
    print_table("Drawn", draws)
    print_table("Host time", SMALL, count=100, waits=False)
