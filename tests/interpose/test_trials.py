"""accelerate with no result: it gets kernels, tries them, and keeps its verdicts."""

import subprocess
import sys

import pytest
from workbench import client

ON_CUFFT = "for handle in [plan()] * 3: assert (run(handle), runner()) == (0, 'cufft')"
TAKEN_AT_ONCE = "assert (run(plan()), runner()) == (0, 'onetrip')"


@pytest.fixture
def compiled(bench):
    """Its first calls get their kernels at once."""
    bench.environment["ONETRIP_WAIT"] = "1"
    return bench


def after_a_first_run(bench, first, second):
    """What the second says. It finds the kernels, and no verdict."""
    bench.cache.mkdir()
    (bench.cache / "hold").touch()
    assert "took over 0 of" in bench.accelerate_alone(client(first))
    assert not list(bench.cache.glob("kernels-*"))
    (bench.cache / "hold").unlink()
    bench.wait_for_compiler()
    return bench.accelerate_alone(client(second))


def test_cufft_runs_the_calls_until_the_kernels_are_ready(bench):
    code = """
        open(hold := os.environ['ONETRIP_CACHE'] + '/hold', 'w').close()
        handle = plan()
        for _ in range(50):
            assert (run(handle), runner()) == (0, 'cufft')
        os.remove(hold)
        run_until_taken_over(handle)
        assert [seen(f'live_{name}', c_int) for name in ('allocations', 'events', 'plans')] == [0, 0, 1]
        try:
            raise SystemExit(f'a stray child: {os.waitpid(-1, os.WNOHANG)}')
        except ChildProcessError:
            pass
    """
    said = bench.accelerate_alone(client(code), CUDA_VISIBLE_DEVICES="GPU-7,3")
    assert said.startswith("onetrip took over 1 of ")
    assert "calls stayed on cuFFT: onetrip's kernels were still being compiled" in said
    assert (bench.cache / "kernels-64").read_text() == "for card GPU-7\n"


def test_a_short_run_waits_for_no_compiler_and_the_next_gains_at_any_batch(bench):
    first = "run(plan(32)), run(plan(64, C2C, 9)), run(plan()); assert seen('live_plans', c_int) == 1"
    assert "took over 20 of 20" in after_a_first_run(bench, first, "for n in range(2, 22): run(plan(64, C2C, n))")
    assert [path.name for path in bench.cache.glob("kernels-*")] == ["kernels-64"]


def test_varying_batches_get_the_kernels_of_the_next_buckets_too(bench):
    second = "for batch in (16, 99, 100, 127): run(plan(64, C2C, batch))"
    assert "took over 4 of 4" in after_a_first_run(bench, "run(plan(64, C2C, 33)), run(plan(64, C2C, 34))", second)


@pytest.mark.parametrize(("context", "second"), [(1, "cufft"), (2, "onetrip")])
def test_a_verdict_is_kept_unless_its_context_is_green(compiled, context, second):
    code = f"put('streams_are_green', {context}, c_int), run(plan()), print(runner())"
    assert compiled.run("accelerate", "--", *client(code))[0].split() == ["onetrip"]
    assert compiled.run("accelerate", "--", *client(code), STAND_IN_MILLISECONDS="0.3")[0].split() == [second]


def test_a_trial_outlasts_a_short_disturbance(compiled):
    compiled.accelerate_alone(client(f"put('disturbed_calls', 1 + 7 * 8, c_int); {TAKEN_AT_ONCE}"))


def test_a_verdict_is_kept_for_its_card_cufft_and_bucket_of_batch(compiled):
    def runners(*batches, **variables):
        code = f"for batch in {batches}: run(plan(64, C2C, batch)), print(runner())"
        return compiled.run("accelerate", "--", *client(code), **variables)[0].split()

    assert runners(4) == ["onetrip"]
    # Another trial would lose now.
    slower = {"STAND_IN_MILLISECONDS": "0.3"}
    assert runners(7, 8, 3, **slower) == ["onetrip", "cufft", "cufft"]
    assert runners(4, STAND_IN_MODEL="2", **slower) == runners(4, STAND_IN_VERSION="2", **slower) == ["cufft"]
    assert runners(8, 16) == ["cufft", "onetrip"]


