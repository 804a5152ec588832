"""What each card of a night is held to: its baseline, and in cases that have none, the median card of its model."""

import contextlib
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fftlab.errors import InputError
from fftlab.nightly.baseline import Baseline, runs_in
from fftlab.nightly.history import RUNS, History, Night
from fftlab.nightly.measurements import only
from fftlab.nightly.rounds import median_nights
from fftlab.result import Result, read
from fftlab.text import file_name


@dataclass(frozen=True)
class Reference:
    """`number` is the baseline's."""

    number: int
    baseline: list[Result]
    peers: list[Result]


class References:
    """`tonight` has the nights in progress, by model. Their folders are their drafts."""

    def __init__(self, history: History, tonight: dict[str, list[Night]], per_card: bool) -> None:
        self._history, self._tonight, self._per_card = history, tonight, per_card
        self._baseline = cache(Baseline.read)
        self._runs = cache(lambda gpu: self._baseline(gpu).runs())
        self._median_card = cache(self._find_median_card)

    def baseline(self, gpu: Path) -> Baseline:
        return self._baseline(gpu)

    def of(self, gpu: Path, model: str, night: Night) -> Reference:
        baseline, peers = self._baseline(gpu), []
        if fresh := night.seconds.keys() - baseline.night_of.keys():
            folder_of, runs = self._median_card(model)
            peers = only(runs, {name for name in fresh if folder_of.get(name, night.folder) != night.folder})
        return Reference(baseline.number, self._runs(gpu), peers)

    def _find_median_card(self, model: str) -> tuple[dict[str, Path], list[Result]]:
        nights = self._tonight[model]
        if self._per_card:
            pinned = [night for night in self._pinned_nights(model) if night.modes == nights[0].modes]
            known = {(night.card, name) for night in pinned for name in night.seconds}
            nights = pinned + [
                replace(
                    night,
                    seconds={name: time for name, time in night.seconds.items() if (night.card, name) not in known},
                )
                for night in nights
            ]
        folder_of = {name: night.folder for name, night in median_nights(nights).items()}
        return folder_of, runs_in(folder_of) if len(nights) > 1 else []

    def _pinned_nights(self, model: str) -> list[Night]:
        """Of all the model's cards, each narrowed to the cases that it is the baseline of."""
        nights = []
        for gpu in self._history.gpus():
            if not gpu.name.startswith(file_name(model[:59])):
                continue
            # A damaged baseline stops only its own card.
            with contextlib.suppress(InputError):
                names_in = defaultdict(set)
                for name, folder in self._baseline(gpu).night_of.items():
                    names_in[gpu / folder].add(name)
                for path, names in names_in.items():
                    if any(read(file)[0].get("device_name") == model for file in (path / RUNS).glob("*.json.gz")):
                        night = Night.read(path)
                        nights.append(replace(night, seconds={n: t for n, t in night.seconds.items() if n in names}))
        return nights
