import json
import os
import signal
import subprocess
import sys
import time

import pytest
from workbench import BUILD, HERE, LINKED_CALLS, calls_of, client

PLAIN = "C2C/64/batch:2/f32/fwd/out"

# The arguments of cufft_client.many, and the name that they must get.
XT, MANY = "'cufftXtMakePlanMany'", "'cufftMakePlanMany'"
PLANS = {
    f"{XT}, [400], (None, 1, 1), (None, 1, 1), (R_32F, C_32F, C_32F), 7": "R2C/400/batch:7/f32/fwd/out",
    f"{XT}, [400], ([400], 1, 400), ([400], 1, 201), (R_32F, C_32F, C_32F), 8": "R2C/400/batch:8/f32/fwd/out",
    f"{XT}, [400], ([400], 1, 160), ([400], 1, 201), (R_32F, C_32F, C_32F), 9": (
        "R2C_stride1_dist160/400/batch:9/f32/fwd/out"
    ),
    f"{XT}, [256, 256], ([256, 256], 32, 1), ([256, 129], 1, 33024), (R_32F, C_32F, C_32F), 32": (
        "R2C_2D_interleaved_to_contiguous/256x256/batch:32/f32/fwd/out"
    ),
    f"{XT}, [64], (None, 1, 1), (None, 1, 1), (C_16F, R_16F, C_16F), 2": "C2R/64/batch:2/f16/inv/out",
    f"{XT}, [64], (None, 1, 1), (None, 1, 1), (C_16BF, C_16BF, C_16BF), 2": "C2C/64/batch:2/bf16/fwd/out",
    f"{MANY}, [64], ([64], 1, 0), ([64], 1, 0), Z2Z, 1": "C2C/64/batch:1/f64/fwd/out",
    f"{MANY}, [10, 20], ([10, 24], 1, 240), ([10, 24], 1, 240), C2C, 3": "C2C_2D_pitch24/10x20/batch:3/f32/fwd/out",
    "'cufftPlanMany', [4, 5, 6], ([4, 7, 8], 2, 999), ([4, 7, 8], 2, 999), C2C, 3": (
        "C2C_3D_stride2_dist999_pitch8_height7/4x5x6/batch:3/f32/fwd/out"
    ),
    "'cufftMakePlanMany64', [2**32], (None, 1, 1), (None, 1, 1), Z2D, 1": "C2R/4294967296/batch:1/f64/inv/out",
}


def test_a_linked_program_with_threads_has_its_names_counts_and_times(bench):
    out, table = bench.run("record", "-o", "app.json", "--", BUILD / "linked_program")
    recording = bench.recording()
    assert out == "done\n"
    assert calls_of(recording["cases"]) == LINKED_CALLS
    assert recording["complete"]
    assert [case["gpu_seconds"] for case in recording["cases"]] == [0.1, 0.001, 0.00025, 0.00025, 0.00025]
    assert sum(case["plans"] for case in recording["cases"]) == 7
    assert table.splitlines()[1].split()[:7] == [
        "C2C/1000/batch:64/f32/fwd/out",
        "400",
        "250",
        "us",
        "100",
        "ms",
        "98%",
    ]


def test_each_way_to_plan_gets_the_plainest_name(bench):
    recording, _ = bench.record(client("\n".join(f"run(many({arguments}))" for arguments in PLANS)))
    assert calls_of(recording["cases"]) == dict.fromkeys(PLANS.values(), 1)


def test_the_guru_plans_of_libcufftw_get_their_names(bench):
    code = """
        run(guru([(64, 1, 1)], (2, 64, 64), [C_32F] * 3))
        run(guru([(4, 48, 32), (6, 8, 4), (7, 1, 1)], (3, 192, 128), (R_32F, C_32F, C_32F)))
        run(guru([(10, 72, 72), (20, 3, 3)], (3, 1, 1), [C_32F] * 3))
        run(guru([(4, 1, 8), (8, 4, 1)], (1, 32, 32), [C_32F] * 3))
        run(many('cufftPlanMany', [4, 6, 7], ([4, 6, 8], 1, 192), ([4, 8, 4], 1, 128), R2C, 3))
        run(many('cufftPlanMany', [10, 20], ([10, 24], 3, 1), ([10, 24], 3, 1), C2C, 3))
    """
    recording, _ = bench.record(client(code))
    calls = calls_of(recording["cases"])
    assert (calls.pop(PLAIN), list(calls.values())) == (1, [2, 2])
    [transposed] = recording["not_replayable"]
    assert (transposed["name"], "strides" in transposed["reason"]) == ("C2C_2D/4x8/batch:1/f32/fwd/out", True)