@pytest.mark.parametrize(
    ("variable", "value", "reason"),
    [
        ("STAND_IN_MILLISECONDS", "0.245", "onetrip was no faster in its trial"),
        ("STAND_IN_HOST_MILLISECONDS", "0.5", "onetrip was no faster in its trial"),
        ("STAND_IN_RESULT", "1.001", "onetrip differed from cuFFT in its trial"),
        ("STAND_IN_PLAN_STATUS", "5", "onetrip could not plan it: the stand-in refuses"),
        ("STAND_IN_EXECUTE_STATUS", "4", "onetrip could not launch it: the stand-in refuses"),
        ("STAND_IN_WORKSPACE", "1e12", "the card has no memory to spare for onetrip"),
        ("ONETRIP_CACHE_MIB", "lots", "ONETRIP_CACHE_MIB is 'lots'"),
    ],
)
def test_what_fails_its_trial_stays_on_cufft(compiled, variable, value, reason):
    code = f"{ON_CUFFT}\nassert list(floats(B, 2)) == [1, 0] and seen('live_allocations', c_int) == 0"
    assert f"3 calls stayed on cuFFT: {reason}" in compiled.accelerate_alone(client(code), **{variable: value})


def test_the_margin_applies_to_a_stored_verdict(compiled):
    compiled.accelerate_alone(client(TAKEN_AT_ONCE))
    assert "no faster" in compiled.accelerate_alone(client(ON_CUFFT), "--margin=150%")


@pytest.mark.parametrize(
    ("hindrance", "end", "reason"),
    [
        ("put('free_bytes', 4000, c_size_t)", "put('free_bytes', 1 << 30, c_size_t)", "no memory to spare"),
        ("put('stream_is_busy', True)", "put('stream_is_busy', False)", "too busy for a trial"),
    ],
)
def test_a_trial_is_put_off_until_it_is_safe(compiled, hindrance, end, reason):
    code = f"handle = plan(); {hindrance}; run(handle); assert runner() == 'cufft'; {end}; run(handle)"
    said = compiled.accelerate_alone(client(code))
    assert "took over 1 of 2" in said
    assert reason in said


def test_a_program_that_only_captures_is_taken_over_in_its_second_run(bench):
    code = """
        for handle, directions in ((plan(), (FORWARD, INVERSE)), (computed_c2r([16], 2), (INVERSE,))):
            cufft.cufftSetStream(handle, CAPTURING)
            for direction in directions:
                run(handle, direction=direction)
    """
    second = code + "    assert (seen('calls_captured_on_cufft', c_int), seen('plan_stream')) == (0, CAPTURING.value)"
    assert "took over 3 of 3" in after_a_first_run(bench, code, second)


def test_a_trial_beside_a_capture_leaves_the_programs_work_area_alone(compiled):
    code = """
        cufft.cufftSetWorkArea(handle := plan(allocates=False), WORK)
        run(handle), cufft.cufftSetStream(handle, CAPTURING), run(handle, direction=INVERSE)
        assert seen('cufft_work_area') not in (None, WORK.value) and seen('plan_work_area') == WORK.value
        assert [seen(f'live_{name}', c_int) for name in ('allocations', 'streams', 'pools')] == [0, 0, 1]
    """
    assert "took over 2 of 2" in compiled.accelerate_alone(client(code))


@pytest.mark.parametrize("earlier_stream", ["None", "CAPTURING"])
def test_no_trial_beside_a_capture_uses_a_work_area_that_an_earlier_call_may_hold(compiled, earlier_stream):
    code = f"""
        cufft.cufftSetStream(handle := plan(), {earlier_stream}), run(handle)
        put('capture_id', 2, c_int)
        cufft.cufftSetStream(handle, CAPTURING), run(handle, direction=INVERSE)
    """
    assert "1 call stayed on cuFFT: it was captured with no verdict" in compiled.accelerate_alone(client(code))


def test_a_verdict_on_one_batch_does_not_spare_another_its_probe(bench):
    code = """
        for batch, runners in ((4, ['onetrip'] * 2), (5, ['cufft'] * 2), (6, ['cufft', 'onetrip'])):
            handle = computed_c2r([16], batch)
            assert [run(handle) or runner() for _ in runners] == runners, batch
    """
    said = after_a_first_run(bench, "run(handle := computed_c2r([16], 4)), run(handle)", code)
    assert "1 call stayed on cuFFT: cuFFT has its own rule" in said


