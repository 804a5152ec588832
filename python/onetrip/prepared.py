"""A schedule bound to its plans and a framework, with all that can be worked out before the call."""

from ctypes import c_double, c_int

from onetrip import graphs, library, plans
from onetrip.framework import Array, Framework
from onetrip.schedule import Schedule


class PreparedCall:
    def __init__(self, framework: Framework, device: int, schedule: Schedule) -> None:
        self._framework, self._device = framework, device
        self._new_result = framework.allocator(schedule.result, device)
        self._new_staged = schedule.staged and framework.allocator(schedule.staged, device)
        self._new_spare = schedule.spare and framework.allocator(schedule.spare, device)
        filters = any(step.description.filtering for step in schedule.steps)
        self._enqueue = library.load().onetrip_execute_filtering if filters else library.load().onetrip_execute
        self._steps = [
            (
                plans.plan_for(framework, device, step.description),
                step.reads,
                step.writes,
                step.offsets,
                c_int(1 if step.inverse else -1),
                c_double(step.scale),
            )
            for step in schedule.steps
        ]

    def run(self, array: Array, out: Array = None, spectra: Array = None) -> Array:
        framework = self._framework
        address = framework.address
        if out is None:
            out = self._new_result()
        if self._new_staged:
            array = _copy_into(self._new_staged(), array)
        # Once scratch is dropped, the framework hands its memory only to later work on this stream.
        spare = self._new_spare() if self._new_spare else None
        addresses = address(array), address(out), 0 if spare is None else address(spare)

        stream = framework.stream(self._device)
        # The default stream cannot be captured.
        capturing = stream != 0 and framework.is_capturing()
        for plan, reads, writes, offsets, direction, scale in self._steps:
            kernels = plan.settled or plan.for_call(capturing)
            if capturing:
                graphs.kept_by(stream).append(kernels)
            workspace = kernels.new_workspace() if kernels.new_workspace else None
            workspace_at = None if workspace is None else address(workspace)
            # A filtering takes its spectra where a transform takes its direction.
            how = direction if spectra is None else address(spectra)
            for source_offset, target_offset in offsets:
                source, target = addresses[reads] + source_offset, addresses[writes] + target_offset
                if status := self._enqueue(
                    kernels.handle, source, target, how, scale, workspace_at, kernels.workspace_bytes, stream
                ):
                    library.check(status)
        return out


def _copy_into(target: Array, source: Array) -> Array:
    """Cuts or pads with zeros, and writes each element once."""
    shared = tuple(slice(min(lengths)) for lengths in zip(source.shape, target.shape, strict=True))
    target[(*shared, ...)] = source[(*shared, ...)]
    for axis, length in enumerate(source.shape):
        if length < target.shape[axis]:
            target[(*shared[:axis], slice(length, None))] = 0
    return target
