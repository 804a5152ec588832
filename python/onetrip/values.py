"""Arrays that have not been computed yet, each as a rule for its elements. They belong to no framework."""

import itertools
import math
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from onetrip.framework import Array
from onetrip.fusion import Boundary, Code
from onetrip.request import C2R, R2R, Request, Shape
from onetrip.views import View, dense_like, is_complex
from onetrip.walls import Walls

_numbers = itertools.count()


class Stored(NamedTuple):
    slot: int  # in a recording
    array: Array
    view: View | None  # None for what is no array on the GPU


class Value:
    def __init__(self, shape: Shape, dtype: str, sources: Sequence["Value"] = (), strides: Shape | None = None) -> None:
        self.shape, self.dtype, self.sources = shape, dtype, tuple(sources)
        self.number = next(_numbers)
        # If it is ever stored, its axes lie in the order of these strides.
        self.strides: Shape = strides or (max(sources, key=Value.size).strides if sources else (0,) * len(shape))
        # Those that follow a transformed axis of a root, along which no plan can sum.
        self.transformed_axes: set[int] = {axis for source in sources for axis in source.transformed_axes}
        self.stored: Stored | None = None
        # How the framework would compute it from other values, and what it calls that.
        self.unfused: tuple[Callable[..., Array], Sequence[Value]] | None = None
        self.name = ""
        self.wanted = 0  # by so many things that are no values
        self.is_spent = False  # a plan has computed it, and kept only what was made of it
        self._users: list[weakref.ref[Value]] = []
        self._roots = {root: None for source in sources for root in source.waits_for()}
        self.depth: int = 1 + max([source.depth for source in sources], default=0)
        for source in sources:
            source._users.append(weakref.ref(self))

    def size(self) -> int:
        return math.prod(self.shape)

    def users(self) -> Iterator["Value"]:
        return (user for reference in self._users if (user := reference()) and user.is_needed())

    def is_root(self) -> bool:
        """Whether a plan starts from it."""
        return False

    def is_open(self) -> bool:
        return not (self.stored or self.is_spent)

    def is_needed(self) -> bool:
        return self.is_open() and (self.wanted > 0 or self.is_root() or any(self.users()))

    def waits_for(self) -> list["Value"]:
        """The nearest roots that have not been computed."""
        return [] if not self.is_open() else [self] if self.is_root() else self.earlier_roots()

    def earlier_roots(self) -> list["Value"]:
        return [root for root in self._roots if root.is_open()]

    def laid_out(self) -> View:
        return dense_like(View(self.shape, self.strides, self.dtype), self.shape, self.dtype)

    def settle(self, stored: Stored | None) -> None:
        """It lets go of what it was made from, so that those arrays can be freed."""
        self.stored, self.is_spent = stored, stored is None
        self.sources, self.unfused, self._roots, self.depth = (), None, {}, 0
        self.transformed_axes = set()
        if stored and stored.view:
            self.strides = stored.view.strides


class Constant(Value):
    def __init__(self, constant: float, shape: Shape, dtype: str) -> None:
        super().__init__(shape, dtype)
        self.constant = constant


class Pointwise(Value):
    """Its sources have its rank. With no code it is its source, in its own type.

    `doubles` says whether it is computed in 64 bits, and is None where that makes no difference.
    """

    def __init__(self, code: Code | None, sources: Sequence[Value], dtype: str, doubles: bool | None) -> None:
        rank = max([len(source.shape) for source in sources])
        sources = [with_rank(source, rank) for source in sources]
        shape = tuple([0 if 0 in own else max(own) for own in zip(*[own.shape for own in sources], strict=True)])
        super().__init__(shape, dtype, sources)
        self.code, self.doubles = code, doubles


class AxisMap(NamedTuple):
    """A position along one axis of the source: `start`, plus some of the value's own coordinates times weights."""

    weights: tuple[tuple[int, int], ...]
    start: int = 0
    boundary: Boundary | None = None


class Mapped(Value):
    """A view of its source, which may be shifted or padded."""

    def __init__(self, source: Value, shape: Sequence[int], maps: Sequence[AxisMap]) -> None:
        strides = [0] * len(shape)
        for own, stride in zip(maps, source.strides, strict=True):
            for axis, weight in own.weights:
                strides[axis] += abs(weight * stride)
        super().__init__(tuple(shape), source.dtype, [source], tuple(strides))
        self.maps = tuple(maps)
        self.transformed_axes = {axis for own in source.transformed_axes for axis, _ in maps[own].weights}


class Merged(Value):
    """Its source's axes `first` to `last` as one. A plan can store it, but not load it."""

    def __init__(self, source: Value, first: int, last: int) -> None:
        shape, strides = source.shape, source.strides
        merged = (*shape[:first], math.prod(shape[first : last + 1]), *shape[last + 1 :])
        super().__init__(merged, source.dtype, [source], (*strides[:first], *strides[last:]))
        self.first, self.last = first, last
        self.transformed_axes = {min(axis, max(first, axis - last + first)) for axis in source.transformed_axes}


class Transformed(Value):
    def __init__(self, source: Value, request: Request, dtype: str) -> None:
        super().__init__(request.result_shape(source.shape), dtype, [source])
        self.request, self.depth, self.transformed_axes = request, 0, set(request.axes)
        self.kept: dict[int, tuple[int, int]] = {}  # the first and the count of all that is needed along a batch axis

    def is_root(self) -> bool:
        return True

    def scale(self) -> float:
        return float(math.prod(self.request.lengths) ** -self.request.power)


class BetweenWalls(Transformed):
    """Its request has the kind R2R for complex data too, since no other transform is its way back."""

    def __init__(self, source: Value, walls: Walls) -> None:
        request = Request(R2R, False, (walls.axis,), (walls.length,), walls.power)
        super().__init__(source, request, type_of(is_double(source.dtype), is_real(source)))
        self.walls = walls

    def scale(self) -> float:
        return float(self.walls.period() ** -self.walls.power)


class Summed(Value):
    """The axes that it sums over stay, with a length of 1."""

    def __init__(self, source: Value, axes: Shape, starts_plan: bool = False) -> None:
        super().__init__(
            tuple([1 if axis in axes else own for axis, own in enumerate(source.shape)]), source.dtype, [source]
        )
        self.axes, self._starts_plan = axes, starts_plan

    def is_root(self) -> bool:
        return self._starts_plan


def is_double(dtype: str) -> bool:
    return dtype in ("float64", "complex128")


def type_of(doubles: bool, is_real: bool) -> str:
    return (("complex64", "float32"), ("complex128", "float64"))[doubles][is_real]


def result_type_of(request: Request, dtype: str) -> str:
    return type_of(is_double(dtype), request.kind == C2R)


def is_real(value: Value) -> bool:
    return not is_complex(value.dtype)


def with_rank(value: Value, rank: int) -> Value:
    extra = rank - len(value.shape)
    maps = [AxisMap(((extra + axis, 1),)) for axis in range(len(value.shape))]
    return Mapped(value, (1,) * extra + value.shape, maps) if extra else value
