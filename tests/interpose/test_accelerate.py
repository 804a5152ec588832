import os
import subprocess

import pytest
from workbench import BUILD, LINKED_CALLS, client, row, wins

PLAIN = "C2C/64/batch:2/f32/fwd/out"


def test_only_verified_and_faster_cases_go_to_onetrip(bench):
    def case(length):
        return f"C2C/{length}/batch:2/f32/fwd/out"

    rows = [row(case(length), "cufft", 20) for length in range(2, 10)]
    rows += [
        row(case(2), "tuned", 10),
        row(case(3), "tuned_plain", 10),
        row(case(4), "tuned", 19.9),
        row(case(5), "tuned", 10, status="wrong"),
        row(case(5), "tuned_plain", 10),
        row(case(6), "tuned", 10, rel_error=None),
        row(case(7), "vkfft", 10),
        row(case(8), "tuned", 10, other_processes=1),
        row(case(10), "tuned", 10),
    ]
    code = """
        for length in range(2, 12):
            assert run(plan(length)) == 0
            assert runner() == ('onetrip' if length < 4 else 'cufft'), length
        assert (c_int * 3).in_dll(cufft, 'last_transform')[2] & 7 == 4
        for other in ({'direction': INVERSE}, {'target': A}):
            run(plan(2), **other)
            assert runner() == 'cufft'
    """
    assert bench.accelerate(rows, client(code)).splitlines() == [
        "onetrip took over 2 of 12 calls, in 2 transforms.",
        "  3 calls stayed on cuFFT: the result lacks the transform",
        "  2 calls stayed on cuFFT: the result has no time for onetrip",
        "  1 call stayed on cuFFT: another process shared the card in the replay; replay on an idle card",
        "  1 call stayed on cuFFT: onetrip failed or was wrong in the result",
        "  1 call stayed on cuFFT: the result did not verify onetrip",
        "  1 call stayed on cuFFT: the result has no time for cuFFT",
        "  1 call stayed on cuFFT: the result shows no sure gain",
    ]


def test_a_linked_program_is_taken_over(bench):
    assert "407 of 407 calls" in bench.accelerate(wins(*LINKED_CALLS), [BUILD / "linked_program"])


def test_onetrip_gets_the_strides_direction_stream_and_work_area(bench):
    code = """
        handle = many('cufftMakePlanMany', [16], ([16], 3, 1), ([16], 1, 16), C2C, 3)
        cufft.cufftSetStream(handle, CAPTURING)
        cufft.cufftSetWorkArea(handle, WORK)
        assert cufft.cufftExecC2C(handle, A, B, INVERSE) == 0
        assert (runner(), seen('last_direction', c_int)) == ('onetrip', INVERSE)
        assert (seen('last_stream'), seen('last_workspace')) == (CAPTURING.value, WORK.value)
        words = (c_longlong * 15).in_dll(cufft, 'last_transform')
        assert (words[2:5], words[12:15]) == ([16, 3, 1], [3, 1, 16])
    """
    rows = wins("C2C_interleaved_to_contiguous/16/batch:3/f32/inv/out")
    assert "1 of 1 call" in bench.accelerate(rows, client(code), STAND_IN_WORKSPACE="1024")


def test_a_graph_gets_ordinary_edges_and_nothing_from_a_green_context(bench):
    code = """
        ORDINARY_EDGES = 8
        c_int.in_dll(cufft, 'streams_are_green').value = 1
        assert (run(handle := plan()), runner()) == (0, 'onetrip')
        assert (c_int * 3).in_dll(cufft, 'last_transform')[2] == ORDINARY_EDGES
        cufft.cufftSetStream(handle, CAPTURING)
        assert (run(handle), runner()) == (0, 'cufft')
    """
    assert "1 call stayed on cuFFT: captured on another context's stream" in bench.accelerate(wins(PLAIN), client(code))


def test_a_work_area_that_is_too_small_is_not_used(bench):
    code = """
        cufft.cufftSetWorkArea(handle := plan(allocates=False), WORK)
        run(handle)
        assert runner() == 'onetrip' and seen('last_workspace') not in (None, WORK.value)
        assert seen('live_allocations', c_int) == 0

        # A graph has its own, for all its calls on a stream, and keeps it and the plan for as long as it lives.
        cufft.cufftSetStream(handle, CAPTURING)
        run(handle), run(handle)
        assert runner() == 'onetrip' and seen('last_workspace') not in (None, WORK.value)
        for lives in (True, False):
            put('graph_lives', lives)
            cufft.cufftDestroy(handle)
            assert [seen(f'live_{name}', c_int) for name in ('allocations', 'plans', 'streams')] == [lives] * 3
    """
    assert "3 of 3" in bench.accelerate(wins(PLAIN), client(code), STAND_IN_WORKSPACE="1025", STAND_IN_TABLES="1e7")


