"""Runs a traced graph of PyTorch's operators: as values where that can be done, and otherwise as it is."""

import collections
import contextvars
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.fx.node import map_aggregate, map_arg

from onetrip import replay
from onetrip.for_torch import TORCH
from onetrip.fusion import ELEMENTS
from onetrip.recording import MOST_DEPTH, Recorder, Recording
from onetrip.request import FUNCTIONS
from onetrip.torch_composed import dtype as type_name
from onetrip.torch_operator import below_autograd
from onetrip.torch_rewrite import device_of, is_random, name_of, real_views, traced_strides
from onetrip.torch_values import value_of
from onetrip.values import Mapped, Value
from onetrip.walls import Walls

# Where `explain` collects what the graphs of a call did.
NOTES: contextvars.ContextVar[list[str] | None] = contextvars.ContextVar("notes", default=None)

# PyTorch adds these of its own accord, and `explain` leaves them out of a plan.
_UNTOLD = {"alias", "clone", "detach", "unsqueeze", "reshape"}
# Common between plans, and microseconds quicker to call in this form.
_BUILT_IN = {torch.ops.aten.reshape.default: torch.reshape, torch.ops.aten.bmm.default: torch.bmm}


class GraphRunner:
    def __init__(self, module: Any) -> None:
        self.module, self.nodes = module, list(module.graph.nodes)
        # AOTAutograd then passes one list, which a call empties so that arguments can be freed early.
        self._boxed_call = True
        self.real_views = real_views(module.graph)
        self.strides = {node: traced_strides(node) for node in self.nodes}
        self.device = next((own for node in self.nodes if (own := device_of(node.meta.get("val"))) is not None), 0)
        self._asks_offsets = any(name_of(node) == "sym_storage_offset" for node in self.nodes)
        # wait() cannot record a graph, since that takes arrays, so a program's first shapes all must be.
        self._replayer = replay.Replayer(patience=8)

    def __call__(self, given: list[Any]) -> list[Any]:
        if self.device != TORCH.current_device():
            with TORCH.on_device(self.device):
                return self(given)
        arguments = given.copy()
        given.clear()
        key = (self, *[TORCH.layout(own) if isinstance(own, torch.Tensor) else own for own in arguments])
        if self._asks_offsets:
            key += tuple([own.storage_offset() for own in arguments if isinstance(own, torch.Tensor)])
        notes = NOTES.get()
        in_steps = self._in_steps if notes is None else None
        results = self._replayer.run(
            TORCH, self.device, key, arguments, lambda: _Pass(self, arguments).record(), in_steps
        )
        if notes is not None and (recording := replay.find(key)):
            notes += recording.notes
        return results

    def _in_steps(self, *arguments: Any) -> Any:
        with below_autograd():
            return self.module.forward(*arguments)


class _Pass:
    """The first call of some shapes. It makes all the values that it can before it computes any."""

    def __init__(self, graph: GraphRunner, arguments: Sequence[Any]) -> None:
        self._graph, self._recorder = graph, Recorder(TORCH, graph.device)
        self._known: dict[Any, Any] = {}
        self._uses = {node: len(node.users) for node in graph.nodes}
        self._missing = {node: len(node.all_input_nodes) for node in graph.nodes}
        self._ready = collections.deque(
            node for node in graph.nodes if node.op != "placeholder" and not self._missing[node]
        )
        placeholders = [node for node in graph.nodes if node.op == "placeholder"]
        for node, argument in zip(placeholders, arguments, strict=True):
            value = self._given(argument)
            self._define(node, value if isinstance(argument, torch.Tensor) else argument)

    def record(self) -> tuple[Recording, list[Any]]:
        *nodes, output = self._graph.nodes
        refused: dict[Any, str] = {}
        for oldest in nodes:
            while oldest not in self._known:
                while self._ready:
                    node = self._ready.popleft()
                    if node is not output and (reason := self._make(node)):
                        refused[node] = reason
                if oldest not in self._known:
                    # What needs no transform's result runs first, since a plan may then load it.
                    node = oldest if self._is_free(oldest) else next(filter(self._is_free, refused), oldest)
                    self._run(node, refused.pop(node))
        results = map_arg(output.args[0], self._known.__getitem__)
        return self._recorder.finish([own if isinstance(own, Value) else self._fixed(own) for own in results])

    def _given(self, result: Any) -> Value:
        is_array = device_of(result) == self._graph.device and type_name(result) in ELEMENTS
        value = self._recorder.given(result, TORCH.view(TORCH.layout(result)) if is_array else None)
        if _is_scalar(result):
            value.dtype = type_name(result)
        return value

    def _fixed(self, result: Any) -> Value:
        return self._given(self._recorder.call(lambda: result, []))

    def _define(self, node: Any, result: Any) -> None:
        self._known[node] = result
        if isinstance(result, Value):
            result.wanted += len(node.users)
        for user in node.users:
            self._missing[user] -= 1
            if not self._missing[user]:
                self._ready.append(user)
        for source in node.all_input_nodes:
            self._uses[source] -= 1
            if isinstance(own := self._known[source], Value):
                own.wanted -= 1
                # Its array can then be freed.
                self._known[source] = own if self._uses[source] else None

    def _is_free(self, node: Any) -> bool:
        keeps_order = node.is_impure() or is_random(node)
        return not keeps_order and not any(value.waits_for() for value in self._values_of(node))

    def _values_of(self, node: Any) -> list[Value]:
        return [own for source in node.all_input_nodes if isinstance(own := self._known[source], Value)]

    def _make(self, node: Any) -> str | None:
        """Returns why not, if it cannot be a value."""
        arguments, keywords = map_arg((node.args, node.kwargs), self._known.__getitem__)
        name, traced, operands = name_of(node), node.meta.get("val"), self._values_of(node)
        if name in ("sym_size", "sym_numel") and operands[0].dtype and operands[0].shape:
            self._define(node, operands[0].shape[arguments[1]] if name == "sym_size" else operands[0].size())
            return None
        if isinstance(traced, (torch.SymInt, torch.SymFloat, torch.SymBool, int, float)) and name != "item":
            if name.startswith("sym_"):
                arguments = map_aggregate(
                    arguments, lambda own: self._recorder.compute(own).array if isinstance(own, Value) else own
                )
            if name.startswith("sym_") or not operands:
                self._define(node, node.target(*arguments, **keywords))
                return None
        if node in self._graph.real_views:
            return "it must be a view of its argument's memory"
        if (
            device_of(traced) != self._graph.device
            or type_name(traced) not in ELEMENTS
            or not all(own.dtype for own in operands)
        ):
            return "it takes or gives what is no array of numbers on the GPU"
        dtype = type_name(traced)
        value = value_of(name, arguments, keywords, operands, dtype, _promoted_type(node) if dtype == "bool" else dtype)
        if value is None:
            return "it is no pointwise work, view or sum that a plan can do"
        value.strides = self._graph.strides[node]
        value.name, value.unfused = "" if name in _UNTOLD else _label(node, arguments), self._call_of(node)
        if isinstance(value, Mapped) and node.target.is_view:
            value.unfused = _as_one_view(*value.unfused)
        self._define(node, value)
        if value.depth > MOST_DEPTH:
            self._recorder.compute(value)
        return None

    def _call_of(self, node: Any) -> tuple[Callable[..., Any], list[Value]]:
        if node.op == "get_attr":
            return functools.partial(getattr, self._graph.module, node.target), []
        sources = [source for source in node.all_input_nodes if isinstance(self._known[source], Value)]
        slots = {source: _Slot(place) for place, source in enumerate(sources)}
        arguments, keywords = map_arg((node.args, node.kwargs), lambda source: slots.get(source, self._known[source]))
        return _Call(node.target, arguments, keywords), [self._known[own] for own in sources]

    def _run(self, node: Any, reason: str) -> None:
        result = self._given(self._recorder.call(*self._call_of(node)))
        if result.shape and not getattr(node.target, "is_view", True):
            self._recorder.notes.append(f"not fused: {_label(node, ())}, since {reason}")
        self._define(node, result)


