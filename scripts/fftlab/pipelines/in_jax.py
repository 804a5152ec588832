"""The functions of in_torch, by name, as JAX programs write them."""

from collections.abc import Callable

import jax.numpy as np
from jax import Array
from jax.numpy import fft

_IMAGE = (-2, -1)


def _frames(signals: Array, length: int, hop: int) -> Array:
    count = (signals.shape[-1] - length) // hop + 1
    return signals[..., hop * np.arange(count)[:, None] + np.arange(length)]


def _overlapped(frames: Array) -> Array:
    """The sum of frames that are a quarter of their length apart."""
    quarters = np.split(frames, 4, axis=-1)
    summed: Array = sum(np.pad(own, ((0, 0), (place, 3 - place), (0, 0))) for place, own in enumerate(quarters))
    return summed.reshape(len(frames), -1)


def _power(spectrum: Array) -> Array:
    return spectrum.real**2 + spectrum.imag**2


def _unit(values: Array) -> Array:
    return values / (abs(values) + 1)


def _stft(audio: Array, window: Array) -> Array:
    return fft.rfft(_frames(np.pad(audio, ((0, 0), (512, 512)), "reflect"), 1024, 256) * window).swapaxes(1, 2)


def _istft(spectra: Array, window: Array) -> Array:
    frames = fft.irfft(spectra.swapaxes(1, 2)) * window
    weights = np.broadcast_to(window**2, (1, *frames.shape[1:]))
    return _overlapped(frames)[:, 512:-512] / _overlapped(weights)[:, 512:-512]


def _range_doppler(pulses: Array, chirp: Array, window: Array) -> Array:
    ranges = fft.ifft(fft.fft(pulses) * chirp.conj())
    return abs(fft.fftshift(fft.fft(ranges * window[:, None], axis=-2), -2))


def _global_filter(tokens: Array, weights: Array) -> Array:
    return fft.irfft2(fft.rfft2(tokens, axes=(1, 2), norm="ortho") * weights, tokens.shape[1:3], (1, 2), "ortho")


def _poisson(source: Array, kx: Array, ky: Array, kz: Array) -> Array:
    k2 = kx[:, None, None] ** 2 + ky[:, None] ** 2 + kz**2
    return fft.irfftn(fft.rfftn(source) * np.where(k2 > 0, -1 / k2, 0), s=source.shape)


FUNCTIONS: dict[str, Callable[..., Array]] = {
    "power_spectrogram": lambda x, window: _power(fft.rfft(_frames(x, 400, 160) * window)),
    "stft": _stft,
    "istft": _istft,
    "welch": lambda x, window: _power(fft.rfft(_frames(x, 2048, 1024) * window)).mean(-2),
    "envelope": lambda x, step: abs(fft.ifft(fft.fft(x) * step)),
    "range_doppler": _range_doppler,
    "image_filter": lambda x, response: fft.irfft2(fft.rfft2(x) * response, s=x.shape[-2:]),
    "global_filter": _global_filter,
    "phase_correlation": lambda a, b: fft.irfft2(_unit(fft.rfft2(a) * fft.rfft2(b).conj()), s=a.shape[-2:]),
    "centred": lambda x: fft.fftshift(fft.fft2(fft.ifftshift(x, _IMAGE), norm="ortho"), _IMAGE),
    "mri_normal": lambda x, coils, mask: (coils.conj() * fft.ifft2(mask * fft.fft2(coils * x))).sum(1),
    "ptychography": lambda x, probe, amplitudes: fft.ifft2(amplitudes * _unit(fft.fft2(x * probe))),
    "low_modes": lambda x: fft.rfft2(x)[..., :16, :16],
    "split_step": lambda psi, v, kinetic: fft.ifft2(fft.fft2(psi * np.exp(-0.01j * (v + _power(psi)))) * kinetic),
    "poisson": _poisson,
}
