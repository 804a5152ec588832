"""The real cuFFT and onetrip, on a card."""

import importlib.util
import json
import os
import subprocess
import sys

import numpy as np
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


@pytest.mark.parametrize(
    ("program", "taken_over"),
    [
        ("neural_operator", "C2R_2D/256x256/batch:32/f32/inv/out"),
        ("griffin_lim", "R2C"),
        ("rough_spectra", "C2R_2D/128x128/batch:512/f32/inv/out"),
        ("green_stream", "C2C/65536/batch:64/f32/fwd/out"),
        ("green_context", "C2C/65536/batch:64/f32/fwd/out"),
        ("graph", "C2R_2D/128x128/batch:512/f32/inv/out"),
    ],
)
def test_a_program_gets_the_results_of_its_plain_run(real, card, program, taken_over):
    command = torch_program(program)
    recording, _ = real.record([*command, real.folder / "plain.npz"])
    names = [name for name in calls_of(recording["cases"]) if name.startswith((taken_over, "C2R"))]
    real.write_result(wins(*names), card)
    _, said = real.run("accelerate", "result.json", "--", *command, real.folder / "accelerated.npz")
    require_plain_results(real, program, said)
    assert "took over 0 " not in said


@pytest.mark.parametrize(
    "program",
    ["neural_operator", "griffin_lim", "spectrograms", "rough_spectra", "green_stream", "graph_with_workspaces"],
)
def test_a_program_gets_the_results_of_its_plain_run_after_trials(real, card, program):
    command = torch_program(program)
    real.run_plain([*command, real.folder / "plain.npz"])
    said = real.accelerate_alone([*command, real.folder / "accelerated.npz"], ONETRIP_WAIT="1")
    require_plain_results(real, program, said)
    assert "differed" not in said
    assert "took over 0 " not in said or "no faster" in said


def test_kernels_are_compiled_beside_a_first_run(real, card):
    assert "still being compiled" in real.accelerate_alone([BUILD / "linked_program"])
    real.wait_for_compiler()
    said = real.accelerate_alone([BUILD / "linked_program"])
    assert "still being compiled" not in said
    assert "took over 0 " not in said or "no faster" in said


@pytest.mark.parametrize("program", ["graph_with_workspaces", "graph_of_own_plans"])
def test_captured_calls_are_taken_over_in_a_second_run(real, card, program):
    command = torch_program(program)
    real.run_plain([*command, real.folder / "plain.npz"])
    real.accelerate_alone([*command, real.folder / "accelerated.npz"])
    real.wait_for_compiler()
    said = real.accelerate_alone([*command, real.folder / "accelerated.npz"])
    require_plain_results(real, program, said)
    assert all("no faster" in reason for reason in said.splitlines() if "stayed on cuFFT" in reason)


def test_ranks_share_a_card_and_its_kernels(real, card, mpiexec):
    for ledger in ("first", "second"):
        real.wait_for_compiler()
        exports, _ = real.run("accelerate", "--print-env", f"--ledger={ledger}")
        real.run_exported(exports, [*mpiexec, BUILD / "linked_program"])
    said, _ = real.run("accelerate", "--ledger=second")
    assert f"of {3 * sum(LINKED_CALLS.values()):,} calls" in said
    assert "That counts all 3 ranks." in said
    assert "still being compiled" not in said
    assert "took over 0 " not in said or "no faster" in said


def torch_program(name):
    for package in ("torch", "torchaudio"):
        if importlib.util.find_spec(package) is None:
            pytest.skip(f"{package} is not installed")
    return [sys.executable, HERE / "torch_programs.py", name]


def require_plain_results(real, program, said):
    print(said)
    plain, accelerated = (np.load(real.folder / f"{name}.npz") for name in ("plain", "accelerated"))
    for key in plain:
        print(key, error := np.linalg.norm(accelerated[key] - plain[key]) / np.linalg.norm(plain[key]))
        assert error < (1e-3 if program == "griffin_lim" else 1e-5)
    assert "could not" not in said
    assert "captured" not in said
