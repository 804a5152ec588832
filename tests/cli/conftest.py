import json
import os

import pytest
from bench_process import Bench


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
