"""Asks a program which cases a suite's sweeps hold. It needs no GPU."""

from collections.abc import Sequence

from fftlab.errors import InputError
from fftlab.gate import BAD_INPUT
from fftlab.google_benchmark import case_of
from fftlab.nightly.plugins import probe_plugins
from fftlab.nightly.process import Ending, run_program
from fftlab.nightly.suite import Suite
from fftlab.nightly.sweeps import Sweep, backends_in

_BACKENDS = "--backends="


def list_sweeps(suite: Suite, device: str, newer: Sequence[Sweep] = ()) -> list[Sweep]:
    """cufft_bench itself judges the suite's sizes and other values.

    `newer` are the sweeps of another program, whose back ends this one may lack. Those are then left out, as are the
    back ends of a plug-in that crashes or hangs when it is loaded. That plug-in becomes one case, which fails.
    """
    plugins = probe_plugins(suite, device)
    method = [f"--device={device}", *(f"--{mode}={value}" for mode, value in suite.modes.items())]
    common = [*method, *(f"--plugin={file}" for file in plugins.sound)]

    sweeps = []
    for number, axes in enumerate(suite.sweeps, start=1):
        flags = [*common, *axes]
        ending = _ask(suite, flags)
        if ending.status == BAD_INPUT and (newer or plugins.faults) and _ask(suite, common).status == 0:
            theirs = backends_in(name for sweep in newer if sweep.number == number for name in sweep.names)
            absent = {name for name in {*_named(flags), *theirs} if _ask(suite, [*common, _BACKENDS + name]).status}
            kept = [name for name in _named(flags) if name not in absent]
            if (theirs and theirs <= absent) or (absent and _named(flags) and not kept):
                continue
            flags = [_BACKENDS + ",".join(kept) if flag.startswith(_BACKENDS) else flag for flag in flags]
            ending = _ask(suite, flags)
            # The filter may choose nothing but the lost plug-in's cases.
            if ending.status == BAD_INPUT and plugins.faults:
                continue
        names = [case_of(line) for line in ending.lines if line != case_of(line)]
        if ending.status != 0 or not names:
            raise InputError(f"{suite.path}: sweep {number}: {suite.program} lists no cases ({ending})")
        sweeps.append(Sweep(flags, names, plugins.file_of, number))
    for file, fault in plugins.faults.items():
        sweeps.append(Sweep([*method, f"--plugin={file}"], [f"plug-in {file.name}"], {}, fault=fault))
    return sweeps


def _ask(suite: Suite, flags: list[str]) -> Ending:
    return run_program(suite, [*flags, "--benchmark_list_tests=true"])


def _named(flags: list[str]) -> list[str]:
    lists = (flag.removeprefix(_BACKENDS) for flag in flags if flag.startswith(_BACKENDS))
    return [name.strip() for names in lists for name in names.split(",") if name.strip()]
