import json
import shlex

import pytest
from made_up import default_batches, errored, modelled, timed, write_result

from fftlab.advise.neighbours import neighbours, next_smooth


def sweep(slowdowns, **case):
    return [
        modelled(size, batch, slowdown=slowdown, **case)
        for size, slowdown in slowdowns.items()
        for batch in default_batches(size)
    ]


@pytest.fixture
def advise(tmp_path, fftlab):
    def run(rows, *flags, **context):
        result = write_result(tmp_path / "r.json", rows, **context)
        status, printed, complaint = fftlab("advise", result, "--program", "absent", *flags)
        assert (status, complaint) == (0, "")
        return " ".join(printed.split())

    return run


@pytest.mark.parametrize("radices", [(2,), (2, 3), (2, 3, 5), (2, 3, 5, 7)])
def test_the_next_smooth_length_is_that_of_a_search(radices):
    product = 1
    for radix in radices:
        product *= radix**12
    smooth = [length for length in range(1, 2049) if product % length == 0]
    assert [next_smooth(n, radices) for n in range(1, 2049)] == [
        min(s for s in smooth if s >= n) for n in range(1, 2049)
    ]


def test_neighbours_pad_each_axis_by_itself():
    assert neighbours("4099") == ["4099", "4116", "4200", "4320", "4374", "8192"]
    assert neighbours("2047") == ["2047", "2048"]
    grids = neighbours("1081x1921")
    assert (len(grids), grids[0], grids[-1]) == (20, "1081x1921", "2048x2048")
    assert {"1081x1944", "1120x1921", "1120x1960", "1152x1944"} < set(grids)


def test_it_finds_the_length_the_batch_and_the_back_end(advise):
    advice = advise(
        sweep({1024: 1, 2047: 5, 2048: 1.25, 4096: 1}) + sweep({2048: 1}, backend="tuned"), "--size", "2047"
    )
    assert "Length: pad to 2048. It is the fastest measured length at or above 2047, and 5.00 times as fast." in advice
    assert "Padding changes the frequency bins" in advice
    # A transform takes 3 us / batch + 10.92 ns.
    assert "Batch for 2048: full from batch 4,096, where a transform is 258 times as fast as at batch 1." in advice
    assert "Batch 256 reaches 48% of the best rate." in advice
    assert "Back end for 2048: tuned, 1.25 times as fast as cufft." in advice
    assert "1024" not in advice
    assert "lacks" not in advice


def test_a_gain_within_the_threshold_is_not_worth_padding(advise):
    advice = advise(sweep({2047: 1.03, 2048: 1}), "--size", "2047")
    assert "Length: keep 2047. 2048 is the fastest measured length at or above 2047, and 1.03 times" in advice


def test_a_batch_that_is_asked_for_decides(advise):
    rows = [timed(time, size=size, batch=batch) for time, size, batch in [(4, 7, 1), (5, 8, 1), (90, 7, 9), (9, 8, 9)]]
    assert "keep 7." in advise(rows, "--size", "7", "--batch", "1")
    assert "pad to 8." in advise(rows, "--size", "7")


def test_a_length_is_not_flattered_by_a_larger_batch(advise):
    advice = advise([modelled(2047, 1), modelled(2048, 4096)], "--size", "2047")
    assert "keep 2047." in advice
    assert "lacks 2048 at batch 1 and more batches of 2047" in advice


def test_a_shape_is_padded_on_every_axis_or_not_at_all(advise):
    rows = [timed(time, family="R2C_2D", size=size) for time, size in [(9, "31x63"), (3, "32x64"), (1, "64x32")]]
    assert "pad to 32x64. It is the fastest measured length at or above 31x63, and 3.00" in advise(
        rows, "--size", "31X63"
    )


def test_a_skipped_length_gets_its_reason_and_is_not_measured_again(advise):
    rows = [errored("unsupported", size=2047, precision="f16"), *sweep({2048: 1}, precision="f16")]
    advice = advise(rows, "--size", "2047")
    assert "2047 has no time (unsupported: made to be unsupported)." in advice
    assert "Length: 2048 is the fastest" in advice
    assert "lacks" not in advice


def test_the_printed_command_keeps_the_method_and_none_of_the_files_text(advise):
    advice = advise(sweep({8192: 1}), "--size", "4099", "--program", "my bench", timing="graph", cache="; rm x")
    assert shlex.split(advice.partition("measure with:")[2]) == [
        "./my bench",
        *["--device=0", "--families=C2C", "--layouts=contiguous", "--precisions=f32", "--directions=fwd"],
        *["--placements=out", "--sizes=4099,4116,4200,4320,4374,8192", "--batches=1,4,16,64,256,1024,4096,16384"],
        *["--timing=graph", "--benchmark_out=advise-4099-C2C-f32-fwd-out.json"],
    ]


