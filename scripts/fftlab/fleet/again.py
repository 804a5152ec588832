"""The command that measures one card again. It is printed, and never run."""

import shlex

from fftlab.compare.circumstances import SUITE_PREFIX
from fftlab.fleet.survey import ALLOCATION_KEY, NODE_KEY, Member
from fftlab.modes import mode_flags
from fftlab.text import file_name, printable

_ENVIRONMENT = f"{SUITE_PREFIX}environment "
_PARTICULAR_FLAGS = ("--device", "--benchmark_out", "--progress")
_MAX_COMMAND = 40_000


def command_for(member: Member) -> str:
    """To be typed on the card's host, unless it starts with srun. Empty where the card is not known."""
    context = member.context
    if not member.uuid:
        return ""
    variables = {
        key.removeprefix(_ENVIRONMENT): value for key, value in context.items() if key.startswith(_ENVIRONMENT)
    }
    # An ordinal may be another card in another job, and a UUID never is.
    variables["CUDA_VISIBLE_DEVICES"] = member.uuid
    start = [*_allocation(member), "env", *(f"{name}={value}" for name, value in variables.items())]
    program, *flags = _words(context.get("command_line", "")) or [str(context.get("executable", "cufft_bench"))]
    sweeps = [_words(value) for key, value in context.items() if key.startswith(f"{SUITE_PREFIX}sweep ")]
    plugins = {value for key, value in context.items() if key.startswith("plugin_") and key.endswith("_file")}
    common = [*mode_flags(context), *(f"--plugin={file}" for file in sorted(map(str, plugins)))]
    calls = [[*common, *sweep] for sweep in sweeps] or [_general(flags) or common]
    stem = f"again-{file_name(member.uuid)[:12]}"
    commands = (
        shlex.join([*start, program, *call, f"--benchmark_out={stem}-{number}.json"])
        for number, call in enumerate(calls, start=1)
    )
    return printable("; ".join(commands), _MAX_COMMAND)


def _allocation(member: Member) -> list[str]:
    if ALLOCATION_KEY not in member.context:
        return []
    return ["srun", f"--nodelist={member.text(NODE_KEY)}", *_words(member.context[ALLOCATION_KEY])]


def _general(flags: list[str]) -> list[str]:
    """Without those that name one run's card and files, and their values."""
    after = ["", *flags]
    return [
        flag
        for flag, before in zip(flags, after, strict=False)
        if flag.partition("=")[0] not in _PARTICULAR_FLAGS and before not in _PARTICULAR_FLAGS
    ]


def _words(line: object) -> list[str]:
    try:
        return shlex.split(str(line))
    except ValueError:
        return str(line).split()
