"""--plugin and --conformance, on the plug-ins of tests/plugin."""

import json
import re
import shutil

import pytest
from bench_process import BUILD, ONE_PROBLEM, Bench, backend_of

EXAMPLE, FROZEN, BROKEN, BROKEN_GPU = (
    f"--plugin={BUILD}/plugins/lib{name}.so" for name in ("my_fft", "version_1", "broken", "broken_gpu")
)


def outcomes(report):
    """What a conformance report says of each check."""
    return dict(re.findall(r"^  (\S+(?: [a-z]+)?)  +((?:ok|BROKE|not run).*)", report, re.MULTILINE))


def broken_checks(report):
    return {check: text for check, text in outcomes(report).items() if text.startswith("BROKE")}


def test_the_example_runs_by_default_and_says_why_it_declines(bench):
    context, rows = bench.measure(EXAMPLE, "--sizes=64,100", "--batches=3", "--timing=graph", "--whole_cost")
    assert [backend_of(row) for row in rows] == ["fftw", "radix2", "my-fft"] * 2
    timed, declined = rows[2], rows[5]
    assert (timed["status"], timed["backend"], timed["workspace_bytes"]) == ("ok", "my-fft", 2 * 64 * 8)
    assert 0 < timed["rel_error"] < 1e-6
    assert timed["first_plan_ms"] > 0
    assert (declined["status"], declined["reason"]) == ("unsupported", "my-fft needs a power of two, from 2 up")
    assert (context["plugin_my-fft_version"], f"--plugin={context['plugin_my-fft_file']}") == ("1.0", EXAMPLE)


def test_several_plugins_are_listed_and_chosen_in_any_letter_case(bench):
    shutil.copy(BUILD / "plugins/libmy_fft.so", bench.folder / "mine.so")
    flags = ["--plugin=mine.so", FROZEN, "--plugin", "./mine.so"]
    listed = {one["name"]: one for one in json.loads(bench.run(*flags, "--list_backends").stdout)}
    assert [name for name in listed if listed[name]["plugin"]] == ["my-fft", "Direct-1.0", "direct-c2c"]
    assert listed["direct-c2c"]["families"] == ["C2C"]
    names = bench.names(*flags, *ONE_PROBLEM, "--backends=direct-1.0,MY-FFT")
    assert [name.rpartition("/")[2] for name in names] == ["my-fft", "Direct-1.0"]
    (bench.folder / "cases.txt").write_text("\n".join(names))
    assert bench.names(*flags, "--cases=cases.txt", "--backends=my-fft") == names[:1]


def test_a_plugin_of_version_1_gets_every_problem_in_the_form_that_it_knows(bench):
    expected = {
        "C2C/12/batch:3/f32/inv/in": "direct, in place",
        "R2C_2D/4x6/batch:2/f64/fwd/in": "direct, in place",
        "C2R_3D_pitched/2x3x4/batch:2/f32/inv/out": "direct",
        "R2C_2D_axes0_2/4x3x6/batch:2/f32/fwd/out": "direct",
        "C2C_axes1_pitch7/2x5x3/batch:2/f64/fwd/out": "direct",
        "Filter2D/4x8/batch:1/f32/fwd/out": "direct + direct, in place",
        "C2C/8/batch:1/f16/fwd/out": "unsupported: no f16",
        "C2C/8/batch:1/bf16/fwd/out": "unsupported: no bf16",
        "C2C/256/batch:1/f32/fwd/out": "out_of_memory: too long",
    }
    (bench.folder / "cases.txt").write_text("\n".join(expected))
    context, rows = bench.measure(FROZEN, "--cases=cases.txt", "--backends=Direct-1.0", "--benchmark_min_time=1x")
    assert [row.get("error_message") or row["route"] for row in rows] == list(expected.values())
    assert context["plugin_Direct-1.0_version"] == "frozen"


def test_a_plugin_that_prints_spoils_neither_a_list_nor_the_first_use(bench, monkeypatch):
    monkeypatch.setenv("PLUGIN_FAULT", "chatter")
    assert len(bench.names(BROKEN, *ONE_PROBLEM)) == 3
    _, [row] = bench.measure(BROKEN, *ONE_PROBLEM, "--backends=shaky", "--whole_cost")
    assert row["first_plan_ms"] > 0


