"""A suite's sweeps as one program lists them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Sweep:
    """`names` are in the order in which they run, and `number` is its place in the suite, from 1.

    `plugin_of` has the file of each back end that is not built in.
    With a `fault`, the names are known to fail, and are not run.
    """

    flags: list[str]
    names: list[str]
    plugin_of: dict[str, Path]
    number: int = 0
    fault: str = ""

    def is_one_process(self, names: list[str]) -> bool:
        """Whether `flags` are the way to run just those names. A plug-in never shares a process."""
        return names == self.names and not any(flag.startswith("--plugin=") for flag in self.flags)

    def on(self, device: str) -> "Sweep":
        flags = [f"--device={device}" if flag.startswith("--device=") else flag for flag in self.flags]
        return replace(self, flags=flags)

    def filtered(self, pattern: str) -> list[str]:
        others = [flag for flag in self.flags if not flag.startswith("--benchmark_filter=")]
        return [*others, f"--benchmark_filter={pattern}"]


def backends_in(names: Iterable[str]) -> set[str]:
    return {name.rpartition("/")[2] for name in names if "/" in name}
