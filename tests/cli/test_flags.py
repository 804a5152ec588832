"""Which cases a command line selects, and which command lines are refused."""

import os
import re

import pytest
from bench_process import BUILD, ONE_PROBLEM


def test_the_default_sweep_is_listed_without_a_gpu(bench):
    names = bench.names("--device=0")
    expected = [
        f"C2C/{2**power}/batch:{batch}/f32/fwd/out/{backend}"
        for power in range(1, 25)
        for batch in [*(b for b in (1, 16, 256, 4096) if b < 2 ** (27 - power)), 2 ** (27 - power)]
        for backend in ("cufft", "radix2", "tuned")
    ]
    assert names == expected


def test_each_family_takes_the_sizes_directions_and_back_ends_that_suit_it(bench):
    flags = ("--families=C2R,Convolve,Shift2D", "--sizes=8,4x6", "--directions=fwd,inv", "--layouts=pitched")
    assert bench.names("--device=0", "--batches=2", *flags) == [
        "C2R_pitched/8/batch:2/f32/inv/out/cufft",
        "C2R_pitched/8/batch:2/f32/inv/out/tuned",
        "C2R_2D_pitched/4x6/batch:2/f32/inv/out/cufft",
        "C2R_2D_pitched/4x6/batch:2/f32/inv/out/tuned",
        *(f"Convolve/8/batch:2/f32/fwd/out/{backend}" for backend in ("cufft", "radix2", "tuned")),
        *(f"Shift2D/4x6/batch:2/f32/fwd/out/{backend}" for backend in ("linear", "pitched", "texture", "serial")),
    ]


@pytest.mark.parametrize(
    ("sweep", "size"),
    [("powers", "134217728"), ("smooth", "105"), ("awkward", "4099"), ("images", "1080x1920"), ("quick", "1000")],
)
def test_a_named_sweep_is_in_the_help_and_has_its_sizes(bench, sweep, size):
    assert re.search(rf" {sweep}  +\w", bench.run("--help").stdout)
    assert size in {name.split("/")[1] for name in bench.names(f"--sweep={sweep}")}


