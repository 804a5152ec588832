"""Reads PyTorch's traced graphs, and prepares them for fusion."""

import functools
import re
from collections.abc import Callable
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from onetrip import functions, short_time
from onetrip.for_torch import TORCH
from onetrip.request import FUNCTIONS, Function, Shape

_aten = torch.ops.aten


def name_of(node: Any) -> str:
    """Of one of PyTorch's or onetrip's operators. Another library's may have the same name, and so keeps its prefix."""
    if isinstance(node.target, torch._ops.OpOverload):
        return re.sub(r"^(aten|prims|onetrip)::", "", node.target._schema.name)
    return f"python {getattr(node.target, '__name__', node.target)}"


def is_random(node: Any) -> bool:
    return torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ())


def device_of(tensor: Any) -> int | None:
    """None unless it is an ordinary tensor on a GPU."""
    is_ordinary = type(tensor) in (torch.Tensor, torch.nn.Parameter, torch._subclasses.FakeTensor)
    if not is_ordinary or tensor.layout != torch.strided or (tensor.ndim == 0 and tensor.is_cpu):
        return None
    try:
        return TORCH.device(tensor)
    except TypeError:
        return None


def traced_strides(node: Any) -> Shape:
    """Those of the first call. Only their order counts."""
    tensor = node.meta.get("val")
    if device_of(tensor) is None:
        return ()
    return tuple([own if isinstance(own, int) else int(own.node.hint) for own in tensor.stride()])


def real_views(graph: Any) -> set[Any]:
    """The views whose strides something depends on, and results that share memory with arguments or with each other."""
    *nodes, output = graph.nodes
    memory = {
        node: StorageWeakRef(own.untyped_storage())
        for node in nodes
        if device_of(own := node.meta.get("val")) is not None
    }
    ends = [node for node in memory if node.op == "placeholder" or output in node.users]
    shared = [memory[node] for node in ends]
    found = [node for node in ends if shared.count(memory[node]) > 1]
    found += [node.args[0] for node in nodes if name_of(node).startswith(("as_strided", "sym_stride", "sym_storage"))]
    # Which element takes which random number depends on the strides.
    found += [source for node in nodes if is_random(node) for source in node.all_input_nodes]
    views = set()
    for node in found:
        while node.op != "placeholder" and node.args and memory.get(node.args[0], 0) == memory.get(node):
            views.add(node)
            node = node.args[0]
    return views


def join_parts(graph: Any) -> None:
    """PyTorch reaches a complex number's parts through an axis of two. Here they become operators of the number."""

    def source_of(node: Any, target: Any) -> Any:
        return node.args[0] if isinstance(node, torch.fx.Node) and node.target == target else None

    def is_last(node: Any, axis: int, index: object) -> bool:
        return axis in (-1, node.meta["val"].ndim - 1) and isinstance(index, int)

    def before(node: Any, target: Any, source: Any) -> Any:
        with graph.inserting_before(node):
            made = graph.call_function(target, (source,))
        made.meta["val"] = node.meta["val"] if target == _aten.abs.default else source.meta["val"]
        return made

    for node in set(graph.nodes) - real_views(graph):
        first: Any = node.args[0] if node.args else None
        number, part = source_of(first, _aten.view_as_real.default), source_of(first, _aten.select_backward.default)
        squared = source_of(source_of(first, _aten.pow.Tensor_Scalar), _aten.view_as_real.default)
        if number and node.target == _aten.select.int and is_last(first, *node.args[1:]):
            node.target, node.args = (_aten.real.default, _aten.imag.default)[node.args[2]], (number,)
        elif part and node.target == _aten.view_as_complex.default and is_last(first, *first.args[2:]):
            pair = (part, before(node, _aten.zeros_like.default, part))
            node.target, node.args = _aten.complex.default, pair[::-1] if first.args[3] % 2 else pair
        elif (
            squared
            and node.target == _aten.sum.dim_IntList
            and (first.args[1], node.args[1:], node.kwargs) == (2, ([-1],), {})
        ):
            node.target, node.args = _aten.pow.Tensor_Scalar, (before(node, _aten.abs.default, squared), 2)
    graph.eliminate_dead_code()


def loosen_views(graph: Any) -> None:
    """A fused result may be laid out anew, which `view` would refuse."""
    for node in graph.nodes:
        if node.target in (_aten.view.default, _aten._unsafe_view.default):
            node.target = _aten.reshape.default


def _over_one_axis(function: Function) -> Callable[..., Any]:
    def transform(input: Any, n: int | None = None, dim: int = -1, norm: str | None = None) -> Any:
        return TORCH.transform((function, None if n is None else (n,), (dim,), norm), input, None)

    return transform


def _over_axes(function: Function, default: Shape | None) -> Callable[..., Any]:
    def transform(input: Any, s: Any = None, dim: Any = default, norm: str | None = None) -> Any:
        lengths, axes = functions.integers(s, lambda own: own), functions.integers(dim)
        return TORCH.transform((function, lengths, axes, norm), input, None)

    return transform


@functools.wraps(torch.stft)
def _stft(*arguments: Any, **keywords: Any) -> Any:
    """PyTorch still has spectra as pairs of reals."""
    as_pairs = keywords.get("return_complex") is False
    if as_pairs:
        keywords["return_complex"] = True
    spectra = short_time.stft(*arguments, **keywords)
    return torch.view_as_real(spectra) if as_pairs else spectra


_OURS: dict[Any, Callable[..., Any]] = {torch.stft: _stft, torch.istft: short_time.istft}
for _name, _function in FUNCTIONS.items():
    _OURS[getattr(torch.fft, _name)] = _over_one_axis(_function)
    _OURS[getattr(torch.fft, f"{_name}2")] = _over_axes(_function, (-2, -1))
    _OURS[getattr(torch.fft, f"{_name}n")] = _over_axes(_function, None)
_METHODS = {"stft": torch.stft, "istft": torch.istft}


def with_our_transforms(module: Any) -> Any:
    """A copy of a graph of PyTorch's functions with onetrip's in place of the transforms, or None if it has none."""
    graph = torch.fx.Graph()
    copies: dict[Any, Any] = {}
    output = graph.output(graph.graph_copy(module.graph, copies))
    has_transform = False
    for node in list(graph.nodes):
        result = node.meta.get("example_value")
        if node.op not in ("call_function", "call_method") or device_of(result) is None:
            continue
        ours = _OURS.get(_METHODS.get(node.target) if node.op == "call_method" else node.target)
        # Whole numbers take PyTorch's default type.
        if ours and "out" not in node.kwargs and (torch.get_default_dtype() == torch.float32 or _is_inexact(node)):
            node.op, node.target = "call_function", ours
        has_transform |= node.target is ours or name_of(node) in ("transform", "between_walls", "convolve")
    # A caller may rely on a result that PyTorch gives in row-major order.
    for result in output.all_input_nodes:
        example = result.meta.get("example_value")
        if device_of(example) is not None and _is_row_major(example):
            with graph.inserting_before(output):
                output.replace_input_with(result, graph.call_method("contiguous", (result,)))
    return torch.fx.GraphModule(module, graph) if has_transform else None


def _is_inexact(node: Any) -> bool:
    tensor = node.all_input_nodes[0].meta["example_value"]
    return bool(tensor.is_floating_point() or tensor.is_complex())


def _is_row_major(tensor: Any) -> bool:
    shape, strides = (
        [own if isinstance(own, int) else own.node.hint for own in sizes] for sizes in (tensor.shape, tensor.stride())
    )
    return None not in shape and bool(torch.empty_strided(shape, strides, device="meta").is_contiguous())
