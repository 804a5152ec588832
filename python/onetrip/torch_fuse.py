"""Has PyTorch trace a function, and gives the graphs of it and of its gradient to torch_graph.

PyTorch's tracer runs what it cannot follow as it is, and notices when anything that a graph depends on has changed.
"""

import contextlib
import functools
import operator
import sys
import types
from collections.abc import Callable
from typing import Any
from unittest import mock

import torch
import torch._dynamo
import torch._meta_registrations
import torch.fx.experimental._config as shape_config
from torch._dynamo.backends.common import aot_autograd
from torch._dynamo.convert_frame import compile_lock
from torch._dynamo.source import TensorPropertySource
from torch._dynamo.symbolic_convert import InstructionTranslator
from torch._dynamo.variables.higher_order_ops import AutogradFunctionApplyVariable
from torch._functorch.aot_autograd import make_boxed_func
from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols

from onetrip.torch_gradients import Differentiable, obstacle_in
from onetrip.torch_graph import NOTES, GraphRunner
from onetrip.torch_operator import is_watched
from onetrip.torch_rewrite import is_random, join_parts, loosen_views, with_our_transforms


def _runner_of(module: Any, examples: Any) -> Any:
    if any(getattr(getattr(node.target, "_schema", None), "is_mutable", False) for node in module.graph.nodes):
        return make_boxed_func(module.forward)
    join_parts(module.graph)
    loosen_views(module.graph)
    module.recompile()
    return GraphRunner(module)


def _traced_with_gradient(module: Any, examples: list[Any]) -> Any:
    found: list[Any] = []

    def forward_runner_of(graph: Any, examples: Any) -> Any:
        traced = torch._guards.TracingContext.get().fw_metadata
        # No saved tensor is overwritten here, so a graph may be kept for a second backward pass.
        traced.bw_donated_idxs = []
        found[:] = traced, any(map(is_random, graph.graph.nodes))
        return _runner_of(graph, examples)

    fused = aot_autograd(fw_compiler=forward_runner_of, bw_compiler=_runner_of, inference_compiler=_runner_of)(
        module, examples
    )
    if not found:
        return fused
    if obstacle := obstacle_in(found[0], len(examples)):
        return _as_it_is(module, obstacle)
    return Differentiable(fused, module.forward, *found)


def _as_it_is(module: Any, reason: str) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        if (notes := NOTES.get()) is not None:
            notes.append(f"not fused: a part of the function, since {reason}")
        return module.forward(*arguments)

    return run


def _backend(module: Any, examples: list[Any]) -> Any:
    if any(
        free_unbacked_symbols(own)
        for node in module.graph.nodes
        if isinstance(own := node.meta.get("example_value"), torch.Tensor)
    ):
        return _as_it_is(module, "its shapes depend on its data")
    if (ours := with_our_transforms(module)) is None:
        return _as_it_is(module, "it has no transform on a GPU")
    try:
        return _traced_with_gradient(ours, examples)
    except torch._dynamo.exc.RestartAnalysis:
        raise
    except Exception as error:
        return _as_it_is(module, f"tracing it with onetrip's transforms failed: {str(error).splitlines()[0]}")


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _may_break_graph() -> bool:
    """Whether the tracer that has met a fused function is another's, and lets that run by itself."""
    tracer = InstructionTranslator.current_tx()
    is_ours = getattr(tracer.output.compiler_fn, "__module__", "") == __name__
    return not (is_ours or tracer.one_graph or tracer.export or getattr(tracer, "error_on_graph_break", False))


def _shaped_as_a_transform(out: Any, source: Any, sizes: Any, axes: list[int], **_: Any) -> Any:
    """Lays a traced result out as PyTorch's transforms do: batch axes as in the source, then the transformed ones."""
    batch = [axis for axis in range(source.ndim) if axis not in axes]
    order = [*sorted(batch, key=source.stride, reverse=True), *axes]
    out.resize_([sizes[axis] for axis in order])
    return out.as_strided_(sizes, [out.stride(order.index(axis)) for axis in range(source.ndim)])


