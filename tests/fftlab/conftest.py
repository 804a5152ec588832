import os
import sys
from pathlib import Path

import pytest

from fftlab.cli import main

ROOT = Path(__file__).resolve().parents[2]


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

    return run
