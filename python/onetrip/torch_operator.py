"""Makes operators that PyTorch treats as it treats its own, and tells when a call can go around them.

Every derivative, batching and tracing tool reaches an operator through PyTorch's dispatcher, one layer at a time. With
a kernel for each layer, the tools compose in any order. torch.library's own helpers have no forward derivative, and
their backward one refuses torch.func.
"""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import torch

from onetrip.framework import Array
from onetrip.request import Shape
from onetrip.versions import require_recent
from onetrip.views import View

require_recent(torch)

below_autograd = torch._C._AutoDispatchBelowAutograd
_forward_ad = torch.autograd.forward_ad
_LIBRARY = torch.library.Library("onetrip", "DEF")
_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)
# A result's axes lie in the input's order, so a compiler must not lay out the input anew.
_KEEPS_LAYOUT = getattr(torch.Tag, "needs_exact_strides", torch.Tag.needs_fixed_stride_order)

# Looking these up in each call would take longer than calling them.
_is_compiling = torch.compiler.is_dynamo_compiling
_dispatch_modes, _function_modes = torch._C._len_torch_dispatch_stack, torch._C._len_torch_function_stack
_is_tracing, _is_in_torch_func = torch._C._is_tracing, torch._C._are_functorch_transforms_active


def is_watched() -> bool:
    """Whether anything but backpropagation needs to see what is done with tensors."""
    return bool(
        _is_compiling()
        or _dispatch_modes()
        or _is_in_torch_func()
        or _forward_ad._current_level >= 0
        or _is_tracing()
        or (_function_modes() and torch._ops._len_torch_dispatch_stack_pre_dispatch())
    )


def is_plain(tensor: Array, other: Array = None) -> bool:
    """Whether the values lie in memory, and are not watched."""
    if is_watched():
        return False
    # A gradient may be a zero without memory, or a batch that refuses to give an address.
    try:
        return bool(
            type(tensor) in _PLAIN_TYPES
            and tensor.data_ptr()
            and not tensor._is_zerotensor()
            and (other is None or (type(other) in _PLAIN_TYPES and other.data_ptr() and not other._is_zerotensor()))
        )
    except RuntimeError:
        return False


def untraced(kernel: Callable[..., Array]) -> Callable[..., Array]:
    """Where torch.compile has given up on a function, it still tries those that the function calls.

    PyTorch's own way to stop that imports Dynamo in the first call, which takes seconds. Before 2.7 it has no other.
    """
    frames = torch._C._dynamo.eval_frame
    if hasattr(frames, "_FrameExecStrategy"):
        skip = frames._FrameAction.SKIP
        frames.set_code_exec_strategy(kernel.__code__, frames._FrameExecStrategy(skip, skip))
    else:
        kernel = torch._disable_dynamo(kernel)
    return kernel


class Derivatives(torch.autograd.function._SingleLevelFunction):  # type: ignore[misc]
    """An autograd Function for one layer. It also saves the microseconds that the public one spends on torch.func."""

    _compiled_autograd_key = staticmethod(torch.autograd.Function._compiled_autograd_key)


def define_operator(
    schema: str,
    computed: Callable[..., Array],
    result_view: Callable[..., View],
    differentiated: Callable[..., Array],
    batched: Callable[..., Array],
) -> None:
    """Each function takes the operator's arguments.

    `differentiated` first takes a function that computes the result in the layers below. `batched` gets tensors with
    one more axis in front, which has a length of 1 in those that the whole batch shares.
    """
    name = _LIBRARY.define(schema, tags=(_KEEPS_LAYOUT,))
    operator = getattr(torch.ops.onetrip, name).default

    def autograd_kernel(*arguments: Any) -> Array:
        backward, forward = torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()

        def below(*_: Any) -> Array:
            # A Function turns both modes off, and the outer derivatives of torch.func need them.
            with (
                torch.set_grad_enabled(backward),
                _forward_ad._set_fwd_grad_enabled(forward),
                below_autograd(),
            ):
                return operator(*arguments)

        with torch._functorch.utils.enable_single_level_autograd_function():
            return differentiated(below, *arguments)

    def vmap_kernel(*arguments: Any) -> Array:
        functorch = torch._C._functorch
        level, tensors = functorch.current_level(), [own for own in arguments if isinstance(own, torch.Tensor)]
        unwrapped = [functorch._unwrap_batched(tensor, level) for tensor in tensors]
        with torch._C._ExcludeDispatchKeyGuard(torch._C.DispatchKeySet(torch._C.DispatchKey.FuncTorchBatched)):
            if all(place is None for _, place in unwrapped):
                return operator(*arguments)
            batches = [own.unsqueeze(0) if place is None else own.movedim(place, 0) for own, place in unwrapped]
            return functorch._add_batch_dim(batched(*batches, *arguments[len(tensors) :]), 0, level)

    kernels = {"CompositeExplicitAutograd": computed, "Autograd": autograd_kernel, "FuncTorchBatched": vmap_kernel}
    for key, kernel in kernels.items():
        _LIBRARY.impl(name, untraced(kernel), key)
    torch.library.register_fake(operator, lambda *all: empty_beside(all[0], result_view(*all)), lib=_LIBRARY)


def define_traced_form(schema: str, computed: Callable[..., Array]) -> None:
    """For torch.jit.trace, which follows a length only while it is a tensor."""
    _LIBRARY.impl(_LIBRARY.define(schema), computed, "CompositeImplicitAutograd")


def traced_lengths(lengths: Sequence[Any]) -> list[Array] | None:
    """None unless torch.jit.trace follows one of them."""
    if not any(isinstance(length, torch.Tensor) for length in lengths):
        return None
    return [length if isinstance(length, torch.Tensor) else torch.full((), length) for length in lengths]


def outer_tangents() -> contextlib.AbstractContextManager[object]:
    """For a Function's jvp. PyTorch turns forward mode off there, which would make a second derivative zero."""
    scope: contextlib.AbstractContextManager[object] = _forward_ad._set_fwd_grad_enabled(True)
    return scope


def empty_beside(tensor: Array, view: View) -> Array:
    return tensor.new_empty_strided(view.shape, view.strides, dtype=getattr(torch, view.dtype))


def lying_as(tensor: Array, view: View) -> Array:
    """With those strides, and no view of another tensor."""
    if tensor.stride() == view.strides and tensor.untyped_storage().nbytes() == tensor.nbytes:
        return tensor.detach()
    return empty_beside(tensor, view).copy_(tensor)


def resized(tensor: Array, shape: Shape) -> Array:
    """Cut, or padded with zeros, at the end of each axis."""
    if tensor.shape == shape:
        return tensor
    for axis, wanted in enumerate(shape):
        if wanted < tensor.shape[axis]:
            tensor = tensor.narrow(axis, 0, wanted)
    # PyTorch 2.9 refuses to pad an empty batch, which a rank's shard may be.
    if 0 in shape:
        return tensor.reshape(shape)
    growth = [wanted - present for wanted, present in zip(shape, tensor.shape, strict=True)]
    return torch.constant_pad_nd(tensor, [side for after in reversed(growth) for side in (0, after)])
