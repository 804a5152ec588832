"""The caches of prepared calls: one of transforms, and one of all that is fused."""

from typing import NamedTuple

from onetrip import execution, graphs, recording, routes


class CacheInfo(NamedTuple):
    hits: int
    misses: int
    maxsize: int | None
    currsize: int


def cache_info() -> CacheInfo:
    """Of the cache of transforms, as functools.lru_cache reports it."""
    return CacheInfo(*execution.prepare.cache_info())


def cache_clear() -> None:
    """Forgets every prepared call. The tables of their plans are freed behind the work that is queued."""
    execution.prepare.cache_clear()
    recording.forget_all()
    routes.route_for.cache_clear()
    graphs.release_unused()
