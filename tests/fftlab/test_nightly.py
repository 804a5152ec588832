import json
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

STEADY = dict.fromkeys([16, 32, 64], "unchanged")


def test_the_first_night_sets_the_baseline_and_each_run_is_a_process(lab):
    assert lab.night()[0] == 0
    assert lab.verdicts() == dict.fromkeys(STEADY, "new")
    assert (lab.night()[0], lab.verdicts()) == (0, STEADY)
    assert len({call["pid"] for call in lab.bench.calls()}) == 3


def test_a_slowdown_is_measured_again_and_fails_until_it_is_accepted(lab, fftlab):
    lab.night()
    for _ in range(2):
        status, printed, _ = lab.night("--junit", "junit.xml", "--markdown", "summary.md", slower={32: 1.1})
        assert (status, lab.verdicts()) == (1, STEADY | {32: "regressed"})
    assert [call["sizes"] for call in lab.bench.calls()[3:]] == [["32"]] * 3
    assert ElementTree.parse("junit.xml").find("testsuite").get("failures") == "1"
    assert "FAIL: 1 regressed" in lab.suite.with_name("summary.md").read_text()

    assert fftlab(*shlex.split(printed.partition("To make it the baseline: fftlab")[2]))[0] == 0
    assert lab.night(slower={32: 1.1})[0] == 0


def test_a_disturbance_that_is_gone_at_the_retest_passes(lab):
    lab.night()
    status, printed, _ = lab.night(slower={32: 1.5}, slower_for=3)
    assert (status, lab.verdicts()) == (0, STEADY)
    assert "Measured 1 case again" in printed


def test_a_drift_of_one_percent_a_night_is_caught_in_the_end(lab):
    assert [lab.night(slower={64: 1.011**night})[0] for night in range(6)] == [0, 0, 0, 0, 0, 1]


def test_accepting_some_cases_leaves_the_others_pinned(lab):
    lab.night()
    lab.night(slower={16: 1.2, 32: 1.2})
    assert "accepted 1 case" in lab.accept("--cases", "C2C/16/")[1]
    lab.night(slower={16: 1.2, 32: 1.2})
    assert lab.verdicts() == STEADY | {32: "regressed"}


def test_accepting_a_night_keeps_the_level_of_a_case_that_failed_in_it(lab):
    lab.night()
    lab.night(mishaps={32: "wrong"})
    assert lab.accept()[0] == 0
    lab.night(slower={32: 1.2})
    assert lab.verdicts() == STEADY | {32: "regressed"}


def test_an_added_case_is_gated_from_its_first_night_and_a_dropped_one_is_missing_until_accepted(lab):
    lab.night()
    lab.write_suite(sizes=[16, 32, 128])
    assert (lab.night()[0], lab.verdicts()) == (1, STEADY | {64: "missing", 128: "new"})
    lab.night(slower={128: 1.2})
    assert lab.verdicts()[128] == "regressed"
    lab.accept()
    assert lab.night(slower={128: 1.2})[0] == 0


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [
        ("crash", "ended with Killed"),
        ("hang", "timed out after 2 s"),
        ("kill_context", "as scripted"),
    ],
)
def test_a_crash_or_a_hang_costs_that_case_alone(lab, mishap, reason):
    lab.write_suite("timeout_seconds = 2")
    lab.night()
    status, printed, _ = lab.night(mishaps={32: mishap})
    assert (status, lab.verdicts()) == (1, STEADY | {32: "failed"})
    assert reason in printed
    assert sum("32" in call["sizes"] for call in lab.bench.calls()) == 1


def test_a_crash_is_answered_with_its_log_and_a_command_that_repeats_it(lab):
    lab.write_suite('environment = {CUDA_MODULE_LOADING = "EAGER; x"}')
    lab.night()
    advice = lab.night(mishaps={32: "crash"})[1].partition("What to do:")[2]
    _, command, log = (line.partition(": ")[2] for line in advice.strip().splitlines())
    assert "its last words" in Path(log).read_text()
    assert "accept" not in advice
    assert subprocess.run([*shlex.split(command), "--benchmark_out=again.json"], check=False).returncode == -9
    assert lab.bench.calls()[-1]["sizes"] == ["32"]


@pytest.mark.parametrize(
    "script",
    [
        {"slower": {32: 1.5}, "extra": {"other_processes": 1}},
        {"slower": {32: 1.5}, "extra": {"throttling": "heat"}},
        {"slower": {32: 1.5}, "context": {"copy_bytes_per_second": 2e12}},
        {"mishaps": {32: "out_of_memory"}},
    ],
)
def test_a_disturbed_night_is_to_be_run_again_and_not_accepted(lab, script):
    lab.night(context={"copy_bytes_per_second": 3e12})
    status, printed, _ = lab.night(**script)
    assert (status, "Rerun on an idle card" in printed, "fftlab accept" in printed) == (1, True, False)


def test_a_changed_suite_or_environment_is_listed(lab, monkeypatch):
    lab.night()
    lab.write_suite('environment = {MINE = "1"}', tables='min_time = "3x"')
    monkeypatch.setenv("CUDA_LAUNCH_BLOCKING", "1")
    printed = lab.night()[1]
    assert "suite environment CUDA_LAUNCH_BLOCKING: not set -> 1\n  suite environment MINE: not set -> 1" in printed
    assert "suite sweep 1: --sizes=16,32,64 -> --sizes=16,32,64 --benchmark_min_time=3x" in printed


