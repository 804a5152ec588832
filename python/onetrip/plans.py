"""Owns the library's plans. One is destroyed only when no call, kernel or graph can still use it."""

import ctypes
import threading
import weakref
from collections import defaultdict

from onetrip import library
from onetrip.framework import Framework
from onetrip.schedule import Description


class Plan:
    def __init__(self, handle: int, device: int) -> None:
        self.handle = handle
        self.workspace_bytes: int = library.load().onetrip_workspace_bytes(handle)
        # Its kernels may still be running, and a finalizer may run where waiting for them is forbidden.
        weakref.finalize(self, _retired[device].append, handle)


_lock = threading.Lock()
_living: weakref.WeakValueDictionary[tuple[int, Description], Plan] = weakref.WeakValueDictionary()
_retired: defaultdict[int, list[int]] = defaultdict(list)
# No framework tells when a graph is gone, so these stay for good.
captured: set[Plan] = set()


def plan_for(framework: Framework, device: int, description: Description) -> Plan:
    """On the current device."""
    key = (device, description)
    with _lock:
        plan = _living.get(key)
        if plan is None:
            _destroy_retired(framework, device)
            try:
                handle = _create(description)
            except MemoryError:
                # A plan's tables come from CUDA, whose free memory the framework's pool may hold.
                framework.release_unused_memory()
                handle = _create(description)
            plan = _living[key] = Plan(handle, device)
        return plan


def _create(description: Description) -> int:
    functions, transform, handle = library.load(), library.structure_of(description), ctypes.c_void_p()
    if description.filtering:
        status = functions.onetrip_plan_filtering(transform, library.Filtering(*description.filtering), handle)
    elif description.input_lengths:
        status = functions.onetrip_plan_padded(transform, library.Lengths(*description.input_lengths), handle)
    else:
        status = functions.onetrip_plan_transform(transform, handle)
    if status:
        raise library.failure(status)
    return handle.value or 0


def _destroy_retired(framework: Framework, device: int) -> None:
    retired = _retired[device]
    # Those that retire during the wait may have launched after it began.
    count = len(retired)
    if count and not framework.is_capturing():
        framework.synchronize()
        for _ in range(count):
            library.load().onetrip_destroy(retired.pop(0))
