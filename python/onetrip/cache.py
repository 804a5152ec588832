"""The caches of prepared calls: one of transforms, and one of all that is fused."""

from typing import NamedTuple

from onetrip import composing, execution, graphs, plans, replay, routes


class CacheInfo(NamedTuple):
    hits: int
    misses: int
    maxsize: int | None
    currsize: int


def cache_info() -> CacheInfo:
    """Of the cache of transforms, as functools.lru_cache reports it."""
    return CacheInfo(*execution.prepare.cache_info())


def wait() -> None:
    """Compiles the fastest kernels for every plan that is kept, on all cores, and returns when calls use them."""
    composing.record_postponed()
    plans.promote_all()


def cache_clear() -> None:
    """Forgets every prepared call. The tables of their plans are freed behind the work that is queued."""
    execution.prepare.cache_clear()
    replay.forget_all()
    routes.route_for.cache_clear()
    graphs.release_unused()
