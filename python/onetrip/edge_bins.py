"""Gives a C2R cuFFT's result for a spectrum that is not Hermitian, which depends on cuFFT's plan.

The edge bins of a row are X[0] and X[N/2]. Most plans ignore their imaginary parts, as onetrip does. Some *mix* them:
they subtract Im X[N/2] from Re X[0], and Im X[0] from Re X[N/2].
"""

from collections.abc import Callable, Iterable

from onetrip.framework import Array

Transform = Callable[[Array], Array]


def mixed(copy: Array, axis: int) -> Array:
    """In place, for an even length."""
    edges = _edges_of(copy, axis)
    edges.add_(edges.flip(axis), alpha=1j)
    return copy


def first_that_agrees(candidates: Iterable[Transform], cufft: Transform, model: Array, axis: int) -> Transform | None:
    """Tries them on a spectrum that lies as `model` does, and so gets the same plan. It waits for the stream."""
    import torch

    span = 1 + sum((length - 1) * stride for length, stride in zip(model.shape, model.stride(), strict=True))
    spectrum = model.new_zeros(span).as_strided(model.shape, model.stride())
    # A broadcast axis can be written only once.
    edges = _edges_of(spectrum, axis)[tuple(slice(None if stride else 1) for stride in model.stride())]
    # The program's own random numbers must not move on.
    torch.view_as_real(edges).normal_(generator=torch.Generator(model.device).manual_seed(0))

    expected = cufft(spectrum)
    # Far above rounding, and far below another rule's effect on even one row.
    bound = torch.finfo(expected.dtype).eps ** 0.5 * _largest(expected)
    return next((own for own in candidates if _largest(own(spectrum).sub_(expected)) < bound), None)


def _edges_of(spectrum: Array, axis: int) -> Array:
    return spectrum[(slice(None),) * axis + (slice(None, None, max(spectrum.shape[axis] - 1, 1)),)]


def _largest(values: Array) -> float:
    return float(values.norm(float("inf")))
