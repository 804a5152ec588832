"""Interrupts, and result files that cannot be written."""

import os
import resource
import signal

import pytest
from bench_process import ONE_PROBLEM, backend_of, strict_json


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_keeps_the_finished_cases_even_while_one_hangs(faulty, interrupt):
    flags = (*ONE_PROBLEM, "--backends=fftw,hangs", f"--benchmark_out={faulty.out}")
    # Under nohup, the tests would hand down an ignored SIGHUP.
    with faulty.start(*flags, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as process:
        next(line for line in process.stdout if line.startswith("C2C/"))
        process.send_signal(interrupt)
        assert process.wait(timeout=30) == 128 + interrupt
    context, rows = faulty.result()
    assert context["complete"] is False
    assert [(backend_of(row), row["status"]) for row in rows] == [("fftw", "ok")]


@pytest.mark.parametrize("path", ["absent/result.json", ".", "/proc/result.json"])
def test_a_path_that_cannot_be_written_is_refused_before_measuring(faulty, path):
    done = faulty.run(*ONE_PROBLEM, "--backends=hangs", f"--benchmark_out={path}")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"cannot write {path}" in done.stderr


def test_a_full_disk_fails_the_run(bench):
    done = bench.run(*ONE_PROBLEM, "--benchmark_out=/dev/full")
    assert done.returncode == 1
    assert "No space left on device" in done.stderr


def test_a_write_that_stops_half_way_leaves_the_old_file(bench):
    bench.out.write_text("last night")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    done = bench.run(*ONE_PROBLEM, f"--benchmark_out={bench.out}", preexec_fn=limit_file_size)
    assert done.returncode == 1
    assert bench.out.read_text() == "last night"
    assert list(bench.folder.iterdir()) == [bench.out]


def test_a_closed_pipe_does_not_cost_the_result_file(bench):
    reader, writer = os.pipe()
    os.close(reader)
    bench.run(*ONE_PROBLEM, f"--benchmark_out={bench.out}", stdout=writer)
    os.close(writer)
    assert bench.result()[0]["complete"] is True


def test_standard_output_can_be_the_result_file(bench):
    done = bench.run(*ONE_PROBLEM, "--benchmark_out=/dev/stdout")
    assert len(strict_json(done.stdout[done.stdout.index("{") :])["benchmarks"]) == 2


def test_a_link_stays_a_link(bench):
    link = bench.folder / "latest.json"
    link.symlink_to(bench.out.name)
    bench.run(*ONE_PROBLEM, f"--benchmark_out={link}")
    assert link.is_symlink()
    assert len(bench.result()[1]) == 2
