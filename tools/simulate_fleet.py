"""Simulates fleets from the stored results, and counts what `fftlab fleet` finds and what it blames wrongly.

    python tools/simulate_fleet.py nights [--cards 256] [--nights 100]
    python tools/simulate_fleet.py files FOLDER [--cards 4096]
    python tools/simulate_fleet.py history FOLDER [--cards 4096]

A simulated card runs cuFFT's cases of results/h100/default.json: once, or for a history as often as the suite `fleet`
says. Three things move its times: the card's own level; a night drawn from results/false-alarms, in which short cases
move together; and for each case, one of that case's stored samples.
"""

import argparse
import json
import sys
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "scripts"))

from fftlab.fleet.ranking import rank  # noqa: E402
from fftlab.fleet.survey import NODE_KEY, Member, Survey  # noqa: E402
from fftlab.gate import Gate  # noqa: E402
from fftlab.google_benchmark import case_of  # noqa: E402
from fftlab.nightly.fleet_night import FleetNight  # noqa: E402
from fftlab.nightly.history import History  # noqa: E402
from fftlab.nightly.runner import Run  # noqa: E402
from fftlab.nightly.suite import load_suite  # noqa: E402
from fftlab.nightly.sweeps import Sweep  # noqa: E402

Numbers = NDArray[np.float64]

SLOWDOWN = 1.08
CARDS_IN_A_NODE = 8
LEVELS: dict[str, Callable[[np.random.Generator, int], Numbers]] = {
    "evenly within 2%": lambda random, cards: random.uniform(0.98, 1.02, cards),
    "normal, 1%": lambda random, cards: random.normal(1, 0.01, cards),
    "normal, 2%": lambda random, cards: random.normal(1, 0.02, cards),
}


class Simulation:
    def __init__(self, seed: int, result: Path = ROOT / "results/h100/default.json") -> None:
        self._random = np.random.default_rng(seed)
        document = json.loads(result.read_text())
        self.context: dict[str, Any] = document["context"]
        self.rows = [row for row in document["benchmarks"] if row["status"] == "ok" and row["backend"] == "cufft"]
        self._seconds = np.array([row["real_time"] for row in self.rows]) / 1e6
        self._footprints = np.array([row["footprint_bytes"] for row in self.rows], float)
        self.is_memory_bound = self._footprints > self.context["l2_bytes"]

        files = sorted((ROOT / "results/false-alarms").glob("*.json"))
        nights = pd.DataFrame(
            {case["name"]: case["new"] for case in json.loads(file.read_text())["cases"]} for file in files
        )
        self._nights = (nights / nights.median()).to_numpy()
        # Each case moves as does the case of those nights that is nearest to it in time.
        self._twin = np.abs(np.log(self._seconds[:, None] / nights.median().to_numpy())).argmin(axis=1)

    def levels(self, cards: int, spread: str = "evenly within 2%") -> Numbers:
        """Of healthy cards. A card keeps its own from run to run."""
        return LEVELS[spread](self._random, cards)

    def times(self, levels: Numbers) -> Numbers:
        """Of one run, with a row for each card."""
        random, cards = self._random, len(levels)
        nights = self._nights[random.integers(len(self._nights), size=cards)][:, self._twin]
        samples = np.transpose([random.choice(row["samples"], cards) / row["real_time"] for row in self.rows])
        return np.asarray(self._seconds * levels[:, None] * nights * samples)

    def verdicts(self, times: Numbers) -> list[str]:
        """What `fftlab fleet` says of each card, without the files in between."""
        members = [Member(self._context_of(card), [Path()]) for card in range(len(times))]
        member, case = np.indices(times.shape).reshape(2, -1)
        timings = pd.DataFrame({"member": member, "case": case, "seconds": times.ravel(), "runs": 1})
        timings = timings.assign(
            moved_bytes=self._footprints[case], link_ms=np.nan, clock_mhz=np.nan, throttled=0, shared=0
        )
        survey = Survey(members, [("", row["name"]) for row in self.rows], timings)
        return [one.verdict for one in rank("", survey, Gate.threshold).models[0].standings]

    def count(self, cards: int, nights: int, spread: str) -> Counter[str]:
        """Each night has a fleet without a fault, one with a slow card, and one with a card whose memory is slow."""
        counts: Counter[str] = Counter()
        for _ in range(nights):
            counts["false alarm"] += set(self.verdicts(self.times(self.levels(cards, spread)))) != {"ok"}
            for fault, cases in (("slow", slice(None)), ("memory", self.is_memory_bound)):
                times = self.times(self.levels(cards, spread))
                times[0, cases] *= SLOWDOWN
                counts[fault] += self.verdicts(times)[0] == "slow"
        return counts

    def runs(self, levels: Numbers) -> Iterator[Run]:
        """One for each card, of which the second has slow memory and the third is wrong."""
        times = self.times(levels)
        times[1, self.is_memory_bound] *= SLOWDOWN
        for card, own in enumerate(times):
            rows = [row | {"real_time": 1e6 * time} for row, time in zip(self.rows, own, strict=True)]
            context = self._context_of(card)
            context["copy_bytes_per_second"] /= SLOWDOWN if card == 1 else 1
            if card == 2:
                rows[-1] = {"name": rows[-1]["name"], "status": "wrong", "reason": "simulated"}
            yield Run(context, rows)

    def _context_of(self, card: int) -> dict[str, Any]:
        node, slot = divmod(card, CARDS_IN_A_NODE)
        return self.context | {
            "device_name": f"Simulated {self.context['device_name']}",
            "gpu_uuid": f"GPU-{uuid.uuid5(uuid.NAMESPACE_OID, str(card))}",
            "host_name": f"node{node + 1:03}",
            "pci_address": f"0000:{0x10 * (slot + 1):02X}:00.0",
        }


