"""Loads each of a suite's plug-ins alone, to learn its back ends, and whether it can be loaded at all."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from fftlab.errors import InputError
from fftlab.gate import BAD_INPUT
from fftlab.nightly.process import run_program
from fftlab.nightly.suite import Suite


@dataclass
class Plugins:
    """`file_of` is by back end. `faults` says how each of the others crashed or hung while it was loaded."""

    sound: list[Path] = field(default_factory=list)
    file_of: dict[str, Path] = field(default_factory=dict)
    faults: dict[Path, str] = field(default_factory=dict)


def probe_plugins(suite: Suite, device: str) -> Plugins:
    plugins = Plugins()
    for file in suite.plugins:
        ending = run_program(suite, [f"--device={device}", f"--plugin={file}", "--list_backends"])
        if ending.status == BAD_INPUT:
            raise InputError(f"{suite.program} cannot load a plug-in ({ending})")
        backends = _first_as_json(ending.lines)
        if ending.status != 0 or backends is None:
            plugins.faults[file] = f"while it was loaded, {ending.cause(suite)}"
            continue
        plugins.sound.append(file)
        plugins.file_of |= {backend["name"]: file for backend in backends if backend["plugin"]}
    return plugins


def _first_as_json(lines: list[str]) -> list[dict[str, str]] | None:
    """A plug-in may print more as the process ends, or end it before anything is printed."""
    return json.loads(lines[0]) if lines else None
