"""The program on a card. Nothing here asserts a speed."""

import re

import pytest
from bench_process import BUILD, ONE_PROBLEM, Bench, backend_of


def test_the_main_job_measures_three_back_ends_and_describes_the_card(gpu):
    context, rows = gpu.measure("--benchmark_filter=C2C/2048")
    assert [(backend_of(row), row["status"]) for row in rows] == [
        (backend, "ok") for backend in ("cufft", "radix2", "tuned")
    ] * 5
    assert all(1e-8 < row["rel_error"] < 1e-6 for row in rows)
    assert context["gpu_uuid"].startswith("GPU-")
    assert "libcufft" in context["cufft_library"]
    for ceiling in ("launch_seconds", "l2_bytes_per_second", "copy_bytes_per_second", "f64_flops_per_second"):
        assert context[ceiling] > 0
    # No card has more than 128 lanes in an SM.
    assert 0 < context["f32_flops_per_second"] < 1.1 * context["sm_count"] * 256 * context["sm_clock_mhz"] * 1e6


def test_a_case_too_large_for_the_card_is_skipped_and_later_ones_run(gpu):
    _, rows = gpu.measure("--sizes=2^40,1000,64", "--batches=1", "--backends=cufft,tuned")
    assert [row["status"] for row in rows] == ["out_of_memory"] * 2 + ["ok"] * 4


def test_a_build_for_another_card_says_how_to_rebuild(gpu):
    architecture = gpu.measure(*ONE_PROBLEM)[0]["compute_capability"].replace(".", "")
    if architecture == "75":
        pytest.skip("turing_bench was built for this card")
    done = Bench("turing_bench", "0", gpu.folder).run(*ONE_PROBLEM)
    assert done.returncode == 2
    assert f"rebuild with -DCMAKE_CUDA_ARCHITECTURES={architecture}" in done.stderr


def test_a_dead_context_leaves_the_finished_cases(gpu):
    context, rows = gpu.measure("--sizes=64,128", "--batches=1", "--backends=cufft,kills_context", status=1)
    assert context["complete"] is False
    assert [(backend_of(row), row["status"]) for row in rows] == [("cufft", "ok"), ("kills_context", "failed")]


def test_another_process_on_the_card_is_recorded_and_warned_of(gpu):
    with gpu.start(*ONE_PROBLEM, "--backends=cufft,hangs") as other:
        try:
            next(line for line in other.stdout if line.startswith("C2C/"))
            done = gpu.run(*ONE_PROBLEM, "--backends=cufft", f"--benchmark_out={gpu.out}")
        finally:
            other.kill()
    context, [row] = gpu.result()
    if "other_processes" not in row:
        pytest.skip("NVML does not list this card's processes")
    assert row["other_processes"] >= 1
    assert row["copy_ratio_unreliable"] is True
    assert context["shared_cases"] == 1
    assert "another process used the card" in done.stderr


def test_the_whole_cost_includes_transfers_and_the_module(gpu):
    _, [row] = gpu.measure("--sizes=1024", "--batches=1024", "--backends=driver", "--whole_cost")
    for key in ("first_plan_ms", "later_plan_ms", "first_execution_ms", "pageable_total_ms", "pinned_total_ms"):
        assert row[key] > 0
    assert 0 < row["module_load_ms"] < row["plan_ms"]


def test_a_users_ptx_is_timed_and_verified_like_ours(gpu):
    ours = (BUILD / "textbook.ptx").read_text()
    flags = ("--sizes=64,16x16", "--batches=2", "--backends=driver", "--ptx=mine.ptx")
    (gpu.folder / "mine.ptx").write_text(ours, encoding="utf-8-sig", newline="\r\n")
    assert [row["status"] for row in gpu.measure(*flags)[1]] == ["ok", "ok"]
    (gpu.folder / "mine.ptx").write_text(ours.replace("sub.f32", "add.f32"))
    assert [row["status"] for row in gpu.measure(*flags, status=1)[1]] == ["wrong", "wrong"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("ret;", "return;"), "mine.ptx: the PTX does not load.*line [0-9]+"),
        (("transpose_f32", "flip_f32"), "mine.ptx: it has no kernel transpose_f32"),
        (("butterfly_f32_param_4\n", "butterfly_f32_param_4, .param .u32 extra\n"), "butterfly_f32 has parameters"),
    ],
)
def test_a_users_ptx_that_cannot_serve_is_refused(gpu, change, cause):
    (gpu.folder / "mine.ptx").write_text((BUILD / "textbook.ptx").read_text().replace(*change))
    gpu.out.write_text("last night")
    done = gpu.run("--sizes=16x16", "--backends=driver", "--ptx=mine.ptx", f"--benchmark_out={gpu.out}")
    assert (done.returncode, gpu.out.read_text()) == (2, "last night")
    assert re.search(cause, done.stderr, re.DOTALL), done.stderr


def test_energy_over_time_is_a_power_that_a_card_can_draw(gpu):
    _, rows = gpu.measure("--sizes=1024", "--batches=32768", "--backends=tuned", "--placements=out,in", "--energy")
    if "joules_per_transform" not in rows[0]:
        pytest.skip("this card has no energy counter")
    for row in rows:
        assert 10 < row["joules_per_transform"] * 32768 / (row["real_time"] * 1e-6) < 1500
