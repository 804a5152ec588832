"""How `fftlab pipelines` times and checks, on the CPU."""

import types

import pytest

torch = pytest.importorskip("torch")

from fftlab.pipelines import in_torch  # noqa: E402
from fftlab.pipelines.catalogue import Pipeline  # noqa: E402
from fftlab.pipelines.measure import measure  # noqa: E402


def row_of(function, backward=False):
    pipeline = Pipeline(function, lambda: (torch.randn(6, 32), torch.randn(32)), backward)
    [row] = measure("own", pipeline, ["torch"], types.SimpleNamespace(release=list, out_of_memory=MemoryError))
    return row


@pytest.mark.parametrize(("backward", "reals"), [(False, 6 + 1 + 6), (True, 2 * (6 + 1 + 6))])
def test_a_row_has_the_error_and_all_that_is_moved(backward, reals):
    row = row_of(in_torch.envelope, backward)
    assert row["name"] == "Pipeline_own/32/batch:6/f32/fwd/out/torch/manual_time"
    assert (row["status"], row["footprint_bytes"]) == ("ok", 4 * 32 * reals)
    assert 1e-8 < row["rel_error"] < 1e-6


def test_a_wrong_gradient_gets_no_time():
    def wrong_in_f32(signals, step):
        return in_torch.envelope(signals, step + (step - step.detach()) * (step.dtype == torch.float32))

    assert row_of(wrong_in_f32)["status"] == "ok"
    row = row_of(wrong_in_f32, backward=True)
    assert (row["status"], row["real_time"]) == ("wrong", 0)