def test_compiling_before_the_first_case_may_outlast_the_time_out_of_one(lab):
    lab.suite.write_text(lab.suite.read_text().replace("runs = 3", "runs = 1\ntimeout_seconds = 1"))
    assert lab.night(preparing=1.6)[0] == 0


def test_a_failure_on_the_first_night_fails_it(lab):
    assert lab.night(mishaps={16: "crash", 64: "crash"})[0] == 1
    assert lab.verdicts() == {16: "failed", 32: "new", 64: "failed"}


def test_a_first_night_of_skips_is_no_pass(lab):
    status, _, complaint = lab.night(mishaps=dict.fromkeys(STEADY, "unsupported"))
    assert status == 2
    assert "every case was skipped" in complaint


def test_plan_time_is_gated_where_the_suite_asks(lab):
    lab.write_suite('plan_threshold = "50%"')
    lab.night()
    status, printed, _ = lab.night(plan_ms=10)
    assert (status, lab.verdicts()) == (1, STEADY)
    assert "(plan time)" in printed


def test_another_timing_mode_is_refused_until_accepted(lab):
    lab.night()
    lab.write_suite('timing = "graph"')
    status, _, complaint = lab.night("--junit", "junit.xml")
    assert status == 2
    assert "different timing modes" in complaint
    assert ElementTree.parse("junit.xml").find("testsuite").get("errors") == "1"
    lab.accept()
    assert (lab.night()[0], lab.verdicts()) == (0, STEADY)


def test_every_card_is_judged_against_its_own_gpus_baseline(lab):
    lab.night("--devices", "1", cards=["A", "B"])
    assert lab.night("--devices", "all", cards=["A", "B"], slower={16: 1.2})[0] == 1
    assert (lab.verdicts("A")[16], lab.verdicts("B")[16]) == ("new", "regressed")


@pytest.mark.parametrize(("per", "folders"), [("model", ["A"]), ("card", ["A-GPU-0", "A-GPU-1"])])
def test_like_cards_share_a_baseline_unless_the_suite_says_otherwise(lab, per, folders):
    lab.write_suite(f'devices = [0, 1]\nbaseline_per = "{per}"')
    assert lab.night(cards=["A", "A"])[0] == 0
    assert sorted(path.name for path in lab.history.glob("[!.]*")) == folders
    assert sum(len(lab.nights(folder)) for folder in folders) == 2


def test_an_absent_card_is_exit_2_and_the_others_are_still_filed(lab):
    status, _, complaint = lab.night("--devices", "0,1")
    assert (status, len(lab.nights())) == (2, 1)
    assert "gpu1: cufft_bench: --device=1 is not there" in complaint


def test_a_terminal_that_knows_only_ascii_changes_no_status(lab):
    lab.night()
    lab.bench.script(context={"commit": "naïve"})
    run = lab.start_night(environment={"PYTHONIOENCODING": "ascii"})
    assert "na\\xefve" in run.communicate()[0]
    assert run.returncode == 0


def test_a_gpus_name_cannot_leave_the_history(lab):
    assert lab.night(cards=["../../$(a) b\n"])[0] == 0
    assert len(lab.nights("a-b")) == 1


@pytest.mark.parametrize(
    ("flags", "script", "cause"),
    [
        (["--program", "absent"], {}, "absent: No such file"),
        (["--program", "/bin/true"], {}, "lists no cases"),
        (["--program", "/bin/false", "--devices", "all"], {}, "cannot list its cards: the process ended with exit"),
        (["--devices", "first"], {}, "first is not a list of CUDA ordinals"),
        (["--devices", "all"], {"cards": []}, "finds no GPU"),
        (["--history", "suite.toml"], {}, "cannot write to the history"),
        ([], {"context": {"schema_version": "2"}}, "schema_version '2'"),
    ],
)
def test_a_night_that_cannot_run_is_exit_2(lab, flags, script, cause):
    status, _, complaint = lab.night(*flags, **script)
    assert (status, lab.nights()) == (2, [])
    assert cause in complaint


def test_the_real_program_on_the_cpu_with_a_wrong_and_a_hanging_back_end(lab, build):
    sweep = '[[sweep]]\nsizes = 64\nbatches = 2\nmin_time = "0.001s"\nbackends = '
    keys = 'devices = "cpu"\nruns = 2\ntimeout_seconds = 4\nthreshold = "10000%"\n'
    lab.suite.write_text(f'{keys}{sweep}["fftw", "radix2"]')
    assert lab.night("--program", build / "cufft_bench")[0] == 0
    lab.suite.write_text(f'{keys}{sweep}["fftw", "hangs", "wrong_sign", "radix2"]')
    assert lab.night("--program", build / "faulty_bench")[0] == 1
    cases = json.loads(max(lab.history.glob("CPU-*/*/verdict.json")).read_text())["cases"]
    outcomes = {case["name"].split("/")[-1]: (case["verdict"], case["reason"].partition(":")[0]) for case in cases}
    steady = ("unchanged", "")
    assert outcomes == {
        "fftw": steady,
        "radix2": steady,
        "hangs": ("failed", "failed"),
        "wrong_sign": ("failed", "wrong"),
    }
