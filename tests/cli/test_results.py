"""What the result file and the table say."""

import csv
import os
import pty
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from bench_process import ONE_PROBLEM, backend_of, strict_json

COMPARE_PY = Path("/usr/share/benchmark/compare.py")


def test_a_row_holds_figures_that_follow_from_its_time(bench):
    context, rows = bench.measure("--sizes=2048", "--batches=3", "--precisions=f64", "--benchmark_context=night=7")
    assert {key: context[key] for key in ("schema_version", "complete", "device", "timing", "cache", "night")} == {
        "schema_version": "1",
        "complete": True,
        "device": "cpu",
        "timing": "device",
        "cache": "hot",
        "night": "7",
    }
    assert "--sizes=2048 --batches=3" in context["command_line"]
    assert [row["name"] for row in rows] == [
        f"C2C/2048/batch:3/f64/fwd/out/{backend}/manual_time" for backend in ("fftw", "radix2")
    ]
    for row in rows:
        seconds = row["real_time"] * 1e-6
        assert (row["status"], row["time_unit"]) == ("ok", "us")
        assert row["gflops"] == pytest.approx(3 * 5 * 2048 * 11 / seconds / 1e9)
        assert row["bytes_per_second"] == pytest.approx(2 * 3 * 2048 * 16 / seconds)
        assert 1e-17 < row["rel_error"] < 1e-15
        assert 9 <= len(row["samples"]) <= 32
    copies = [row["real_time"] / row["copy_ratio"] for row in rows]
    assert copies[0] == pytest.approx(copies[1])


@pytest.mark.parametrize("unit", ["ns", "ms"])
def test_the_time_is_the_median_of_the_samples_in_the_chosen_unit(bench, unit):
    _, rows = bench.measure(*ONE_PROBLEM, "--benchmark_min_time=21x", f"--benchmark_time_unit={unit}")
    for row in rows:
        assert (row["iterations"], len(row["samples"]), row["time_unit"]) == (21, 21, unit)
        assert row["real_time"] == pytest.approx(statistics.median(row["samples"]), rel=1e-5)


def test_an_explicit_minimum_time_is_reached_and_changes_no_name(bench):
    _, [row] = bench.measure("--sizes=4096", "--batches=1", "--backends=radix2", "--benchmark_min_time=0.2s")
    assert row["name"] == "C2C/4096/batch:1/f32/fwd/out/radix2/manual_time"
    assert row["iterations"] * row["real_time"] * 1e-6 >= 0.2


def test_repetitions_are_followed_by_their_aggregates(bench):
    _, rows = bench.measure(*ONE_PROBLEM, "--backends=fftw", "--benchmark_repetitions=3")
    assert [row.get("aggregate_name") for row in rows] == [None, None, None, "mean", "median", "stddev", "cv"]
    assert rows[4]["real_time"] == pytest.approx(statistics.median(row["real_time"] for row in rows[:3]))

    _, rows = bench.measure(*ONE_PROBLEM, "--benchmark_repetitions=2", "--benchmark_report_aggregates_only")
    assert [row["run_type"] for row in rows] == ["aggregate"] * 8


def test_interleaved_repetitions_stay_with_their_case(faulty):
    flags = ("--backends=fftw,radix2,wrong_sign", "--benchmark_enable_random_interleaving=true")
    _, rows = faulty.measure(*ONE_PROBLEM, *flags, "--benchmark_repetitions=3", status=1)
    statuses = sorted((backend_of(row), row["status"]) for row in rows if row["run_type"] == "iteration")
    assert statuses == [("fftw", "ok")] * 3 + [("radix2", "ok")] * 3 + [("wrong_sign", "wrong")] * 3


def test_skipped_cases_give_their_reason_and_later_ones_run(bench):
    _, rows = bench.measure("--sizes=1000,2^44,8", "--batches=1", "--backends=radix2")
    assert [row["status"] for row in rows] == ["unsupported", "out_of_memory", "ok"]
    assert "power of two" in rows[0]["reason"]
    assert "128 TiB" in rows[1]["reason"]
    assert [(row.get("error_occurred"), row["real_time"] > 0) for row in rows] == [(True, False)] * 2 + [(None, True)]


@pytest.mark.parametrize(
    ("flags", "rule"),
    [
        (["--precisions=f16"], "fftw has no f16"),
        (["--backends=radix2", "--layouts=interleaved"], "only the contiguous layout"),
        (["--backends=radix2", "--families=R2C"], "radix2 has only C2C, C2C_2D"),
        (["--families=R2C", "--placements=in", "--layouts=interleaved"], "in place needs a stride of 1"),
    ],
)
def test_a_combination_that_a_back_end_lacks_is_skipped_with_its_rule(bench, flags, rule):
    row = bench.measure(*ONE_PROBLEM, *flags, status=1)[1][0]
    assert row["status"] == "unsupported"
    assert rule in row["reason"]


