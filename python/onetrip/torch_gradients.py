"""Derivatives of a fused gradient.

PyTorch's traced backward graph is a dead end for autograd. Where a gradient is to be differentiated in turn, or is a
batch of them, the forward graph runs again unfused, and autograd takes its gradient.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
import torch.utils.checkpoint

from onetrip.framework import Array
from onetrip.torch_operator import Derivatives, is_plain

_OF_AN_ARGUMENT = ("alias_of_input", "is_input")
_OF_ITS_OWN = ("non_alias", "unsafe_view_alias")


def obstacle_in(traced: Any, arguments: int) -> str | None:
    """`traced` is what AOTAutograd has found out about a graph's arguments and results."""
    if len(traced.input_info) != arguments or any(
        own.mutates_metadata or (own.mutates_data and own.requires_grad) for own in traced.input_info
    ):
        return "gradients flow through an argument that it changes"
    if any(
        own.requires_grad and own.output_type.name not in _OF_AN_ARGUMENT + _OF_ITS_OWN for own in traced.output_info
    ):
        return "gradients flow through results that share their memory"
    return None


class Differentiable:
    """Calls `fused`, and keeps all that `unfused` needs to give the same results later."""

    def __init__(self, fused: Callable[..., Any], unfused: Callable[..., Any], traced: Any, is_random: bool) -> None:
        self._fused, self._unfused, self._is_random = fused, unfused, is_random
        self._changed = [place for place, own in enumerate(traced.input_info) if own.mutates_data]
        self._computed = [place for place, own in enumerate(traced.output_info) if own.output_type.name in _OF_ITS_OWN]
        self._autocasts = [
            functools.partial(torch.autocast, kind, torch.get_autocast_dtype(kind), torch.is_autocast_enabled(kind))
            for kind in ("cpu", "cuda")
        ]

    def __call__(self, *arguments: Any) -> Sequence[Any]:
        if self._is_random and torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
            # A generator has no state to return to while it is captured.
            return list(self._unfused(*arguments))
        states = _random_states(arguments) if self._is_random else None
        before = self._with_copies(arguments)
        results = list(self._fused(*arguments))
        if places := [place for place in self._computed if getattr(results[place], "requires_grad", False)]:
            again = functools.partial(self._again, places, states)
            forked = _Fork.apply(again, len(places), *[results[own] for own in places], *before)
            for place, result in zip(places, forked, strict=True):
                results[place] = result
        return results

    def _with_copies(self, arguments: Sequence[Any]) -> list[Any]:
        copies = list(arguments)
        for place in self._changed:
            copies[place] = copies[place].clone()
        return copies

    def _again(self, places: list[int], states: Any, arguments: list[Any]) -> list[Array]:
        cpu, cuda = (autocast() for autocast in self._autocasts)
        with cpu, cuda, _returned_to(states) if states else contextlib.nullcontext():
            results = self._unfused(*self._with_copies(arguments))
        return [results[place] for place in places]


class _Fork(Derivatives):
    """Takes `count` results and then the arguments. It hands a gradient to the former, or past them to the latter."""

    @staticmethod
    def forward(ctx: Any, again: Callable[..., list[Array]], count: int, *values: Any) -> tuple[Array, ...]:
        arguments = values[count:]
        saved = [own if isinstance(own, torch.Tensor) and not own.is_inference() else None for own in arguments]
        ctx.save_for_backward(*saved)
        ctx.others = [own if tensor is None else None for own, tensor in zip(arguments, saved, strict=True)]
        ctx.again = again
        ctx.set_materialize_grads(False)
        return tuple([result.detach() for result in values[:count]])

    @staticmethod
    def backward(ctx: Any, *gradients: Array) -> tuple[Array, ...]:
        is_recorded, count = torch.is_grad_enabled(), len(gradients)
        if not is_recorded and all(own is None or is_plain(own) for own in gradients):
            return None, None, *gradients, *[None] * len(ctx.others)

        if not hasattr(ctx, "hook"):
            ctx.hook = ctx.next_functions[0][0].register_hook(_nothing_from_nothing)
        needs = ctx.needs_input_grad[2 + count :]
        with torch.enable_grad():
            # One argument may be made from another, and a view keeps that path out of this gradient.
            arguments = [
                other if tensor is None else tensor.view_as(tensor)
                for tensor, other in zip(ctx.saved_tensors, ctx.others, strict=True)
            ]
            pairs = [pair for pair in zip(ctx.again(arguments), gradients, strict=True) if pair[1] is not None]
        wanted = [own for own, is_needed in zip(arguments, needs, strict=True) if is_needed]
        results, weights = [result for result, _ in pairs], [weight for _, weight in pairs]
        found = iter(
            torch.autograd.grad(results, wanted, weights, create_graph=is_recorded, allow_unused=True) if pairs else ()
        )
        return *[None] * (2 + count), *[next(found, None) if is_needed else None for is_needed in needs]


def _nothing_from_nothing(made: Sequence[Array], given: Sequence[Array]) -> tuple[None, ...] | None:
    """The traced backward graph takes zeros for the gradients that went past it, and its results must not count."""
    return (None,) * len(made) if all(own is None for own in given) else None


def _random_states(arguments: Sequence[Any]) -> tuple[Array, list[int], list[Array]]:
    return torch.get_rng_state(), *torch.utils.checkpoint.get_device_states(*arguments)


@contextlib.contextmanager
def _returned_to(states: tuple[Array, list[int], list[Array]]) -> Iterator[None]:
    of_host, devices, of_devices = states
    with torch.random.fork_rng(devices):
        torch.set_rng_state(of_host)
        torch.utils.checkpoint.set_device_states(devices, of_devices)
        yield
