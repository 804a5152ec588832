"""Where a night is measured."""

import socket
from pathlib import Path
from typing import Protocol

from fftlab.nightly.listing import list_sweeps
from fftlab.nightly.program import list_devices
from fftlab.nightly.runner import Run, Runner
from fftlab.nightly.suite import Suite
from fftlab.nightly.suite_file import ALL_DEVICES
from fftlab.nightly.sweeps import Sweep


class Target(Protocol):
    label: str
    # What two nights must not use at once.
    resource: str
    sweeps: list[Sweep]

    def measure(self, names: set[str], runs: int, draft: Path) -> list[Run]:
        """Every name is in some run, if only as lost. `draft` is the night's folder."""

    def measure_again(self, names: set[str], runs: int, draft: Path) -> list[Run]:
        """Each case on the card that measured it first."""

    def stop(self) -> None:
        """Ends whatever would outlive fftlab."""


class LocalDevice:
    def __init__(self, suite: Suite, device: str) -> None:
        self.label = device if device == "cpu" else f"gpu{device}"
        self.resource = f"{self.label} of {socket.gethostname()}"
        self.sweeps = list_sweeps(suite, device)
        self._runner = Runner(suite, self.sweeps)

    def measure(self, names: set[str], runs: int, draft: Path) -> list[Run]:
        return self._runner.measure(names, runs)

    measure_again = measure

    def stop(self) -> None:
        """Its processes die with fftlab."""


def local_devices(suite: Suite) -> list[LocalDevice]:
    devices = [card.ordinal for card in list_devices(suite)] if ALL_DEVICES in suite.devices else suite.devices
    return [LocalDevice(suite, device) for device in devices]


def all_names(sweeps: list[Sweep]) -> set[str]:
    return {name for sweep in sweeps for name in sweep.names}
