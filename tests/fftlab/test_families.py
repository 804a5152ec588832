"""Every family, as the real program names and measures it."""

import subprocess

from fftlab.case_name import split_name
from fftlab.families import WORKLOAD
from fftlab.nightly.history import History, Night
from fftlab.result import load
from fftlab.series import filled_series

FAMILIES = ["C2C", "R2C", "C2R", "Convolve", "Spectrogram", "Filter2D", "Poisson2D", "Shift2D"]


def test_the_bytes_of_a_name_are_those_that_the_program_fills_a_batch_with(build):
    flags = ["--sizes=6,1001,9x10,33x33,4x5x7,8x8x8", "--bytes=1MiB", "--precisions=f16,f32,f64", "--placements=out,in"]
    flags += ["--layouts=contiguous,pitched,interleaved", f"--families={','.join(FAMILIES)}", "--benchmark_list_tests"]
    names = subprocess.run([build / "cufft_bench", *flags], capture_output=True, text=True, check=True).stdout.split()
    cases = [split_name(name.removesuffix("/manual_time")) for name in names]
    assert {"C2R_3D_pitched", "R2C_interleaved", *FAMILIES} <= {case["family"] for case in cases}
    assert [case["batch"] for case in cases] == [2**20 * case["batch"] // case["input_bytes"] for case in cases]


def test_every_family_goes_through_a_night_a_comparison_and_a_report(tmp_path, fftlab, build):
    (tmp_path / "suite.toml").write_text(f"""
        program = "{build}/cufft_bench"
        devices = "cpu"
        runs = 1
        [[sweep]]
        families = {FAMILIES}
        sizes = [8, 16, "4x4..8x8"]
        bytes = "4KiB"
        layouts = ["contiguous", "interleaved"]
        min_time = "3x"
        [[sweep]]
        sizes = "2x2x2"
        batches = 1
        precisions = ["f16", "f64"]
        whole_cost = true
        min_time = "3x"
    """)
    assert fftlab("nightly", "suite.toml", "--history", "history")[0] == 0
    ((night,),) = History(tmp_path / "history").gpus_with_nights().values()
    families = {name.split("/")[0] for name in Night.read(night).seconds}
    assert {"C2C_3D", "C2R_2D_interleaved", *FAMILIES} <= families

    cases = load(night / "runs/001.json.gz").cases
    assert cases.loc[cases["first_plan_ms"] > 0, "precision"].unique().tolist() == ["f64"]
    for _, workload in cases[cases["family"] != "C2C_3D"].groupby(WORKLOAD):
        assert filled_series(workload).title == "4 KiB of input"
    status, printed, _ = fftlab("compare", night / "runs", night / "runs")
    assert (status, f"{cases['seconds'].count()} unchanged" in printed) == (0, True)
    printed = fftlab("report", night / "runs", night / "runs/001.json.gz")[1]
    assert all(f"\n{family} f" in printed for family in families)


def test_a_suite_of_listed_cases_axes_and_layouts_goes_through_every_command(tmp_path, fftlab, build):
    (tmp_path / "mine.txt").write_text("r2c_stride1_dist160/400/batch:9/f32/fwd/out\nC2C/8/batch:1/bf16/fwd/out\n")
    (tmp_path / "suite.toml").write_text(f"""
        program = "{build}/cufft_bench"
        devices = "cpu"
        runs = 1
        [[sweep]]
        cases = "mine.txt"
        backends = "fftw"
        min_time = "3x"
        [[sweep]]
        sizes = "4x6x5"
        axes = [0, 1]
        layouts = "pitch9_to_contiguous"
        batches = 2
        backends = "fftw"
        min_time = "3x"
    """)
    assert fftlab("nightly", "suite.toml", "--history", "history")[0] == 0
    (result,) = tmp_path.glob("history/*/*/runs/001.json.gz")
    frames, half, axes = load(result).cases.to_dict("records")
    assert (frames["input_bytes"], half["precision"]) == (4 * (8 * 160 + 400), "bf16")
    assert axes["family"].startswith("C2C_2D_axes0_1_")
    assert "PASS: 1 skipped, 2 unchanged" in fftlab("compare", result, result)[1]
    assert fftlab("report", result)[1].count("has a time for 2 cases") == 1
