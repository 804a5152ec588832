import json
import os
import subprocess

import pytest
from bench_process import BUILD, Bench


@pytest.fixture
def bench(tmp_path):
    return Bench("cufft_bench", "cpu", tmp_path)


@pytest.fixture
def faulty(tmp_path):
    """The program with deliberately wrong back ends added."""
    return Bench("faulty_bench", "cpu", tmp_path)


@pytest.fixture(scope="session")
def gpu_complaint(tmp_path_factory):
    done = Bench("cufft_bench", "0", tmp_path_factory.mktemp("probe")).run("--list_devices")
    return None if json.loads(done.stdout) else done.stderr.strip()


@pytest.fixture
def needs_gpu(gpu_complaint):
    if gpu_complaint and os.environ.get("CUFFT_BENCH_REQUIRE_GPU") == "1":
        pytest.fail(f"CUFFT_BENCH_REQUIRE_GPU is set, and {gpu_complaint}")
    if gpu_complaint:
        pytest.skip(gpu_complaint)


@pytest.fixture
def gpu(tmp_path, needs_gpu):
    return Bench("faulty_bench", "0", tmp_path)


@pytest.fixture
def apply(tmp_path, monkeypatch, request):
    """Runs fft_apply in a folder of its own, and returns its standard error."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, on="cpu:fftw", status=0):
        device, backend = on.split(":")
        if device != "cpu":
            request.getfixturevalue("needs_gpu")
        command = [BUILD / "fft_apply", *arguments, f"--device={device}", f"--backend={backend}"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == status, done.stderr
        return done.stderr

    return run