def test_no_call_waits_for_another_threads_trial(bench):
    code = """
        import threading

        put('stream_is_busy', True)
        threads = [threading.Thread(target=lambda: (run(plan()), put('stream_is_busy', False))) for _ in range(2)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
    """
    assert "1 call stayed on cuFFT: another thread was" in after_a_first_run(bench, ON_CUFFT, code)


@pytest.mark.parametrize(("tables", "most_plans"), [("0", 32), ("1e7", 0)])
def test_plans_are_freed_with_those_of_cufft(compiled, tables, most_plans):
    code = f"""
        for batch in range(64, 128):
            run(handle := plan(64, C2C, batch))
            cufft.cufftDestroy(handle)
        assert seen('live_plans', c_int) <= {most_plans} and seen('pool_trims', c_int) > 0
    """
    assert "took over 64 of 64" in compiled.accelerate_alone(client(code), STAND_IN_TABLES=tables)


@pytest.mark.parametrize("variables", [{"ONETRIP_CACHE": "/dev/null/cache"}, {"ONETRIP_CACHE_MIB": "0"}])
def test_a_cache_that_takes_nothing_costs_only_time(bench, variables):
    said = bench.accelerate_alone(client("run_until_taken_over(plan())"), **variables)
    assert "took over 1 of" in said
    assert "could not be compiled into its cache" in said


def test_a_damaged_verdict_is_found_again(compiled):
    compiled.accelerate_alone(client(ON_CUFFT), STAND_IN_MILLISECONDS="0.3")
    for entry in compiled.cache.glob("*.onetrip"):
        entry.write_bytes(entry.read_bytes()[:-1] + b"?")
    compiled.accelerate_alone(client(TAKEN_AT_ONCE))


def test_the_summary_says_why_nothing_compiles(bench):
    code = """
        handle = plan()
        run(handle)
        while run(handle) == 0 and seen('live_plans', c_int) > 0:
            time.sleep(0.01)
    """
    assert "could not plan it: the stand-in refuses" in bench.accelerate_alone(client(code), STAND_IN_NVRTC="0")


def test_checking_needs_no_result(bench):
    assert "agree in 1 transform" in bench.accelerate_alone(client(ON_CUFFT), "--check")


def test_a_transform_or_a_family_can_be_excluded(compiled):
    code = """
        plane = many('cufftPlanMany', [4, 64], (None, 1, 1), (None, 1, 1), R2C, 2)
        handles = [plan(64, R2C), plane, plan(), plan(64, C2C, 20)]
        assert [run(handle) or runner() for handle in handles] == ['cufft'] * 3 + ['onetrip']
    """
    said = compiled.accelerate_alone(client(code), "--exclude=R2C", "--exclude=C2C/64/batch:2")
    assert "3 calls stayed on cuFFT: it is excluded" in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["accelerate"], "give your program after --"),
        (["accelerate", "python", "train.py"], "there is no result python; if that is your program, put -- before it"),
        (["accelerate", "--exclude=rfft", "--", "true"], "'rfft' is not the start of a transform's name"),
        (["accelerate", "--print-env", "--", "true"], "takes no command"),
        (["accelerate", "--print-env", "--check"], "needs --ledger"),
        (["accelerate", "--ledger=absent"], "cannot read the ledger absent: No such file"),
        (["record", "--print-env"], "needs --ledger"),
        (["record", "--print-env", "--ledger=/dev/null/calls"], "cannot write to the ledger"),
    ],
)
def test_bad_arguments_are_named(bench, arguments, cause):
    assert cause in bench.run(*arguments, status=2)[1]


def test_the_wrapper_imports_nothing_slow(bench):
    said = bench.accelerate_alone([sys.executable, "-c", "exit(7)"], status=7, PYTHONPROFILEIMPORTTIME="1")
    assert "typer" in said
    assert not {"pandas", "numpy"} & set(said.split())


def test_with_no_options_the_wrapper_needs_no_parser(bench):
    code = f"import fftlab.cli as c, pathlib; c.default_program = lambda: pathlib.Path('{bench.program}'); c.main()"
    command = [sys.executable, "-X", "importtime", "-c", code, "accelerate", "--", *client("run(plan()), exit(7)")]
    done = subprocess.run(command, env=bench.variables(), capture_output=True, text=True, check=False)
    assert done.returncode == 7
    assert "took over 0 of 1 call" in done.stderr
    assert "typer" not in done.stderr