def test_the_whole_cost_comes_from_a_fresh_process(bench):
    _, [row] = bench.measure("--sizes=12x10", "--batches=2", "--families=R2C", "--whole_cost")
    assert all(row[key] > 0 for key in ("first_plan_ms", "later_plan_ms", "first_execution_ms"))
    assert "pinned_total_ms" not in row


def test_a_run_that_measures_nothing_fails(bench):
    context, [row] = bench.measure("--sizes=1000", "--batches=1", "--backends=radix2", status=1)
    assert (context["complete"], row["status"]) == (True, "unsupported")


def test_a_wrong_case_has_no_time_and_fails_the_run(faulty):
    _, [right, wrong] = faulty.measure(*ONE_PROBLEM, "--backends=fftw,wrong_sign", status=1)
    assert (right["status"], wrong["status"], wrong["real_time"]) == ("ok", "wrong", 0)
    assert not {"gflops", "copy_ratio", "samples"} & wrong.keys()


def test_a_failure_in_a_late_repetition_takes_the_time_from_all(faulty):
    flags = ("--backends=throws_on_call_60", "--benchmark_repetitions=8", "--benchmark_min_time=10x")
    _, rows = faulty.measure(*ONE_PROBLEM, *flags, status=1)
    assert [(row["status"], row["reason"], row["real_time"]) for row in rows] == [
        ("failed", 'a "planned" failure', 0)
    ] * 8


def test_energy_without_a_counter_says_so_and_times_the_cases(bench):
    done = bench.run(*ONE_PROBLEM, "--energy", "--benchmark_format=json")
    assert done.returncode == 0
    assert "energy counter is missing" in done.stderr
    assert ["joules_per_transform" in row for row in strict_json(done.stdout)["benchmarks"]] == [False, False]


def test_csv_has_the_same_columns_for_every_kind_of_row(faulty):
    done = faulty.run(*ONE_PROBLEM, "--backends=fftw,wrong_sign", "--benchmark_format=csv")
    rows = list(csv.DictReader(done.stdout.splitlines(), restkey="extra", restval="short"))
    assert [row["status"] for row in rows] == ["ok", "wrong"]
    assert not any("extra" in row or "short" in row.values() for row in rows)


def test_the_table_fits_120_columns_and_compares_with_the_library(faulty):
    flags = ("--sizes=64,1000,2^44", "--batches=2", "--backends=fftw,radix2,loses_digits")
    done = faulty.run(*flags, f"--benchmark_out={faulty.out}")
    lines = done.stdout.splitlines()
    assert max(map(len, lines)) <= 120
    fftw, radix2 = faulty.result()[1][:2]
    line = next(line for line in lines if line.startswith("C2C/64/batch:2/f32/fwd/out/radix2"))
    assert f"{fftw['real_time'] / radix2['real_time']:.2f}x" in line.split()
    assert f"{radix2['copy_ratio']:.2f}" in line.split()


def test_a_long_name_does_not_widen_the_table(bench):
    flags = ("--sizes=10x10x10", "--batches=2", "--layouts=stride1000_dist10000000", "--benchmark_repetitions=2")
    done = bench.run(*flags)
    assert "C2C_3D_stride1000_dist10000000/10x10x10/batch:2/f32/fwd/out/fftw_median\n" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 120


def test_progress_shows_on_a_terminal_only(bench):
    ours, theirs = pty.openpty()
    bench.run(*ONE_PROBLEM, stderr=theirs)
    assert "[2/2] about 0:00 left, C2C/64/" in os.read(ours, 10_000).decode()
    os.close(ours)
    os.close(theirs)
    assert bench.run(*ONE_PROBLEM).stderr == ""


@pytest.mark.skipif(not COMPARE_PY.exists(), reason="Google Benchmark's compare.py (libbenchmark-tools) is absent")
def test_google_benchmarks_compare_reads_the_file(bench):
    bench.measure("--sizes=64,1000", "--batches=1", "--benchmark_repetitions=2")
    command = [sys.executable, COMPARE_PY, "--no-color", "benchmarks", bench.out, bench.out]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    line = next(line for line in done.stdout.splitlines() if line.startswith("C2C/64/batch:1/f32/fwd/out/fftw"))
    assert line.split()[1] == "+0.0000"


def test_memory_does_not_grow_with_the_number_of_cases(bench):
    def peak_kib(cases):
        batches = ",".join(str(2**22 + case) for case in range(cases))
        process = bench.start("--sizes=2", f"--batches={batches}", "--backends=radix2", "--benchmark_min_time=1x")
        _, status, usage = os.wait4(process.pid, 0)
        process.communicate()
        assert status == 0
        return usage.ru_maxrss

    # Each case holds 128 MiB.
    assert peak_kib(4) < peak_kib(1) + 32 * 1024
