"""An ordinary PyTorch program: a spectral Cahn-Hilliard solver, in which an alloy separates into two phases."""

import math

import torch

POINTS, STEPS, STEP = 360, 2000, 0.1

torch.manual_seed(0)
mixture = 0.05 * torch.randn(POINTS, POINTS, POINTS, device="cuda")
waves = (2 * math.pi * torch.fft.fftfreq(POINTS, device="cuda")) ** 2
squares = waves[:, None, None] + waves[:, None] + waves[: POINTS // 2 + 1]
# The fourth derivative is implicit, and the rest explicit.
kept = 1 / (1 + STEP * squares**2)
driven = -STEP * squares * kept

spectrum = torch.fft.rfftn(mixture, norm="forward")
driven /= POINTS**3
for _ in range(STEPS):
    spectrum.mul_(kept).addcmul_(driven, torch.fft.rfftn((mixture**3).sub_(mixture)))
    mixture = torch.fft.irfftn(spectrum, norm="forward")
print(f"the phases are at {mixture.min():.4f} and {mixture.max():.4f}, and the variance is {mixture.var():.6f}")
