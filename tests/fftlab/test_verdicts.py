import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from made_up import errored, name_of, sampled, timed, write_result, write_runs
from scripted_lab import ROOT


@pytest.fixture
def judge(fftlab):
    """Gives the exit status, and the JSON's cases by name."""

    def run(base, new, *flags):
        status, _, complaint = fftlab("compare", base, new, "--json", "verdict.json", *flags)
        assert complaint == ""
        cases = json.loads(Path("verdict.json").read_text())["cases"]
        return status, {case["name"] + case["metric"].replace("time", ""): case for case in cases}

    return run


@pytest.fixture
def judge_rows(tmp_path, judge):
    return lambda base, new, *flags: judge(
        write_result(tmp_path / "base.json", base), write_result(tmp_path / "new.json", new), *flags
    )


@pytest.fixture
def judge_times(tmp_path, judge):
    return lambda base, new: judge(write_runs(tmp_path / "base", base), write_runs(tmp_path / "new", new))


def moved(cases):
    return {name: case["verdict"] for name, case in cases.items() if case["verdict"] != "unchanged"}


@pytest.mark.parametrize(("seed", "shortest", "longest"), [(1, 3, 5), (2, 3, 1e5), (3, 1e3, 1e3), (4, 20, 200)])
def test_one_slowdown_among_a_thousand_cases_is_named_and_no_other(judge_times, seed, shortest, longest):
    random = np.random.default_rng(seed)
    base, new = np.geomspace(shortest, longest, 1000) * random.normal(1, 0.01, (2, 5, 1000))
    victim = random.integers(1000)
    new[:, victim] *= 1.1
    status, cases = judge_times(base, new)
    assert (status, moved(cases)) == (1, {name_of(victim + 1): "regressed"})
    assert cases[name_of(victim + 1)]["ratio"] == pytest.approx(1.1, abs=0.025)


@pytest.mark.parametrize("runs", [1, 2, 5])
def test_noise_between_runs_is_no_regression_however_tight_the_samples(judge_times, runs):
    _, cases = judge_times(*5 * np.random.default_rng(runs).normal(1, 0.035, (2, runs, 500)))
    assert set(moved(cases).values()) == {"inconclusive"}


def test_fast_and_slow_processes_in_another_mix_are_no_move(judge_times):
    fast, slow = [18.5], [20.0]
    status, cases = judge_times([fast] * 3 + [slow] * 2, [fast] * 1 + [slow] * 4)
    assert (status, cases[name_of(1)]["ratio"]) == (0, pytest.approx((20 / 18.5) ** 0.4))


def test_one_process_with_fast_launches_does_not_make_the_next_a_regression(judge_times):
    times = np.linspace(12, 35, 30)
    assert judge_times([times], [times * 1.11])[0] == 3


def test_one_disturbed_run_neither_raises_an_alarm_nor_hides_one(judge_times):
    base, new = np.full((2, 5, 3), 1000.0)
    new[0, 0] = base[0, 1] = 3000
    new[:, 1] *= 1.1
    _, cases = judge_times(base, new)
    assert moved(cases) == {name_of(2): "regressed"}
    assert [cases[name_of(size)]["ratio"] for size in (1, 2)] == pytest.approx([1, 1.1])


