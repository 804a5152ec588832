"""A schedule or a fusion bound to its plans and a framework, with all that can be worked out before the call."""

from ctypes import c_double, c_int, c_void_p

from onetrip import library, plans
from onetrip.framework import Array, Framework
from onetrip.lowering import Lowered
from onetrip.schedule import Schedule


class PreparedCall:
    def __init__(self, framework: Framework, device: int, schedule: Schedule) -> None:
        self._framework, self._device = framework, device
        self._new_result = framework.allocator(schedule.result, device)
        self._new_staged = schedule.staged and framework.allocator(schedule.staged, device)
        self._new_spare = schedule.spare and framework.allocator(schedule.spare, device)
        self._steps = [
            (
                plans.plan_for(framework, device, step.description),
                _enqueue_converting if step.description.fusion else library.load().onetrip_execute,
                step.reads,
                step.writes,
                step.offsets,
                c_int(1 if step.inverse else -1),
                c_double(step.scale),
            )
            for step in schedule.steps
        ]

    def run(self, array: Array, out: Array = None) -> Array:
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
        for plan, enqueue, reads, writes, offsets, direction, scale in self._steps:
            kernels = plan.for_call(stream)
            workspace = kernels.new_workspace() if kernels.new_workspace else None
            workspace_at = None if workspace is None else address(workspace)
            for source_offset, target_offset in offsets:
                source, target = addresses[reads] + source_offset, addresses[writes] + target_offset
                if status := enqueue(
                    kernels.handle, source, target, direction, scale, workspace_at, kernels.workspace_bytes, stream
                ):
                    library.check(status)
        return out


def _enqueue_converting(plan: c_void_p, source: int, target: int, *rest: object) -> int:
    return int(library.load().onetrip_execute_fusion(plan, (c_void_p * 2)(source, target), None, *rest))


class PreparedFusion:
    def __init__(self, framework: Framework, device: int, lowered: Lowered) -> None:
        self._framework, self._device = framework, device
        self.plan = plans.plan_for(framework, device, lowered.description)
        self._new_results = [framework.allocator(view, device) for _, view in lowered.results]
        self._loaded = len(lowered.loaded)
        self._arrays = [list(zip(lowered.arrays, offsets, strict=True)) for offsets in lowered.offsets]
        self._pointers, self._scalars = c_void_p * len(lowered.arrays), c_double * len(lowered.scalars)
        self._direction, self._scale = c_int(1 if lowered.inverse else -1), c_double(lowered.scale)
        self._enqueue = library.load().onetrip_execute_fusion

    def run(self, *arguments: Array) -> list[Array]:
        """It takes the arrays that it loads, and then its scalars."""
        framework = self._framework
        results = [new_result() for new_result in self._new_results]
        addresses = [*map(framework.address, (*arguments[: self._loaded], *results))]
        scalars = self._scalars(*map(float, arguments[self._loaded :]))
        stream = framework.stream(self._device)
        kernels = self.plan.for_call(stream)
        workspace = kernels.new_workspace() if kernels.new_workspace else None
        workspace_at = None if workspace is None else framework.address(workspace)
        for arrays in self._arrays:
            pointers = self._pointers(
                *[None if place is None else addresses[place] + offset for place, offset in arrays]
            )
            if status := self._enqueue(
                kernels.handle,
                pointers,
                scalars,
                self._direction,
                self._scale,
                workspace_at,
                kernels.workspace_bytes,
                stream,
            ):
                library.check(status)
        return results


def _copy_into(target: Array, source: Array) -> Array:
    """Cuts or pads with zeros, and writes each element once."""
    shared = tuple(slice(min(lengths)) for lengths in zip(source.shape, target.shape, strict=True))
    target[(*shared, ...)] = source[(*shared, ...)]
    for axis, length in enumerate(source.shape):
        if length < target.shape[axis]:
            target[(*shared[:axis], slice(length, None))] = 0
    return target