def test_a_plugin_for_the_other_device_is_pointed_out(bench, monkeypatch):
    monkeypatch.setenv("PLUGIN_FAULT", "for_gpu")
    assert "has no back end for this device; it needs --device=0" in bench.run(BROKEN, "--list_backends").stderr
    assert "'shaky' needs --device=0" in bench.run(BROKEN, "--backends=shaky").stderr


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("absent.so", "absent.so: No such file"),
        ("text.so", "text.so: it is not a shared library"),
        ("cut.so", "cut.so: the file is cut short"),
        (".", "it is not a file"),
        ("", "the value is empty"),
        (BUILD / "libonetrip.so", "exports no cufft_bench_get_plugin"),
        (BUILD / "cufft_bench", "it cannot be loaded"),
        ("copy.so", f"the name 'my-fft' is taken by {BUILD}/plugins/libmy_fft.so"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_file_that_cannot_serve_is_exit_2(bench, file, cause):
    whole = (BUILD / "plugins/libmy_fft.so").read_bytes()
    for name, content in {"text.so": b"int main() {}\n" * 10, "cut.so": whole[:5000], "copy.so": whole}.items():
        (bench.folder / name).write_bytes(content)
    done = bench.run(EXAMPLE, f"--plugin={file}", *ONE_PROBLEM)
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("FAULT", "newer", "use a newer cufft_bench"),
        ("FAULT", "no_version", "its interface version is 0"),
        ("FAULT", "null", "returned null"),
        ("FAULT", "empty", "must list 1 to"),
        ("FAULT", "no_execute", "needs both a plan and an execute function"),
        ("NAME", "cuFFT", "the name 'cuFFT' is taken by a built-in back end"),
        ("NAME", "all", "taken by --backends=all"),
        ("NAME", "my/fft", "'my/fft' cannot name a back end"),
        ("NAME", "", "cannot name a back end"),
        ("FAMILIES", "C2C,DCT", "the families of shaky: 'dct' is unknown"),
        ("FAMILIES", "Shift2D", "not built from transforms"),
    ],
)
def test_a_plugin_that_breaks_the_interface_is_exit_2(bench, monkeypatch, variable, value, cause):
    monkeypatch.setenv(f"PLUGIN_{variable}", value)
    done = bench.run(BROKEN, *ONE_PROBLEM)
    assert done.returncode == 2
    assert "libbroken.so: " in done.stderr
    assert cause in done.stderr


EXITS = ["exit", "_exit", "_Exit", "quick_exit"]


@pytest.mark.parametrize(
    ("place", "how"),
    [*(("execute", how) for how in [*EXITS, "pthread_exit"]), ("plan", "exit"), ("destroy", "_exit")],
)
def test_a_plugin_that_exits_with_0_fails_the_run_and_the_finished_cases_are_kept(bench, monkeypatch, place, how):
    monkeypatch.setenv("PLUGIN_FAULT", f"exits_in_{place}")
    monkeypatch.setenv("PLUGIN_EXIT", how)
    context, rows = bench.measure(BROKEN, *ONE_PROBLEM, "--backends=fftw,shaky", status=1)
    assert (context["complete"], [backend_of(row) for row in rows]) == (False, ["fftw"])


@pytest.mark.parametrize(
    ("fault", "how", "mode"),
    [
        *(("exits_at_load", how, "--list_backends") for how in EXITS),
        ("exits_in_constructor", "exit", "--conformance"),
        ("exits_in_constructor", "_exit", "--benchmark_list_tests"),
        ("exits_in_plan", "exit", "--benchmark_out=result.json"),
    ],
)
def test_a_plugin_that_exits_before_any_result_fails_every_mode(bench, monkeypatch, fault, how, mode):
    monkeypatch.setenv("PLUGIN_FAULT", fault)
    monkeypatch.setenv("PLUGIN_EXIT", how)
    bench.out.write_text("last night")
    done = bench.run(BROKEN, *ONE_PROBLEM, "--backends=shaky", mode)
    assert (done.returncode, bench.out.read_text()) == (1, "last night")
    assert "a plug-in ended the process" in done.stderr


@pytest.mark.parametrize("how", EXITS)
def test_a_plugins_destructor_cannot_hide_a_failure(bench, monkeypatch, how):
    monkeypatch.setenv("PLUGIN_FAULT", "exits_in_destructor")
    monkeypatch.setenv("PLUGIN_EXIT", how)
    assert bench.run(BROKEN, "--sizes=100", "--batches=1", "--backends=shaky").returncode == 1


def test_a_plugins_own_child_may_exit(bench, monkeypatch):
    monkeypatch.setenv("PLUGIN_FAULT", "forks")
    assert bench.measure(BROKEN, *ONE_PROBLEM, "--backends=shaky")[1][0]["status"] == "ok"


