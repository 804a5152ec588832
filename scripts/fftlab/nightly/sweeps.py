"""A suite's sweeps as one program lists them, and how that program is asked for a part of one."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from fftlab.nightly.process import Ending
from fftlab.nightly.suite import Suite


@dataclass(frozen=True)
class Progress:
    """How far a process got. `running` is the case that it began and did not finish."""

    began: bool
    finished: set[str]
    running: str | None


class Interface(Protocol):
    """What differs between versions of cufft_bench. `folder` is scratch space for one process."""

    def cards(self, suite: Suite) -> list[str]:
        """The ordinals as the program sees them, which CUDA_VISIBLE_DEVICES changes and nvidia-smi doesn't show."""

    def groups(self, names: list[str]) -> list[list[str]]:
        """Splits names into those that one process can be asked for."""

    def flags(self, sweep: "Sweep", names: list[str], folder: Path) -> list[str]: ...

    def progress(self, names: list[str], ending: Ending, folder: Path) -> Progress: ...


@dataclass(frozen=True)
class Sweep:
    """`names` are in the order in which they run, and `number` is its place in the suite, from 1.

    With a `fault`, the names are known to fail, and are not run.
    """

    flags: list[str]
    names: list[str]
    interface: Interface
    number: int = 0
    fault: str = ""

    def is_one_process(self, names: list[str]) -> bool:
        """Whether `flags` are the way to run just those names. A plug-in never shares a process."""
        return names == self.names and not any(flag.startswith("--plugin=") for flag in self.flags)

    def filtered(self, pattern: str) -> list[str]:
        others = [flag for flag in self.flags if not flag.startswith("--benchmark_filter=")]
        return [*others, f"--benchmark_filter={pattern}"]


def backends_in(names: Iterable[str]) -> set[str]:
    return {name.rpartition("/")[2] for name in names if "/" in name}
