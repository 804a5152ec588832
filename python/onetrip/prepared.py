"""A schedule bound to its plans and a framework, with all that can be worked out before the call."""

from ctypes import c_double, c_int, c_size_t, c_void_p

from onetrip import library, plans
from onetrip.framework import Array, Framework
from onetrip.schedule import Schedule
from onetrip.views import View


class PreparedCall:
    def __init__(self, framework: Framework, device: int, schedule: Schedule) -> None:
        self._framework, self._device = framework, device
        self._plans = [plans.plan_for(framework, device, step.description) for step in schedule.steps]
        workspace_bytes = max((plan.workspace_bytes for plan in self._plans), default=0)
        self._new_result = framework.allocator(schedule.result, device)
        self._new_staged = schedule.staged and framework.allocator(schedule.staged, device)
        self._new_spare = schedule.spare and framework.allocator(schedule.spare, device)
        workspace = View((workspace_bytes,), (1,), "uint8")
        self._new_workspace = framework.allocator(workspace, device) if workspace_bytes else None
        self._workspace_bytes = c_size_t(workspace_bytes)
        filters = any(step.description.filtering for step in schedule.steps)
        self._enqueue = library.load().onetrip_execute_filtering if filters else library.load().onetrip_execute
        self._launches = [
            (
                c_void_p(plan.handle),
                step.reads,
                step.writes,
                *offsets,
                c_int(1 if step.inverse else -1),
                c_double(step.scale),
            )
            for plan, step in zip(self._plans, schedule.steps, strict=True)
            for offsets in step.offsets
        ]

    def run(self, array: Array, out: Array = None, spectra: Array = None) -> Array:
        framework = self._framework
        address = framework.address
        if out is None:
            out = self._new_result()
        if self._new_staged:
            array = _copy_into(self._new_staged(), array)
        # Once these are dropped, the framework hands their memory only to later work on this stream.
        spare = self._new_spare() if self._new_spare else None
        workspace = self._new_workspace() if self._new_workspace else None
        addresses = address(array), address(out), 0 if spare is None else address(spare)
        workspace_at = None if workspace is None else address(workspace)

        stream = framework.stream(self._device)
        # The default stream cannot be captured.
        if stream and framework.is_capturing():
            plans.captured.update(self._plans)
        for plan, reads, writes, source_offset, target_offset, direction, scale in self._launches:
            source, target = addresses[reads] + source_offset, addresses[writes] + target_offset
            # A filtering takes its spectra where a transform takes its direction.
            how = direction if spectra is None else address(spectra)
            status = self._enqueue(plan, source, target, how, scale, workspace_at, self._workspace_bytes, stream)
            if status:
                raise library.failure(status)
        return out


def _copy_into(target: Array, source: Array) -> Array:
    """Cuts or pads with zeros, and writes each element once."""
    shared = tuple(slice(min(lengths)) for lengths in zip(source.shape, target.shape, strict=True))
    target[(*shared, ...)] = source[(*shared, ...)]
    for axis, length in enumerate(source.shape):
        if length < target.shape[axis]:
            target[(*shared[:axis], slice(length, None))] = 0
    return target
