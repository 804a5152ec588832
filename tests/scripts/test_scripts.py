import json
import shutil
import subprocess
from pathlib import Path

import pytest
from scratch_checkout import ScratchCheckout


@pytest.fixture
def checkout(tmp_path):
    return ScratchCheckout(tmp_path)


def test_without_a_gpu_run_says_so_and_plots_the_cpu_and_installs_nothing(checkout):
    checkout.environment["CUDA_VISIBLE_DEVICES"] = "-1"
    done = checkout.run("run", "--sizes=16,64", "--batches=2")
    assert done.returncode == 0, done.stderr
    assert "no usable GPU" in done.stderr
    (result,) = checkout.root.glob("out/*/result.json")
    assert str(result) in done.stderr
    assert {row["name"].split("/")[1] for row in json.loads(result.read_text())["benchmarks"]} == {"16", "64"}
    assert "CPU" in (result.parent / "time-C2C-f32-fwd-out.svg").read_text()
    assert (checkout.root / "cufft_bench").resolve() == checkout.root / "build/cufft_bench"
    assert checkout.log.read_text() == ""
    assert not (checkout.root / ".venv").exists()


@pytest.mark.parametrize("arguments", [["--device=0"], ["--device", "0"], ["--device=cpu", "--sizes=0"]])
def test_run_passes_on_a_refusal_and_leaves_no_folder(checkout, arguments):
    checkout.environment["CUDA_VISIBLE_DEVICES"] = "-1"
    assert checkout.run("run", *arguments).returncode == 2
    assert list(checkout.root.glob("out/*")) == []


@pytest.mark.parametrize(("failing", "status"), [(None, 0), ("ctest", 1), ("pytest", 1)])
def test_test_fails_when_either_suite_does(checkout, failing, status):
    (checkout.root / "test_one.py").write_text(f"def test_one():\n    assert {failing != 'pytest'}\n")
    if failing == "ctest":
        (checkout.root / "fail_ctest").touch()
    done = checkout.run("test")
    assert done.returncode == status, done.stderr
    assert ("1 failed" if failing == "pytest" else "1 passed") in done.stdout


def test_test_goes_on_offline_without_the_optional_packages(checkout):
    (checkout.root / "requirements/optional.txt").write_text("not-installed\n")
    (checkout.root / "test_one.py").write_text("def test_one():\n    assert True\n")
    done = checkout.run("test")
    assert done.returncode == 0, done.stderr
    assert "Going on without requirements/optional.txt" in done.stderr
    assert "without the optional vkfft" in done.stderr
    assert not (checkout.root / ".venv").exists()


def test_vkfft_is_fetched_once_and_replaces_the_headers_found_before(checkout, tmp_path):
    headers = tmp_path / "pyvkfft-1/src/VkFFT/vkFFT"
    headers.mkdir(parents=True)
    (headers / "vkFFT.h").write_text("new")
    archive = shutil.make_archive(tmp_path / "source", "gztar", tmp_path, "pyvkfft-1")
    checkout.installer("python3", f'for folder; do :; done; cp "{archive}" "$folder"')
    cache = checkout.root / "build/CMakeCache.txt"
    cache.parent.mkdir()
    cache.write_text("VKFFT_INCLUDE_DIR:PATH=/usr/include\n")
    checkout.program("fetch", 'exec bash -ec \'source "$0"/scripts/setup/setup.sh; fetch_vkfft; fetch_vkfft\' "$1"')
    subprocess.run([checkout.bin / "fetch", checkout.root], env=checkout.environment, check=True)
    assert (checkout.root / ".vkfft/vkFFT/vkFFT.h").read_text() == "new"
    assert len(checkout.log.read_text().splitlines()) == 1
    assert cache.read_text().endswith("-NOTFOUND\n")


def test_one_message_lists_all_that_a_bare_machine_lacks(checkout):
    for name in ("python3", "apt-get", "micromamba"):
        (checkout.bin / name).unlink()
    for name in ("bash", "cmp", "dirname", "grep", "mktemp", "realpath", "rm"):
        (checkout.bin / name).symlink_to(shutil.which(name))
    checkout.environment = {"PATH": str(checkout.bin), "CUDA_HOME": str(checkout.root / "no cuda")}
    done = checkout.run("test")
    assert done.returncode == 2
    assert done.stderr.count("error:") == 1
    listed = done.stderr.partition("Any of these")[0]
    tools = ["nvcc", "g++", "CMake 3.24", "pkg-config", "Python 3.11", "matplotlib", "pytest"]
    for need in [*tools, "cuFFT", "Google Benchmark", "fmt", "nlohmann/json", "GoogleTest", "FFTW", "sndfile", "Boost"]:
        assert need in listed


def test_apt_supplies_what_is_missing(checkout):
    checkout.program("cmake", "echo cmake version 3.22.1")
    checkout.installer("apt-get", f'case "$*" in *cmake*) rm "{checkout.bin}/cmake";; esac')
    done = checkout.run("run", "--help")
    assert done.returncode == 0, done.stderr
    assert "libfftw3-dev" in checkout.log.read_text()
    assert "micromamba" not in checkout.log.read_text()


def test_without_a_toolkit_conda_is_used_once_and_apt_never(checkout):
    nvcc = Path(checkout.environment.get("CUDACXX") or shutil.which("nvcc"))
    prefix = checkout.root / ".conda"
    checkout.environment["CUDACXX"] = "no-nvcc"
    checkout.program("conda-nvcc", f'exec "{nvcc}" "$@"')
    checkout.installer("micromamba", f'mkdir -p "{prefix}/bin" && cp "{checkout.bin}/conda-nvcc" "{prefix}/bin/nvcc"')
    for _ in range(2):
        done = checkout.run("run", "--help")
        assert done.returncode == 0, done.stderr
    (call,) = checkout.log.read_text().splitlines()
    assert f"--prefix {prefix} --override-channels --channel conda-forge" in call
