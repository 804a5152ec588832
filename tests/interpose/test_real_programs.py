"""The real cuFFT and onetrip, on a card."""

import importlib.util
import json
import os
import subprocess
import sys

import pytest
from workbench import BUILD, HERE, LINKED_CALLS, calls_of, wins


@pytest.fixture(scope="module")
def card():
    done = subprocess.run([BUILD / "cufft_bench", "--list_devices"], capture_output=True, text=True, check=True)
    if cards := json.loads(done.stdout):
        return cards[0]["name"]
    if os.environ.get("CUFFT_BENCH_REQUIRE_GPU") == "1":
        pytest.fail(f"CUFFT_BENCH_REQUIRE_GPU is set, and {done.stderr}")
    pytest.skip(done.stderr.strip())


def test_a_linked_program_is_recorded_and_both_libraries_agree(real, card):
    recording, _ = real.record([BUILD / "linked_program"])
    assert calls_of(recording["cases"]) == LINKED_CALLS
    assert all(case["gpu_seconds"] > 0 for case in recording["cases"])
    real.write_result(wins(*LINKED_CALLS), card)
    assert (
        "agree in 5 transforms" in real.run("accelerate", "--check", "result.json", "--", BUILD / "linked_program")[1]
    )


@pytest.mark.parametrize("framework", ["torch", "cupy", "jax"])
def test_a_framework_is_recorded_and_taken_over(real, card, framework):
    if importlib.util.find_spec(framework) is None:
        pytest.skip(f"{framework} is not installed")
    command = [sys.executable, HERE / "framework_program.py", framework]
    made = json.loads(real.run("record", "--", *command, XLA_PYTHON_CLIENT_PREALLOCATE="false")[0])
    assert calls_of(real.recording()["cases"]) == made
    real.write_result(wins(*made), card)
    _, said = real.run("accelerate", "result.json", "--", *command, XLA_PYTHON_CLIENT_PREALLOCATE="false")
    assert f"took over {sum(made.values())} of {sum(made.values())} calls" in said
