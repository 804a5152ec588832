"""Asks cufft_bench how results name a mix's transforms, since one that was typed may be spelled in another way."""

import bisect
from collections import Counter
from dataclasses import replace
from pathlib import Path

from fftlab.errors import InputError
from fftlab.listed_cases import RefusedError, listed_cases
from fftlab.mix import Mix

_CASES = "/dev/stdin"


def under_plainest_names(mix: Mix, doubtful: list[str], program: Path) -> Mix:
    """The other names stay. One that is no case is refused, with its place in the mix."""

    def listing(names: list[str]) -> list[str] | RefusedError:
        try:
            cases = listed_cases(program, ["--backends=cufft", f"--cases={_CASES}"], "\n".join(names))
        except RefusedError as refusal:
            return refusal
        return [transform for transform, _ in cases]

    def listed(names: list[str]) -> list[str]:
        if isinstance(transforms := listing(names), list):
            return transforms
        earlier = range(len(names) - 1)
        bad = names[
            bisect.bisect(earlier, False, key=lambda last: isinstance(listing(names[: last + 1]), RefusedError))
        ]
        raise InputError(f"{mix.places[bad]}: {str(listing([bad])).rpartition(f'{_CASES}: line 1: ')[2]}")

    known = set(listed(doubtful) if doubtful else [])
    plainest = {name: listed([name])[0] for name in doubtful if name not in known}
    calls = Counter[str]()
    for name, count in mix.calls.items():
        calls[plainest.get(name, name)] += count
    return replace(mix, calls=dict(calls))
