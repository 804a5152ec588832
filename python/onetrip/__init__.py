"""FFTs of PyTorch tensors and CuPy arrays on the GPU, with numpy.fft's arguments. Neither framework is imported."""

from onetrip import scipy_backend
from onetrip.cache import cache_clear, cache_info, wait
from onetrip.cosines import dct, dctn, dst, dstn, idct, idctn, idst, idstn
from onetrip.functions import (
    fft,
    fft2,
    fftn,
    hfft,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from onetrip.fusing import fuse
from onetrip.library import version
from onetrip.short_time import istft, stft
from onetrip.signals import convolve
from onetrip.takeover import disable, enable

__all__ = [
    "cache_clear", "cache_info", "convolve", "dct", "dctn", "disable", "dst", "dstn", "enable", "fft", "fft2", "fftn",
    "fuse", "hfft", "idct", "idctn", "idst", "idstn", "ifft", "ifft2", "ifftn", "ihfft", "irfft", "irfft2", "irfftn",
    "istft", "rfft", "rfft2", "rfftn", "scipy_backend", "stft", "version", "wait",
]  # fmt: skip
