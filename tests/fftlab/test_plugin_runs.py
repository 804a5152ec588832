"""Plug-ins in nights, A/B tests and replays, with the real program on the CPU."""

import json
import shutil

import pytest

from fftlab.result import load


@pytest.fixture
def suite(tmp_path, build):
    """Writes a suite whose speeds cannot fail it, beside copies of the plug-ins."""
    shutil.copytree(build / "plugins", tmp_path / "my plug-ins", ignore=shutil.ignore_patterns("*gpu*"))

    def write(plugins=(), backends=(), sizes=(16,), keys=""):
        lines = [f'program = "{build}/cufft_bench"', 'devices = "cpu"', "runs = 1", 'threshold = "10000%"', keys]
        lines += [f"plugins = {[f'my plug-ins/lib{name}.so' for name in plugins]}"] * bool(plugins)
        lines += ["[[sweep]]", f"sizes = {[*sizes]}", "batches = 1", 'min_time = "1x"']
        lines += [f"backends = {[*backends]}"] * bool(backends)
        (tmp_path / "suite.toml").write_text("\n".join(lines))
        return tmp_path / "suite.toml"

    return write


def verdicts(folder):
    """Of the last verdict below the folder, by size and back end."""
    cases = json.loads(max(folder.rglob("verdict.json")).read_text())["cases"]
    return {"/".join(case["name"].split("/")[1::5]) or case["name"]: case["verdict"] for case in cases}


@pytest.mark.parametrize(
    ("fault", "lost"),
    [
        ("hangs_at_32", {"16/shaky": "new", "32/shaky": "failed"}),
        ("crashes_in_destroy", {"16/shaky": "failed", "32/shaky": "failed"}),
        ("crashes_at_load", {"plug-in libbroken.so": "failed"}),
    ],
)
def test_a_plugin_that_crashes_or_hangs_costs_only_its_own_cases(tmp_path, fftlab, suite, monkeypatch, fault, lost):
    monkeypatch.setenv("PLUGIN_FAULT", fault)
    patience = "timeout_seconds = 2" if "hangs" in fault else ""
    file = suite(["broken", "my_fft"], ["fftw", "shaky", "my-fft"], sizes=(16, 32), keys=patience)
    status, printed, _ = fftlab("nightly", file, "--history", "history")
    others = {f"{size}/{backend}": "new" for size in (16, 32) for backend in ("fftw", "my-fft")}
    assert (status, verdicts(tmp_path / "history")) == (1, others | lost)
    assert "libbroken.so" in printed.partition("To reproduce")[2]


def test_a_file_that_is_no_plugin_stops_the_night(fftlab, suite):
    status, _, complaint = fftlab("nightly", suite(), "--history", "history", "--plugin", "suite.toml")
    assert status == 2
    assert "it is not a shared library" in complaint


@pytest.mark.parametrize(
    ("backends", "expected"),
    [(["fftw", "my-fft"], {"16/fftw": "unchanged", "16/my-fft": "new"}), (["my-fft"], {"16/my-fft": "new"})],
)
def test_ab_takes_a_back_end_that_only_b_has_as_new(tmp_path, fftlab, suite, backends, expected):
    status, printed, _ = fftlab("ab", suite(backends=backends), "-o", "ab", "--b-plugin", "my plug-ins/libmy_fft.so")
    assert (status, verdicts(tmp_path / "ab")) == (0, expected)
    assert "Only B has my-fft" in printed


def test_ab_takes_a_new_built_in_back_end_as_new_and_verifies_it(tmp_path, fftlab, suite, build):
    file = suite(backends=["wrong_sign"])
    assert fftlab("ab", file, "-o", "ab", "--b-program", build / "faulty_bench")[0] == 1
    assert verdicts(tmp_path / "ab") == {"16/wrong_sign": "failed"}
    status, _, complaint = fftlab("ab", file, "-o", "reversed", "--a-program", build / "faulty_bench")
    assert status == 2
    assert "'wrong_sign' is unknown" in complaint


def test_ab_compares_two_builds_of_a_plugin(tmp_path, fftlab, suite):
    shutil.copy(tmp_path / "my plug-ins/libmy_fft.so", tmp_path / "old.so")
    status, printed, _ = fftlab("ab", suite(["my_fft"], ["my-fft"]), "-o", "ab", "--a-plugin", "old.so")
    assert (status, verdicts(tmp_path / "ab")) == (0, {"16/my-fft": "unchanged"})
    assert f"plugin_my-fft_file: {tmp_path}/old.so -> {tmp_path}/my plug-ins/libmy_fft.so" in printed


def test_ab_does_not_take_a_plugin_for_new_because_it_crashes_on_side_a(fftlab, suite, monkeypatch):
    monkeypatch.setenv("PLUGIN_FAULT", "crashes_at_load")
    status, _, complaint = fftlab("ab", suite(), "-o", "ab", "--a-plugin", "my plug-ins/libbroken.so")
    assert status == 2
    assert "A cannot be measured: plug-in libbroken.so: while it was loaded" in complaint


def test_a_replay_measures_plugins_and_its_result_is_judged(tmp_path, fftlab, build):
    (tmp_path / "mix.csv").write_text("name,calls\nC2C/64/batch:2/f32/fwd/out/my-fft,5\n")
    flags = [f"--program={build}/cufft_bench", f"--plugin={build}/plugins/libmy_fft.so", "--backends=fftw,my-fft"]
    assert fftlab("replay", "mix.csv", "--device=cpu", *flags)[0] == 0
    assert list(load(tmp_path / "result.json").cases.query("status == 'ok'")["backend"]) == ["fftw", "my-fft"]
    assert fftlab("versus", "result.json", "--backend=my-fft", "--threshold=90000%")[0] == 0


def test_a_replay_names_the_case_in_which_a_plugin_crashed(tmp_path, fftlab, build, monkeypatch):
    monkeypatch.setenv("PLUGIN_FAULT", "crashes_at_32")
    (tmp_path / "mix.csv").write_text("name,calls\nC2C/32/batch:2/f32/fwd/out,5\n")
    flags = [f"--program={build}/cufft_bench", f"--plugin={build}/plugins/libbroken.so", "--backends=fftw,shaky"]
    status, _, complaint = fftlab("replay", "mix.csv", "--device=cpu", *flags)
    assert (status, "during C2C/32/batch:2/f32/fwd/out/shaky" in complaint) == (134, True)
