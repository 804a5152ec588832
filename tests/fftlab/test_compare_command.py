import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from made_up import errored, name_of, sampled, timed, write_result
from markdown_it import MarkdownIt
from scripted_lab import ROOT

from fftlab import installation


@pytest.fixture
def compare(tmp_path, fftlab):
    def run(base, new, *flags, was=None, now=None):
        write_result(tmp_path / "base.json", base, **(was or {}))
        write_result(tmp_path / "new.json", new, **(now or {}))
        return fftlab("compare", "base.json", "new.json", *flags)

    return run


def test_the_worst_come_first_and_then_what_else_changed(compare):
    base = [sampled(1000, size=size, extra={"sm_clock_mhz": 1980}) for size in (2, 4, 8)]
    hot = {"sm_clock_mhz": 1500, "throttling": "power"}
    new = [sampled(time, size=size, extra=hot) for size, time in ((2, 1100), (4, 1500), (8, 500))]
    was = {"driver_version": "570", "cufft_version": "11.4", "commit": "abc", "copy_bytes_per_second": 3e12}
    now = {"driver_version": "580", "cufft_version": "12.0", "commit": "def", "copy_bytes_per_second": 2e12}
    printed = compare(base, new, was=was, now=now)[1]
    expected = [
        "FAIL: 2 regressed, 1 improved",
        *(name_of(size) for size in (4, 2, 8)),
        "driver: 570 -> 580",
        "cuFFT: 11.4 -> 12.0",
        "commit: abc -> def",
        "SM clock under load: 1980 -> 1500 MHz",
        "throttled: 0 -> 3 cases, 2 of them regressed",
        "the copy itself slowed, which points at the machine",
        "With one run a side",
    ]
    assert sorted(expected, key=printed.index) == expected


@pytest.mark.parametrize(("copy_ratio", "culprit"), [(2, "the machine"), (3, "the code")])
def test_the_copy_beside_a_case_tells_the_machine_from_the_code(compare, copy_ratio, culprit):
    assert f"points at {culprit}" in compare([sampled(1000)], [sampled(1500, copy_ratio=copy_ratio)])[1]


def test_a_slightly_slower_copy_does_not_contradict_the_blame_on_the_code(compare):
    was, now = ({"copy_bytes_per_second": rate} for rate in (3e12, 2.9e12))
    printed = compare([sampled(1000)], [sampled(1500, copy_ratio=3)], was=was, now=now)[1]
    assert (printed.count("points at"), "points at the code" in printed) == (1, True)


def test_a_changed_route_is_listed(compare):
    base, new = ([sampled(9, size=2, extra={"route": one}), sampled(9, extra={"route": "c"})] for one in "ab")
    assert [line for line in compare(base, new)[1].splitlines() if "route of" in line] == [
        f"  route of {name_of(2)}: a -> b"
    ]
    assert "route of" not in compare([sampled(9)], new)[1]


def test_a_reader_that_has_gone_changes_neither_the_status_nor_the_files(tmp_path):
    result = write_result(tmp_path / "r.json", [sampled(9)])
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "fftlab", "compare", result, result, "--json", tmp_path / "v.json"]
    done = subprocess.run(command, stdout=writer, stderr=writer, cwd=ROOT / "scripts", check=False)
    os.close(writer)
    assert (done.returncode, json.loads((tmp_path / "v.json").read_text())["status"]) == (0, 0)


def test_the_version_is_known_without_a_built_program(tmp_path, fftlab, monkeypatch):
    monkeypatch.setattr(installation, "default_program", lambda: tmp_path / "absent")
    status, printed, _ = fftlab("--version")
    assert (status, f"VERSION {printed.split()[1]} " in (ROOT / "CMakeLists.txt").read_text()) == (0, True)


def test_another_gpu_and_a_run_cut_short_are_warned_of(compare):
    status, printed, _ = compare([sampled(9)], [sampled(9)], now={"device_name": "Other", "complete": False})
    assert status == 0
    assert "different GPUs are compared: Made-up GPU -> Other" in printed
    assert "new.json was cut short" in printed


def test_junit_has_a_test_for_each_case(compare):
    base = [sampled(time, size=size) for size, time in ((1, 1000), (2, 1000), (3, 1000), (4, 4), (5, 9))]
    new = [sampled(1500, size=1), errored("wrong", size=2), sampled(4.25, size=4), sampled(9, size=5)]
    compare(base, new, "--junit", "junit.xml")
    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["5", "1", "2", "1"]
    outcomes = {test.get("name"): [child.tag for child in test] for test in suite.iter("testcase")}
    assert [outcomes[name_of(size)] for size in range(1, 6)] == [["failure"], ["error"], ["error"], ["skipped"], []]
    assert (
        suite.find("*/failure").text == suite.find("*/failure").get("message") == "regressed; +50.0% (1 ms -> 1.5 ms)"
    )


