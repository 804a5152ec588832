import json
import subprocess
from pathlib import Path

import pytest
from made_up import errored, timed, write_result, write_runs
from scipy import stats

from fftlab.mix import load_mix

SHORT, LONG = (f"C2C/{size}/batch:1/f32/fwd/out" for size in (1, 2))
CLEAN = f"name,calls\n{SHORT},1000\n{LONG},30\n"
FORMS = [
    CLEAN,
    f"\ufeffMy program;\r\n\r\nCalls;Name;Note\r\n1.000;{SHORT.lower()};\r\n;;\r\n30,0;{LONG.upper()};x\r\n",
    f'"name","calls"\n"{SHORT}/cufft/manual_time","1,000"\n{LONG},10\n{LONG}/tuned,2E+01\nR2C/8/batch:1/f32/fwd/out,0',
    f"name\tcalls\n {SHORT} \t1 000\n{LONG}\t30\n",
    f'name,"time,\nms",calls,\n{SHORT},7,"1,000.00",9\n{LONG},8,30\n',
    json.dumps({"format": 1, "cases": [{"name": SHORT, "calls": 1000, "more": 1}, {"name": LONG, "calls": "30"}]}),
]


@pytest.fixture
def report(tmp_path, fftlab):
    write_result(tmp_path / "a.json", [timed(4, size=1), timed(100, size=2), timed(50, size=2, backend="tuned")])
    rows = [timed(2, size=1), timed(9, size=1, backend="tuned"), timed(50, size=2)]
    write_result(tmp_path / "b.json", rows, device_name="Other")

    def run(*arguments, mix=CLEAN):
        (tmp_path / "mix.csv").write_text(mix)
        return fftlab("report", *arguments, "--mix", "mix.csv", "--json", "out.json")

    return run


def cards():
    return json.loads(Path("out.json").read_text())["cards"]


@pytest.mark.parametrize("text", FORMS)
def test_a_mix_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "mix").write_text(text)
    assert load_mix([tmp_path / "mix"]).calls == {SHORT: 1000, LONG: 30}


def test_names_are_spelled_as_in_results(tmp_path):
    (tmp_path / "mix").write_text(
        "name,calls\nr2c/8x8/batch:1/bf16/fwd/in,1\nC2C_2D_AXES0_1/2x2x2/batch:1/f32/inv/in,1"
    )
    assert [name.split("/")[0] for name in load_mix([tmp_path / "mix"]).calls] == ["R2C_2D", "C2C_2D_axes0_1"]


def test_the_report_leads_with_each_cards_time_and_cost(report):
    status, printed, _ = report("a.json", "b.json", "--price", "3.6", "--price", "7,2")
    assert status == 0
    assert printed.startswith("With cuFFT, the mix, 1,030 calls of 2 cases, takes 7 ms on Made-up GPU and 3.5 ms on")
    assert [(card["name"], card["mix_seconds"]) for card in cards()] == [
        ("Made-up GPU", pytest.approx({"cufft": 7e-3, "best": 5.5e-3})),
        ("Other", pytest.approx({"cufft": 3.5e-3, "best": 3.5e-3})),
    ]
    assert [card["mix_cost"]["cufft"] for card in cards()] == pytest.approx([7e-6, 7e-6])
    assert cards()[0]["mix_interval"] == {"cufft": None, "best": None}


def test_several_mixes_add_up_and_one_may_be_empty(tmp_path, report):
    (tmp_path / "rank0.json").write_text(json.dumps({"cases": [{"name": LONG, "calls": 10}]}))
    (tmp_path / "rank1.json").write_text(json.dumps({"cases": []}))
    assert report("a.json", "--mix", "rank0.json", "--mix", "rank1.json")[0] == 0
    assert cards()[0]["mix_seconds"]["cufft"] == pytest.approx(8e-3)
    assert "would be overwritten" in report("a.json", "--mix", "rank0.json", "-o", "rank0.json")[2]


def test_a_mix_holds_as_many_shapes_as_a_recording(tmp_path):
    cases = [{"name": f"C2C/64/batch:{batch}/f32/fwd/out", "calls": 1} for batch in range(1, 20_001)]
    (tmp_path / "app.json").write_text(json.dumps({"cases": cases}))
    assert len(load_mix([tmp_path / "app.json"]).calls) == 20_000


