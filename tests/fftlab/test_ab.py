import json
import zipfile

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


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """pip sees nothing but a folder of wheels, laid out as NVIDIA's are."""
    (folder := tmp_path / "wheels").mkdir()
    for version in ("12.1.0.31", "12.1.0.78", "12.2.0.37"):
        with zipfile.ZipFile(folder / f"nvidia_cufft-{version}-py3-none-any.whl", "w") as wheel:
            facts = f"nvidia_cufft-{version}.dist-info"
            wheel.writestr("nvidia/cu13/lib/libcufft.so.12", version)
            wheel.writestr(f"{facts}/METADATA", f"Metadata-Version: 2.1\nName: nvidia-cufft\nVersion: {version}\n")
            wheel.writestr(f"{facts}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{facts}/RECORD", "")
    for name, value in {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": folder, "XDG_CACHE_HOME": tmp_path / "cache"}.items():
        monkeypatch.setenv(name, str(value))
    return folder


def test_a_version_of_cufft_comes_through_pip_and_is_kept(tmp_path, ab, wheels):
    status, printed, _ = ab("--b-cufft", "12.1")
    assert status == 0
    assert f"from {tmp_path}/cache/fftlab/cufft/12.1.0.78/nvidia/cu13/lib/libcufft.so.12" in printed
    wheels.rename(tmp_path / "gone")
    assert ab("--b-cufft", "12.1.0.78", "-o", "again")[0] == 0


@pytest.mark.parametrize(
    ("version", "cause"), [("11.4", "pip could not get nvidia-cufft-cu12==11.4.*"), ("10.9", "needs cuFFT 11 or later")]
)
def test_a_version_that_cannot_be_had_is_exit_2(lab, ab, wheels, version, cause):
    status, _, complaint = ab("--b-cufft", version)
    assert (status, lab.bench.calls()) == (2, [])
    assert cause in complaint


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
