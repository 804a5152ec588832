"""An ordinary PyTorch program to record and to accelerate. It smooths video frames and analyses their sound."""

import torch

frames = torch.rand(128, 480, 640, device="cuda")
sound = torch.rand(100_000, 400, device="cuda")
rows, columns = torch.fft.fftfreq(480, device="cuda"), torch.fft.rfftfreq(640, device="cuda")
passed = torch.hypot(rows[:, None], columns) < 0.1

for _ in range(200):
    smooth = torch.fft.irfft2(torch.fft.rfft2(frames) * passed)
    loudness = torch.fft.rfft(sound).abs()
print(f"brightness {smooth.mean():.2f}, loudest bin {loudness.mean(dim=0).argmax()}")
