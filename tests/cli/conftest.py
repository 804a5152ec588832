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
    done = Bench("cufft_bench", "0", tmp_path_factory.mktemp("probe")).run("--sizes=2", "--batches=1")
    return done.stderr.strip() if "no usable CUDA device" in done.stderr else None


@pytest.fixture
def gpu(tmp_path, gpu_complaint):
    if gpu_complaint:
        pytest.skip(gpu_complaint)
    return Bench("faulty_bench", "0", tmp_path)
