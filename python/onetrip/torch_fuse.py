"""Has PyTorch trace a function, and gives the graphs of it and of its gradient to torch_graph.

PyTorch's tracer runs what it cannot follow as it is, and notices when anything that a graph depends on has changed.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch
import torch._dynamo
import torch._meta_registrations
import torch.fx.experimental._config as shape_config
from torch._dynamo.backends.common import aot_autograd
from torch._dynamo.symbolic_convert import InstructionTranslator
from torch._functorch.aot_autograd import make_boxed_func
from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols

from onetrip.torch_graph import NOTES, GraphRunner
from onetrip.torch_operator import is_watched
from onetrip.torch_rewrite import join_parts, with_our_transforms


def _runner_of(module: Any, examples: Any) -> Any:
    # No saved tensor is overwritten here, so a graph may be kept for a second backward pass.
    if (context := torch._guards.TracingContext.try_get()) and context.fw_metadata:
        context.fw_metadata.bw_donated_idxs = []
    if any(getattr(getattr(node.target, "_schema", None), "is_mutable", False) for node in module.graph.nodes):
        return make_boxed_func(module.forward)
    join_parts(module.graph)
    return GraphRunner(module)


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
        return aot_autograd(fw_compiler=_runner_of)(ours, examples)
    except torch._dynamo.exc.RestartAnalysis:
        raise
    except Exception as error:
        return _as_it_is(module, f"tracing it with onetrip's transforms failed: {str(error).splitlines()[0]}")


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _may_break_graph() -> bool:
    """Whether the tracer that has met a fused function is another's, and lets that run by itself."""
    tracer = InstructionTranslator.current_tx()
    is_ours = getattr(tracer.output.compiler_fn, "_compiler_name", "") == _backend.__name__
    return not (is_ours or tracer.one_graph or tracer.export or getattr(tracer, "error_on_graph_break", False))


def _shaped_as_a_transform(out: Any, source: Any, sizes: Any, axes: list[int], **_: Any) -> Any:
    """Lays a traced result out as PyTorch's transforms do: batch axes as in the source, then the transformed ones."""
    batch = [axis for axis in range(source.ndim) if axis not in axes]
    order = [*sorted(batch, key=source.stride, reverse=True), *axes]
    out.resize_([sizes[axis] for axis in order])
    return out.as_strided_(sizes, [out.stride(order.index(axis)) for axis in range(source.ndim)])


_WHILE_TRACING: list[tuple[Any, str, Any]] = [
    # Otherwise a batch that happens to equal a length would be taken to equal it always.
    (shape_config, "use_duck_shape", False),
    # PyTorch 2.11's own fails where the axes are not in ascending order.
    (torch._meta_registrations, "_exec_fft", _shaped_as_a_transform),
    # What the tracer fails on runs as it is, and so raises its own error, if it has one.
    (torch._dynamo.config, "suppress_errors", True),
]


def fused(function: Any) -> Any:
    compiled = torch.compile(function, backend=_backend, dynamic=True)

    @torch.compiler.disable(recursive=False)  # type: ignore[untyped-decorator]
    def run(*arguments: Any, **keywords: Any) -> Any:
        before = [(owner, name, getattr(owner, name)) for owner, name, _ in _WHILE_TRACING]
        for setting in _WHILE_TRACING:
            setattr(*setting)
        try:
            return compiled(*arguments, **keywords)
        finally:
            for setting in before:
                setattr(*setting)

    def call(*arguments: Any, **keywords: Any) -> Any:
        is_traced = not _may_break_graph() if torch.compiler.is_dynamo_compiling() else is_watched()
        return (function if is_traced else run)(*arguments, **keywords)

    def explain(*arguments: Any, **keywords: Any) -> str:
        """Calls the function, and says what ran, a step on each line."""
        notes: list[str] = []
        token = NOTES.set(notes)
        try:
            call(*arguments, **keywords)
        finally:
            NOTES.reset(token)
        return "\n".join(notes) or "not fused: PyTorch traced no work on tensors"

    if isinstance(function, torch.nn.Module):
        return _twin_of(function, call, explain)
    functools.update_wrapper(call, function, updated=())
    vars(call)["explain"] = explain
    return call


def _twin_of(module: Any, call: Callable[..., Any], explain: Callable[..., str]) -> Any:
    """A module of the same class that shares all of that one's state, and whose calls are fused."""
    members = {
        "__call__": staticmethod(call),
        "__reduce_ex__": lambda self, protocol: (fused, (module,)),
        "explain": staticmethod(explain),
    }
    twin: Any = object.__new__(type(type(module).__name__, (type(module),), members))
    object.__setattr__(twin, "__dict__", module.__dict__)
    return twin