def _break_graph(*_: object) -> None:
    raise torch._dynamo.exc.Unsupported("a traced autograd.Function would lose its second derivative")


def _read_directly(source: Any, code: Any) -> None:
    """PyTorch's own code for a length or a stride turns the tracer off and on again, which takes 4 us in each call."""
    axes = [] if source.idx is None else [source.idx]
    code(source.base)
    code.load_method(source.prop.method_name())
    code.extend_output([*map(code.create_load_const, axes)])
    code.call_method(len(axes))


def _tracing(tracer: Callable[..., Any]) -> Callable[..., Any]:
    """PyTorch calls its tracer only for a frame that it has no graph for, so other calls change no setting."""

    @functools.wraps(tracer)
    def trace(*arguments: Any) -> Any:
        with (
            compile_lock,
            # Otherwise a batch that happens to equal a length would be taken to equal it always.
            shape_config.patch(use_duck_shape=False),
            # PyTorch 2.11's own fails where the axes are not in ascending order.
            mock.patch.object(torch._meta_registrations, "_exec_fft", _shaped_as_a_transform),
            mock.patch.object(AutogradFunctionApplyVariable, "call_function", _break_graph),
            mock.patch.object(TensorPropertySource, "reconstruct", _read_directly),
            torch._dynamo.config.patch(
                # What the tracer fails on runs as it is, and so raises its own error, if it has one.
                suppress_errors=True,
                # All the layers of one class share this, in training and out of it.
                recompile_limit=64,
                # It would cut graphs at DistributedDataParallel's buckets, and refuses small ones.
                optimize_ddp=False,
                # These two would otherwise take microseconds in every call.
                assume_static_by_default=False,
                record_runtime_overhead=False,
            ),
        ):
            return tracer(*arguments)

    return trace


class Fused:
    def __init__(self, function: Any) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function
        compiler = torch._dynamo.optimize(_backend)
        # It has none where the environment turns tracing off.
        if hasattr(compiler, "callback"):
            compiler.callback = _tracing(compiler.callback)
        self._compiled = compiler(function)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if torch.compiler.is_dynamo_compiling():
            return (self._by_itself if _may_break_graph() else self._function)(*arguments, **keywords)
        return (self._function if is_watched() else self._compiled)(*arguments, **keywords)

    @torch.compiler.disable(recursive=False)  # type: ignore[untyped-decorator]
    def _by_itself(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._compiled(*arguments, **keywords)

    def explain(self, /, *arguments: Any, **keywords: Any) -> str:
        """Calls the function, and says what ran, a step on each line."""
        notes: list[str] = []
        token = NOTES.set(notes)
        try:
            self(*arguments, **keywords)
        finally:
            NOTES.reset(token)
        return "\n".join(notes) or "not fused: PyTorch traced no work on tensors"

    def __get__(self, instance: object, owner: object = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        """As a decorator it has taken the name by which its function would be pickled."""
        name = vars(self).get("__qualname__", "")
        with contextlib.suppress(AttributeError, KeyError):
            if operator.attrgetter(name)(sys.modules[self.__module__]) is self:
                return str(name)
        return Fused, (self._function,)


def fused(function: Any) -> Any:
    """For a module, one of the same class that shares all of its state."""
    call = Fused(function)
    if not isinstance(function, torch.nn.Module):
        return call
    members = {
        "__call__": staticmethod(call),
        "__reduce_ex__": lambda self, protocol: (fused, (function,)),
        # A replica has parameters of its own, which this call would not use.
        "_replicate_for_data_parallel": function._replicate_for_data_parallel,
        "explain": call.explain,
    }
    twin: Any = object.__new__(type(type(function).__name__, (type(function),), members))
    object.__setattr__(twin, "__dict__", function.__dict__)
    return twin
