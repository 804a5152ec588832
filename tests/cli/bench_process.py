"""Runs the built program in a folder of its own."""

import json
import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ.get("CUFFT_BENCH_BUILD", Path(__file__).resolve().parents[2] / "build")).resolve()
ONE_PROBLEM = ("--sizes=64", "--batches=2")


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"bare {constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def backend_of(row):
    return row["run_name"].split("/")[-2]


class Bench:
    def __init__(self, program, device, folder):
        self.command = [str(BUILD / program), f"--device={device}"]
        self.folder = folder
        self.out = folder / "result.json"

    def start(self, *flags, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([*self.command, *flags], cwd=self.folder, text=True, **options)

    def run(self, *flags, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300, **options}
        return subprocess.run([*self.command, *flags], cwd=self.folder, text=True, check=False, **options)

    def names(self, *flags):
        done = self.run("--benchmark_list_tests", *flags)
        assert done.returncode == 0, done.stderr
        return [name.removesuffix("/manual_time") for name in done.stdout.splitlines()]

    def measure(self, *flags, status=0):
        """The result file's context and rows."""
        done = self.run(f"--benchmark_out={self.out}", *flags)
        assert done.returncode == status, done.stdout + done.stderr
        return self.result()

    def result(self):
        document = strict_json(self.out.read_text())
        return document["context"], document["benchmarks"]
