import json

import pytest
from made_up import errored, sampled, timed, write_result


@pytest.fixture
def versus(tmp_path, fftlab):
    def run(rows, *flags, **context):
        write_result(tmp_path / "result.json", rows, **context)
        return fftlab("versus", "result.json", "--backend", "my-fft", *flags)

    return run


def pair(ratio, size=2048, reference="cufft", row=sampled):
    return [row(1000, size=size, backend=reference), row(1000 * ratio, size=size, backend="my-fft")]


@pytest.mark.parametrize(
    ("ratio", "flags", "status", "summary"),
    [
        (1.08, ["--threshold", "10%"], 0, "PASS: 1 unchanged"),
        (1.08, [], 1, "FAIL: 1 regressed"),
        (0.5, [], 0, "PASS: 1 improved"),
    ],
)
def test_the_threshold_gates_the_ratio_of_the_two_times(versus, ratio, flags, status, summary):
    outcome, printed, _ = versus([*pair(ratio), sampled(1, backend="tuned")], *flags)
    assert (outcome, printed.splitlines()[:2]) == (status, ["my-fft against cufft, in result.json", summary])


def test_without_samples_only_a_loss_is_inconclusive(versus):
    assert versus(pair(1.2, row=timed))[0] == 3
    assert versus(pair(0.8, row=timed))[0] == 0


def test_the_reference_is_fftw_on_the_cpu_or_the_one_named(versus):
    assert versus(pair(2, reference="fftw"), device="cpu")[0] == 1
    assert versus([*pair(2), sampled(2000, backend="tuned")], "--reference", "Tuned")[0] == 0


def test_a_declined_problem_counts_only_on_request(versus):
    rows = [*pair(1), sampled(5, size=100), errored("unsupported", size=100, backend="my-fft"), sampled(5, size=7)]
    status, printed, _ = versus(rows)
    assert status == 0
    assert "my-fft does not offer 2 problems" in printed
    assert "FAIL: 2 missing" in versus(rows, "--require-all")[1]
    assert "FAIL: 1 missing" in versus(rows, complete=False)[1]


@pytest.mark.parametrize(("status", "verdict"), [("wrong", "failed"), ("out_of_memory", "missing")])
def test_a_fault_fails(versus, status, verdict):
    outcome, printed, _ = versus([*pair(1), sampled(5, size=8), errored(status, size=8, backend="my-fft")])
    assert (outcome, printed.splitlines()[1]) == (1, f"FAIL: 1 {verdict}, 1 unchanged")


def test_a_reference_that_failed_or_was_throttled_is_a_warning(versus):
    slowed = timed(1000, size=4, extra={"throttling": "power"})
    rows = [*pair(1), errored("wrong", size=8), sampled(5, size=8, backend="my-fft"), slowed]
    status, printed, _ = versus(rows)
    assert status == 0
    assert "cufft itself failed on 1 problem" in printed
    assert "1 case of cufft: throttled" in printed


def test_a_folder_is_several_runs(tmp_path, fftlab):
    (tmp_path / "runs").mkdir()
    for number in range(3):
        write_result(tmp_path / f"runs/{number}.json", pair(1.25, row=timed))
    assert fftlab("versus", "runs", "--backend=my-fft", "--json=verdict.json")[0] == 1
    [case] = json.loads((tmp_path / "verdict.json").read_text())["cases"]
    assert (case["name"], case["new_runs"]) == ("C2C/2048/batch:1/f32/fwd/out/my-fft", 3)
    assert case["ratio"] == pytest.approx(1.25)


@pytest.mark.parametrize(
    ("rows", "flags", "cause"),
    [
        ([timed(), timed(backend="tuned")], [], 'no case ran on the back end "my-fft"; it has cufft and tuned'),
        (pair(1), ["--reference=my-fft"], "name two back ends"),
        ([timed(), errored("unsupported", backend="my-fft")], [], "no problem has a time on both"),
        (pair(1), ["--threshold=10"], "not a percentage"),
        (pair(1), ["--json=result.json"], "would be overwritten"),
    ],
)
def test_what_cannot_be_judged_is_exit_2(versus, rows, flags, cause):
    status, _, complaint = versus(rows, *flags)
    assert status == 2
    assert cause in complaint
