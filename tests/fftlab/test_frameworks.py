import json
import types

import numpy as np
import pytest

from fftlab.frameworks.arrays import NumPyArrays
from fftlab.frameworks.call import call_of
from fftlab.frameworks.measure import measure

CASES = """
C2C/16/batch:3/f64/inv/out
R2C_stride1_dist6/20/batch:4/f32/fwd/out
C2R_2D_axes0_1_pitched/4x7x3/batch:2/f32/inv/out
R2C_3D/2x3x4/batch:2/f32/fwd/out
C2C/16/batch:3/f32/fwd/in
"""
SHARED_KEYS = ["family", "layout", "shape", "axes", "batch", "precision", "direction", "placement", "input_bytes"]


@pytest.fixture
def frameworks(fftlab, build):
    return lambda *arguments: fftlab("frameworks", "-o", "out.json", "--program", build / "cufft_bench", *arguments)


def test_a_result_is_read_by_the_other_commands(frameworks, fftlab, tmp_path):
    (tmp_path / "cases.txt").write_text(CASES)
    assert frameworks("--backends=numpy", "--", "--cases=cases.txt")[0] == 0
    rows = json.loads((tmp_path / "out.json").read_text())["benchmarks"]
    assert [row["status"] for row in rows] == ["ok"] * 4 + ["unsupported"]
    assert [rows[2][key] for key in SHARED_KEYS] == [
        *("C2R_2D", "pitched", [4, 7, 3], [0, 1], 2, "f32", "inv", "out", 2 * 4 * 4 * 3 * 8)
    ]
    assert rows[1]["input_bytes"] == (3 * 6 + 20) * 4
    assert fftlab("report", "out.json", "-o", "report.html")[0] == 0
    assert "numpy" in (tmp_path / "report.html").read_text()
    assert fftlab("compare", "out.json", "out.json", "--threshold=10000%")[0] == 0


@pytest.mark.parametrize(
    ("family", "size", "strides"),
    [
        ("C2C_interleaved_to_contiguous", "8", (1, 5)),
        ("C2R_2D", "4x6", (16, 4, 1)),
        ("R2C_2D_pitched", "4x130", (1024, 256, 1)),
        ("C2C_3D_stride2_dist90000_pitch70_height20", "8x16x32", (90000, 2800, 140, 2)),
    ],
)
def test_the_input_lies_as_its_name_says(family, size, strides):
    direction = "inv" if family.startswith("C2R") else "fwd"
    assert call_of(f"{family}/{size}/batch:5/f32/{direction}/out").strides == strides


def wrong_in_the_last_signal(x, s, axes):
    result = np.fft.fftn(x, s, axes)
    result[-1, 0] = np.nan
    return result


def spoiling_its_input(x, s, axes):
    x *= np.exp(0.01j)
    return np.fft.fftn(x, s, axes)


@pytest.mark.parametrize("function", [wrong_in_the_last_signal, spoiling_its_input])
def test_a_wrong_call_gets_no_time(function):
    row = measure("C2C/8/batch:99/f32/fwd/out", "numpy", NumPyArrays(), types.SimpleNamespace(fftn=function))
    assert (row["status"], row["real_time"]) == ("wrong", 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--backends=jax"], '"jax" is unknown'),
        (["--backends=numpy,torch"], "one device"),
        (["--backends=numpy", "--", "--timing=graph"], "--timing=graph does not choose cases"),
        (["--backends=numpy", "--", "--sizes=many"], "many"),
        (["--backends=numpy", "-o", "absent/out.json"], "cannot write absent/out.json"),
    ],
)
def test_a_bad_call_is_named(frameworks, tmp_path, arguments, cause):
    status, _, complaint = frameworks(*arguments)
    assert status == 2
    assert cause in complaint
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--backends=cupy"], '"cupy" is unknown'), (["-o", "absent/out.json"], "cannot write")]
)
def test_a_bad_call_of_pipelines_is_named(fftlab, arguments, cause):
    status, _, complaint = fftlab("pipelines", "-o", "out.json", *arguments)
    assert (status, cause in complaint) == (2, True)
