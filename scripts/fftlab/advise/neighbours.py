"""The lengths worth measuring beside a question's, and the command that measures them."""

import math
from pathlib import Path

from fftlab.advise.findings import Findings
from fftlab.families import axes_of, signal_bytes
from fftlab.modes import MODES
from fftlab.result import Result

FEWEST_BATCHES = 3

# FFT libraries have kernels for these radices, and the smaller are the faster.
_RADICES = [(2, 3, 5, 7), (2, 3, 5), (2, 3), (2,)]
_GPU_BYTES, _CPU_BYTES = 2**30, 2**24
_BATCH_STEP = 4
_FLAGS = {
    "family": "families",
    "layout": "layouts",
    "precision": "precisions",
    "direction": "directions",
    "placement": "placements",
}


def next_smooth(length: int, radices: tuple[int, ...]) -> int:
    """The least number from `length` up that has no other prime factors."""
    if length <= 1:
        return 1
    *smaller, largest = radices
    best, power = math.inf, 1
    while power < length:
        if smaller:
            best = min(best, power * next_smooth(-(-length // power), tuple(smaller)))
        power *= largest
    return int(min(best, power))


def neighbours(size: str) -> list[str]:
    """The size itself first."""
    padded = ("x".join(str(next_smooth(axis, radices)) for axis in axes_of(size)) for radices in _RADICES)
    return list(dict.fromkeys([size, *padded]))


def lacking(findings: Findings, device: str) -> list[str]:
    """In words. A length that was tried and has no time is not lacking, since it would be skipped again."""
    size, cases = findings.question.size, findings.cases
    timeless = set(cases["size"]) - set(cases.dropna(subset="each")["size"])
    sizes = [one for one in neighbours(size) if one not in timeless.union(findings.at_batch["size"])]
    at = f" at batch {findings.batch:,.0f}" if cases["size"].isin(sizes).any() else ""
    gaps = [", ".join(sizes) + at] if sizes else []
    batches = cases.loc[cases["size"] == size, "batch"].nunique()
    if size not in timeless.union(sizes) and batches < min(FEWEST_BATCHES, len(_batches(findings, device))):
        gaps.append(f"more batches of {size}")
    return gaps


def measuring_flags(findings: Findings, like: Result, device: str, output: Path) -> list[str]:
    """All that the advice compares goes into one run, since two runs differ by more than close lengths do."""
    return [
        f"--device={device}",
        *(f"--{flag}={findings.question.choices[key]}" for key, flag in _FLAGS.items()),
        f"--sizes={','.join(_sizes(findings))}",
        f"--batches={','.join(map(str, _batches(findings, device)))}",
        *(f"--{mode}={like.context[mode]}" for mode, words in MODES.items() if like.context.get(mode) in words),
        f"--benchmark_out={output}",
    ]


def _sizes(findings: Findings) -> list[str]:
    """The fastest length so far goes with the neighbours, unless it is longer than all of them."""
    sizes = neighbours(findings.question.size)
    longest = math.prod(axes_of(sizes[-1]))
    fastest = [size for size in findings.lengths.index[:1] if math.prod(axes_of(size)) <= longest]
    return list(dict.fromkeys([*sizes, *fastest]))


def _batches(findings: Findings, device: str) -> list[int]:
    question = findings.question
    largest = signal_bytes(question.choices["family"], question.choices["precision"], neighbours(question.size)[-1])
    top = max(1, int((_CPU_BYTES if device == "cpu" else _GPU_BYTES) // largest))
    steps = [_BATCH_STEP**power for power in range(top.bit_length()) if _BATCH_STEP**power <= top]
    return sorted({*steps, top, question.batch or 1})
