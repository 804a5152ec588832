import json

import pytest
from scripted_lab import ScriptedBench


@pytest.fixture
def ab(lab, fftlab):
    return lambda *flags: fftlab("ab", lab.suite, "-o", "ab", *flags)


@pytest.fixture
def libraries(tmp_path):
    paths = [tmp_path / version / "libcufft.so.12" for version in ("old", "new")]
    for path in paths:
        path.parent.mkdir()
        path.touch()
    return paths


def test_two_builds_take_turns_and_the_slower_case_is_named(tmp_path, lab, ab, fftlab):
    lab.bench.script(first_release=True)
    other = ScriptedBench(tmp_path / "other")
    other.script(slower={32: 1.1})
    assert ab("--b-program", other.path)[0] == 1
    cases = json.loads((tmp_path / "ab/verdict.json").read_text())["cases"]
    assert [case["name"].split("/")[1] for case in cases if case["verdict"] != "unchanged"] == ["32"]
    turns = sorted((call["at"], side) for side, bench in (("A", lab.bench), ("B", other)) for call in bench.calls())
    assert "".join(side for _, side in turns) == "ABBAAB" * 2
    assert fftlab("compare", "ab/a/runs", "ab/b/runs")[0] == 1


def test_the_loaded_libraries_are_recorded(ab, libraries):
    old, new = libraries
    status, printed, _ = ab("--a-cufft", old, "--b-cufft", new.parent)
    assert status == 0
    assert f"cuFFT library: {old} -> {new}" in printed


def test_a_library_that_was_not_loaded_is_exit_2(lab, ab, libraries):
    old, new = libraries
    lab.bench.script(context={"cufft_library": str(old)})
    status, _, complaint = ab("--b-cufft", new)
    assert status == 2
    assert f"B was to use {new}, and loaded {old}" in complaint


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--b-cufft", "program"], "nor a folder with a libcufft.so"),
        (["-o", "program"], "program: the folder is not empty"),
        (["--device", "0,1"], "takes one device"),
    ],
)
def test_a_bad_call_is_exit_2_before_anything_is_measured(lab, ab, flags, cause):
    status, _, complaint = ab(*flags)
    assert (status, lab.bench.calls()) == (2, [])
    assert cause in complaint
