"""Prints a table that compares examples/pytorch/channel.py with the same solver in CuPy."""

import runpy
import sys
from functools import partial
from pathlib import Path

import cupy
import cupyx.scipy.fft as cupy_fft
import torch

import onetrip
from onetrip.framework import Array
from timings import microseconds

CHANNEL = runpy.run_path(str(Path(__file__).parents[1] / "examples/pytorch/channel.py"))


def with_cupy(divergence: Array, eigenvalues: Array) -> Array:
    modes = cupy_fft.rfft2(cupy_fft.dct(divergence, axis=0))
    return cupy_fft.idct(cupy_fft.irfft2(modes / eigenvalues, s=divergence.shape[1:]), axis=0)


def main() -> None:
    rows = []
    for shape in ((256, 256, 256), (192, 384, 512)):
        for dtype in (torch.float32, torch.float64):
            divergence = torch.randn(shape, dtype=dtype, device="cuda")
            arguments = divergence, CHANNEL["eigenvalues"](shape, divergence)
            ours, theirs = (
                partial(CHANNEL["pressure"], *arguments),
                partial(with_cupy, *map(cupy.from_dlpack, arguments)),
            )
            ours()
            rows.append((f"{'x'.join(map(str, shape))}, f{8 * dtype.itemsize}", theirs, ours))
    onetrip.wait()
    print("| Cells | CuPy, us | onetrip, us | Gain |\n|---|---|---|---|")
    for label, theirs, ours in rows:
        exact = torch.from_dlpack(theirs())
        if not (error := torch.linalg.vector_norm(ours() - exact) / torch.linalg.vector_norm(exact)) < 1e-5:
            sys.exit(f"{label}: the results differ by {error:.1e}")
        before, after = (microseconds(call, 10, waits=True) for call in (theirs, ours))
        print(f"| {label} | {before:.0f} | {after:.0f} | {before / after:.2f} |", flush=True)


if __name__ == "__main__":
    main()