def test_text_from_a_result_stays_text(compare):
    text = "<b>a|b</b> ``c` [d](e) \\| @f ]]> &amp;"
    rows = [sampled(9), errored("failed") | {"name": text, "reason": f"\x1b[2J\x00\n# \ud800\uffff{text}"}]
    _, printed, _ = compare(rows, rows, "--markdown", "v.md", "--junit", "v.xml", now={"device_name": f"\n{text}"})
    assert "\x1b" not in printed
    assert ElementTree.parse("v.xml").find("*/testcase").get("name") == text
    page = MarkdownIt().enable("table").render(Path("v.md").read_text())
    page = ElementTree.fromstring(f"<page>{page}</page>")
    assert not {"a", "b", "h1"} & {element.tag for element in page.iter()}
    name, reason = page.findall("*/tbody/tr/td/code")
    assert name.text == text
    assert reason.text.endswith(text)


def test_absurd_times_still_give_strict_json(compare):
    assert compare([sampled(1e-300)], [sampled(1e300)], "--json", "v.json")[0] == 1
    assert json.loads(Path("v.json").read_text(), parse_constant=pytest.fail)["cases"][0]["verdict"] == "regressed"


@pytest.mark.parametrize(
    ("new", "now", "flags", "cause"),
    [
        ([sampled(9, size=2)], {}, [], "new.json against base.json: no case in common"),
        ([], {}, [], "new.json: the file holds no cases"),
        ([sampled(9)], {"schema_version": "2"}, [], "new.json: schema_version is 2"),
        ([sampled(9)], {"timing": "graph"}, [], "base.json has --timing=device and new.json has --timing=graph"),
        ([sampled(9)], {"cache": "cold"}, [], "new.json has --cache=cold"),
        ([sampled(9)], {}, ["--threshold", "0.05"], '--threshold: "0.05" is not a percentage'),
        ([sampled(9)], {}, ["--threshold", "-5%"], "not a percentage above 0"),
        ([sampled(9)], {}, ["--plan-threshold", "50%"], "no case has plan_ms on both sides"),
        ([sampled(9)], {}, ["--json", "new.json"], "new.json is one of the results"),
        ([sampled(9)], {}, ["--junit", "absent/v.xml"], "cannot write absent/v.xml: No such file"),
    ],
)
def test_bad_input_is_exit_2_with_the_cause(compare, new, now, flags, cause):
    status, _, complaint = compare([sampled(9)], new, *flags, now=now)
    assert status == 2
    assert cause in complaint
    assert json.loads(Path("new.json").read_text())["benchmarks"] == new


def test_nothing_but_skips_is_no_pass(compare):
    status, _, complaint = compare([errored("unsupported")], [errored("unsupported")])
    assert status == 2
    assert "no case has a time on both sides" in complaint


def test_a_folder_must_hold_results_and_only_good_ones(tmp_path, fftlab):
    (tmp_path / "runs").mkdir()
    assert "runs: the folder holds no .json" in fftlab("compare", "runs", "runs")[2]
    whole = write_result(tmp_path / "runs/1.json", [sampled(9)])
    (tmp_path / "runs/2.json").write_text(whole.read_text()[:-9])
    status, _, complaint = fftlab("compare", "runs", "runs")
    assert status == 2
    assert "runs/2.json: truncated" in complaint


def test_a_slowdown_in_a_subfolder_counts_and_one_side_may_lie_within_the_other(tmp_path, fftlab):
    for side, time in (("base", 1000), ("base/new", 2000)):
        (tmp_path / side / "lists").mkdir(parents=True)
        write_result(tmp_path / side / "1.json", [sampled(1000, size=2)])
        write_result(tmp_path / side / "lists/1.json", [sampled(time, size=4)])
    status, printed, _ = fftlab("compare", "base", "base/new")
    assert (status, "1 regressed, 1 unchanged" in printed, "+100.0%" in printed) == (1, True, True)


def test_two_outputs_cannot_share_a_file(tmp_path, fftlab):
    result = write_result(tmp_path / "a.json", [timed()])
    status, _, complaint = fftlab("compare", result, result, "--json", "z", "--junit", "./z")
    assert (status, "named for two outputs" in complaint) == (2, True)
