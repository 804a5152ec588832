"""Runs a command with onetrip in place of cuFFT, and says what was taken over."""

import tempfile
from collections import Counter
from pathlib import Path

from fftlab.gate import FAIL
from fftlab.interpose.choice import Gain, card_of, verdicts
from fftlab.interpose.launch import LEDGER_FILE, NO_CALLS, preloading, run_command
from fftlab.interpose.ledger import Ledger, Tally, read_ledger
from fftlab.result import load
from fftlab.terminal import show_aside
from fftlab.text import aligned, counted

# Of the relative difference in the L2 norm: several times what rounding gives two sound libraries.
TOLERANCES = {"f32": 5e-6, "f64": 1e-14, "f16": 1e-2, "bf16": 1e-1}


def accelerate_command(result_path: Path, command: list[str], program: Path, margin: float, check: bool) -> int:
    result = load(result_path)
    card, judged = card_of(result, program), verdicts(result, margin)
    chosen = [f"{case} {gain.flags} {gain.saved_seconds}\n" for case, gain in judged.items() if isinstance(gain, Gain)]
    with tempfile.TemporaryDirectory(prefix="fftlab-") as name:
        folder = Path(name)
        (choice := folder / "choice").write_text(f"{card}\n" + "".join(chosen))
        environment = preloading("accelerate", program, folder) | {"FFTLAB_CHOICE": str(choice)}
        status = run_command(command, environment | ({"FFTLAB_CHECK": "1"} if check else {}))
        ledger = read_ledger(folder / LEDGER_FILE)

    if not ledger.tallies:
        show_aside(NO_CALLS)
        return status
    lines = [*(_checks(ledger) if check else [_taken(ledger)]), *_left_to_cufft(ledger, judged)]
    show_aside("\n".join(lines) + "\n")
    return status or (FAIL if any(map(_differs, ledger.tallies)) else 0)


def _taken(ledger: Ledger) -> str:
    taken = [tally for tally in ledger.tallies if tally.taken_calls]
    calls = counted(sum(tally.calls for tally in ledger.tallies), "call")
    count = sum(tally.taken_calls for tally in taken)
    return f"onetrip took over {count:,} of {calls}, in {counted(len(taken), 'transform')}."


def _differs(tally: Tally) -> bool:
    return tally.checked_calls > 0 and tally.worst_error > TOLERANCES[tally.name.split("/")[3]]


def _checks(ledger: Ledger) -> list[str]:
    checked = [tally for tally in ledger.tallies if tally.checked_calls]
    if not checked:
        return ["No call was checked."]
    rows = [
        [tally.name, f"{tally.checked_calls:,}", f"{tally.worst_error:.1e}", "DIFFERS" if _differs(tally) else "agrees"]
        for tally in checked
    ]
    differing = sum(map(_differs, checked))
    verdict = f"differ in {differing:,} of" if differing else "agree in"
    return [
        *aligned([["transform", "checked", "largest difference", ""], *rows]),
        f"onetrip and cuFFT {verdict} {counted(len(checked), 'transform')}. The program got cuFFT's results.",
    ]


def _left_to_cufft(ledger: Ledger, judged: dict[str, Gain | str]) -> list[str]:
    left = Counter[str]()
    for tally in [*ledger.tallies, *ledger.declined]:
        reason = tally.obstacle or judged.get(tally.name, "the result lacks the transform")
        if tally.calls and isinstance(reason, str):
            left[reason] += tally.calls
    return [f"  {counted(calls, 'call')} stayed on cuFFT: {reason}" for reason, calls in left.most_common()]
