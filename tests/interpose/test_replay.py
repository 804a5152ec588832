import json
import subprocess
from dataclasses import replace

import pytest
from workbench import BUILD, HERE, row

from fftlab.interpose.replay import as_text
from fftlab.nightly.listing import list_sweeps
from fftlab.nightly.suite import load_suite
from fftlab.result import load

STORED = HERE / "format_1/app.json"
SMALL, IMAGE = "C2C/64/batch:2/f32/fwd/out", "R2C_2D/12x20/batch:1/f32/fwd/in"


def test_mixes_add_up_and_run_on_every_back_end(real):
    (real.folder / "app.json").write_text(json.dumps({"cases": [{"name": SMALL, "calls": 5}]}))
    (real.folder / "mix.csv").write_text(f"name;calls\r\n{IMAGE};1\r\nC2C_axes1/2x64/batch:1/f32/fwd/out;2\r\n")
    (real.folder / "idle_rank.json").write_text(json.dumps({"cases": []}))
    out, _ = real.run("replay", "app.json", "idle_rank.json", "mix.csv", "-o", "result.json.gz", "--device=cpu")
    cases = load(real.folder / "result.json.gz").cases
    assert set(cases["name"][cases["status"] == "ok"]) == {f"{SMALL}/fftw", f"{SMALL}/radix2", f"{IMAGE}/fftw"}
    assert [line.split()[1] for line in out.splitlines() if line.startswith(SMALL)] == ["7"]
    assert "the program's 8 calls take" in out


def test_cufft_is_given_embeddings_where_most_recorded_calls_had_them(real):
    def recording(name, *cases):
        keys = ("name", "calls", "embedded_calls")
        (real.folder / name).write_text(json.dumps({"cases": [dict(zip(keys, case, strict=False)) for case in cases]}))
        return name

    ranks = recording("0.json", (SMALL, 5, 5), (IMAGE, 2, 2)), recording("1.json", (SMALL, 4), (IMAGE, 3, 0))
    real.program = real.folder / "spy"
    real.program.write_text(
        f'''#!/bin/sh
        for flag; do case $flag in --cufft_embedded=*) cp "${{flag#*=}}" embedded.txt; esac; done
        exec "{BUILD / "cufft_bench"}" "$@"'''
    )
    real.program.chmod(0o755)
    real.run("replay", *ranks, "--device=cpu")
    assert (real.folder / "embedded.txt").read_text() == f"{SMALL}\n"


@pytest.mark.parametrize(
    ("backends", "measured"),
    [("cufft,tuned", 20_000), ("cufft,tuned,tuned_plain,tuned_measured,radix2,driver", 16_666)],
)
def test_of_many_shapes_the_costliest_are_measured_as_far_as_a_result_holds_them(real, backends, measured):
    names = [f"C2C/64/batch:{batch}/f32/fwd/out" for batch in range(1, 20_001)]
    cases = [{"name": name, "calls": 1, "gpu_seconds": seconds} for seconds, name in enumerate(names)]
    (real.folder / "app.json").write_text(json.dumps({"cases": cases}))
    real.program = real.folder / "lister"
    real.program.write_text(
        f'''#!/bin/sh
        case $* in *--benchmark_list_tests*) exec "{BUILD / "cufft_bench"}" "$@"; esac
        "{BUILD / "cufft_bench"}" "$@" --benchmark_list_tests > listed.txt
        exit 7'''
    )
    real.program.chmod(0o755)
    real.run("replay", "app.json", f"--backends={backends}", status=7)
    listed = {"/".join(line.split("/")[:6]) for line in (real.folder / "listed.txt").read_text().split()}
    assert listed == set(names[-measured:])


def test_the_summary_weighs_each_case_by_its_calls(real):
    def timed(problem, backend, microseconds):
        return row(problem, backend, microseconds, bytes_per_second=1e13 / microseconds, gflops=1, footprint_bytes=1e7)

    rows = [timed(SMALL, "cufft", 40), timed(SMALL, "tuned", 10), timed(IMAGE, "cufft", 20), timed(IMAGE, "tuned", 30)]
    rows.append(row(IMAGE, "vkfft", 1, status="wrong", reason="far off"))
    ceilings = {"launch_seconds": 1e-6, "l2_bytes": 1, "l2_bytes_per_second": 1e13, "copy_bytes_per_second": 1e12}
    context = {"device_name": "Card", "f32_flops_per_second": 1e15, **ceilings}
    (path := real.folder / "result.json").write_text(json.dumps({"context": context, "benchmarks": rows}))
    calls = {IMAGE: 50, SMALL: 100, "C2C/8/batch:1/f32/fwd/out": 1}
    lines = as_text(calls, load(path), recorded={SMALL: 200e-6, IMAGE: 30e-6}).splitlines()
    assert [" ".join(line.split()) for line in lines[1:]] == [
        f"{SMALL} 100 40 us tuned 10 us 4.00 3 ms",
        f"{IMAGE} 50 20 us cufft 20 us 1.00 -",
        "On Card, the program's 150 calls take 5 ms with cufft.",
        "That is 3.33 times the 1.5 ms that the ceilings allow.",
        "The best back end for each would take 2 ms, and save 3 ms (60%).",
        f"In the program, {SMALL} took 200 us a call, not 40 us.",
        "Left out, with no time on cufft: C2C/8/batch:1/f32/fwd/out: it was not measured",
        f"wrong: {IMAGE}/vkfft: far off",
    ]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"format": 2, "cases": []}, "format is 2"),
        ({"cases": []}, "no calls"),
        ({"cases": [{"name": SMALL, "calls": -1}]}, "negative"),
        ({"cases": [{"name": "C2C_sideways/64/batch:2/f32/fwd/out", "calls": 1}]}, "'sideways' is unknown"),
    ],
)
def test_a_bad_recording_is_named_and_the_old_result_stays(real, document, cause):
    (real.folder / "app.json").write_text(json.dumps(document))
    (real.folder / "result.json").write_text("old")
    assert cause in real.run("replay", "app.json", "--device=cpu", status=2)[1]
    assert (real.folder / "result.json").read_text() == "old"


def test_a_recording_is_not_overwritten(real):
    assert "would be overwritten" in real.run("replay", STORED, "-o", STORED, "--device=absent", status=2)[1]


def test_a_recording_of_format_1_is_a_suite():
    suite = load_suite(STORED)
    [sweep] = list_sweeps(replace(suite, program=BUILD / "cufft_bench"), "0")
    recorded = [case["name"] for case in json.loads(STORED.read_text())["cases"]]
    assert [name.removesuffix("/cufft") for name in sweep.names if name.endswith("/cufft")] == recorded


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"cases": [', "truncated"), ('{"format": 2}', "format is 2"), ('{"cases": [{"name": 1}]}', "not a recording")],
)
def test_cufft_bench_names_a_bad_recording(text, cause):
    command = [BUILD / "cufft_bench", "--cases=/dev/stdin", "--benchmark_list_tests"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert cause in done.stderr
