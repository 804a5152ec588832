"""The pipelines, as PyTorch programs write them."""

import torch
from torch import Tensor


def power_spectrogram(audio: Tensor, window: Tensor) -> Tensor:
    return torch.fft.rfft(audio.unfold(-1, 400, 160) * window).abs() ** 2


def stft(audio: Tensor, window: Tensor) -> Tensor:
    return torch.stft(audio, 1024, 256, window=window, return_complex=True)


def istft(spectra: Tensor, window: Tensor) -> Tensor:
    return torch.istft(spectra, 1024, 256, window=window)


def welch(signals: Tensor, window: Tensor) -> Tensor:
    return torch.fft.rfft(signals.unfold(-1, 2048, 1024) * window).abs().square().mean(dim=-2)


def envelope(signals: Tensor, step: Tensor) -> Tensor:
    return torch.fft.ifft(torch.fft.fft(signals) * step).abs()


def range_doppler(pulses: Tensor, chirp: Tensor, window: Tensor) -> Tensor:
    ranges = torch.fft.ifft(torch.fft.fft(pulses) * chirp.conj())
    return torch.fft.fftshift(torch.fft.fft(ranges * window[:, None], dim=-2), dim=-2).abs()


def image_filter(images: Tensor, response: Tensor) -> Tensor:
    return torch.fft.irfft2(torch.fft.rfft2(images) * response, s=images.shape[-2:])


def global_filter(tokens: Tensor, weights: Tensor) -> Tensor:
    spectrum = torch.fft.rfft2(tokens, dim=(1, 2), norm="ortho")
    return torch.fft.irfft2(spectrum * weights, s=tokens.shape[1:3], dim=(1, 2), norm="ortho")


def phase_correlation(first: Tensor, second: Tensor) -> Tensor:
    cross = torch.fft.rfft2(first) * torch.fft.rfft2(second).conj()
    return torch.fft.irfft2(cross / (cross.abs() + 1.0), s=first.shape[-2:])


def centred(images: Tensor) -> Tensor:
    return torch.fft.fftshift(torch.fft.fft2(torch.fft.ifftshift(images, dim=(-2, -1)), norm="ortho"), dim=(-2, -1))


def mri_normal(image: Tensor, coils: Tensor, mask: Tensor) -> Tensor:
    return (coils.conj() * torch.fft.ifft2(mask * torch.fft.fft2(coils * image))).sum(dim=1)


def ptychography(patches: Tensor, probe: Tensor, amplitudes: Tensor) -> Tensor:
    wave = torch.fft.fft2(patches * probe)
    return torch.fft.ifft2(amplitudes * wave / (wave.abs() + 1.0))


def low_modes(fields: Tensor) -> Tensor:
    return torch.fft.rfft2(fields)[..., :16, :16].contiguous()


def split_step(psi: Tensor, potential: Tensor, kinetic: Tensor) -> Tensor:
    return torch.fft.ifft2(torch.fft.fft2(psi * torch.exp(-0.01j * (potential + psi.abs() ** 2))) * kinetic)


def poisson(source: Tensor, kx: Tensor, ky: Tensor, kz: Tensor) -> Tensor:
    k2 = kx[:, None, None] ** 2 + ky[:, None] ** 2 + kz**2
    return torch.fft.irfftn(torch.fft.rfftn(source) * torch.where(k2 > 0, -1 / k2, 0), s=source.shape)