@pytest.mark.parametrize(("family", "inverse"), [("C2C", "C2C"), ("R2C", "C2R")])
def test_a_pair_is_scored_by_both_directions_on_one_back_end(advise, family, inverse):
    times = {(7, "cufft"): (4, 20), (8, "cufft"): (6, 6), (8, "tuned"): (5, 9)}
    rows = [timed(pair[0], family=family, size=size, backend=name) for (size, name), pair in times.items()]
    rows += [
        timed(pair[1], family=inverse, direction="inv", size=size, backend=name) for (size, name), pair in times.items()
    ]
    assert "keep 7." in advise(rows, "--size", "7", "--family", family)
    advice = advise(rows, "--size", "7", "--pair")
    assert "pad to 8. It is the fastest measured length at or above 7, and 2.00 times" in advice
    assert "Back end for 8: cufft, 1.17 times as fast as tuned" in advice
    assert f"--families={','.join(dict.fromkeys([family, inverse]))} " in advice
    assert "--directions=fwd,inv " in advice


def test_a_convolution_is_scored_whole(advise):
    rows = [timed(1, size=7), timed(9, family="Convolve", size=7), timed(3, family="Convolve", size=8)]
    assert "and 3.00 times as fast" in advise(rows, "--size", "7", "--family", "convolve")


def test_untried_back_ends_and_results_of_another_method_are_named(tmp_path, fftlab, build):
    (tmp_path / "card/graph").mkdir(parents=True)
    write_result(tmp_path / "card/r.json", sweep({2048: 1}))
    write_result(tmp_path / "card/graph/r.json", sweep({2048: 1}), timing="graph")
    advice = " ".join(fftlab("advise", "card", "--size", "2048", "--program", build / "cufft_bench")[1].split())
    assert "with graph timing, hot cache): card/graph/r.json. It has not tried tuned" in advice
    assert {"cufft", "tuned", "driver"} < set(advice.partition("--backends=")[2].split()[0].split(","))


def test_without_a_result_the_real_program_measures_and_with_one_only_what_is_lacking(tmp_path, fftlab, build):
    write_result(tmp_path / "r.json", [timed(backend="fftw")], device="cpu")
    flags = ["--size", "127", "--family", "r2c", "--program", build / "cufft_bench", "-o", "new.json"]
    status, printed, _ = fftlab("advise", *flags, "--device", "cpu")
    flags.append("--run")
    saved = (tmp_path / "new.json").read_text()
    times = {row["name"]: row["real_time"] for row in json.loads(saved)["benchmarks"]}
    awkward, smooth = (times[f"R2C/{size}/batch:32768/f32/fwd/out/fftw/manual_time"] for size in (127, 128))
    assert status == 0
    assert f"pad to 128. It is the fastest measured length at or above 127, and {awkward / smooth:.2f} times" in printed

    assert "nothing was run" in fftlab("advise", "new.json", *flags)[1]
    status, _, complaint = fftlab("advise", "r.json", *flags)
    assert (status, "new.json exists" in complaint, (tmp_path / "new.json").read_text()) == (2, True, saved)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        *(
            (["--size", size], "is not one length or shape")
            for size in ["0", "64x", "1,000", "2.5", "2x2x2x2", "9" * 99]
        ),
        (["--size", "2^37"], "past the limit of 2^36 points"),
        (["--size", "8", "--family", "Shift2D"], '--family: "Shift2D" is not one of C2C, R2C, C2R'),
        (["--size", "8", "--family", "C2R", "--direction", "fwd"], "C2R always inv"),
        (["--size", "8", "--family", "C2R", "--pair"], "--pair starts with the forward transform"),
        (["--size", "8x8", "--family", "Convolve"], "For any other convolution, give --pair"),
        (["--size", "8", "--run", "--program", "absent"], "cannot run ./absent: No such file"),
        (["--size", "8", "--run", "--program", "/bin/false"], "/bin/false ended with status 1, so there is no advice"),
    ],
)
def test_a_bad_question_is_exit_2_with_the_cause(tmp_path, fftlab, flags, cause):
    status, _, complaint = fftlab("advise", write_result(tmp_path / "r.json", [timed()]), *flags)
    assert (status, cause in complaint) == (2, True)
