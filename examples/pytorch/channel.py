"""The pressure in a channel: periodic along x and y, with walls at both ends of z. The cells are cubes of side 1."""

import math

import torch

import onetrip


def eigenvalues(shape: tuple[int, int, int], like: torch.Tensor) -> torch.Tensor:
    """Of the seven-point Laplacian, for each mode. The mean divergence is 0, so any value does for the first."""
    nz, ny, nx = shape
    z, y, x = (
        (2 * torch.sin(math.pi * torch.arange(modes, dtype=like.dtype, device=like.device) / period)) ** 2
        for modes, period in ((nz, 2 * nz), (ny, ny), (nx // 2 + 1, nx))
    )
    values = -(z[:, None, None] + y[:, None] + x)
    values[0, 0, 0] = 1
    return values


@onetrip.fuse
def pressure(divergence: torch.Tensor, eigenvalues: torch.Tensor) -> torch.Tensor:
    modes = onetrip.rfft2(onetrip.dct(divergence, axis=0))
    return onetrip.idct(onetrip.irfft2(modes / eigenvalues, s=divergence.shape[1:]), axis=0)


def laplacian(p: torch.Tensor) -> torch.Tensor:
    """Nothing flows through a wall, so the cell behind it equals the cell before it."""
    walled = torch.cat([p[:1], p, p[-1:]])
    return walled[2:] + walled[:-2] + sum(p.roll(shift, axis) for shift in (1, -1) for axis in (1, 2)) - 6 * p


if __name__ == "__main__":
    divergence = torch.randn(256, 256, 256, dtype=torch.float64, device="cuda")
    divergence -= divergence.mean()
    p = pressure(divergence, eigenvalues((256, 256, 256), divergence))
    print(f"largest residual: {(laplacian(p) - divergence).abs().max():.1e}")