def test_a_call_in_doubt_gets_the_answer_of_cufft(bench):
    code = """
        def on_cufft(status, expected=0):
            assert (status, runner()) == (expected, 'cufft')

        on_cufft(run(handle := plan(), target=c_void_p(B.value + 4)), 4)
        on_cufft(run(handle, direction=0))
        on_cufft(cufft.cufftExecZ2Z(handle, A, B, FORWARD))
        on_cufft(run(plan(allocates=False)))
        cufft.cufftXtSetCallback(with_callback := plan(), A, 4, None)
        on_cufft(run(with_callback))
        cufft.cufftDestroy(destroyed := plan())
        on_cufft(run(destroyed))
        c_int.in_dll(cufft, 'context_id').value = 2
        on_cufft(run(handle))
    """
    assert "took over 0 of 6 calls" in bench.accelerate(wins(PLAIN), client(code))


@pytest.mark.parametrize(
    ("variable", "value", "reason"),
    [
        ("STAND_IN_MODEL", "2", "another model of card"),
        ("STAND_IN_PLAN_STATUS", "2", "the stand-in refuses"),
        ("STAND_IN_NVRTC", "0", "found no NVRTC"),
        ("STAND_IN_EXECUTE_STATUS", "1", "overlap"),
        ("STAND_IN_EXECUTE_STATUS", "4", "1 call stayed on cuFFT: onetrip could not launch it"),
        ("STAND_IN_WORKSPACE", "1e12", "no memory"),
    ],
)
def test_where_onetrip_cannot_run_cufft_does(bench, variable, value, reason):
    code = "assert (run(plan()), runner()) == (0, 'cufft')"
    assert reason in bench.accelerate(wins(PLAIN), client(code), **{variable: value})


@pytest.mark.parametrize("stream", ["None", "CAPTURING"])
def test_a_route_that_fails_halfway_does_not_spoil_data_in_place(bench, stream):
    code = f"""
        cufft.cufftSetStream(handle := plan(), {stream})
        floats(A, 2)[1] = 7
        assert (run(handle, A, A), runner(), floats(A, 2)[1]) == (0, 'cufft', 7)
        assert seen('live_allocations', c_int) == seen('live_streams', c_int) == 0
    """
    said = bench.accelerate(wins(PLAIN.replace("out", "in")), client(code), STAND_IN_EXECUTE_STATUS="4")
    assert "1 call stayed on cuFFT: onetrip could not launch it" in said


@pytest.mark.parametrize(
    "spread",
    [
        "cufftMpAttachComm(handle, 0, WORK)",
        "cufftXtSetDistribution(handle, 2, *[WORK] * 6)",
        "cufftXtSetSubformatDefault(handle, 2, 3)",
    ],
)
def test_a_plan_of_cufftmp_stays_there(bench, spread):
    code = f"""
        for expected in ('cufft', 'onetrip'):
            handle = create()
            if expected == 'cufft':
                assert cufft.{spread} == 0
            cufft.cufftMakePlan2d(handle, 4, 8, C2C, None)
            assert (cufft.cufftExecC2C(handle, A, B, FORWARD), runner()) == (0, expected)
    """
    said = bench.accelerate(wins("C2C_2D/4x8/batch:1/f32/fwd/out"), client(code))
    assert "1 call stayed on cuFFT: cuFFTMp spreads it over several processes" in said


@pytest.mark.parametrize(
    ("result", "status", "verdict"),
    [("1", 0, "0.0e+00 agrees"), ("1.5", 1, "5.0e-01 DIFFERS"), ("nan", 1, "inf DIFFERS")],
)
def test_checking_compares_and_leaves_the_result_of_cufft(bench, result, status, verdict):
    code = """
        handle = plan()
        for _ in range(40):
            run(handle), run(handle, B, B)
        assert ctypes.c_float.from_address(B.value).value == 1 and seen('live_allocations', c_int) == 0
    """
    cases = [PLAIN.replace("out", "in"), PLAIN]
    said = bench.accelerate(wins(*cases), client(code), "--check", status=status, STAND_IN_RESULT=result)
    assert [" ".join(line.split()) for line in said.splitlines()[1:3]] == [f"{case} 6 {verdict}" for case in cases]


@pytest.mark.parametrize(
    ("context", "command", "cause"),
    [
        ({"card": "NVIDIA H200"}, "true", "measured on NVIDIA H200, and this machine has Stand-in 1"),
        ({"device": "cpu"}, "true", "not from cufft_bench on a GPU"),
        ({}, "no-such-command", "command not found"),
    ],
)
def test_bad_input_is_named(bench, context, command, cause):
    bench.write_result(wins(PLAIN), **context)
    assert cause in bench.run("accelerate", "result.json", "--", command, status=2)[1]


def test_cufft_bench_refuses_to_time_an_accelerated_cufft():
    def run(*flags):
        environment = os.environ | {"LD_PRELOAD": str(BUILD / "libfftlab_accelerate.so")}
        command = [BUILD / "cufft_bench", "--sizes=64", "--batches=1", *flags]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    refused = run("--backends=cufft,tuned")
    assert refused.returncode == 2
    assert "cufft cannot be timed while libfftlab_accelerate.so is preloaded" in refused.stderr
    assert run("--device=cpu").returncode == 0
