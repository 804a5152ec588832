"""Each pipeline's function, and the arguments that it is timed on."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from fftlab.pipelines import in_torch


@dataclass(frozen=True)
class Pipeline:
    function: Callable[..., Tensor]
    arguments: Callable[[], tuple[Tensor, ...]]
    # Whether a call also gives the gradient of every argument.
    backward: bool = False


def _real(*shape: int) -> Tensor:
    return torch.randn(shape, device="cuda")


def _complex(*shape: int) -> Tensor:
    return torch.randn(shape, device="cuda", dtype=torch.complex64)


def _hann(points: int) -> Tensor:
    return torch.hann_window(points, device="cuda")


def _wavenumbers(points: int) -> Tensor:
    return torch.fft.fftfreq(points, 1 / points, device="cuda")


_ARGUMENTS: dict[str, Callable[[], tuple[Tensor, ...]]] = {
    "power_spectrogram": lambda: (_real(128, 480000), _hann(400)),
    "stft": lambda: (_real(64, 441000), _hann(1024)),
    "istft": lambda: (in_torch.stft(_real(64, 441000), _hann(1024)), _hann(1024)),
    "welch": lambda: (_real(64, 2**20), _hann(2048)),
    "envelope": lambda: (_real(16384, 3000), _real(3000)),
    "range_doppler": lambda: (_complex(32, 256, 4096), _complex(4096), _hann(256)),
    "image_filter": lambda: (_real(32, 1080, 1920), _complex(1080, 961)),
    "global_filter": lambda: (_real(64, 56, 56, 192), _complex(56, 29, 192)),
    "phase_correlation": lambda: (_real(8192, 64, 64), _real(8192, 64, 64)),
    "centred": lambda: (_complex(256, 320, 320),),
    "mri_normal": lambda: (_complex(16, 1, 320, 320), _complex(16, 16, 320, 320), (_real(320) > 0).float()),
    "ptychography": lambda: (_complex(2048, 128, 128), _complex(128, 128), _real(2048, 128, 128).abs()),
    "low_modes": lambda: (_real(32, 32, 256, 256),),
    "split_step": lambda: (_complex(32, 1024, 1024), _real(1024, 1024), _complex(1024, 1024)),
    "poisson": lambda: (_real(384, 384, 384), _wavenumbers(384), _wavenumbers(384), _wavenumbers(384)[:193].abs()),
}
PIPELINES = {name: Pipeline(getattr(in_torch, name), arguments) for name, arguments in _ARGUMENTS.items()}
PIPELINES |= {
    f"{name}_backward": replace(PIPELINES[name], backward=True)
    for name in ("envelope", "image_filter", "global_filter")
}