@dataclasses.dataclass(frozen=True)
class _Slot:
    place: int


class _Call:
    def __init__(self, target: Callable[..., Any], arguments: Any, keywords: Any) -> None:
        self._target, self._arguments, self._keywords = _BUILT_IN.get(target, target), arguments, dict(keywords)
        count = next((place for place, own in enumerate(arguments) if _Slot(place) != own), len(arguments))
        # As a rule the arrays come first, in their order.
        self._rest = None if "_Slot" in repr((keywords, arguments[count:])) else arguments[count:]

    def __call__(self, *arrays: Any) -> Any:
        if self._rest is not None:
            return self._target(*arrays, *self._rest, **self._keywords)
        arguments, keywords = map_aggregate(
            (self._arguments, self._keywords), lambda own: arrays[own.place] if type(own) is _Slot else own
        )
        return self._target(*arguments, **keywords)


class _View:
    """A chain of views, which after its first call takes one operator."""

    def __init__(self, *calls: Callable[..., Any]) -> None:
        self.calls = calls
        self._layout: tuple[Any, Any, int] | None = None

    def __call__(self, base: Any) -> Any:
        if self._layout is None:
            view = functools.reduce(lambda own, call: call(own), self.calls, base)
            self._layout = view.shape, view.stride(), view.storage_offset() - base.storage_offset()
        shape, strides, offset = self._layout
        return base.as_strided(shape, strides, base.storage_offset() + offset)


def _as_one_view(call: Callable[..., Any], sources: Sequence[Value]) -> tuple[Callable[..., Any], Sequence[Value]]:
    """Only of an array that is stored already, since a plan may store any of the views and not their base."""
    [source] = sources
    if source.unfused and isinstance(earlier := source.unfused[0], _View):
        return _View(*earlier.calls, call), source.unfused[1]
    return _View(call) if source.stored else call, sources


def _is_scalar(result: Any) -> bool:
    """A number that changes from call to call comes as a tensor on the host."""
    return isinstance(result, torch.Tensor) and result.is_cpu and result.ndim == 0 and result.is_floating_point()


def _promoted_type(node: Any) -> str:
    operands = [own.meta["val"] if isinstance(own, torch.fx.Node) else own for own in node.args[:2]]
    numbers = [own if isinstance(own, (torch.Tensor, int, float, complex)) else 1 for own in operands]
    return str(torch.result_type(numbers[0], numbers[-1])).removeprefix("torch.") if numbers else "bool"


def _label(node: Any, arguments: Sequence[Any]) -> str:
    if name_of(node) == "transform" and arguments:
        _, kind, inverse, axes, *_ = arguments
        [name] = [name for name, function in FUNCTIONS.items() if function == (kind, inverse)]
        return f"{name} along {' and '.join(map(str, axes))}"
    if name_of(node) == "between_walls" and arguments:
        walls = Walls(*arguments[1:])
        return f"{walls.name()} along {walls.axis}"
    return name_of(node).strip("_")
