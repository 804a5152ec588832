"""Decides whether onetrip or cuFFT runs a call of PyTorch's own FFT operators, and prepares onetrip's side."""

import functools
import math
from collections.abc import Iterator
from typing import Any

from onetrip import edge_bins, plans
from onetrip.edge_bins import Transform
from onetrip.framework import Array, Framework
from onetrip.prepared import PreparedCall
from onetrip.request import C2C, C2R, R2C, Request, Shape
from onetrip.schedule import result_of, schedule_of
from onetrip.torch_strides import result_strides
from onetrip.views import NUMBER_TYPES, View, dense_like, is_complex

# As many as PyTorch keeps plans of cuFFT, so a program that plans each shape once still does.
CACHED_ROUTES = 4096
# Mixing takes the host about 45 us, in which an H200 runs PyTorch's own C2R of nearly this many bytes.
LEAST_MIXED_BYTES = 32 << 20
_POWERS = {0: 0.0, 1: 0.5, 2: 1.0}  # by PyTorch's fft_norm_mode


class Declined(Exception):
    """The call is cuFFT's, and nothing has failed."""


class Route:
    """For the calls of one operator that have the same arguments and layout. `run` is None until `settle` sets it."""

    def __init__(
        self,
        framework: Framework,
        device: int,
        kind: int,
        layout: Any,
        is_aligned: bool,
        axes: Shape,
        normalization: int,
        last: int,
    ) -> None:
        self._framework, self._device, self._is_aligned = framework, device, is_aligned
        self._layout, self._arguments = layout, (kind, axes, normalization, last)
        self._unprobed: Transform | None = None
        self.run: Transform | None = None
        # Why cuFFT has these calls for good.
        self.refusal = ""

    def settle(self, tensor: Array, cufft: Transform) -> Transform:
        """Raises Declined where cuFFT is to have this call."""
        if self.refusal:
            raise Declined(self.refusal)
        framework, given = self._framework, self._framework.view(self._layout)
        request, result = _meaning_of(given, self._is_aligned, *self._arguments)
        is_first = self._unprobed is None
        run = self._unprobed = self._unprobed or self._prepared(request, given, result)
        if request.kind == C2R:
            # A probe costs more than one call gains. The plan is made already, so that wait() finds it.
            if is_first and not plans.repeats_bits(framework):
                raise Declined("a C2R is probed only when its shape comes again")
            if plans.is_captured(framework, self._device):
                raise Declined("a C2R cannot be probed during a capture")
            candidates = self._candidates(run, request, given, result)
            agreeing = edge_bins.first_that_agrees(candidates, cufft, tensor, request.axes[-1])
            if agreeing is None:
                cause = "a small C2R's plan reads" if _is_small(given) else "a C2R's plan has an unknown rule for"
                raise Declined(self.refuse(f"{cause} the parts of a spectrum that are not Hermitian"))
            run = agreeing
        self.run = run
        return run

    def refuse(self, cause: str) -> str:
        self.refusal, self.run, self._unprobed = cause, None, None
        return cause

    def _candidates(self, ignoring: Transform, request: Request, given: View, result: View) -> Iterator[Transform]:
        yield ignoring
        if request.lengths[-1] % 2 == 0 and not _is_small(given):
            # Another stream may be reading the input, so only a copy can be mixed.
            copy = dense_like(given, given.shape, given.dtype)
            new_copy, run = self._framework.allocator(copy, self._device), self._prepared(request, copy, result)
            yield lambda tensor: run(edge_bins.mixed(new_copy().copy_(tensor), request.axes[-1]))

    def _prepared(self, request: Request, given: View, result: View) -> Transform:
        schedule = schedule_of(request, given, {}, result)
        # A program that expects cuFFT may ask for its graph's edges in the form that has no programmatic ones.
        steps = [step._replace(description=step.description._replace(ordinary_edges=True)) for step in schedule.steps]
        return PreparedCall(self._framework, self._device, schedule._replace(steps=tuple(steps))).run


route_for = functools.lru_cache(CACHED_ROUTES)(Route)


def _is_small(spectrum: View) -> bool:
    return math.prod(spectrum.shape) * spectrum.element_bytes < LEAST_MIXED_BYTES


def _meaning_of(
    given: View, is_aligned: bool, kind: int, axes: Shape, normalization: int, last: int
) -> tuple[Request, View]:
    """`last` is the operator's last argument: `forward` for C2C, `onesided` for R2C, and the real length for C2R.

    What PyTorch may refuse is declined, so that the error is its own.
    """
    if given.dtype not in NUMBER_TYPES or is_complex(given.dtype) == (kind == R2C):
        raise Declined(f"the input is {given.dtype}")
    if not axes or 0 in given.shape:
        raise Declined("there is nothing to transform")
    is_two_sided = kind == R2C and not last
    if (
        len(set(axes).intersection(range(len(given.shape)))) < len(axes)
        or normalization not in _POWERS
        or (kind == C2R and (last < 1 or given.shape[axes[-1]] != last // 2 + 1))
        or (is_two_sided and len(axes) > 1)
    ):
        raise Declined("torch.fft makes no call with these arguments")
    lengths = tuple(last if kind == C2R and axis == axes[-1] else given.shape[axis] for axis in axes)
    if NUMBER_TYPES[given.dtype].real_bytes == 2 and any(length < 2 or length & (length - 1) for length in lengths):
        raise Declined("a 16-bit length is not a power of two from 2")

    request = Request(kind, kind == C2R or (kind == C2C and not last), axes, lengths, _POWERS[normalization])
    if is_two_sided:
        # It lies as the one-sided result of an axis twice as long.
        laid_out, request = request._replace(lengths=(2 * lengths[0] - 1,)), request._replace(kind=C2C)
    else:
        laid_out = request
    strides = result_strides(laid_out, given.shape, given.strides, is_aligned)
    return request, result_of(request, given, {})._replace(strides=strides)
