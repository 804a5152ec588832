"""Each back end's way to call a pipeline."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from unittest import mock

import torch
from torch import Tensor

from fftlab.frameworks.arrays import imported

_TRANSFORMS = [f"{inverse}{kind}fft{rank}" for inverse in ("", "i") for kind in ("", "r") for rank in ("", "2", "n")]


@dataclass(frozen=True)
class Job:
    """With a `gradient` of its result, a call also gives those of the arguments."""

    function: Callable[..., Tensor]
    arguments: Sequence[Tensor]
    gradient: Tensor | None = None


def _synchronize(results: Sequence[Any]) -> None:
    if results[0].is_cuda:
        torch.cuda.synchronize()


@dataclass(frozen=True)
class Way:
    call: Callable[[], Sequence[Any]]
    # Returns when the device has made those results.
    finish: Callable[[Sequence[Any]], object] = _synchronize
    # Runs after the first call, and returns when later ones are as fast as they will be.
    settle: Callable[[], object] = lambda: None
    as_tensor: Callable[[Any], Tensor] = lambda result: result.detach()


def calling(function: Callable[..., Tensor], job: Job) -> Callable[[], Sequence[Tensor]]:
    if job.gradient is None:
        return lambda: [function(*job.arguments)]
    leaves = [argument.detach().requires_grad_() for argument in job.arguments]
    return lambda: [result := function(*leaves), *torch.autograd.grad(result, leaves, job.gradient)]


@contextmanager
def way_of(backend: str, job: Job) -> Iterator[Way]:
    # What the tracer has learnt of a function must not carry over to another back end.
    torch.compiler.reset()
    if backend == "jax":
        yield _in_jax(job)
    elif backend == "onetrip_fuse":
        onetrip = imported("onetrip")
        yield Way(calling(onetrip.fuse(job.function), job), settle=onetrip.wait)
    elif backend == "onetrip_swapped":
        onetrip = imported("onetrip")
        with mock.patch.multiple(torch.fft, **{name: getattr(onetrip, name) for name in _TRANSFORMS}):
            yield Way(calling(job.function, job), settle=onetrip.wait)
    else:
        yield Way(calling(torch.compile(job.function) if backend == "torch_compile" else job.function, job))


def _in_jax(job: Job) -> Way:
    # JAX would take three quarters of the card at once, and leave PyTorch too little.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = imported("jax")
    from fftlab.pipelines.in_jax import FUNCTIONS

    function = FUNCTIONS[job.function.__name__]

    def results_of(arguments: list[Any], gradient: Any) -> list[Any]:
        if gradient is None:
            return [function(*arguments)]
        result, pull_back = jax.vjp(function, *arguments)
        # JAX's gradients are the conjugates of PyTorch's.
        return [result, *(own.conj() for own in pull_back(gradient.conj()))]

    tensors = jax.tree.map(torch.Tensor.contiguous, (list(job.arguments), job.gradient))
    torch.cuda.synchronize()
    given, compiled = jax.tree.map(jax.numpy.from_dlpack, tensors), jax.jit(results_of)
    return Way(lambda: compiled(*given), finish=jax.block_until_ready, as_tensor=torch.from_dlpack)
