"""Prints the tables of docs/python.md that compare onetrip with PyTorch: host time, inputs, convolution and a model."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

import onetrip
from onetrip.framework import Array

Call = Callable[[], Any]


def microseconds(call: Call, count: int, waits: bool) -> float:
    """Without the wait it is the host's time, as long as the calls fit the launch queue."""
    samples = []
    for _ in range(10):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(count):
            call()
        if waits:
            torch.cuda.synchronize()
        samples.append((time.perf_counter() - start) / count * 1e6)
    return statistics.median(samples[1:])


def print_row(label: str, theirs: Call, ours: Call, count: int = 20, waits: bool = True) -> None:
    exact = theirs()
    error = torch.linalg.vector_norm(ours() - exact) / torch.linalg.vector_norm(exact)
    if not error < 1e-5:
        sys.exit(f"{label}: the results differ by {error:.1e}")
    before, after = (microseconds(call, count, waits) for call in (theirs, ours))
    print(f"| {label} | {before:.1f} | {after:.1f} | {before / after:.2f} |", flush=True)


def host_time() -> None:
    real, spectra = torch.randn(4, 64, 256, device="cuda"), torch.randn(4, 64, 129, dtype=torch.cfloat, device="cuda")
    signals = real.to(torch.cfloat)
    for name, x in (("fft", signals), ("ifft", signals), ("rfft", real), ("rfft2", real), ("irfft2", spectra)):
        theirs, ours = (partial(getattr(fft, name), x) for fft in (torch.fft, onetrip))
        print_row(f"`{name}`", theirs, ours, count=100, waits=False)
    arguments = torch.randn(4, 14, 14, 64, device="cuda"), torch.randn(14, 8, 64, dtype=torch.cfloat, device="cuda")
    theirs, ours = (partial(own, torch.fft, *arguments) for own in (global_filter, onetrip.fuse(global_filter)))
    print_row("The model's layer, under `fuse`", theirs, ours, count=100, waits=False)
    real.requires_grad_()
    print_row("`rfft`, recorded by autograd", partial(torch.fft.rfft, real), partial(onetrip.rfft, real), 100, False)


def converted_and_padded() -> None:
    x = torch.randn(16384, 2048, device="cuda")
    print_row("`fft` of real data", partial(torch.fft.fft, x), partial(onetrip.fft, x))
    print_row("`rfft` padded to 4096", partial(torch.fft.rfft, x, 4096), partial(onetrip.rfft, x, 4096))


def filtered(x: Array, response: Array) -> Array:
    return torch.fft.irfft(torch.fft.rfft(x) * response)


def fully_filtered(x: Array, response: Array, period: int, points: int) -> Array:
    return torch.fft.irfft(torch.fft.rfft(x, period) * response)[..., :points]


def convolution() -> None:
    for points in (1024, 4096, 16384, 65536):
        x, taps = torch.randn(2**18 // points, 256, points, device="cuda"), torch.randn(256, points, device="cuda")
        response = torch.fft.rfft(taps)
        theirs = partial(filtered, x, response)
        print_row(f"{points}, circular", theirs, partial(onetrip.convolve, x, taps, "circular"))
        theirs = partial(fully_filtered, x, torch.fft.rfft(taps, 2 * points), 2 * points, 2 * points - 1)
        print_row(f"{points}, full", theirs, partial(onetrip.convolve, x, taps, "full"))


def global_filter(fft: Any, x: Array, weights: Array) -> Array:
    spectrum = fft.rfft2(x, dim=(1, 2), norm="ortho")
    return fft.irfft2(spectrum * weights, s=x.shape[1:3], dim=(1, 2), norm="ortho")


def gradient_of_weights(fft: Any, x: Array, weights: Array) -> Array:
    return torch.autograd.grad(global_filter(fft, x, weights), (x, weights), x)[1]


def model() -> None:
    x = torch.randn(64, 56, 56, 192, device="cuda", requires_grad=True)
    weights = torch.randn(56, 29, 192, dtype=torch.cfloat, device="cuda", requires_grad=True)
    with torch.no_grad():
        theirs, ours = (partial(global_filter, fft, x, weights) for fft in (torch.fft, onetrip))
        print_row("Forward", theirs, ours)
    theirs, ours = (partial(gradient_of_weights, fft, x, weights) for fft in (torch.fft, onetrip))
    print_row("Forward and backward", theirs, ours)


if __name__ == "__main__":
    os.environ["ONETRIP_WAIT"] = "1"
    for table in (host_time, converted_and_padded, convolution, model):
        print(f"\n| {table.__name__} | PyTorch, us | onetrip, us | Speed-up |\n|---|---|---|---|")
        table()
