"""A suite, a scripted program and a history in one temporary folder."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from fftlab.nightly.history import nights_of

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


class ScriptedBench:
    def __init__(self, folder):
        folder.mkdir()
        self.path = folder / "bench"
        self.path.write_text(f"#!{sys.executable} -S\n{(HERE / 'scripted_bench.py').read_text()}")
        self.path.chmod(0o755)
        self.script()

    def script(self, **script):
        self.path.with_name("script.json").write_text(json.dumps(script))
        self.path.with_name("calls").write_text("")

    def calls(self):
        return [json.loads(line) for line in self.path.with_name("calls").read_text().splitlines()]


class Lab:
    def __init__(self, folder, fftlab):
        self.bench = ScriptedBench(folder / "program")
        self.history = folder / "history"
        self.suite = folder / "suite.toml"
        self._fftlab = fftlab
        self.write_suite()

    def write_suite(self, keys="", sizes=(16, 32, 64), tables=""):
        self.suite.write_text(f'program = "program/bench"\nruns = 3\n{keys}\n[[sweep]]\nsizes = {[*sizes]}\n{tables}')

    def night(self, *flags, **script):
        self.bench.script(**script)
        return self._fftlab("nightly", self.suite, "--history", self.history, *flags)

    def start_night(self, *flags, prefix=(), environment=None):
        """In a process of its own."""
        command = [*prefix, sys.executable, "-m", "fftlab", "nightly", self.suite, "--history", self.history, *flags]
        environment = os.environ | {"PYTHONPATH": str(ROOT / "scripts")} | (environment or {})
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def accept(self, *flags):
        return self._fftlab("accept", "--history", self.history, *flags)

    def nights(self, gpu="Made-up-GPU"):
        return nights_of(self.history / gpu)

    def verdicts(self, gpu="Made-up-GPU"):
        """The last night's, by size."""
        cases = json.loads((self.nights(gpu)[-1] / "verdict.json").read_text())["cases"]
        return {int(case["name"].split("/")[1]): case["verdict"] for case in cases if case["metric"] == "time"}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"waited for {seconds} s"
        time.sleep(0.05)
