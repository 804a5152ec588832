"""What a Slurm job does on its node."""

import os
import shlex
from multiprocessing.pool import ThreadPool

from fftlab.errors import InputError
from fftlab.fleet.survey import ALLOCATION_KEY, NODE_KEY
from fftlab.nightly.program import Device, list_devices
from fftlab.nightly.runner import Run, Runner
from fftlab.nightly.suite import SbatchOptions, Suite
from fftlab.nightly.sweeps import Sweep
from fftlab.nightly.targets import all_names

_ALLOCATING_OPTIONS = ["partition", "gres", "account", "qos", "reservation", "time", "mem"]


def measure_shard(suite: Suite, sweeps: list[Sweep], names: set[str], runs: int) -> list[Run]:
    """On the one card that the job was given."""
    return _stamped(Runner(suite, sweeps).measure(names, runs), {})


def measure_card(
    suite: Suite, sweeps: list[Sweep], names: set[str], runs: int, uuid: str, options: SbatchOptions
) -> list[Run]:
    """Among all of the node's. Where that card is gone, the runs name another, and will not count."""
    if suite.devices != ["cpu"]:
        ordinal = next((device.ordinal for device in list_devices(suite) if device.uuid == uuid), "0")
        sweeps = [sweep.on(ordinal) for sweep in sweeps]
    return _stamped(Runner(suite, sweeps).measure(names, runs), options)


def measure_node(suite: Suite, sweeps: list[Sweep], options: SbatchOptions) -> list[list[Run]]:
    """Each card's runs. The cards run at once, which is what shows weak cooling or power."""

    def measure(device: Device) -> list[Run]:
        try:
            runs = Runner(suite, [sweep.on(device.ordinal) for sweep in sweeps]).measure(all_names(sweeps), suite.runs)
        except InputError as error:
            runs = [Run.lost(suite, sorted(all_names(sweeps)), str(error))]
        # A process that crashed names no card.
        for run in runs:
            run.context = {
                "device_name": device.name,
                **({"gpu_uuid": device.uuid} if device.uuid else {}),
            } | run.context
        return _stamped(runs, options)

    devices = list_devices(suite)
    with ThreadPool(len(devices)) as pool:
        return pool.map(measure, devices, chunksize=1)


def _stamped(runs: list[Run], options: SbatchOptions) -> list[Run]:
    """Slurm's name for a node need not be its host name."""
    facts = {NODE_KEY: os.environ["SLURMD_NODENAME"]}
    if flags := [f"--{key}={options[key]}" for key in _ALLOCATING_OPTIONS if key in options]:
        facts[ALLOCATION_KEY] = shlex.join(flags)
    for run in runs:
        run.context |= facts
    return runs
