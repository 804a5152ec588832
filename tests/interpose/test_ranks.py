"""Many ranks, with and without a wrapper."""

from workbench import BUILD, LINKED_CALLS, calls_of, client, wins

# All start at once, and end together.
IN_MPI = """
mpi, WORLD = ctypes.CDLL('libmpich.so.12'), 0x44000000
assert mpi.MPI_Init(None, None) == mpi.MPI_Comm_rank(WORLD, byref(rank := c_int())) == mpi.MPI_Barrier(WORLD) == 0
{}
assert mpi.MPI_Finalize() == 0
"""


def test_mpi_ranks_compile_once_between_them_and_all_gain(bench, mpiexec, monkeypatch):
    code = """
handle, hold = plan(64, C2C, 4 + rank.value), os.environ['ONETRIP_CACHE'] + '/hold'
run(handle), run(handle), mpi.MPI_Barrier(WORLD)
if rank.value == 0:
    os.remove(hold)
run_until_taken_over(handle)
"""
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    bench.cache.mkdir()
    (bench.cache / "hold").touch()
    exports, _ = bench.run("accelerate", "--print-env", "--ledger=calls")
    bench.run_exported(exports, [*mpiexec, *client(IN_MPI.format(code))])
    assert (bench.cache / "kernels-64").read_text() == "for card 0\n"
    said = bench.run("accelerate", "--ledger=calls")[0].splitlines()
    assert said[0].startswith("onetrip took over 3 of")
    assert said[-1] == "That counts all 3 ranks."


def test_ranks_record_into_one_folder_without_python(bench, mpiexec):
    exports, _ = bench.run("record", "--print-env", "--ledger=calls")
    bench.run_exported(exports, [*mpiexec, BUILD / "linked_program"])
    assert "That counts all 3 ranks." in bench.run("record", "--ledger=calls", "-o", "app.json")[1]
    assert calls_of(bench.recording()["cases"]) == {name: 3 * calls for name, calls in LINKED_CALLS.items()}
    assert bench.recording()["complete"]


def test_a_rank_that_lacks_the_ledger_still_gains_and_is_named(bench, mpiexec):
    elsewhere = '[ "$PMI_RANK" = 1 ] || export FFTLAB_LEDGER=/absent; exec "$@"'
    command = [*mpiexec, "sh", "-c", elsewhere, "rank", *client("assert (run(plan()), runner()) == (0, 'onetrip')")]
    said = bench.accelerate_alone(command, ONETRIP_WAIT="1")
    assert "took over 1 of 1 call" in said
    assert "That counts 1 of 3 ranks, and lacks 0 and 2." in said


def test_slurms_steps_are_told_apart_and_a_crash_is_noted(bench):
    exports, _ = bench.run("record", "--print-env", "--ledger=calls")
    for step, rank, end in [(0, 0, "exit"), (1, 3, "os._exit")]:
        slurm = {"JOB_ID": 7, "STEP_ID": step, "PROCID": rank, "STEP_NUM_TASKS": 4}
        variables = {f"SLURM_{name}": str(value) for name, value in slurm.items()}
        bench.run_exported(exports, client(f"run(plan()), {end}(0)"), **variables)
    _, said = bench.run("record", "--ledger=calls")
    assert "1 of 4 ranks of job step 7.0, and lacks 1-3." in said
    assert "1 of 4 ranks of job step 7.1, and lacks 0-2." in said
    assert "1 of the processes still run, or crashed" in said
    assert (bench.recording()["complete"], bench.recording()["lacking_ranks"]) == (False, 6)


def test_a_module_files_lines_need_no_ledger_and_can_be_applied_twice(bench):
    bench.program = BUILD / "cufft_bench"
    exports, _ = bench.run("accelerate", "--print-env", "--exclude=R2C")
    code = "assert [run(plan(64, kind)) or runner() for kind in (C2C, R2C)] == ['onetrip', 'cufft']"
    bench.run_exported(exports, client(code), ONETRIP_WAIT="1")
    again, _ = bench.run(
        "accelerate", "--print-env", FFTLAB_EXCLUDE="R2C", LD_PRELOAD=BUILD / "libfftlab_accelerate.so"
    )
    assert again == exports.replace("=R2C", "=''")


def test_a_results_verdicts_travel_in_the_ledger(bench):
    bench.write_result(wins("C2C/64/batch:2/f32/fwd/out"))
    exports, _ = bench.run("accelerate", "result.json", "--print-env", "--ledger=calls")
    bench.run_exported(exports, client("run(plan()), run(plan(64, C2C, 3))"))
    (bench.folder / "calls/choice").unlink()
    bench.run_exported(exports, client("run(plan())"))
    said, _ = bench.run("accelerate", "--ledger=calls")
    assert "took over 1 of 3" in said
    assert "the result lacks the transform" in said
    assert "the result's verdicts cannot be read" in said
