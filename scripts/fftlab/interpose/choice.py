"""Which cases of a result go to onetrip."""

import json
import subprocess
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.identity import device_of
from fftlab.result import Result
from fftlab.text import listed, printable

# The back ends that are onetrip, with their onetrip_flags, plainest first.
_FLAGS = {"tuned": 0, "tuned_measured": 2, "tuned_plain": 4}


def chosen_cases(result: Result, margin: float) -> dict[str, int]:
    """onetrip's flags for each transform that it verifiably computes, faster than cuFFT by more than `margin`."""
    cases = result.cases
    # Beside another process, either time may be the other's.
    sound = cases[(cases["status"] == "ok") & cases["rel_error"].notna() & ~(cases["other_processes"] > 0)]
    seconds: dict[str, float] = dict(zip(sound["name"], sound["seconds"], strict=True))
    # The three share their kernels, so a fault of one casts doubt on all.
    faulty = cases[cases["backend"].isin(_FLAGS) & cases["status"].isin(["wrong", "failed"])]
    doubted = {name.rpartition("/")[0] for name in faulty["name"]}
    chosen = {}
    for name in sound.loc[sound["backend"] == "cufft", "name"]:
        problem, to_beat = name.rpartition("/")[0], seconds[name]
        for backend, flags in _FLAGS.items():
            own = seconds.get(f"{problem}/{backend}", to_beat)
            if own * (1 + margin) < to_beat and problem not in doubted:
                chosen[problem], to_beat = flags, own
    return chosen


def card_of(result: Result, program: Path) -> str:
    """The model that the result is from, which this machine must have."""
    card = result.context.get("device_name")
    if result.context.get("device") != "cuda" or not isinstance(card, str):
        raise InputError(f"{result.path} is from {device_of(result)}, not from cufft_bench on a GPU; run fftlab replay")
    with naming(f"cannot run {program}"):
        done = subprocess.run([program.absolute(), "--list_devices"], capture_output=True, text=True, check=False)
        try:
            here = sorted({str(device["name"]) for device in json.loads(done.stdout)})
        except ValueError as error:
            raise InputError(f"it lists no cards: {printable(done.stderr.strip(), 300)}") from error
    if card not in here:
        found = listed(here) or f"no GPU ({printable(done.stderr.strip(), 300)})"
        raise InputError(
            f"{result.path} is from another card: it was measured on {device_of(result)}, and this machine has "
            f"{found}. Run fftlab replay on the card that will run the program"
        )
    return card