def test_a_filter_is_an_unanchored_regex(bench):
    def sizes(pattern):
        return {int(name.split("/")[1]) for name in bench.names("--device=0", f"--benchmark_filter={pattern}")}

    assert sizes("C2C/2048") == {2048}
    assert sizes("C2C/16") == {16, 16384, 16777216}
    assert sizes("C2C/16/") == {16}
    assert sizes("-C2C/[0-9]{2}") == {2, 4, 8}


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (["--sizes=2048, 4096"], ["--sizes=2048,4096"]),
        (["--sizes=64 X 32", "--families=c2c_2d"], ["--sizes=64x32"]),
        (["--sizes=2048,", "4096"], ["--sizes=2^11..2^12"]),
        (["--sizes", "2048"], ["--sizes=2048"]),
        (["--bytes=1gib"], ["--bytes=1GiB"]),
        (["--bytes=1 GiB"], ["--bytes=2^30"]),
        (["--backends=FFTW"], ["--backends=fftw"]),
        (["--device=0", "--backends=CUFFT"], ["--device=0", "--backends=cufft"]),
        (["--device=CPU", "--precisions=F64", "--families=c2c"], ["--precisions=f64"]),
    ],
)
def test_ordinary_typing_selects_the_same_cases(bench, typed, clean):
    assert bench.names(*typed) == bench.names(*clean)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--sizes=0"], "--sizes: '0' is zero"),
        (["--sizes=-8"], "--sizes: '-8' is negative"),
        (["--sizes=big"], "'big' is not a whole number"),
        (["--sizes=2^64"], "overflows 64 bits"),
        (["--sizes="], "the value is empty"),
        (["--sizes=64x"], "'64x' lacks the length of an axis"),
        (["--sizes=0x8"], "in '0x8', '0' is zero"),
        (["--sizes=64", "--families=Filter2D"], "Filter2D needs a size in 2-D, such as --sizes=64x64"),
        (["--sizes=2048", "--layouts=stride4_dist4096"], "signals of size 2048 overlap at batch 16; dist8192 would"),
        (["--layouts=stride2^40_dist2^62"], "past the limit"),
        (["--layouts=tiled"], "like stride4_dist8192"),
        (["--sizes=8x8", "--axes=2"], "size 8x8 has no axis 2"),
        (["--families=R2C", "--sizes=6x10", "--axes=1,0"], "can only halve the rightmost"),
        (["--sizes=8x8", "--axes=-1"], "--axes: '-1' is unknown; choose from 0, 1, 2"),
        (["--sizes=8x8", "--axes=0", "--families=C2C_2D"], "C2C_2D needs 2 axes in --axes"),
        (["--sizes=400", "--layouts=contiguous_to_stride1_dist160"], "signals of size 400 overlap"),
        (["--sweep=all"], "choose from powers, smooth, awkward, images, quick"),
        (["--sweep=quick", "--sizes=8"], "give one"),
        (["--ptx=mine.ptx"], "add --backends=driver"),
        (["--device=0", "--backends=driver", "--ptx=absent.ptx"], "absent.ptx: cannot read it"),
        (["--benchmark_filter=R2C_2D/30x40"], "it would with --families=R2C_2D --sizes=30x40"),
        (["--benchmark_filter=Convolve"], "it would with --families=Convolve"),
        (["--benchmark_filter=C2C_pitched"], "it would with --layouts=pitched"),
        (["--batches=0"], "--batches: '0' is zero"),
        (["--batches=99999999999999999999"], "overflows 64 bits"),
        (["--sizes=2^40", "--batches=2^40"], "lower the size or batch"),
        (["--batches=1", "--bytes=1GiB"], "give one"),
        (["--bytes=1parsec"], "is not a unit"),
        (["--size=8"], "unknown flag --size"),
        (["--benchmark_colour=yes"], "--benchmark_colour"),
        (["--backends=rocfft"], "choose from fftw, .*radix2"),
        (["--backends=cufft"], "needs --device=0"),
        (["--device=gpu"], "give a CUDA ordinal"),
        (["--device=99"], "--device=99 is not there|no usable CUDA device.*--device=cpu"),
        (["--timing=graph", "--cache=cold"], "use --timing=device or host"),
        (["--timing=stream", "--cache=cold"], "use --timing=device or host"),
        (["--energy", "--cache=cold"], "use --cache=hot"),
        (["--benchmark_min_time=soon"], "neither seconds"),
        (["--benchmark_repetitions=0"], "not a count"),
        (["--benchmark_time_unit=weeks"], "ns, us, ms or s"),
        (["--benchmark_filter=("], "not a POSIX extended regex"),
        (["--benchmark_filter=C2C/1000/"], "it would with --sizes=1000"),
        (["--benchmark_filter=C2C/64/batch:3/f64"], "it would with --batches=3 --precisions=f64"),
        (["--benchmark_filter=nothing"], "names look like C2C/"),
        (["--sizes=2..2^20", "--batches=" + ",".join(map(str, range(1, 3000)))], "more than 100000 cases"),
        (["result.json"], "unexpected argument"),
    ],
)
def test_a_bad_call_names_its_cause_and_leaves_the_result_file(bench, flags, cause):
    bench.out.write_text("last night")
    done = bench.run(f"--benchmark_out={bench.out}", *flags)
    assert done.returncode == 2
    assert re.search(cause, done.stderr), done.stderr
    assert bench.out.read_text() == "last night"
    assert list(bench.folder.iterdir()) == [bench.out]


def test_without_a_gpu_it_does_not_fall_back(bench):
    done = bench.run("--device=0", *ONE_PROBLEM, env={**os.environ, "CUDA_VISIBLE_DEVICES": ""})
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search("no usable CUDA device.*--device=cpu", done.stderr)


def test_a_driver_that_is_too_old_is_named_with_the_way_out(bench):
    libraries = f"{BUILD / 'old_driver'}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    done = bench.run("--device=0", *ONE_PROBLEM, env={**os.environ, "LD_LIBRARY_PATH": libraries})
    assert done.returncode == 2
    assert re.search("serves CUDA 11.4, which is too old.*rebuild with an older toolkit", done.stderr), done.stderr


def test_every_example_in_the_help_selects_cases(bench):
    done = bench.run("--help")
    assert max(map(len, done.stdout.splitlines())) <= 120
    examples = re.findall(r"^  cufft_bench (.*)", done.stdout, re.MULTILINE)
    assert len(examples) >= 4
    for example in examples:
        assert bench.names("--device=0", *example.split())
