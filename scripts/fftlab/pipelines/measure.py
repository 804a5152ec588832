"""Times one pipeline on each back end, beside a copy, and checks it against PyTorch in f64."""

import functools
import statistics
import time
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from fftlab.frameworks.arrays import Arrays
from fftlab.frameworks.rows import Row, WrongResultError, require_within, row_of, timed
from fftlab.pipelines.catalogue import Pipeline
from fftlab.pipelines.ways import Job, Way, calling, way_of

_CALLS_IN_SAMPLE = 20
_SAMPLES = 5
_TOLERANCE = 2e-6


def measure(name: str, pipeline: Pipeline, backends: Sequence[str], arrays: Arrays) -> Iterator[Row]:
    """A row for each back end. Its batch and size are the first argument's shape."""
    arrays.release()
    torch.manual_seed(0)
    arguments = pipeline.arguments()
    gradient = torch.randn_like(pipeline.function(*arguments)) if pipeline.backward else None
    job = Job(pipeline.function, arguments, gradient)
    batch, *size = arguments[0].shape
    family = f"Pipeline_{name}"
    problem = f"{family}/{'x'.join(map(str, size))}/batch:{batch}/f32/fwd/out"
    # Made within the first attempt, where a full card is a row's status.
    exact = functools.cache(lambda: _in_f64(job))

    def attempt(backend: str) -> Row:
        expected = exact()
        with way_of(backend, job) as way:
            return _time_and_check(way, job, expected)

    for backend in backends:
        row = row_of(problem, backend, functools.partial(attempt, backend), arrays.out_of_memory)
        yield row | {"family": family, "layout": "contiguous"}


def _in_f64(job: Job) -> list[Tensor]:
    def widened(tensor: Tensor) -> Tensor:
        return tensor.to(torch.promote_types(tensor.dtype, torch.float64))

    gradient = None if job.gradient is None else widened(job.gradient)
    results = calling(job.function, Job(job.function, list(map(widened, job.arguments)), gradient))()
    return [result.detach() for result in results]


def _time_and_check(way: Way, job: Job, expected: list[Tensor]) -> Row:
    start = time.perf_counter()
    way.finish(way.call())
    first_seconds = time.perf_counter() - start
    way.settle()
    samples = _samples(way)

    way.finish(own := way.call())
    results = list(map(way.as_tensor, own))
    errors = [_error_of(result, exact) for result, exact in zip(results, expected, strict=True)]
    for error in errors:
        require_within(error, _TOLERANCE)

    input_bytes = sum(tensor.nbytes for tensor in [*job.arguments, job.gradient] if tensor is not None)
    moved_bytes = input_bytes + sum(result.nbytes for result in results)
    source, target = torch.randn(2, moved_bytes // 256 * 32, device=results[0].device)
    copy_seconds = statistics.median(_samples(Way(lambda: [target.copy_(source)])))
    return timed(samples, _CALLS_IN_SAMPLE, moved_bytes, copy_seconds) | {
        "input_bytes": input_bytes,
        "rel_error": max(errors),
        "plan_ms": first_seconds * 1000,
    }


def _samples(way: Way) -> list[float]:
    """By the host's clock for all back ends alike, since JAX has a stream of its own."""

    def sample() -> float:
        start = time.perf_counter()
        for _ in range(_CALLS_IN_SAMPLE - 1):
            way.call()
        way.finish(way.call())
        return (time.perf_counter() - start) / _CALLS_IN_SAMPLE

    _warm_up, *samples = (sample() for _ in range(_SAMPLES + 1))
    return samples


def _error_of(result: Tensor, exact: Tensor) -> float:
    if result.shape != exact.shape:
        raise WrongResultError(f"a result has the shape {tuple(result.shape)}, and not {tuple(exact.shape)}")
    return float(torch.linalg.vector_norm(result - exact) / torch.linalg.vector_norm(exact))
