"""A copy of the scripts in a temporary folder, where every installer is a stand-in that only logs its call."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUFFT_BENCH_BUILD", ROOT / "build")).resolve()

# Building is copying the real program, so that the scripts are tested in seconds.
CMAKE_LISTS = f"""
cmake_minimum_required(VERSION 3.24)
project(scratch NONE)
add_custom_target(programs ALL COMMAND ${{CMAKE_COMMAND}} -E copy "{BUILD}/cufft_bench" .)
enable_testing()
add_test(NAME marker COMMAND test ! -e "${{CMAKE_SOURCE_DIR}}/fail_ctest")
"""


class ScratchCheckout:
    def __init__(self, folder):
        self.root = folder / "a checkout"
        self.bin = folder / "bin"
        self.log = folder / "installers.log"
        for name in ("scripts", "requirements"):
            shutil.copytree(ROOT / name, self.root / name)
        (self.root / "CMakeLists.txt").write_text(CMAKE_LISTS)
        self.bin.mkdir()
        self.log.touch()
        self.environment = os.environ | {"PATH": f"{self.bin}:{os.environ['PATH']}", "PIP_NO_INDEX": "1"}
        for name in ("CUFFT_BENCH_BUILD", "CUFFT_BENCH_CMAKE_ARGS"):
            self.environment.pop(name, None)
        self.program("python3", f'exec {shlex.quote(sys.executable)} "$@"')
        self.program("id", "echo 0")
        for name in ("apt-get", "sudo", "micromamba"):
            self.installer(name, "exit 1")

    def program(self, name, body):
        (self.bin / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.bin / name).chmod(0o755)

    def installer(self, name, body):
        self.program(name, f'echo "{name} $*" >>"{self.log}"\n{body}')

    def run(self, script, *arguments):
        command = [self.root / "scripts" / script, *arguments]
        return subprocess.run(command, env=self.environment, cwd=self.root.parent, capture_output=True, text=True)