def test_calls_through_a_plan_with_embeddings_are_counted_apart(bench):
    code = """
        spelled = many('cufftPlanMany', [64], ([64], 1, 64), ([64], 1, 64), C2C, 2)
        for handle in (spelled, plan(), spelled):
            run(handle)
    """
    [case] = bench.record(client(code))[0]["cases"]
    assert (case["name"], case["calls"], case["embedded_calls"]) == (PLAIN, 3, 2)


def test_an_execution_gives_direction_and_placement(bench):
    code = """
        handle = create()
        cufft.cufftMakePlan2d(handle, 4, 8, Z2Z, None)
        cufft.cufftExecZ2Z(handle, A, A, INVERSE)
        cufft.cufftExecZ2Z(handle, A, B, FORWARD)
        cufft.cufftDestroy(handle)
        cufft.cufftMakePlan3d(handle, 2, 4, 8, D2Z, None)
        cufft.cufftExecD2Z(handle, A, B)
        cufft.cufftExecC2R(many('cufftPlanMany', [64], ([33], 1, 33), ([66], 1, 66), C2R, 5), A, A)
    """
    assert set(calls_of(bench.record(client(code))[0]["cases"])) == {
        "C2C_2D/4x8/batch:1/f64/inv/in",
        "C2C_2D/4x8/batch:1/f64/fwd/out",
        "R2C_3D/2x4x8/batch:1/f64/fwd/out",
        "C2R/64/batch:5/f32/inv/in",
    }


def test_what_cannot_be_replayed_is_listed_and_what_failed_is_not(bench):
    code = """
        handle = plan()
        cufft.cufftXtSetCallback(handle, A, 0, None)
        run(handle), run(handle)
        cufft.cufftXtClearCallback(handle, 0)
        run(handle)
        assert run(handle, target=c_void_p(B.value + 4)) == 4
        assert run(c_int(999)) == 1
        assert cufft.cufftMakePlan1d(create(), 13, C2C, 1, None) == 8
        cufft.cufftXtSetGPUs(handle := create(), 2, A)
        cufft.cufftMakePlan1d(handle, 128, C2C, 1, WORK)
        cufft.cufftXtExecDescriptor(handle, A, A, FORWARD)
        run(many('cufftPlanMany', [32], ([32], 1, 0), ([32], 1, 32), C2C, 2))
        plan(256)
    """
    recording, table = bench.record(client(code))
    assert calls_of(recording["cases"]) == {PLAIN: 1}
    assert {case["reason"]: case["calls"] for case in recording["not_replayable"]} == {
        "it has a callback": 2,
        "it runs on several GPUs": 1,
        "a stride, distance or embedding is not positive": 1,
    }
    assert calls_of(recording["never_executed"]) == {"C2C/256/batch:2/f32/fwd/out": 0}
    assert "cannot be replayed: it has a callback" in table


def test_a_captured_call_is_marked_and_not_timed(bench):
    recording, table = bench.record(client("run(h := plan()); cufft.cufftSetStream(h, CAPTURING); run(h); run(h)"))
    [case] = recording["cases"]
    assert (case["calls"], case["captured_calls"], case["gpu_seconds"]) == (3, 2, 0.00025)
    assert "2 captured into a graph" in table


def test_the_hosts_time_is_left_out_of_a_first_call(bench):
    code = """
        ctypes.c_double.in_dll(cufft, 'host_milliseconds').value = 1
        for length in range(20, 29):
            run(plan(length))
            assert cufft.cuStreamSynchronize(None) == 0
    """
    times = sorted(case["seconds_per_call"] for case in bench.record(client(code))[0]["cases"])
    # A busy machine may outlast a gate now and then.
    assert times[:5] == [0.00025] * 5


def test_a_first_call_that_waits_for_its_stream_returns(bench):
    recording, _ = bench.record(client("ctypes.c_bool.in_dll(cufft, 'waits_for_stream').value = True; run(plan())"))
    assert calls_of(recording["cases"]) == {PLAIN: 1}


def test_events_are_not_touched_after_a_reset(bench):
    recording, _ = bench.record(client("run(plan()); c_int.in_dll(cufft, 'context_id').value = 2; run(plan())"))
    assert calls_of(recording["cases"]) == {PLAIN: 2}


def test_ranks_and_forked_children_add_up(bench):
    code = """
        run(handle := plan())
        if os.fork() == 0:
            run(handle), run(plan(128))
        else:
            os.wait(), run(plan(256))
    """
    recording, _ = bench.record(["sh", "-c", '"$@" & "$@" & "$@"; wait', "ranks", *client(code)])
    others = {"C2C/128/batch:2/f32/fwd/out": 3, "C2C/256/batch:2/f32/fwd/out": 3}
    assert calls_of(recording["cases"]) == {PLAIN: 6, **others}