def test_sound_back_ends_conform(bench):
    done = bench.run(
        EXAMPLE, FROZEN, "--conformance", "--sizes=2,6,2x4", "--batches=1,3", "--backends=my-fft,Direct-1.0"
    )
    assert done.returncode == 0, done.stdout
    assert re.findall(r"^(\S+): conforms \((\d+) passed", done.stdout, re.MULTILINE)[0] == ("my-fft", "8")
    assert "Direct-1.0: conforms" in done.stdout
    assert [check for check, text in outcomes(done.stdout).items() if text == "not run"] == ["graph capture"]
    assert ": my-fft has only f32" in done.stdout


@pytest.mark.parametrize(
    ("fault", "check", "evidence"),
    [
        ("ignores_direction", "one signal", "C2C/16/batch:1/f32/inv/out: the relative error"),
        ("drops_odd_signal", "odd batches", "C2C/16/batch:3/f32/fwd/out"),
        ("clears_output_first", "in place", "C2C/16/batch:1/f32/fwd/in"),
        ("ignores_layout", "layouts", "C2C_"),
        ("writes_past_end", "guard bytes", "8 bytes past the end of the output"),
        ("writes_before_start", "guard bytes", "16 bytes before the start of the output"),
        ("spoils_input", "input kept", "it changed its input"),
        ("keeps_pointer", "repeated execution", "C2C/16/batch:1/f32/fwd/out"),
        ("tires", "repeated execution", "C2C/16/batch:1/f32/fwd/out"),
        ("fails_silently", "planning", "the plug-in gave no reason"),
        ("crashes_in_destroy", "destruction", "it crashed: Aborted"),
        ("exits_in_plan", "planning", "it ended the process, with status 0"),
        ("crashes_at_32", "one signal", "C2C/32/batch:1/f32/fwd/out: it crashed"),
        ("hangs_at_32", "one signal", "C2C/32/batch:1/f32/fwd/out: it hung for 1 s"),
    ],
)
def test_conformance_names_what_broke_and_nothing_else(bench, monkeypatch, fault, check, evidence):
    monkeypatch.setenv("PLUGIN_FAULT", fault)
    patience = ["--conformance_timeout=1"] if "hangs" in fault else []
    done = bench.run(BROKEN, "--conformance", "--sizes=16,32", "--batches=1,3", "--precisions=f32", *patience)
    assert done.returncode == 1
    assert list(broken_checks(done.stdout)) == [check], done.stdout
    assert evidence in broken_checks(done.stdout)[check]


def test_a_back_end_that_declines_everything_does_not_conform(bench):
    done = bench.run(EXAMPLE, "--conformance", "--sizes=100")
    assert done.returncode == 1
    assert "my-fft: NOT CHECKED" in done.stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "needs a --plugin"),
        ([EXAMPLE, "--benchmark_out=out.json"], "--benchmark_out cannot apply"),
        ([EXAMPLE, "--conformance_timeout=0.5"], "not whole seconds"),
        ([EXAMPLE, "--device=999"], "no case could be started"),
    ],
)
def test_a_bad_call_of_conformance_is_exit_2(bench, flags, cause):
    done = bench.run("--conformance", *flags)
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.fixture
def card(tmp_path, needs_gpu):
    return Bench("cufft_bench", "0", tmp_path)


@pytest.mark.parametrize("timing", ["device", "graph", "stream", "host"])
def test_on_a_gpu_the_example_is_timed_beside_cufft(card, timing):
    _, rows = card.measure(EXAMPLE, "--sizes=2,4096", "--batches=5", "--backends=cufft,my-fft", f"--timing={timing}")
    assert [(backend_of(row), row["status"]) for row in rows] == [("cufft", "ok"), ("my-fft", "ok")] * 2


def test_on_a_gpu_the_example_conforms(card):
    done = card.run(EXAMPLE, "--conformance")
    assert done.returncode == 0, done.stdout
    assert outcomes(done.stdout)["graph capture"].startswith("ok")


@pytest.mark.parametrize(("backend", "check"), [("waits", "graph capture"), ("underruns", "guard bytes")])
def test_on_a_gpu_conformance_names_what_broke(card, backend, check):
    done = card.run(BROKEN_GPU, "--conformance", *ONE_PROBLEM, f"--backends={backend}")
    assert done.returncode == 1
    assert list(broken_checks(done.stdout)) == [check], done.stdout
