"""PyTorch's operators as values. Each function takes an operator's arguments, and returns None if it cannot."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from onetrip import lazy
from onetrip.convolution import convolution
from onetrip.fusion import Boundary, Code
from onetrip.lazy import Arithmetic, Operand
from onetrip.request import Request, Window
from onetrip.schedule import MAX_RANK
from onetrip.values import AxisMap, Constant, Mapped, Merged, Value, is_double, is_real, with_rank
from onetrip.walls import Walls

Maker = Callable[..., Value | None]


def _of(code: Code) -> Maker:
    return lambda do, *operands: do(code, *operands)


def _swapped(code: Code) -> Maker:
    return lambda do, a, b: do(code, b, a)


def _times(do: Arithmetic, a: Operand, factor: complex) -> Operand:
    return a if factor == 1 else do(Code.MULTIPLY, a, factor) if isinstance(a, Value) else a * factor


def _divided(do: Arithmetic, a: Operand, b: Operand, rounding_mode: str | None = None) -> Value | None:
    if rounding_mode:
        return None
    # PyTorch too multiplies by the reciprocal of a number.
    return do(Code.DIVIDE, a, b) if isinstance(b, Value) or not b else do(Code.MULTIPLY, a, 1 / b)


def _power(do: Arithmetic, a: Operand, b: Operand) -> Value:
    if isinstance(b, Value) or not isinstance(a, Value) or b not in (-2, -1, -0.5, 0.5, 1, 2, 3, 4):
        return do(Code.POWER, a, b)
    if b in (-2, -1, -0.5):
        return do(Code.DIVIDE, 1, _power(do, a, -b))
    if b in (0.5, 1):
        return do(Code.SQRT, a) if b == 0.5 else a
    square = do(Code.MULTIPLY, a, a)
    return square if b == 2 else do(Code.MULTIPLY, square, a if b == 3 else square)


def _clamped(do: Arithmetic, a: Value, min: Operand | None = None, max: Operand | None = None) -> Value:
    a = a if min is None else do(Code.MAXIMUM, a, min)
    return a if max is None else do(Code.MINIMUM, a, max)


def _gelu(do: Arithmetic, a: Value, approximate: str = "none") -> Value | None:
    step = do(Code.ADD, do(Code.ERF, do(Code.MULTIPLY, a, math.sqrt(0.5))), 1)
    return do(Code.MULTIPLY, do(Code.MULTIPLY, a, 0.5), step) if approximate == "none" else None


def _is_zero(do: Arithmetic, a: Operand) -> Value:
    return do(Code.EQUAL, a, 0)


# These take the arithmetic of the result's precision first.
ARITHMETIC: dict[str, Maker] = {
    "add": lambda do, a, b, alpha=1: do(Code.ADD, a, _times(do, b, alpha)),
    "sub": lambda do, a, b, alpha=1: do(Code.SUBTRACT, a, _times(do, b, alpha)),
    "rsub": lambda do, a, b, alpha=1: do(Code.SUBTRACT, b, _times(do, a, alpha)),
    "mul": _of(Code.MULTIPLY),
    "div": _divided,
    "pow": _power,
    "neg": _of(Code.NEGATE),
    "reciprocal": lambda do, a: _power(do, a, -1),
    "sqrt": _of(Code.SQRT),
    "rsqrt": lambda do, a: _power(do, a, -0.5),
    "exp": _of(Code.EXP),
    "log": _of(Code.LOG),
    "log2": lambda do, a: do(Code.MULTIPLY, do(Code.LOG, a), 1 / math.log(2)),
    "log10": lambda do, a: do(Code.MULTIPLY, do(Code.LOG, a), 1 / math.log(10)),
    "abs": _of(Code.MAGNITUDE),
    "angle": _of(Code.ANGLE),
    "real": _of(Code.REAL_PART),
    "imag": _of(Code.IMAGINARY_PART),
    "complex": _of(Code.COMPLEX),
    "polar": lambda do, size, angle: do(Code.MULTIPLY, size, do(Code.ROTATION, angle)),
    "where": _of(Code.SELECT),
    "masked_fill": lambda do, a, mask, fill: do(Code.SELECT, mask, fill, a),
    "eq": _of(Code.EQUAL),
    "ne": lambda do, a, b: _is_zero(do, do(Code.EQUAL, a, b)),
    **dict.fromkeys(("sgn", "sign"), _of(Code.SIGN)),
    **dict.fromkeys(("_conj", "conj_physical", "_conj_physical"), _of(Code.CONJUGATE)),
}
REAL_ARITHMETIC: dict[str, Maker] = {
    "log1p": _of(Code.LOG1P),
    "cos": lambda do, a: do(Code.REAL_PART, do(Code.ROTATION, a)),
    "sin": lambda do, a: do(Code.IMAGINARY_PART, do(Code.ROTATION, a)),
    "atan2": lambda do, y, x: do(Code.ANGLE, do(Code.COMPLEX, x, y)),
    "hypot": lambda do, x, y: do(Code.MAGNITUDE, do(Code.COMPLEX, x, y)),
    "tanh": _of(Code.TANH),
    "sigmoid": _of(Code.SIGMOID),
    "erf": _of(Code.ERF),
    "floor": _of(Code.FLOOR),
    "relu": lambda do, a: _clamped(do, a, 0),
    "leaky_relu": lambda do, a, slope=0.01: do(Code.SELECT, do(Code.LESS, 0, a), a, do(Code.MULTIPLY, a, slope)),
    "silu": lambda do, a: do(Code.MULTIPLY, a, do(Code.SIGMOID, a)),
    "gelu": _gelu,
    "clamp": _clamped,
    "clamp_min": _clamped,
    "clamp_max": lambda do, a, most: _clamped(do, a, None, most),
    "minimum": _of(Code.MINIMUM),
    "maximum": _of(Code.MAXIMUM),
    "lt": _of(Code.LESS),
    "le": _of(Code.LESS_OR_EQUAL),
    "gt": _swapped(Code.LESS),
    "ge": _swapped(Code.LESS_OR_EQUAL),
    "sigmoid_backward": lambda do, g, y: do(Code.MULTIPLY, do(Code.MULTIPLY, g, y), do(Code.SUBTRACT, 1, y)),
    "tanh_backward": lambda do, g, y: do(Code.MULTIPLY, g, do(Code.SUBTRACT, 1, do(Code.MULTIPLY, y, y))),
    "threshold_backward": lambda do, g, a, least: do(Code.SELECT, do(Code.LESS_OR_EQUAL, a, least), 0, g),
}
# Of masks.
LOGIC: dict[str, Maker] = {
    **dict.fromkeys(("logical_and", "bitwise_and", "mul"), _of(Code.MULTIPLY)),
    **dict.fromkeys(("logical_or", "bitwise_or"), _of(Code.MAXIMUM)),
    **dict.fromkeys(("logical_not", "bitwise_not"), _is_zero),
}


def _place(value: Value, axis: int) -> int:
    return axis % len(value.shape)


def _transposed(a: Value, first: int = 0, second: int = -1) -> Value:
    order = list(range(len(a.shape)))
    order[first], order[second] = order[second], order[first]
    return lazy.permuted(a, order)


def _sliced(a: Value, dim: int = 0, start: int | None = None, end: int | None = None, step: int = 1) -> Value:
    kept = range(a.shape[dim])[start:end:step]
    return lazy.along(a, _place(a, dim), len(kept), kept.start, step)


def _selected(a: Value, dim: int, index: int) -> Value:
    dim = _place(a, dim)
    maps = [AxisMap(((axis - (axis > dim), 1),)) for axis in range(len(a.shape))]
    maps[dim] = AxisMap((), index % a.shape[dim])
    return Mapped(a, (*a.shape[:dim], *a.shape[dim + 1 :]), maps)


def _reshaped(a: Value, shape: Sequence[int]) -> Value | None:
    """If it only splits axes, or merges one run of them."""
    if -1 in shape:
        shape = [a.size() // -math.prod(shape) if length == -1 else length for length in shape]
    axes = iter(range(len(shape)))
    maps = []
    for length in a.shape:
        weights: list[tuple[int, int]] = []
        while length > 1 and (axis := next(axes, None)) is not None and length % shape[axis] == 0:
            length //= shape[axis]
            weights += [(axis, length)] if shape[axis] > 1 else []
        if length > 1:
            return _merged(a, tuple(shape))
        maps.append(AxisMap(tuple(weights)))
    return Mapped(a, shape, maps)


def _merged(a: Value, shape: tuple[int, ...]) -> Value | None:
    extra = len(a.shape) - len(shape)
    first = next(axis for axis, (own, other) in enumerate(zip(a.shape, shape, strict=False)) if own != other)
    fits = extra > 0 and a.shape[first + extra + 1 :] == shape[first + 1 :]
    return Merged(a, first, first + extra) if fits and a.waits_for() else None


def _squeezed(a: Value, dim: int | Sequence[int] | None = None) -> Value | None:
    named = range(len(a.shape)) if dim is None else [_place(a, own) for own in ([dim] if isinstance(dim, int) else dim)]
    return _reshaped(a, [length for axis, length in enumerate(a.shape) if length > 1 or axis not in named])


def _unsqueezed(a: Value, dim: int) -> Value | None:
    dim %= len(a.shape) + 1
    return _reshaped(a, (*a.shape[:dim], 1, *a.shape[dim:]))


def _expanded(a: Value, shape: Sequence[int], implicit: bool = False) -> Value:
    own = with_rank(a, len(shape)).shape
    return lazy.expanded(a, [length if length >= 0 else present for length, present in zip(shape, own, strict=True)])


def _rolled(a: Value, shifts: Sequence[int], dims: Sequence[int] = ()) -> Value | None:
    for shift, dim in zip(shifts, dims, strict=False):
        a = lazy.along(a, _place(a, dim), a.shape[dim], -shift % a.shape[dim], boundary=Boundary.WRAP)
    return a if dims else None


def _flipped(a: Value, dims: Sequence[int]) -> Value:
    return functools.reduce(
        lambda own, dim: lazy.along(own, _place(a, dim), a.shape[dim], a.shape[dim] - 1, -1), dims, a
    )


def _padded(mode: str) -> Maker:
    def pad(a: Value, counts: Sequence[int], value: complex = 0) -> Value | None:
        for back, (before, after) in enumerate(zip(counts[::2], counts[1::2], strict=True)):
            a = lazy.padded(a, len(a.shape) - 1 - back, before, after, mode, value)
        return a if mode == "constant" or min(counts) >= 0 else None

    return pad


def _spread(a: Value, shape: Sequence[int], dim: int, start: int | None, end: int | None, step: int) -> Value | None:
    """The gradient of a slice."""
    first = range(shape[dim])[start:end].start
    return lazy.padded(a, _place(a, dim), first, shape[dim] - first - a.shape[dim]) if step == 1 else None


def _inserted(
    base: Value, a: Value, dim: int = 0, start: int | None = None, end: int | None = None, step: int = 1
) -> Value | None:
    spread = _spread(lazy.converted(a, base.dtype), base.shape, dim, start, end, step)
    return spread and lazy.where_inside(
        spread, _place(a, dim), range(base.shape[dim])[start:end].start, a.shape[dim], base
    )


def _joined(parts: Sequence[Value], dim: int = 0) -> Value | None:
    if len(parts) > 3 or len({part.dtype for part in parts}) > 1:
        return None
    *earlier, last = parts
    start = sum(part.shape[dim] for part in earlier)
    result: Value | None = lazy.padded(last, _place(last, dim), start, 0)
    for part in reversed(earlier):
        start -= part.shape[dim]
        result = result and _inserted(result, part, dim, start)
    return result


def _overlap_added(frames: Value, shape: Sequence[int], dim: int, size: int, step: int) -> Value | None:
    if len(shape) > 5 or size > 64 * step:
        return None
    result = lazy.overlap_added(frames, dim % len(shape), step)
    return lazy.padded(result, dim % len(shape), 0, shape[dim] - result.shape[dim])


def _summed(mean: bool) -> Maker:
    def total(a: Value, dim: Sequence[int] | None = None, keepdim: bool = False, dtype: object = None) -> Value | None:
        if not dim or dtype or not a.waits_for() or a.dtype not in ("float32", "float64", "complex64", "complex128"):
            return None
        if a.transformed_axes & {_place(a, own) for own in dim}:
            return None
        if mean:
            a = lazy.product(a, Constant(1 / math.prod(a.shape[own] for own in dim), (), "float32"))
        return lazy.summed(a, tuple(_place(a, own) for own in dim), keepdim)

    return total


def _transformed(a: Value, kind: int, inverse: bool, axes: list[int], lengths: list[int], power: float) -> Value | None:
    return (
        lazy.transformed(a, Request(kind, inverse, tuple(axes), tuple(lengths), power))
        if 0 < len(axes) <= MAX_RANK
        else None
    )


def _convolved(signals: Value, taps: Value, axis: int, *window: int) -> Value | None:
    result: Value = convolution(lazy, (((axis, Window(*window)),), taps.dtype), signals, taps)
    return result


def _filled(shape: Sequence[int], fill: complex) -> Value | None:
    return None if isinstance(fill, complex) else Constant(fill, tuple(shape), "float64")


_CONVERSIONS = ("clone", "detach", "alias", "_to_copy", "convert_element_type")
# Their results are converted to the operator's type.
OTHERS: dict[str, Maker] = {
    "transform": _transformed,
    "between_walls": lambda a, *fields: lazy.between_walls(a, Walls(*fields)),
    "convolve": _convolved,
    **dict.fromkeys(_CONVERSIONS, lambda a, *_, **__: a),
    "copy": lambda base, a, *_: lazy.expanded(a, base.shape),
    **dict.fromkeys(("t", "transpose"), _transposed),
    "permute": lambda a, dims: lazy.permuted(a, [_place(a, dim) for dim in dims]),
    "reshape": _reshaped,
    "squeeze": _squeezed,
    "unsqueeze": _unsqueezed,
    "expand": _expanded,
    "slice": _sliced,
    "select": _selected,
    "unfold": lambda a, dim, size, step: lazy.framed(a, _place(a, dim), size, step),
    "roll": _rolled,
    "flip": _flipped,
    "constant_pad_nd": _padded("constant"),
    **dict.fromkeys(("reflection_pad1d", "reflection_pad2d"), _padded("reflect")),
    **dict.fromkeys(("replication_pad1d", "replication_pad2d"), _padded("replicate")),
    "slice_backward": _spread,
    "slice_scatter": _inserted,
    "cat": _joined,
    "unfold_backward": _overlap_added,
    "sum": _summed(mean=False),
    "mean": _summed(mean=True),
    "scalar_tensor": lambda fill, **_: _filled((), fill),
    "full": lambda shape, fill, **_: _filled(shape, fill),
    "full_like": lambda a, fill, **_: _filled(a.shape, fill),
    "zeros": lambda shape, **_: _filled(shape, 0),
    "zeros_like": lambda a, **_: _filled(a.shape, 0),
    "new_zeros": lambda a, shape, **_: _filled(shape, 0),
    "ones": lambda shape, **_: _filled(shape, 1),
    "ones_like": lambda a, **_: _filled(a.shape, 1),
}


def _maker_of(name: str, operands: Sequence[Value], dtype: str, computed_in: str) -> Maker | None:
    if name in OTHERS:
        return OTHERS[name] if all(own.shape for own in operands) or name in _CONVERSIONS else None
    if dtype == "bool" and all(own.dtype == "bool" for own in operands):
        return functools.partial(LOGIC[name], Arithmetic(None)) if name in LOGIC else None
    maker = ARITHMETIC.get(name) or (REAL_ARITHMETIC.get(name) if all(map(is_real, operands)) else None)
    return functools.partial(maker, Arithmetic(is_double(computed_in))) if maker and _is_inexact(computed_in) else None


def _is_inexact(dtype: str) -> bool:
    return "float" in dtype or "complex" in dtype


def value_of(
    name: str, arguments: Any, keywords: Any, operands: Sequence[Value], dtype: str, computed_in: str
) -> Value | None:
    """`operands` are the values among the arguments, and `computed_in` is the type to which PyTorch promotes them."""
    maker = _maker_of(name, operands, dtype, computed_in)
    value = maker(*arguments, **keywords) if maker and all(own.size() for own in operands) else None
    if value is None or not value.size():
        return None
    # A plan computes with no whole numbers, and only its comparisons make masks.
    if not _is_inexact(dtype) and name in OTHERS and not (isinstance(value, Mapped) and value.dtype == dtype):
        return None
    return lazy.cast(value, dtype) if value.dtype != dtype or value in operands else value
