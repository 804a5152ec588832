"""Finds libonetrip, and declares its C interface."""

import ctypes
import functools
import os
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

from onetrip.fusion import MAX_INDICES, Form, Fusion
from onetrip.request import Shape
from onetrip.schedule import MAX_BATCH_RANK, MAX_RANK, Description

_FILE_NAME = "libonetrip.so.0"
_IN_PLACE, _ORDINARY_EDGES, _AT_ONCE = 1, 8, 16
_ERRORS = {1: ValueError, 2: NotImplementedError, 3: MemoryError}


class _Axis(ctypes.Structure):
    _fields_ = (("length", c_int64), ("input_stride", c_int64), ("output_stride", c_int64))


class _Transform(ctypes.Structure):
    _fields_ = (
        ("kind", c_int),
        ("precision", c_int),
        ("flags", c_uint),
        ("rank", c_int),
        ("axes", _Axis * MAX_RANK),
        ("batch_rank", c_int),
        ("batch_axes", _Axis * MAX_BATCH_RANK),
    )


class _Form(ctypes.Structure):
    _fields_ = (("start", c_int64), ("steps", c_int64 * MAX_RANK), ("batch_steps", c_int64 * MAX_BATCH_RANK))


class _Index(ctypes.Structure):
    _fields_ = (("position", _Form), ("boundary", c_int), ("length", c_int64), ("stride", c_int64), ("period", c_int64))


class _Array(ctypes.Structure):
    _fields_ = (
        ("element", c_int),
        ("is_complex", c_int),
        ("offset", _Form),
        ("index_count", c_int),
        ("indices", _Index * MAX_INDICES),
    )


class _Operation(ctypes.Structure):
    _fields_ = (("code", c_int), ("operands", c_int * 3), ("number", c_int), ("constant", c_double))


class _Fusion(ctypes.Structure):
    _fields_ = (
        ("operations", POINTER(_Operation)),
        ("operation_count", c_int),
        ("arrays", POINTER(_Array)),
        ("array_count", c_int),
    )


class _Description(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("transform", _Transform),
        ("input_lengths", POINTER(c_int64)),
        ("taps", POINTER(c_double)),
        ("tap_count", c_int64),
        ("skipped", c_int64),
        ("filtering", c_void_p),
        ("fusion", POINTER(_Fusion)),
        ("bases", c_int * MAX_RANK),
        ("orthogonalize", c_int),
    )


_SIGNATURES = {
    "onetrip_plan_described": (c_int, [POINTER(_Description), POINTER(c_void_p)]),
    "onetrip_plan_faster": (c_int, [c_void_p, c_int, POINTER(c_void_p)]),
    "onetrip_is_final": (c_int, [c_void_p]),
    "onetrip_note_use": (None, [c_void_p]),
    "onetrip_destroy": (None, [c_void_p]),
    "onetrip_workspace_bytes": (c_size_t, [c_void_p]),
    "onetrip_table_bytes": (c_size_t, [c_void_p]),
    "onetrip_watch_capture": (c_int, [c_void_p, POINTER(c_uint64)]),
    "onetrip_graph_lives": (c_int, [c_uint64]),
    "onetrip_execute": (c_int, [c_void_p, c_void_p, c_void_p, c_int, c_double, c_void_p, c_size_t, c_void_p]),
    "onetrip_execute_fusion": (c_int, [c_void_p, c_void_p, c_void_p, c_int, c_double, c_void_p, c_size_t, c_void_p]),
    "onetrip_last_error": (c_char_p, []),
    "onetrip_version": (c_char_p, []),
}


def structure_of(description: Description) -> ctypes.Structure:
    """It asks for a plan at once."""
    kind, precision, in_place, axes, batch_axes, input_lengths, fusion, ordinary_edges, bases, orthogonalize = (
        description
    )
    flags = _AT_ONCE | (_IN_PLACE if in_place else 0) | (_ORDINARY_EDGES if ordinary_edges else 0)
    return _Description(
        ctypes.sizeof(_Description),
        _Transform(kind, precision, flags, len(axes), axes, len(batch_axes), batch_axes),
        input_lengths=(c_int64 * MAX_RANK)(*input_lengths) if input_lengths else None,
        fusion=ctypes.pointer(_structure_of_fusion(fusion, len(axes))) if fusion else None,
        bases=bases,
        orthogonalize=orthogonalize,
    )


def _structure_of_fusion(fusion: Fusion, rank: int) -> _Fusion:
    def form(own: Form) -> tuple[int, Shape, Shape]:
        return own.start, own.steps[:rank], own.steps[rank:]

    arrays = [
        _Array(
            *element[:2],
            form(offset),
            len(indices),
            tuple([(form(own.position), own.boundary, own.length, stride, own.period) for own, stride in indices]),
        )
        for element, offset, indices in fusion.arrays
    ]
    operations = (_Operation * len(fusion.operations))(*[_Operation(*own) for own in fusion.operations])
    return _Fusion(operations, len(operations), (_Array * len(arrays))(*arrays), len(arrays))


@functools.cache
def load() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(_location())
    except OSError as error:
        raise OSError(f"cannot load libonetrip ({error}); build it, or name its file in ONETRIP_LIBRARY") from error
    for name, (result, parameters) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


def check(status: int) -> None:
    """Raises for the status that this thread's last call returned."""
    if status:
        raise _ERRORS.get(status, RuntimeError)(f"onetrip: {load().onetrip_last_error().decode(errors='replace')}")


def version() -> str:
    """That of the C library, which this loads. It needs no GPU."""
    return str(load().onetrip_version().decode())


def _location() -> str:
    if chosen := os.environ.get("ONETRIP_LIBRARY"):
        return chosen
    packages = Path(__file__).resolve().parents[1]
    if (packages.parent / "include/onetrip").is_dir() and packages.name == "python":
        return str(Path(os.environ.get("CUFFT_BENCH_BUILD", packages.parent / "build"), _FILE_NAME))
    return str(packages / "onetrip/lib" / _FILE_NAME)
