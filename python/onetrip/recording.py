"""Computes values when they are needed, and notes each step, so that later calls of those shapes only repeat them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from onetrip import lazy
from onetrip.framework import Framework
from onetrip.lowering import Lowered, Lowering, StoreFirstError, TooLargeError
from onetrip.plans import Plan
from onetrip.prepared import PreparedFusion
from onetrip.regions import Region, needed_part, viewed_by
from onetrip.request import C2R, Shape
from onetrip.values import Mapped, Pointwise, Stored, Transformed, Value
from onetrip.views import View

# Longer chains of pointwise work are cut, which also bounds every recursion.
MOST_DEPTH = 64
# With fewer points, a plan that is not yet promoted still takes less time than separate steps take the host.
LEAST_SLOW_POINTS = 1 << 22


class Step(NamedTuple):
    function: Callable[..., Sequence[Any]]
    reads: Shape
    writes: Shape
    frees: list[int]


class Recording(NamedTuple):
    """Every argument and every result of a step has a slot."""

    steps: list[Step]
    slots: int
    results: Shape
    notes: list[str]
    large_plans: list[Plan]

    def is_fast(self) -> bool:
        """Whether the large plans are promoted. Where one is not, this counts as a use of it."""
        return not [plan for plan in self.large_plans if not (plan.settled or plan.is_promoted_by_use())]

    def replay(self, slots: list[Any]) -> list[Any]:
        """It takes over the list of arguments, so that each can be freed after its last use."""
        slots += [None] * (self.slots - len(slots))
        for function, reads, writes, frees in self.steps:
            for slot, result in zip(writes, function(*[slots[slot] for slot in reads]), strict=True):
                slots[slot] = result
            result = None
            for slot in frees:
                slots[slot] = None
        return [slots[slot] for slot in self.results]


class Recorder:
    """Unless it `computes`, it only makes the plans, and every array is None."""

    def __init__(self, framework: Framework, device: int, computes: bool = True) -> None:
        self._framework, self._device, self._computes = framework, device, computes
        self._large_plans: list[Plan] = []
        self._steps: list[Step] = []
        self._slots = 0
        self.notes: list[str] = []

    def given(self, array: Any, view: View | None) -> Value:
        """The arguments come first, in their order. Only an array on the device has a view."""
        value = Value((), "")
        self._store(value, array, view)
        return value

    def call(self, function: Callable[..., Any], arguments: Sequence[Value]) -> Any:
        """Its result takes the next slot, so `given` must come next."""
        return self._step(lambda *own: (function(*own),), arguments, 1)[0]

    def compute(self, value: Value) -> Stored:
        for root in _in_order(value.waits_for()):
            if root.is_open():
                self._run(root)
        if value.unfused and not any(source.is_spent for source in value.unfused[1]) and not _is_long_chain(value):
            name = value.name
            array = self.call(*value.unfused)
            self._store(value, array, self._framework.view(self._framework.layout(array)))
            if name and not (isinstance(value, Mapped) and all(own.boundary is None for own in value.maps)):
                self.notes.append(f"not fused: {name}, since no transform is next to it")
        if not value.stored:
            self._run(value, most_values=1)
        assert value.stored
        return value.stored

    def finish(self, results: Sequence[Value]) -> tuple[Recording, list[Any]]:
        stored = [self.compute(value) for value in results]
        kept = {own.slot for own in stored}
        for step in reversed(self._steps):
            step.frees.extend(slot for slot in dict.fromkeys(step.reads + step.writes) if slot not in kept)
            kept.update(step.frees)
        slots = tuple([own.slot for own in stored])
        return Recording(self._steps, self._slots, slots, self.notes, self._large_plans), [own.array for own in stored]

    def _store(self, value: Value, array: Any, view: View | None) -> None:
        if view:
            value.shape, value.dtype = view.shape, view.dtype
        value.settle(Stored(self._slots, array, view))
        self._slots += 1

    def _step(self, function: Callable[..., Sequence[Any]], arguments: Sequence[Value], count: int) -> Sequence[Any]:
        stored = [self.compute(value) for value in arguments]
        writes = tuple(range(self._slots, self._slots + count))
        self._steps.append(Step(function, tuple([own.slot for own in stored]), writes, []))
        return function(*[own.array for own in stored]) if self._computes else [None] * count

    def _run(self, root: Value, most_values: float = math.inf) -> None:
        is_wanted = not root.is_root()
        while root.is_open():
            region = Region(root, most_values)
            if not is_wanted and (self._run_smaller_first(region) or self._skip_what_is_cut(region)):
                continue
            lowering = Lowering(region)
            try:
                self._execute(region, lowering.lowered([root] if is_wanted else region.results()))
            except StoreFirstError as error:
                # One more plan takes less time than several of the framework's calls.
                if isinstance(error.value, Pointwise) and error.value.depth > 3:
                    error.value.unfused = None
                self.compute(error.value) if error.value is not root else self._compute_sources(root)
            except TooLargeError:
                if len(region.places) > 1 and (not lowering.starts_large or region.source.stored):
                    most_values = len(region.places) * 3 // 4
                elif root.is_root() and not region.source.stored:
                    self.compute(region.source)
                else:
                    self._compute_sources(root)

    def _compute_sources(self, value: Value) -> None:
        sources = [source for source in value.sources if not source.stored]
        if not sources:
            raise NotImplementedError(f"onetrip cannot compute {value.name or 'this'} over so many axes: {value.shape}")
        for source in sources:
            self.compute(source)

    def _run_smaller_first(self, region: Region) -> bool:
        """Of two transforms that meet, the smaller one's result is stored, and the other's plan loads it."""
        root = region.root
        users = [user for value in region.places for user in value.users() if user not in region.places]
        others = [
            own for user in users for source in user.sources for own in source.waits_for() if own.size() < root.size()
        ]
        other = next((own for own in others if root not in _in_order([own])), None)
        for own in _in_order([other] if other else []):
            if own.is_open():
                self._run(own)
        return other is not None

    def _skip_what_is_cut(self, region: Region) -> bool:
        """Where little of the last axis is kept, it takes a plan of its own, and the others see only that much."""
        root = region.root
        if (
            not isinstance(root, Transformed)
            or region.way_back
            or len(root.request.axes) < 2
            or root.request.kind == C2R
        ):
            return False
        axis = root.request.axes[-1]
        parts = [needed_part(region.places[value], axis) for value in region.results()]
        first, end = min((first for first, _ in parts), default=0), max((end for _, end in parts), default=0)
        if not lazy.is_sparse(root, root.request, end - first):
            return False
        rows = lazy.transformed(root.sources[0], lazy.part_of(root.request, slice(-1, None)))
        rows.name = root.name
        kept = lazy.narrowed(rows, axis, first, end - first)
        root.sources = (lazy.padded(kept, axis, first, root.shape[axis] - end),)
        root.request, root.kept = lazy.part_of(root.request, slice(-1)), root.kept | {axis: (first, end - first)}
        kept.wanted = 1
        self.compute(kept)
        return True

    def _execute(self, region: Region, lowered: Lowered) -> None:
        values = [value for value, _ in lowered.results]
        if values:
            try:
                prepared = PreparedFusion(self._framework, self._device, lowered)
            except ValueError as error:
                # The library refuses a store that it cannot prove to be free of overlap.
                raise TooLargeError from error
            arrays = self._step(prepared.run, lowered.loaded + lowered.scalars, len(values))
            if math.prod(region.start.counts) >= LEAST_SLOW_POINTS:
                self._large_plans.append(prepared.plan)
            shape = "x".join(map(str, region.start.counts))
            self.notes.append(f"one plan over {shape}: {', '.join(lowered.names)}")
        spent = [own for own in region.places if own not in values and viewed_by(own, values) is None]
        for place, (value, view) in enumerate(lowered.results):
            self._store(value, arrays[place], view)
        for value in spent:
            value.settle(None)


def _is_long_chain(value: Value) -> bool:
    """Whether one plan with no transform saves a large array at least one trip."""
    steps = [own for own in (value, *(value.unfused[1] if value.unfused else ())) if isinstance(own, Pointwise)]
    return value in steps and sum(own.is_open() and own.size() >= LEAST_SLOW_POINTS for own in steps) > 1


def _in_order(roots: list[Value]) -> list[Value]:
    """Those, and all that they wait for, the oldest first."""
    found = set(roots)
    while roots:
        roots = list({earlier for root in roots for earlier in root.earlier_roots()} - found)
        found.update(roots)
    return sorted(found, key=lambda root: root.number)
