import errno
import json
import shutil
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from made_up import name_of, timed, write_result
from scripted_lab import HERE, wait_until

from fftlab.nightly.history import History, Night


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def is_running(pid):
    try:
        return " Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


def add_nights(lab, times):
    """`times` has a line for each night and a column for each size, from 1. The nights are named by their number."""
    for number, line in enumerate(times):
        draft = lab.history / "draft"
        draft.mkdir(parents=True)
        seconds = {name_of(size): float(value) for size, value in enumerate(line, start=1)}
        folder = lab.history / "Made-up-GPU" / f"{number:04}"
        History(lab.history).file(draft, Night(folder, "gpu0", {"timing": "device", "cache": "hot"}, seconds, []))


def test_files_are_only_added(lab):
    lab.night()
    before = contents(lab.history)
    lab.night(slower={16: 2})
    lab.accept()
    assert before.items() < contents(lab.history).items()


def test_a_damaged_baseline_stops_only_its_own_gpu_and_the_night_is_kept(lab):
    (lab.history / "Other/baselines").mkdir(parents=True)
    (lab.history / "Other/baselines/0001.json").write_text("")
    assert lab.night()[0] == 0
    (baseline := lab.history / "Made-up-GPU/baselines/0001.json").write_text("{")
    status, _, complaint = lab.night()
    assert (status, "move it away" in complaint, len(lab.nights())) == (2, True, 2)
    baseline.unlink()
    assert lab.night()[0] == 0


def test_two_runs_at_once_take_turns_and_set_one_baseline(lab):
    runs = [lab.start_night() for _ in range(2)]
    summaries = "".join(run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert summaries.count("PASS: 3 new") == summaries.count("PASS: 3 unchanged") == 1
    assert (len(lab.nights()), len(list(lab.history.glob("*/baselines/*")))) == (2, 1)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGTERM, 143)])
def test_a_killed_night_leaves_no_process_no_lock_and_no_half_night(lab, stop, status):
    lab.night()
    lab.bench.script(mishaps={32: "hang"})
    run = lab.start_night()
    wait_until(lab.bench.calls)
    run.send_signal(stop)
    assert "Traceback" not in run.communicate()[0]
    assert run.returncode == status
    wait_until(lambda: not is_running(lab.bench.calls()[0]["pid"]), seconds=10)
    assert (lab.night()[0], len(lab.nights())) == (0, 2)


def test_a_night_that_dies_before_it_is_filed_counts_for_nothing(lab, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", full_disk)
        assert lab.night(slower={16: 0.5})[0] == 2
    assert lab.nights() == []
    assert len(list(lab.history.glob(".unfinished/*/runs/*.json.gz"))) == 3
    assert (lab.night()[0], lab.verdicts()[16]) == (0, "new")


def test_a_history_and_a_suite_of_format_1_stay_readable(lab):
    """Never write these files anew: they stand for those that users have stored."""
    shutil.copytree(HERE / "format_1/history", lab.history)
    shutil.copy(HERE / "format_1/suite.toml", lab.suite)
    assert lab.night(slower={16: 1.2, 32: 1.2})[0] == 1
    assert lab.verdicts() == {16: "regressed", 32: "unchanged", 64: "unchanged"}
    assert lab.accept("--night", lab.nights()[0].name)[0] == 0
    lab.night(slower={32: 1.2})
    assert lab.verdicts() == {16: "unchanged", 32: "regressed", 64: "unchanged"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda record: record | {"history_format": 2}, "0001.json: history_format is 2"),
        (lambda record: record | {"nights": {"../elsewhere": []}}, "0001.json: damaged"),
        (lambda record: record | {"nights": {"2020": ["a"]}}, "2020: the baseline's runs are gone"),
        (lambda record: [], "0001.json: not a file of a history"),
    ],
)
def test_a_damaged_baseline_is_exit_2_and_never_a_first_night(lab, change, cause):
    lab.night()
    (file,) = lab.history.glob("*/baselines/*")
    file.write_text(json.dumps(change(json.loads(file.read_text()))))
    status, _, complaint = lab.night()
    assert (status, list(lab.history.glob("*/baselines/*"))) == (2, [file])
    assert cause in complaint


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--night", "yesterday"], "no night is named yesterday"),
        (["--cases", "("], "not a regular expression"),
        (["--cases", "R2C"], "nothing to accept"),
        (["--history", "program"], "not a history"),
    ],
)
def test_accept_refuses_what_it_cannot_do(lab, flags, cause):
    lab.night()
    status, _, complaint = lab.accept(*flags)
    assert status == 2
    assert cause in complaint


def test_change_points_name_the_night_of_a_step_and_pass_over_an_odd_night(lab, fftlab):
    pytest.importorskip("ruptures")
    times = 1e-3 * np.random.default_rng(0).normal(1, 0.01, (60, 50))
    times[20:, 0] *= 1.1
    times[40:, 1] *= 0.8
    times[30, 2] *= 2
    add_nights(lab, times)
    status, printed, _ = fftlab("changes", "--history", lab.history)
    moves = [line.split()[:2] for line in printed.splitlines()[1:]]
    assert (status, moves) == (0, [["0020", name_of(1)], ["0040", name_of(2)]])


def test_one_damaged_night_is_named_and_stops_nothing(tmp_path, lab, fftlab):
    pytest.importorskip("ruptures")
    pytest.importorskip("plotly")
    add_nights(lab, [[1e-3]] * 5 + [[2e-3]] * 5)
    (lab.history / "Made-up-GPU/0002/night.json").write_text("{")
    status, printed, complaint = fftlab("changes", "--history", lab.history)
    assert (status, "1 move in 1 case over 9 nights" in printed, "0002/night.json" in complaint) == (0, True, True)
    assert fftlab("report", write_result(tmp_path / "r.json", [timed()]), "--history", lab.history, "-o", "p")[0] == 0
    assert "Left out: 1 damaged night" in (tmp_path / "p").read_text()


def test_a_year_of_nights_dates_a_regression_within_seconds(lab):
    pytest.importorskip("ruptures")
    lab.night()
    times = np.full((365, 1000), 1e-3)
    times[300:, 31] *= 1.1
    add_nights(lab, times)
    began = time.process_time()
    printed = lab.night(slower={32: 1.1})[1]
    assert time.process_time() - began < 4
    assert f"Last moved on 0300  {name_of(32)}" in printed


def test_without_ruptures_a_night_is_still_judged(lab, fftlab, monkeypatch):
    monkeypatch.setitem(sys.modules, "ruptures", None)
    lab.night()
    status, printed, _ = lab.night(slower={32: 1.1})
    assert status == 1
    assert "pip install ruptures" in printed
    assert fftlab("changes", "--history", lab.history)[0] == 2