def test_another_spelling_of_a_case_counts_as_that_case(report):
    assert report("a.json", mix=CLEAN.replace(f"{LONG},30", f"{LONG},10\nC2C_contiguous{LONG[3:]},20"))[0] == 0
    assert cards()[0]["mix_seconds"]["cufft"] == pytest.approx(7e-3)


def test_what_a_recording_leaves_out_is_named(report):
    recording = {
        "complete": False,
        "cases": [{"name": SHORT, "calls": 13, "captured_calls": 10}],
        "not_replayable": [{"name": LONG, "calls": 9000, "gpu_seconds": 90.0}],
    }
    printed = " ".join(report("a.json", mix=json.dumps(recording))[1].split())
    for caveat in ("leave out 9,000 calls (90 s)", "10 calls in graphs count once", "calls may be missing"):
        assert caveat in printed


def test_several_runs_give_the_interval_of_their_totals(tmp_path, report):
    times = [(3, 90), (4, 100), (5, 110)]
    printed = report(write_runs(tmp_path / "runs", times))[1]
    totals = [(1000 * short + 30 * long) / 1e6 for short, long in times]
    interval = stats.ttest_1samp(totals, 0).confidence_interval()
    assert cards()[0]["mix_interval"]["cufft"] == pytest.approx(list(interval))
    assert "7 ms ± 46.1%" in printed


def test_a_lacking_case_is_named_with_a_command_that_measures_it(tmp_path, report, build):
    wanted = "C2C/2/batch:1/f32/fwd/out"
    write_result(tmp_path / "c.json", [timed(1, size=1, backend="fftw")], device="cpu")
    write_result(tmp_path / "d.json", [timed(1, size=1), errored("out_of_memory", size=2)], device_name="Small")
    printed = report("a.json", "c.json", "d.json")[1]
    assert "the part of the mix that every card has, 1 of its 2 cases, takes 4 ms" in printed
    assert f"Small has no cuFFT time for {wanted} (out_of_memory)" in printed
    assert [card["mix_seconds"]["best"] for card in cards()] == [pytest.approx(5.5e-3), None, None]

    (tmp_path / "cufft_bench").symlink_to(build / "cufft_bench")
    command = next(line for line in printed.splitlines() if "--device=cpu" in line)
    subprocess.run(command, shell=True, check=True, capture_output=True)
    assert f"{wanted}/fftw" in (tmp_path / "mix-card2.json").read_text()


@pytest.mark.parametrize(
    ("mix", "flags", "cause"),
    [
        (CLEAN.replace("30", "-30"), [], "mix.csv: line 3: calls is negative"),
        (CLEAN.replace("30", "2.5"), [], 'line 3: calls is "2.5", not a whole number'),
        (CLEAN.replace("30", "nan"), [], 'line 3: calls is "nan"'),
        (CLEAN.replace("1000", "1.000"), [], "may be units or thousands"),
        (CLEAN.replace("1000", "12.250"), [], "may be units or thousands"),
        (CLEAN.replace(",", ";").replace("1000", "2,500"), [], "may be units or thousands"),
        (CLEAN + "R2C/8/batch:1/f32/inv/out,1\nC2C/8/batch:1/f32/inv/out,1", [], "mix.csv: line 4: R2C is always fwd"),
        (CLEAN.replace(LONG, "DCT" + LONG[3:]), [], 'line 3: "DCT/2/batch:1/f32/fwd/out" is an unknown case'),
        (CLEAN.replace("batch:1", "batch:7"), [], "every case is unknown to these results"),
        ("name,calls\n", [], "the mix has no calls"),
        ("case,count\n", [], "not a mix: no header with name, calls"),
        (json.dumps({"cases": [{"name": SHORT, "calls": True}]}), [], 'case 1: calls is "True"'),
        ('{"context": {}}', [], "not a recording"),
        (CLEAN, ["--price", "1", "--price", "2"], "Give it once for each card"),
        (CLEAN, ["--price", "1,000"], "is not the price of an hour"),
        (CLEAN, ["-o", "mix.csv"], "would be overwritten"),
    ],
)
def test_a_bad_mix_is_exit_2_with_the_cause(tmp_path, report, mix, flags, cause):
    status, _, complaint = report("a.json", *flags, mix=mix)
    assert (status, cause in complaint, (tmp_path / "out.json").exists()) == (2, True, False)
