"""The short-time Fourier transform and its inverse, with the arguments of torch.stft and torch.istft."""

from typing import Any, NamedTuple

from onetrip.composing import has_steps
from onetrip.dispatch import framework_of
from onetrip.framework import Array, Framework, Operations, widest_type
from onetrip.lazy import BOUNDARIES
from onetrip.request import C2C, C2R, R2C, Request
from onetrip.views import is_complex


class _Framing(NamedTuple):
    request: Request  # along the last axis of the frames
    hop: int
    dtype: str  # of the signal, as it is computed with
    result_type: str
    margin: int  # that the signal is padded by at its start
    end_margin: int = 0
    pad_mode: str = "constant"
    length: int = 0  # of a signal that is put together


def stft(
    input: Array,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Array = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
) -> Array:
    """The spectra of overlapping frames of the last axis, as (..., bins, frames). They are always complex."""
    framework = framework_of(input)
    hop, window = _hop_and_window(framework, input, n_fft, hop_length, win_length, window)
    number_type = widest_type(framework, input, window)
    is_real = not is_complex(framework.dtype(input)) and not is_complex(framework.dtype(window))
    if onesided and not is_real:
        raise ValueError("a one-sided spectrum needs a real signal and a real window")
    if return_complex is False:
        raise ValueError("the spectra are always complex, so return_complex cannot be False")
    if pad_mode not in BOUNDARIES:
        raise ValueError(f"the pad_mode {pad_mode!r} is unknown; choose from {', '.join(BOUNDARIES)}")
    if center and align_to_window is not None:
        raise ValueError("align_to_window needs center=False")
    margin = n_fft // 2 if center else (n_fft - window.shape[0]) // 2 if align_to_window else 0
    end_margin = n_fft - window.shape[0] - margin if align_to_window else margin
    pad_mode, points = pad_mode if center else "constant", input.shape[-1] if input.ndim else 0
    # A reflection or a wrap goes through the signal once at most.
    least = max(n_fft - margin - end_margin, {"reflect": margin + 1, "circular": margin}.get(pad_mode, 1))
    if points < least:
        raise ValueError(f"a signal of {points} points is too short: these frames need {least}")
    request = Request(
        R2C if is_real and onesided is not False else C2C, False, (input.ndim,), (n_fft,), 0.5 * normalized
    )
    dtype = number_type.real if is_real else number_type.complex
    return framework.compose(
        _spectra, _Framing(request, hop, dtype, number_type.complex, margin, end_margin, pad_mode), input, window
    )


def istft(
    input: Array,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Array = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Array:
    """The signal whose `stft` is nearest to spectra of the shape (..., bins, frames)."""
    framework = framework_of(input)
    hop, window = _hop_and_window(framework, input, n_fft, hop_length, win_length, window)
    if not is_complex(framework.dtype(input)) or (is_complex(framework.dtype(window)) and not return_complex):
        raise TypeError("the spectra must be complex, and the window may be so only with return_complex")
    if input.ndim < 2 or input.shape[-1] < 1:
        raise ValueError(f"spectra of the shape {tuple(input.shape)} have no frames")
    bins, frames = input.shape[-2:]
    onesided = bins != n_fft if onesided is None else onesided
    if bins != (n_fft // 2 + 1 if onesided else n_fft) or (onesided and return_complex):
        raise ValueError(
            f"{bins} bins do not fit n_fft={n_fft}, onesided={onesided} and return_complex={return_complex}"
        )
    margin = n_fft // 2 if center else 0
    length = n_fft + hop * (frames - 1) - 2 * margin if length is None else length
    if length < 1 or hop > window.shape[0]:
        raise ValueError(f"frames of {window.shape[0]} points, {hop} apart, cannot make a signal of {length}")
    number_type = widest_type(framework, input, window)
    dtype = number_type.complex if return_complex else number_type.real
    request = Request(C2C if return_complex else C2R, True, (input.ndim - 1,), (n_fft,), 0.5 if normalized else 1.0)
    window = framework.overlapping(window, n_fft, hop, frames, margin, length)
    return framework.compose(_signal, _Framing(request, hop, dtype, dtype, margin, length=length), input, window)


def _hop_and_window(
    framework: Framework, array: Array, n_fft: int, hop: int | None, win_length: int | None, window: Array
) -> tuple[int, Array]:
    hop, win_length = n_fft // 4 if hop is None else hop, n_fft if win_length is None else win_length
    if hop < 1 or not 0 < win_length <= n_fft:
        raise ValueError(
            f"hop_length is {hop} and win_length {win_length}; both must be from 1, and the latter up to n_fft={n_fft}"
        )
    if window is None:
        return hop, framework.ones(win_length, widest_type(framework, array).real, array)
    if framework_of(window) is not framework or window.device != array.device:
        raise ValueError(f"the window must be an array of the input's framework on {array.device}")
    if tuple(window.shape) != (win_length,):
        raise ValueError(f"the window has the shape {tuple(window.shape)}, and win_length is {win_length}")
    return hop, window


def _centred(do: Operations, window: Any, framing: _Framing) -> Any:
    missing = framing.request.lengths[0] - window.shape[0]
    return do.padded(window, 0, missing // 2, missing - missing // 2)


@has_steps
def _spectra(do: Operations, framing: _Framing, signal: Any, window: Any) -> Any:
    last = len(signal.shape) - 1
    signal = do.padded(signal, last, framing.margin, framing.end_margin, framing.pad_mode)
    frames = do.framed(do.converted(signal, framing.dtype), last, framing.request.lengths[0], framing.hop)
    window = window if is_complex(framing.dtype) else do.converted(window, framing.dtype)
    spectra = do.transformed(do.product(frames, _centred(do, window, framing)), framing.request)
    return do.moved(do.converted(spectra, framing.result_type), last + 1, last)


@has_steps
def _signal(do: Operations, framing: _Framing, spectra: Any, window: Any) -> Any:
    (size,), hop, last, count = framing.request.lengths, framing.hop, len(spectra.shape) - 1, spectra.shape[-1]
    window = _centred(do, do.converted(window, framing.dtype), framing)
    whole = size + hop * (count - 1)
    after = max(whole - framing.margin - framing.length, 0)
    # Where the signal is cut off the windows may sum to 0, which would spoil a gradient.
    envelope = do.overlap_added(do.expanded(do.product(window, window), (count, size)), 0, hop)
    envelope = do.padded(do.padded(envelope, 0, -framing.margin, -after), 0, framing.margin, after, fill=1)
    weights = do.quotient(window, do.framed(envelope, 0, size, hop))
    frames = do.product(do.transformed(do.moved(spectra, last, last - 1), framing.request), weights)
    signal = do.padded(do.overlap_added(frames, last - 1, hop), last - 1, -framing.margin, -after)
    return do.converted(do.padded(signal, last - 1, 0, framing.length - signal.shape[-1]), framing.result_type)
