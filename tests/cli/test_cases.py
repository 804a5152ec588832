"""What other programs exchange with cufft_bench: lists of cases, the cards, progress and a row's keys."""

import json
import os
from pathlib import Path

import pytest
from bench_process import ONE_PROBLEM

APPLICATIONS = Path(__file__).resolve().parents[2] / "suites/cases/applications.txt"
TWO_CASES = ["R2C_2D_pitched/6x10/batch:3/f64/fwd/in", "C2C/64/batch:2/f32/inv/out"]


def listed(bench, content, *flags):
    (bench.folder / "cases.txt").write_bytes(content.encode())
    return [name.removesuffix("/fftw") for name in bench.names("--cases=cases.txt", "--backends=fftw", *flags)]


@pytest.mark.parametrize(
    "template",
    [
        "{0}\n{1}\n",
        "\ufeff{0}\r\n\r\n{1}",
        "{0}\r{1}\r",
        "# a title\n  {0}\t# why\n\n{1} \n{0}\n",
        "{0}/cufft\n{1}/tuned/manual_time\n{1}/radix2/manual_time_mean\n",
    ],
)
@pytest.mark.parametrize("change_case", [str, str.lower, str.upper])
def test_a_list_is_read_as_people_save_it(bench, template, change_case):
    assert listed(bench, change_case(template.format(*TWO_CASES))) == TWO_CASES


def test_every_listed_name_selects_itself(bench):
    flags = [
        "--families=C2C,R2C,C2R,Convolve,Spectrogram,Filter2D,Poisson2D,Shift2D",
        "--sizes=8,4x6,3x4x6",
        "--batches=1,3",
        "--precisions=f32,bf16",
        "--placements=out,in",
        "--layouts=contiguous,interleaved,stride2_dist999,pitch9,pitched_to_interleaved",
        "--backends=fftw",
    ]
    names = bench.names(*flags) + bench.names(*flags, "--families=C2C,R2C", "--sizes=3x4x6", "--axes=0,2")
    assert [f"{name}/fftw" for name in listed(bench, "\n".join(names))] == list(dict.fromkeys(names))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("C2C/64", "is not the name of one case"),
        ("C2C/64,128/batch:1/f32/fwd/out", "is not the name of one case"),
        ("DCT/64/batch:1/f32/fwd/out", "'dct' is unknown"),
        ("C2C/0/batch:1/f32/fwd/out", "'0' is zero"),
        ("C2C/64/batch:1/f8/fwd/out", "'f8' is unknown"),
        ("C2C_2D/64/batch:1/f32/fwd/out", "C2C_2D transforms 2 axes, not 1"),
        ("R2C/64/batch:1/f32/inv/out", "R2C is always fwd"),
        ("Convolve/64/batch:1/f32/fwd/in", "out of place"),
        ("C2C_axes2/8x8/batch:1/f32/fwd/out", "has no axis 2"),
        ("C2C_2D_pitch7/8x8/batch:1/f32/fwd/out", "needs pitch8"),
        ("C2R_stride1_dist160/400/batch:2/f32/inv/out", "overlap"),
        ("R2C_stride1_dist160/400/batch:2/f32/fwd/in", "overlap"),
        ("C2C/2^40/batch:2^40/f32/fwd/out", "past the limit"),
    ],
)
def test_a_bad_line_is_refused_with_its_number(bench, line, cause):
    (bench.folder / "cases.txt").write_text(f"# first\n\n{TWO_CASES[0]}\n{line}\n")
    done = bench.run("--cases=cases.txt")
    assert done.returncode == 2
    assert "cases.txt: line 4: " in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (b"# nothing\n", [], "it names no case"),
        (TWO_CASES[0].encode("utf-16"), [], "not UTF-8"),
        (TWO_CASES[0].encode(), ["--batches=2"], "--batches cannot apply"),
        (b"", ["--cases=absent.txt"], "absent.txt: cannot read it"),
    ],
)
def test_a_list_that_cannot_serve_is_refused(bench, content, flags, cause):
    (bench.folder / "cases.txt").write_bytes(content)
    done = bench.run("--cases=cases.txt", *flags)
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_list_from_a_pipe_takes_the_filter_and_the_methods_flags(bench):
    flags = ["--cases=/dev/stdin", "--benchmark_filter=/64/.*fftw", "--whole_cost", f"--benchmark_out={bench.out}"]
    assert bench.run(*flags, input="\n".join(TWO_CASES)).returncode == 0
    _, [row] = bench.result()
    assert row["name"].startswith(TWO_CASES[1])
    assert row["first_plan_ms"] > 0


def test_the_applications_are_whole_cases_whose_axes_flags_replace(bench):
    names = listed(bench, APPLICATIONS.read_text())
    assert bench.names("--sweep=applications", "--backends=fftw") == [f"{name}/fftw" for name in names]
    changed = bench.names("--sweep=applications", "--backends=fftw", "--batches=2", "--precisions=f64")
    assert len(changed) == len(names)
    assert "C2R/400/batch:2/f64/inv/out/fftw" in changed


