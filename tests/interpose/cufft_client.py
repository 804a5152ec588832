"""Calls the stand-in cuFFT as JAX calls the real one: loaded privately, with each function found by dlsym."""

import ctypes
import os
import time
from ctypes import byref, c_int, c_longlong, c_size_t, c_void_p

R2C, C2R, C2C, D2Z, Z2D, Z2Z = 0x2A, 0x2C, 0x29, 0x6A, 0x6C, 0x69
R_32F, R_16F, C_32F, C_16F, C_16BF = 0, 2, 4, 6, 15
FORWARD, INVERSE = -1, 1
CAPTURING = c_void_p(0xCA)

cufft = ctypes.CDLL(os.environ["STAND_IN"])
_memory = ctypes.create_string_buffer(3 * 4096)
A, B, WORK = (c_void_p(ctypes.addressof(_memory) + 4096 * place) for place in range(3))


def create():
    handle = c_int()
    cufft.cufftCreate(byref(handle))
    return handle


def plan(length=64, kind=C2C, batch=2, allocates=True):
    handle = create()
    cufft.cufftSetAutoAllocation(handle, allocates)
    cufft.cufftMakePlan1d(handle, length, kind, batch, byref(c_size_t()))
    return handle


def many(function, lengths, source, target, types, batch):
    """A side is its embedding or None, its stride and its distance."""
    integer = c_int if function in ("cufftPlanMany", "cufftMakePlanMany") else c_longlong

    def side(embedding, stride, distance):
        return [embedding and (integer * len(embedding))(*embedding), integer(stride), integer(distance)]

    handle, work = create(), byref(c_size_t())
    start = [byref(handle) if function == "cufftPlanMany" else handle, len(lengths), side(lengths, 0, 0)[0]]
    if function == "cufftXtMakePlanMany":
        rest = [*side(*source), types[0], *side(*target), types[1], integer(batch), work, types[2]]
    else:
        rest = [*side(*source), *side(*target), types, integer(batch), work]
    assert getattr(cufft, function)(*start, *rest) == 0
    return handle


def guru(axes, batch, types):
    """As libcufftw plans. An axis is its length and its two strides."""
    handle, words = create(), lambda *rows: (c_longlong * (3 * len(rows)))(*(word for row in rows for word in row))
    assert (
        cufft.cufftXtMakePlanGuru64(handle, len(axes), words(*axes), 1, words(batch), *types, byref(c_size_t()), 1) == 0
    )
    return handle


def computed_c2r(lengths, batch):
    """Its edge bins are packed in a batch of 3, follow an unheard-of rule in one of 5, and are otherwise ignored."""
    return many("cufftMakePlanMany", lengths, (None, 1, 1), (None, 1, 1), C2R, batch)


def floats(buffer, count):
    return (ctypes.c_float * count).from_address(buffer.value)


def run(handle, source=A, target=B, direction=FORWARD):
    return cufft.cufftXtExec(handle, source, target, direction)


def seen(name, kind=c_void_p):
    return kind.in_dll(cufft, name).value


def put(name, value, kind=ctypes.c_bool):
    kind.in_dll(cufft, name).value = value


def run_until_taken_over(handle, *arguments):
    deadline = time.monotonic() + 60
    while (run(handle, *arguments), runner()) != (0, "onetrip"):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def runner():
    return {b"c": "cufft", b"o": "onetrip"}[seen("last_runner", ctypes.c_char)]
