"""Gives numpy.fft's arguments their meaning, for an array of one shape."""

from typing import NamedTuple

import numpy as np

from onetrip.versions import require_recent

require_recent(np)

C2C, R2C, C2R, R2R = 0, 1, 2, 3

Shape = tuple[int, ...]


class Function(NamedTuple):
    kind: int
    inverse: bool


FUNCTIONS = {
    "fft": Function(C2C, inverse=False),
    "ifft": Function(C2C, inverse=True),
    "rfft": Function(R2C, inverse=False),
    "irfft": Function(C2R, inverse=True),
    "hfft": Function(C2R, inverse=False),
    "ihfft": Function(R2C, inverse=True),
}

# The function, s, axes and norm. A plain tuple is the quickest to make and to look up.
Arguments = tuple[Function, tuple[int | None, ...] | None, Shape | None, str | None]


class Request(NamedTuple):
    """`lengths` are the real side's, and the last axis is the halved one. The result is divided by points ** power."""

    kind: int
    inverse: bool
    axes: Shape
    lengths: Shape
    power: float

    def read_shape(self, shape: Shape) -> Shape:
        """What an input of that shape is cut or padded to."""
        return self._replacing_axes(shape, halved=self.kind == C2R)

    def result_shape(self, shape: Shape) -> Shape:
        return self._replacing_axes(shape, halved=self.kind == R2C)

    def adjoint(self) -> "Request":
        """Up to the weight of the bins that stand for two."""
        kind = {C2C: C2C, R2C: C2R, C2R: R2C}[self.kind]
        return Request(kind, not self.inverse, self.axes, self.lengths, self.power)

    def _replacing_axes(self, shape: Shape, halved: bool) -> Shape:
        replaced = list(shape)
        for axis, length in zip(self.axes, self.lengths, strict=True):
            replaced[axis] = length // 2 + 1 if halved and axis == self.axes[-1] else length
        return tuple(replaced)


# As a window's period: any that is long enough for the wrap to miss the window.
LINEAR = 0


class Window(NamedTuple):
    """The result is the `points` from `start` of a circular convolution of `period` points."""

    period: int
    start: int
    points: int


def resolve(asked: Request | Arguments, shape: Shape) -> Request:
    """In `s`, -1 stands for the input's own length, and None for the length that the axis has without `s`."""
    if isinstance(asked, Request):
        return asked
    function, s, axes, norm = asked
    if axes is None:
        axes = tuple(range(-len(shape if s is None else s), 0))
    if s is not None and len(s) != len(axes):
        raise ValueError(f"s has {len(s)} lengths, and there are {len(axes)} axes")
    places = tuple([place_of(axis, len(shape)) for axis in axes])
    if len(set(places)) < len(places):
        raise ValueError(f"the axes must differ, and are {axes}")
    if not places and function.kind != C2C:
        raise IndexError("a real transform needs at least one axis")

    lengths = []
    for number, place in enumerate(places):
        length = None if s is None else s[number]
        if length is None and function.kind == C2R and place == places[-1]:
            length = 2 * (shape[place] - 1)
        elif length is None or length == -1:
            length = shape[place]
        if length < 1:
            raise ValueError(f"Invalid number of FFT data points ({length}) for axis {place} of shape {tuple(shape)}")
        lengths.append(length)
    return Request(function.kind, function.inverse, places, tuple(lengths), power_of(norm, function.inverse))


def place_of(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise np.exceptions.AxisError(axis, rank)
    return axis % rank


def power_of(norm: str | None, inverse: bool) -> float:
    if norm == "ortho":
        return 0.5
    if norm not in (None, "backward", "forward"):
        raise ValueError(f'Invalid norm value {norm!r}; should be "backward", "ortho" or "forward"')
    return 1.0 if inverse != (norm == "forward") else 0.0
