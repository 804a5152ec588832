"""Runs fftlab's commands as processes, on programs that the tests write."""

import json
import os
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("CUFFT_BENCH_BUILD", ROOT / "build")).resolve()

LINKED_CALLS = {
    "C2C/1000/batch:64/f32/fwd/out": 400,
    "C2C/1000/batch:64/f32/inv/in": 4,
    "R2C_2D/48x100/batch:1/f32/fwd/in": 1,
    "C2C_3D/8x12x20/batch:1/f64/inv/out": 1,
    "C2C_interleaved/512/batch:32/f32/fwd/out": 1,
}


def client(code):
    return [sys.executable, "-c", "from cufft_client import *\n" + textwrap.dedent(code)]


def calls_of(cases):
    return {case["name"]: case["calls"] for case in cases}


def row(problem, backend, microseconds, **more):
    named = {"name": f"{problem}/{backend}", "status": "ok", "rel_error": 1e-7}
    return named | {"real_time": microseconds, "time_unit": "us"} | more


def wins(*problems):
    return [row(problem, backend, time) for problem in problems for backend, time in (("cufft", 200), ("tuned", 100))]


@dataclass
class Workbench:
    folder: Path
    program: Path
    environment: dict[str, str]

    def variables(self):
        packages = f"{ROOT / 'scripts'}:{HERE}:{os.environ.get('PYTHONPATH', '')}".rstrip(":")
        return os.environ | self.environment | {"PYTHONPATH": packages}

    def run_plain(self, command):
        """Its standard output, without fftlab."""
        return subprocess.run(command, env=self.variables(), stdout=subprocess.PIPE, text=True, check=True).stdout

    def run_exported(self, exports, command, **variables):
        """As a job script runs it, after the lines of --print-env. Its standard output."""
        script = ["sh", "-c", f'{exports}exec "$@"', "job", *command]
        return subprocess.run(
            script, env=self.variables() | variables, stdout=subprocess.PIPE, text=True, check=True, timeout=300
        ).stdout

    @property
    def cache(self):
        return Path(self.environment["ONETRIP_CACHE"])

    def wait_for_compiler(self):
        deadline = time.monotonic() + 60
        while list(self.cache.glob("claim-*")):
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def start(self, command, *arguments, **variables):
        return subprocess.Popen(
            [sys.executable, "-m", "fftlab", command, f"--program={self.program}", *map(str, arguments)],
            env=self.variables() | variables,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, status=0, **variables):
        """Standard output and standard error."""
        process = self.start(*arguments, **variables)
        out, errors = process.communicate(timeout=300)
        assert process.returncode == status, out + errors
        return out, errors

    def record(self, command, status=0):
        """The recording and the table."""
        _, table = self.run("record", "-o", "app.json", "--", *command, status=status)
        return self.recording(), table

    def recording(self):
        return json.loads((self.folder / "app.json").read_text())

    def write_result(self, rows, card="Stand-in 1", device="cuda"):
        context = {"device": device, "device_name": card}
        (self.folder / "result.json").write_text(json.dumps({"context": context, "benchmarks": rows}))

    def accelerate_alone(self, command, *flags, **options):
        """With no result. What it says at the end."""
        return self.run("accelerate", *flags, "--", *command, **options)[1]

    def accelerate(self, rows, command, *flags, **options):
        """What it says at the end."""
        self.write_result(rows)
        return self.run("accelerate", "result.json", *flags, "--", *command, **options)[1]