def test_memory_does_not_grow_with_calls_or_plans(bench):
    code = """
        def resident_pages_after(rounds):
            for _ in range(rounds):
                handle = plan()
                for _ in range(10):
                    run(handle)
                cufft.cufftDestroy(handle)
            _, resident, of_files, *_ = map(int, open('/proc/self/statm').read().split())
            return resident - of_files

        before = resident_pages_after(100)
        assert resident_pages_after(10_000) - before < 25
        assert seen('live_events', c_int) <= 40
    """
    assert calls_of(bench.record(client(code))[0]["cases"]) == {PLAIN: 101_000}


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGKILL])
def test_a_crash_loses_no_call(bench, number):
    code = f"h = plan(); [run(h) for _ in range(50)]; os.kill(os.getpid(), {number})"
    recording, _ = bench.record(client(code), status=128 + number)
    assert calls_of(recording["cases"]) == {PLAIN: 50}
    assert not recording["complete"]


@pytest.mark.parametrize(
    ("kill", "number", "status"), [(os.kill, signal.SIGTERM, 143), (os.killpg, signal.SIGKILL, -9)]
)
def test_a_recording_outlives_fftlab(bench, kill, number, status):
    process = bench.start("record", "--", *client("import time; run(plan()); time.sleep(60)"), TMPDIR=bench.folder)
    while process.poll() is None and not (bench.folder / "app.json").exists():
        time.sleep(0.05)
    kill(process.pid, number)
    process.communicate(timeout=30)
    assert process.returncode == status
    assert calls_of(bench.recording()["cases"]) == {PLAIN: 1}


def test_without_a_call_it_names_the_likely_causes(bench):
    code = "import ctypes, sys; assert not hasattr(ctypes.CDLL(None), 'cufftPlan1d'); sys.exit(7)"
    recording, said = bench.record([sys.executable, "-c", code], status=7)
    assert recording["cases"] == []
    assert "statically" in said


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("raise SystemExit(3)", 3),
        ("plan()", 0),
        ("import time; run(plan(128)); time.sleep(0.7); os.abort()", 128 + signal.SIGABRT),
    ],
)
def test_a_failed_run_leaves_a_good_recording_as_it_was(bench, code, status):
    good, _ = bench.record(client("run(plan())"))
    after, said = bench.record(client(code), status=status)
    assert (after, "app.json stays as it was" in said) == (good, True)
    beside = bench.folder / "app.json.partial"
    if "run" in code:
        assert calls_of(json.loads(beside.read_text())["cases"]) == {"C2C/128/batch:2/f32/fwd/out": 1}
        assert calls_of(bench.record(client("run(h := plan()); run(h)"))[0]["cases"]) == {PLAIN: 2}
    assert not beside.exists()


def test_a_partial_recording_gives_way_to_another_but_not_to_an_empty_one(bench):
    bench.record(client("run(plan(128)); raise SystemExit(1)"), status=1)
    bench.record(client("run(plan()); raise SystemExit(1)"), status=1)
    assert calls_of(bench.record(["false"], status=1)[0]["cases"]) == {PLAIN: 1}


def test_bad_input_runs_nothing_and_keeps_the_old_recording(bench):
    (bench.folder / "app.json").write_text("{}")
    assert "no-such-command: command not found" in bench.run("record", "--", "no-such-command", status=2)[1]
    assert "cannot write" in bench.run("record", "-o", "absent/app.json", "--", "touch", "ran", status=2)[1]
    assert "do not nest" in bench.run("record", "--", "touch", "ran", status=2, FFTLAB_LEDGER="outer")[1]
    assert bench.recording() == {}
    assert not (bench.folder / "ran").exists()


def test_a_recording_has_the_keys_of_its_format_and_no_others(bench):
    recording, _ = bench.record(client("run(plan())"))
    stored = json.loads((HERE / "format_1/app.json").read_text())
    assert (recording["format"], recording.keys()) == (1, stored.keys())
    assert recording["cases"][0].keys() == {*stored["cases"][0], "embedded_calls"}


@pytest.mark.parametrize("name", ["libfftlab_record.so", "libfftlab_accelerate.so"])
def test_a_preloaded_library_brings_nothing_else_into_a_program(name):
    def listing(*command):
        return subprocess.run([*command, BUILD / name], capture_output=True, text=True, check=True).stdout

    exported = listing("nm", "--dynamic", "--defined-only").split()[2::3]
    assert [symbol for symbol in exported if not symbol.lstrip("_").startswith("cufft")] == ["dlsym"]
    assert not {"libstdc++", "libfmt", "libonetrip"} & {word.split(".")[0] for word in listing("ldd").split()}
