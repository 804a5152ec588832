import os
import signal
import sys
from pathlib import Path

import pytest
from scripted_lab import ROOT, Lab
from slurm_cluster import running_cluster

from fftlab.cli import main


@pytest.fixture
def public_data():
    folder = Path(os.environ.get("CUFFT_BENCH_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        pytest.skip(f"the public result files are not in {folder}; CUFFT_BENCH_DATA names their folder")
    return folder


@pytest.fixture
def fftlab(tmp_path, monkeypatch, capsys):
    """Runs the command line in tmp_path, and gives its exit status, standard output and standard error."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fftlab", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    handlers = {stop: signal.getsignal(stop) for stop in (signal.SIGINT, signal.SIGTERM)}
    yield run
    for stop, handler in handlers.items():
        signal.signal(stop, handler)


@pytest.fixture
def lab(tmp_path, fftlab):
    return Lab(tmp_path, fftlab)


@pytest.fixture(scope="session")
def cluster():
    yield from running_cluster()


@pytest.fixture
def build():
    return Path(os.environ.get("CUFFT_BENCH_BUILD", ROOT / "build")).resolve()