def test_a_row_says_what_its_name_does_even_when_it_is_skipped(bench):
    flags = ["--families=R2C", "--sizes=4x6x3", "--axes=0,1", "--batches=2", "--backends=fftw,radix2"]
    _, rows = bench.measure(*flags, "--timing=stream")
    assert [(row["backend"], row["status"]) for row in rows] == [("fftw", "ok"), ("radix2", "unsupported")]
    expected = {
        "family": "R2C_2D",
        "shape": [4, 6, 3],
        "axes": [0, 1],
        "batch": 2,
        "precision": "f32",
        "direction": "fwd",
        "placement": "out",
        "layout": "contiguous",
        "input_bytes": 2 * 72 * 4,
        # Strided R2C may overwrite its input, so each of the 100 executions has its own.
        "footprint_bytes": 100 * 2 * 72 * 4 + 2 * 48 * 8,
    }
    for row in rows:
        assert {key: row[key] for key in expected} == expected


def test_a_back_end_prepares_once_for_what_it_will_run_and_a_failure_there_stops_nothing(faulty):
    flags = ["--sizes=8,16,32", "--batches=1", "--precisions=f32,f16", "--benchmark_filter=-/16/"]
    done = faulty.run(*flags, "--backends=fails_to_prepare")
    assert done.returncode == 0
    assert done.stderr == (
        "cufft_bench: fails_to_prepare could not prepare its cases: "
        "it was given C2C/8/batch:1/f32/fwd/out C2C/32/batch:1/f32/fwd/out\n"
    )


def test_a_row_has_its_plans_route_and_a_workload_those_of_its_parts(faulty):
    flags = ["--families=C2C_2D,Filter2D,Poisson2D", "--sizes=5x5", "--batches=1", "--backends=fftw,fails_to_prepare"]
    routes = [row.get("route") for row in faulty.measure(*flags)[1]]
    assert routes == [None, "fwd", None, "fwd + inv", None, "fwd + inv"]


def test_whispers_overlapping_frames_are_measured(bench):
    _, [row] = bench.measure("--families=R2C", "--sizes=400", "--layouts=stride1_dist160", "--batches=30")
    assert (row["status"], row["layout"], row["input_bytes"]) == ("ok", "stride1_dist160", (29 * 160 + 400) * 4)


def test_a_spectrograms_frames_are_a_quarter_apart(bench):
    _, rows = bench.measure("--families=Spectrogram", "--sizes=1,2,7,400", "--batches=9", "--precisions=f32,f64")
    assert [row["status"] for row in rows] == ["ok"] * 8
    assert [row["input_bytes"] / 4 for row in rows[:4]] == [1 + 8, 2 + 8, 7 + 8, 400 + 8 * 100]


def test_progress_has_a_line_as_each_case_starts_and_ends(bench):
    done = bench.run("--sizes=6", "--batches=1", "--benchmark_repetitions=2", "--progress=/dev/stderr")
    first, second = (f"C2C/6/batch:1/f32/fwd/out/{backend}" for backend in ("fftw", "radix2"))
    events = [json.loads(line) for line in done.stderr.splitlines()]
    assert [(event["event"], event.get("name"), event.get("status"), event["done"]) for event in events] == [
        ("begin", None, None, 0),
        ("start", first, None, 0),
        ("finish", first, "ok", 1),
        ("start", second, None, 1),
        ("finish", second, "unsupported", 2),
        ("end", None, None, 2),
    ]
    assert {event["cases"] for event in events} == {2}
    assert bench.run(*ONE_PROBLEM, "--progress=absent/log").returncode == 2


def test_progress_and_messages_share_a_redirected_standard_error(bench):
    log = bench.folder / "log"
    with log.open("w") as errors:
        bench.run("--sizes=6", "--batches=1", "--backends=radix2", "--progress=/dev/stderr", stderr=errors)
    begin, _, _, message, end = log.read_text().splitlines()
    assert (json.loads(begin)["event"], json.loads(end)["event"]) == ("begin", "end")
    assert "none was measured" in message


def test_without_a_card_the_list_of_devices_is_empty(bench):
    done = bench.run("--list_devices", env={**os.environ, "CUDA_VISIBLE_DEVICES": ""})
    assert (done.returncode, done.stdout) == (0, "[]\n")


def test_the_list_of_devices_has_the_card_that_runs(gpu):
    card = json.loads(gpu.run("--list_devices").stdout)[0]
    context, _ = gpu.measure(*ONE_PROBLEM, "--backends=cufft")
    assert (card["ordinal"], card["name"], card["uuid"]) == (0, context["device_name"], context["gpu_uuid"])


def test_the_list_is_not_overwritten_by_the_result(bench):
    (cases := bench.folder / "cases.txt").write_text(TWO_CASES[0])
    done = bench.run("--device=cpu", f"--cases={cases}", f"--benchmark_out={cases}")
    assert (done.returncode, cases.read_text()) == (2, TWO_CASES[0])
