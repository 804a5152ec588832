"""Each case's nightly times and change points, from a history."""

from dataclasses import dataclass

import pandas as pd

from fftlab.errors import InputError, MissingPackageError
from fftlab.nightly.change_points import Move, find_moves
from fftlab.nightly.history import History, Night, by_target, read_nights
from fftlab.terminal import complain
from fftlab.text import counted, printable

MAX_TIMES = 2_000_000


@dataclass(frozen=True)
class Trend:
    """Of one GPU and target. `seconds` has a row for each night and a column for each case."""

    gpu: str
    label: str
    seconds: pd.DataFrame
    moves: list[Move]
    note: str


def read_trends(history: History, smallest: float) -> list[Trend]:
    groups: list[tuple[str, str, list[Night], int]] = []
    times = 0
    for gpu, folders in history.gpus_with_nights().items():
        readable, damage = read_nights(folders)
        for line in damage:
            complain(line)
        for target, nights in by_target(readable).items():
            times += len(nights) * len({name for night in nights for name in night.seconds})
            if times > MAX_TIMES:
                raise InputError(f"{history.folder}: cases times nights is past the report's limit of {MAX_TIMES:,}")
            groups.append((gpu.name, target, nights, len(damage)))
    return [_trend(*group, smallest) for group in groups]


def _trend(gpu: str, target: str, nights: list[Night], damaged: int, smallest: float) -> Trend:
    alike = [night for night in nights if night.modes == nights[-1].modes]
    seconds = pd.DataFrame([night.seconds for night in alike], [night.folder.name for night in alike])
    note = f"{counted(len(seconds.columns), 'case')} over {counted(len(alike), 'night')}"
    try:
        moves = find_moves(alike, list(seconds.columns), smallest)
        note += f", with {counted(len(moves), 'move')} of at least {smallest * 100:g}%."
    except MissingPackageError as error:
        moves = []
        note += f". No change points: {error}"
    if len(alike) < len(nights):
        note += f" Left out: {counted(len(nights) - len(alike), 'night')} in another timing or cache mode."
    if damaged:
        note += f" Left out: {counted(damaged, 'damaged night')} of this GPU."
    return Trend(gpu, f"{printable(gpu)}, {printable(target)}", seconds, moves, note)