@pytest.mark.parametrize(
    ("base", "new", "verdict", "status"),
    [
        (sampled(1000), sampled(1100), "regressed", 1),
        (sampled(1000), sampled(1050), "regressed", 1),
        (sampled(1000), sampled(1049), "unchanged", 0),
        (sampled(1000), sampled(900), "improved", 0),
        (sampled(4), sampled(4.25), "inconclusive", 3),
        (sampled(4), sampled(6), "regressed", 1),
        (sampled(1000, spread=0.2), sampled(1100, spread=0.2), "inconclusive", 3),
        (timed(1000), timed(1100), "inconclusive", 3),
        (timed(1000), timed(1040), "unchanged", 0),
        (sampled(1000), errored("wrong"), "failed", 1),
        (errored("failed"), errored("failed"), "failed", 1),
        (None, errored("failed"), "failed", 1),
        (sampled(1000), None, "missing", 1),
        (sampled(1000), errored("out_of_memory"), "missing", 1),
        (errored("unsupported"), errored("unsupported"), "skipped", 0),
        (errored("unsupported"), None, "skipped", 0),
        (errored("failed"), sampled(1000), "new", 0),
        (None, sampled(1000), "new", 0),
    ],
)
def test_verdicts_with_one_run_a_side(judge_rows, base, new, verdict, status):
    steady = sampled(50, size=2)
    found, cases = judge_rows(*([steady, row] if row else [steady] for row in (base, new)))
    assert (found, cases[name_of()]["verdict"], len(cases)) == (status, verdict, 2)


def test_the_advised_number_of_runs_settles_an_inconclusive_case(judge_rows, judge_times):
    needed = judge_rows([sampled(4)], [sampled(4.3)])[1][name_of()]["runs_needed"]
    assert 2 <= needed <= 10
    wobble = 1 + 0.035 * np.resize([1, -1], (needed, 1))
    assert judge_times(4 * wobble, 4.3 * wobble)[0] == 1


def test_a_failure_in_one_run_of_several_fails(tmp_path, judge):
    base, new = (write_runs(tmp_path / side, [[10]] * 3) for side in ("base", "new"))
    write_result(new / "1.json", [errored("wrong", size=1)])
    assert judge(base, new)[1][name_of(1)]["verdict"] == "failed"


@pytest.mark.parametrize(("flags", "status"), [(["--threshold", "15%"], 0), (["--allowance", "10%"], 3)])
def test_the_threshold_and_the_allowance_can_be_set(judge_rows, flags, status):
    assert judge_rows([sampled(1000)], [sampled(1100)], *flags)[0] == status


def test_plan_time_is_gated_only_on_request_and_by_its_own_threshold(judge_rows):
    sides = [[sampled(10, extra={"plan_ms": milliseconds})] for milliseconds in (1, 10)]
    assert judge_rows(*sides)[0] == judge_rows(*sides, "--plan-threshold", "1000%")[0] == 0
    status, cases = judge_rows(*sides, "--plan-threshold", "50%")
    assert (status, moved(cases)) == (1, {name_of() + "plan": "regressed"})


def test_the_p100_upgrade_fails_on_its_eleven_worst_cases(public_data, judge):
    status, cases = judge(*(public_data / f"gearshifft/p100-cuda{cuda}.csv.gz" for cuda in ("8.0.61", "9.0.69")))
    worst = [case for case in cases.values() if (case["ratio"] or 0) > 1.25]
    assert (status, [case["verdict"] for case in worst]) == (1, ["regressed"] * 11)
    assert worst[0]["name"] == "C2C/387420489/batch:1/f64/fwd/in/cufft"
    assert worst[0]["ratio"] == pytest.approx(1.558, abs=0.001)


def test_ten_thousand_cases_take_under_ten_seconds_and_a_gibibyte(tmp_path):
    random = np.random.default_rng(0)
    for side in ("base.json", "new.json"):
        samples = (1000 * random.normal(1, 0.01, (10_000, 32))).round(2).tolist()
        write_result(
            tmp_path / side, [timed(1000, extra={"samples": row}, size=n + 1) for n, row in enumerate(samples)]
        )
    files = ["base.json", "new.json", "--json", "v.json", "--junit", "v.xml", "--markdown", "v.md"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "scripts")}
    with subprocess.Popen([sys.executable, "-m", "fftlab", "compare", *files], cwd=tmp_path, env=environment) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    # Processor time, which other work on the machine doesn't stretch.
    assert usage.ru_utime + usage.ru_stime < 10
    assert usage.ru_maxrss < 2**20
