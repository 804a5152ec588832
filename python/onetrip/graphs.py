"""Keeps what a captured call uses for as long as its graph lives."""

import ctypes

from onetrip import library

_kept: dict[int, list[object]] = {}


def kept_by(stream: int) -> list[object]:
    """Whatever is added to it lasts as long as the graph that the stream is being captured into."""
    capture = ctypes.c_uint64()
    library.check(library.load().onetrip_watch_capture(stream, capture))
    if capture.value not in _kept:
        release_unused()
    return _kept.setdefault(capture.value, [])


def release_unused() -> None:
    for capture in list(_kept):
        if not library.load().onetrip_graph_lives(capture):
            _kept.pop(capture, None)
