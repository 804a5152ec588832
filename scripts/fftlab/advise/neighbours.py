"""The lengths worth measuring beside a question's, and the command that measures them."""

import itertools
import math

from fftlab.advise.findings import Findings
from fftlab.advise.question import Question
from fftlab.families import TEXTBOOK, axes_of, signal_bytes

FEWEST_BATCHES = 3
MAX_NEIGHBOURS = 20

# FFT libraries have kernels for these radices, and the smaller are the faster.
_RADICES = [(2, 3, 5, 7), (2, 3, 5), (2, 3), (2,)]
_SMOOTH_LENGTHS = 4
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
    """The size itself, and then by rising points: each set of radices on all axes, and the nearest mixtures."""
    axes = axes_of(size)
    chosen = {axes, *(tuple(next_smooth(axis, radices) for axis in axes) for radices in _RADICES)}
    mixtures = sorted(set(itertools.product(*map(_lengths_from, axes))) - chosen, key=_by_points)
    chosen.update(mixtures[: MAX_NEIGHBOURS - len(chosen)])
    return ["x".join(map(str, shape)) for shape in sorted(chosen, key=_by_points)]


def _lengths_from(length: int) -> set[int]:
    """None is past the next power of two, which is both shorter and simpler."""
    lengths = {length, *(next_smooth(length, radices) for radices in _RADICES)}
    following = length
    for _ in range(_SMOOTH_LENGTHS):
        following = next_smooth(following, _RADICES[0])
        lengths.add(min(following, max(lengths)))
        following += 1
    return lengths


def _by_points(shape: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    return math.prod(shape), shape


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


def untried(findings: Findings, offered: list[str]) -> list[str]:
    """The back ends that could win, and have no row for the question."""
    return [name for name in offered if name not in {*TEXTBOOK, "tuned_plain", *findings.cases["backend"]}]


def workload_flags(question: Question, device: str) -> list[str]:
    values = {flag: dict.fromkeys(step.choices[key] for step in question.steps) for key, flag in _FLAGS.items()}
    return [f"--device={device}", *(f"--{flag}={','.join(words)}" for flag, words in values.items())]


def measuring_flags(findings: Findings, device: str, backends: list[str]) -> list[str]:
    """All that the advice compares goes into one run, since two runs differ by more than close lengths do."""
    return [
        *workload_flags(findings.question, device),
        f"--sizes={','.join(_sizes(findings))}",
        f"--batches={','.join(map(str, _batches(findings, device)))}",
        *([f"--backends={','.join(backends)}"] if backends else []),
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
