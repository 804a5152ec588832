"""Owns the library's plans, and swaps each for a faster one when that has been compiled."""

import ctypes
import functools
import logging
import os
import threading
import time
import weakref
from collections.abc import Callable

from onetrip import graphs, library
from onetrip.framework import Framework
from onetrip.schedule import Description
from onetrip.views import View

# Tables lie outside the framework's pool. The newest plan's may exceed this alone.
MOST_TABLE_BYTES = 256 << 20
_POLL_SECONDS = 0.005


class Kernels:
    """One plan of the C library. Dropping it never waits, and its enqueued executions still run."""

    def __init__(self, handle: ctypes.c_void_p, framework: Framework, device: int) -> None:
        functions = library.load()
        weakref.finalize(self, functions.onetrip_destroy, handle).atexit = False
        self.handle = handle
        self.is_final = bool(functions.onetrip_is_final(handle))
        self.table_bytes: int = functions.onetrip_table_bytes(handle)
        size = functions.onetrip_workspace_bytes(handle)
        self.workspace_bytes = ctypes.c_size_t(size)
        self.new_workspace = framework.allocator(View((size,), (1,), "uint8"), device) if size else None


class Plan:
    """Its methods are called while its device is the current one."""

    def __init__(self, framework: Framework, device: int, description: Description) -> None:
        self.framework, self.device, self._description = framework, device, description
        # Set once nothing faster will come, which is all that most calls ask.
        self.settled: Kernels | None = None
        self._kernels: Kernels | None = None
        self._plan_at_once()

    def for_call(self, stream: int) -> Kernels:
        kernels = self.settled or self._latest(must_wait(self.framework, self.device))
        # The default stream cannot be captured.
        if stream and self.framework.is_capturing():
            graphs.kept_by(stream).append(kernels)
        return kernels

    def is_promoted_by_use(self) -> bool:
        """For a call that will do without the plan if it is not."""
        kernels = self.promoted(awaited=False)
        library.load().onetrip_note_use(kernels.handle)
        return kernels.is_final

    def promoted(self, awaited: bool) -> Kernels:
        kernels = self._kernels or self._plan_at_once()
        if kernels.is_final:
            return kernels
        make = functools.partial(library.load().onetrip_plan_faster, kernels.handle, awaited)
        try:
            return self._adopt(make) or kernels
        except (MemoryError, NotImplementedError, RuntimeError, ValueError) as error:
            _report(str(error))
            kernels.is_final = True
            self.settled = kernels
            return kernels

    def is_provisional(self) -> bool:
        kernels = self._kernels
        return kernels is not None and not kernels.is_final

    def drop_tables(self) -> None:
        """Its next call plans again."""
        self.settled = self._kernels = None

    def _latest(self, waits: bool) -> Kernels:
        while not (kernels := self.promoted(waits)).is_final and waits:
            time.sleep(_POLL_SECONDS)
        return kernels

    def _plan_at_once(self) -> Kernels:
        graphs.release_unused()
        described = library.structure_of(self._description)
        kernels = self._adopt(functools.partial(library.load().onetrip_plan_described, described))
        assert kernels is not None
        return kernels

    def _adopt(self, make: Callable[[ctypes.c_void_p], int]) -> Kernels | None:
        handle = ctypes.c_void_p()
        try:
            library.check(make(handle))
        except MemoryError:
            # A plan's tables come from CUDA, whose free memory the framework's pool may hold.
            self.framework.release_unused_memory()
            library.check(make(handle))
        if not handle:
            return None
        kernels = self._kernels = Kernels(handle, self.framework, self.device)
        self.settled = kernels if kernels.is_final else None
        if kernels.table_bytes:
            _make_room(self, kernels.table_bytes)
        return kernels


# Held only around these two, and never while anything is planned or compiled.
_lock = threading.RLock()
_living: weakref.WeakValueDictionary[tuple[Framework, int, Description], Plan] = weakref.WeakValueDictionary()
_table_bytes: weakref.WeakKeyDictionary[Plan, int] = weakref.WeakKeyDictionary()  # the oldest first


def plan_for(framework: Framework, device: int, description: Description) -> Plan:
    """On the current device."""
    key = (framework, device, description)
    plan = _living.get(key) or Plan(framework, device, description)
    with _lock:
        return _living.setdefault(key, plan)


def repeats_bits(framework: Framework) -> bool:
    """Whether the program has asked for the same bits in every call and run."""
    return framework.is_deterministic() or os.environ.get("ONETRIP_WAIT") == "1"


def is_captured(framework: Framework, device: int) -> bool:
    return framework.stream(device) != 0 and framework.is_capturing()


def must_wait(framework: Framework, device: int) -> bool:
    """For the fastest kernels: the bits change with them, and a graph would keep the slower ones for good."""
    return is_captured(framework, device) or repeats_bits(framework)


def promote_all() -> None:
    with _lock:
        plans = list(_living.values())
    while plans := [plan for plan in plans if plan.is_provisional()]:
        for plan in plans:
            with plan.framework.on_device(plan.device):
                plan.promoted(awaited=True)
        time.sleep(_POLL_SECONDS)


def _make_room(newest: Plan, size: int) -> None:
    with _lock:
        _table_bytes.pop(newest, None)
        for oldest in list(_table_bytes):
            if sum(_table_bytes.values()) + size <= MOST_TABLE_BYTES:
                break
            del _table_bytes[oldest]
            oldest.drop_tables()
        _table_bytes[newest] = size


@functools.lru_cache(16)
def _report(cause: str) -> None:
    logging.getLogger("onetrip").warning("%s. The general kernel stays in use, and is slower.", cause)
