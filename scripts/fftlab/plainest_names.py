"""Asks cufft_bench how results name a mix's transforms, since one that was typed may be spelled in another way."""

import bisect
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.mix import Mix
from fftlab.nightly.process import inherited_environment

_CASES = "/dev/stdin"


def under_plainest_names(mix: Mix, doubtful: list[str], program: Path) -> Mix:
    """The other names stay. One that is no case is refused, with its place in the mix."""

    def listing(names: list[str]) -> "subprocess.CompletedProcess[str]":
        command = [str(program), "--backends=cufft", f"--cases={_CASES}", "--benchmark_list_tests=true"]
        with naming(f"cannot run {program}"):
            return subprocess.run(
                command,
                input="\n".join(names),
                env=inherited_environment(),
                capture_output=True,
                text=True,
                check=False,
            )

    def listed(names: list[str]) -> list[str]:
        if (done := listing(names)).returncode == 0:
            return ["/".join(line.split("/")[:6]) for line in done.stdout.splitlines()]
        bad = bisect.bisect(range(len(names) - 1), False, key=lambda last: listing(names[: last + 1]).returncode != 0)
        cause = listing([names[bad]]).stderr.strip().rpartition(f"{_CASES}: line 1: ")[2]
        raise InputError(f"{mix.places[names[bad]]}: {cause or f'{program} failed'}")

    known = set(listed(doubtful) if doubtful else [])
    plainest = {name: listed([name])[0] for name in doubtful if name not in known}
    calls = Counter[str]()
    for name, count in mix.calls.items():
        calls[plainest.get(name, name)] += count
    return replace(mix, calls=dict(calls))