class SimulatedNodes:
    """They stand where a night has Slurm's."""

    label = resource = "slurm simulated"

    def __init__(self, simulation: Simulation, cards: int, runs: int) -> None:
        self._simulation, self._levels, self._runs = simulation, simulation.levels(cards), runs
        self.sweeps = [Sweep([], [case_of(row["name"]) for row in simulation.rows], {})]

    def measure(self, draft: Path, only: Collection[str] | None = None) -> Iterator[tuple[str, list[Run]]]:
        for runs in zip(*(self._simulation.runs(self._levels) for _ in range(self._runs)), strict=True):
            node = runs[0].context["host_name"]
            if only is None or node in only:
                yield node, [Run(run.context | {NODE_KEY: node}, run.rows) for run in runs]

    def lost(self, node: str, reason: str) -> Run:
        raise AssertionError("a simulated node always answers")

    def stop(self) -> None:
        """Nothing runs."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["nights", "files", "history"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path("fleet"))
    parser.add_argument("--cards", type=int, default=256)
    parser.add_argument("--nights", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    simulation = Simulation(options.seed)
    if options.what == "files":
        options.folder.mkdir(parents=True, exist_ok=True)
        for card, run in enumerate(simulation.runs(simulation.levels(options.cards))):
            (options.folder / f"{card}.json").write_text(run.as_json())
        return
    if options.what == "history":
        suite = load_suite(ROOT / "suites/fleet.toml")
        night = FleetNight(suite, SimulatedNodes(simulation, options.cards, suite.runs))
        outcome = night.run(History(options.folder))
        print(outcome.as_text(), *outcome.errors)
        return
    print(f"Of {options.nights} nights on {options.cards} cards with {len(simulation.rows)} cases:")
    for spread in LEVELS:
        counts = simulation.count(options.cards, options.nights, spread)
        print(
            f"healthy cards {spread}: found a slow card in {counts['slow']}, slow memory in {counts['memory']}; "
            f"a false alarm in {counts['false alarm']}",
            flush=True,
        )


if __name__ == "__main__":
    main()
