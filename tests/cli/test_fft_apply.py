"""fft_apply on files, against scipy, on every back end that this machine can run."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.signal
import scipy.sparse
import scipy.sparse.linalg
from bench_process import BUILD
from PIL import Image

BACKENDS = ["cpu:fftw", "cpu:radix2", "0:cufft", "0:tuned", "0:driver"]


def relative_error(actual, expected):
    assert actual.shape == expected.shape
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def save_complex(path, values):
    np.savetxt(path, np.column_stack([values.real, values.imag]))


def read_pgm(path):
    with Path(path).open("rb") as file:
        assert file.readline() == b"P5\n"
        width, height = map(int, file.readline().split())
        maxval = int(file.readline())
        return np.frombuffer(file.read(), ">u2" if maxval > 255 else "u1").reshape(height, width).astype(int), maxval


def masked(image, radius, high_pass):
    down, across = np.meshgrid(*(np.rint(np.fft.fftfreq(n) * n) for n in image.shape), indexing="ij")
    return np.fft.ifft2(np.fft.fft2(image) * ((down**2 + across**2 <= radius**2) != high_pass)).real


@pytest.mark.parametrize("text", ["re,im\n1.5,2\n", "im,re\n2,1.5\n", "Imaginary part;Real part\n2;1,5\n"])
def test_a_header_says_which_column_is_imaginary(apply, text):
    Path("signal.txt").write_text(text)
    Path("filter.txt").write_text("1\n")
    apply("convolve", "signal.txt", "filter.txt", "-o", "out.txt")
    assert np.loadtxt("out.txt") == pytest.approx([1.5, 2])


def test_columns_are_chosen_for_each_file_and_a_warning_is_printed(apply):
    Path("both.csv").write_text("time,voltage,taps\n0.0,1,2\n\n0.1,3,0\n")
    assert "--column=NAME" in apply("convolve", "both.csv", "both.csv", "-o", "out", "--filter_column=3", status=2)
    warnings = apply("convolve", "both.csv", "both.csv", "-o", "out", "--filter_column=3", "--column=Voltage")
    assert "warning: both.csv:3: passed over 1 empty row" in warnings
    assert np.loadtxt("out") == pytest.approx([2, 6])


@pytest.mark.parametrize("on", BACKENDS)
@pytest.mark.parametrize(("samples", "taps", "mode"), [(20_000, 300, "full"), (9000, 2500, "same"), (5, 12, "same")])
def test_convolution_agrees_with_scipy(apply, on, samples, taps, mode):
    generator = np.random.default_rng(samples)
    signal, kernel = generator.normal(size=samples) + 1j * generator.normal(size=samples), generator.normal(size=taps)
    save_complex("signal.txt", signal)
    np.savetxt("filter.txt", kernel)
    apply("convolve", "signal.txt", "filter.txt", "-o", "out.txt", f"--mode={mode}", on=on)
    assert relative_error(np.loadtxt("out.txt") @ [1, 1j], scipy.signal.convolve(signal, kernel, mode, "direct")) < 1e-6


@pytest.mark.parametrize("taps", [[2.5], [1, 2], [1, 2, 3]])
def test_real_files_give_a_real_file_of_the_signals_length(apply, taps):
    signal = np.array([0.1, -2, 3e5, 4])
    np.savetxt("signal.txt", signal)
    np.savetxt("filter.txt", taps)
    apply("convolve", "signal.txt", "filter.txt", "-o", "out.txt", "--precision=F64")
    assert relative_error(np.loadtxt("out.txt"), scipy.signal.convolve(signal, taps, "same")) < 1e-15


@pytest.mark.parametrize("on", BACKENDS)
def test_a_low_pass_agrees_with_numpy_and_shows_the_spectrum(apply, on):
    image = np.random.default_rng(1).integers(0, 256, (32, 64), dtype=np.uint8)
    Image.fromarray(image).save("in.pgm")
    apply("filter", "in.pgm", "-o", "out.pgm", "--lowpass=5", "--spectrum=spectrum.pgm", on=on)
    assert np.abs(np.array(Image.open("out.pgm")) - masked(image, 5, False)).max() < 0.501
    levels = np.fft.fftshift(np.log1p(np.abs(np.fft.fft2(image))))
    assert np.abs(read_pgm("spectrum.pgm")[0] - 255 * levels / levels.max()).max() < 0.51


@pytest.mark.parametrize("shape", [(37, 51), (1, 9), (1, 1)])
def test_a_high_pass_of_any_size_is_rounded_and_clamped_at_16_bits(apply, shape):
    image = np.random.default_rng(2).integers(0, 65536, shape, dtype=np.int32)
    Image.fromarray(image).save("in.pgm")
    apply("filter", "in.pgm", "-o", "out.pgm", "--highpass=2.5", "--precision=f64")
    pixels, maxval = read_pgm("out.pgm")
    assert maxval == 65535
    assert np.abs(pixels - np.clip(masked(image, 2.5, True), 0, 65535)).max() < 0.501


@pytest.mark.skipif(not shutil.which("pgmnoise"), reason="Netpbm is absent")
@pytest.mark.parametrize("maxval", [2, 255, 256, 1000])
def test_netpbms_plain_and_raw_files_pass_unchanged_through_a_wide_mask(apply, tmp_path, maxval):
    def netpbm(*command):
        return subprocess.run(command, capture_output=True, check=True).stdout

    raw = netpbm("pgmnoise", f"-maxval={maxval}", "-randomseed=3", "45", "7")
    (tmp_path / "raw.pgm").write_bytes(raw)
    (tmp_path / "plain.pgm").write_bytes(netpbm("pnmtoplainpnm", "raw.pgm"))
    for name in ("raw.pgm", "plain.pgm"):
        apply("filter", name, "-o", "out.pgm", "--lowpass=100")
        assert (tmp_path / "out.pgm").read_bytes() == raw


def solve(apply, f, on="cpu:fftw"):
    np.savetxt("f.txt", f)
    apply("poisson", "f.txt", "-o", "u.bin", "--binary", "--precision=f64", on=on)
    across, down = np.fromfile("u.bin", np.int32, 2)
    return np.fromfile("u.bin", np.float64, offset=8).reshape(across, down).T


@pytest.mark.parametrize("on", ["cpu:fftw", "0:cufft"])
def test_poisson_solves_the_five_point_system_and_ignores_the_border(apply, on):
    f = np.random.default_rng(3).normal(size=(12, 19))
    second_differences = [
        scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (n - 2, n - 2)) * (n - 1) ** 2 for n in reversed(f.shape)
    ]
    inside = scipy.sparse.linalg.spsolve(scipy.sparse.kronsum(*second_differences, "csc"), f[1:-1, 1:-1].ravel())
    assert relative_error(solve(apply, f, on), np.pad(inside.reshape(10, 17), 1)) < 1e-13


def test_poisson_converges_at_second_order(apply):
    errors = []
    for points in (17, 33, 65):
        y, x = np.meshgrid(*[np.linspace(0, 1, points)] * 2, indexing="ij")
        u = x * (1 - x) * np.exp(x) * np.sin(np.pi * y)
        f = (x * (x + 3) * np.exp(x)) * np.sin(np.pi * y) + np.pi**2 * u
        errors.append(np.abs(solve(apply, f) - u).max())
    assert np.log2(np.divide(errors[:-1], errors[1:])) == pytest.approx([2, 2], abs=0.02)


def test_poissons_text_has_a_bare_zero_on_the_border(apply, tmp_path):
    # With spacings of 1/3 and 1/2, both inner points are 17 / (9 + 8).
    (tmp_path / "f.txt").write_bytes(b"\xef\xbb\xbf9;9;9;9\r\n9;17,0;17;9\r\n9;9;9;9\r\n")
    assert apply("poisson", "f.txt", "-o", "u.txt", "--precision=f64", "--decimals=6") == ""
    assert (tmp_path / "u.txt").read_text() == "0 0 0 0 \n0 1.000000 1.000000 0 \n0 0 0 0 \n"


@pytest.mark.parametrize("flags", [[], ["--full_precision"]])
def test_poissons_text_has_every_digit_of_a_small_solution(apply, flags):
    f = np.zeros((129, 129))
    f[20, 20] = 1
    u = solve(apply, f)
    assert apply("poisson", "f.txt", "-o", "u.txt", "--precision=f64", *flags) == ""
    # FFTW may choose another plan in each process, which rounds differently.
    assert np.allclose(np.loadtxt("u.txt"), u, rtol=0, atol=1e-13 * u.max())


@pytest.mark.parametrize(("sample", "tap"), [(1e-37, 1), (1e-50, 1e50), (1e38, 1), (1e-30, 1e-7)])
def test_a_result_that_f32_can_hold_keeps_its_digits(apply, sample, tap):
    signal = sample * np.random.default_rng(4).uniform(0.5, 1, 3000)
    np.savetxt("signal.txt", signal)
    np.savetxt("filter.txt", [tap, tap * 1e-60])
    apply("convolve", "signal.txt", "filter.txt", "-o", "out.txt")
    assert relative_error(np.loadtxt("out.txt"), signal * tap) < 1e-6


@pytest.mark.parametrize(("image", "spectrum"), [("/dev/full", "old.pgm"), ("old.pgm", "/dev/full")])
def test_if_one_output_fails_no_file_is_replaced(apply, tmp_path, image, spectrum):
    Path("in.pgm").write_text("P2 2 1 9 1 2")
    Path("old.pgm").write_text("yesterday")
    assert "No space" in apply("filter", "in.pgm", "--lowpass=1", "-o", image, f"--spectrum={spectrum}", status=1)
    assert Path("old.pgm").read_text() == "yesterday"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.pgm", "old.pgm"]


def test_a_file_is_put_back_if_the_next_cannot_take_its_place(tmp_path):
    (tmp_path / "old.pgm").write_text("yesterday")
    os.mkfifo(tmp_path / "in.pgm")
    flags = ["--device=cpu", "--lowpass=1", "-o", "old.pgm", "--spectrum=taken"]
    with subprocess.Popen([BUILD / "fft_apply", "filter", "in.pgm", *flags], cwd=tmp_path) as process:
        # It opens its input once it has checked its outputs.
        with (tmp_path / "in.pgm").open("w") as image:
            (tmp_path / "taken").mkdir()
            image.write("P2 2 1 9 1 2")
        assert process.wait(timeout=60) == 1
    assert (tmp_path / "old.pgm").read_text() == "yesterday"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.pgm", "old.pgm", "taken"]


@pytest.mark.parametrize(
    ("arguments", "content", "status", "cause"),
    [
        (["poisson", "in"], "1 2 3\n4 5\n", 2, "in:2: it has 2 values, and line 1 has 3"),
        (["poisson", "in"], "1 2 3\n4 5 6\n", 2, "3 of each at least"),
        (["poisson", "in"], ",a,b,c\n0,1,1,1\n1,1,1,1\n2,1,1,1\n", 2, "in:1: the first column has no heading"),
        (["poisson", "absent"], "", 2, "absent: cannot read it: No such file"),
        (["poisson", "."], "", 2, "cannot read it: Is a directory"),
        (["convolve", "in", "in"], "1\nnan\n", 2, "in:2: 'nan' is not a finite number"),
        (["convolve", "in", "in"], "1 2 3\n4 5 6\n", 2, "choose one with --filter_column=NAME"),
        (["convolve", "in", "in", "--mode=valid"], "1\n", 2, "--mode"),
        (["convolve", "in", "in", "--precision=f16"], "1\n", 2, "choose from f32, f64"),
        (["convolve", "in", "in"], "1e30\n", 1, "overflows f32"),
        (["convolve", "in", "in"], "1e-50\n2e-50\n", 2, "in:1: the values from here on give a result too small"),
        (["convolve", "in", "in"], "1e-30\n", 2, "--precision=f64"),
        (["convolve", "in", "in", "--precision=f64"], "1e-400\n", 2, "too small for f64"),
        (["poisson", "in"], "1 1 1\n1 1e-50 1\n1 1 1\n", 2, "--precision=f64"),
        (["filter", "in", "--lowpass=1"], "P6 1 1 255 rgb", 2, "in:1: it is a colour image"),
        (["filter", "in", "--lowpass=1"], "P5 9 9 255 abc", 2, "truncated"),
        (["filter", "in", "--lowpass=-1"], "P2 1 1 1 1", 2, "0 or more"),
        (["filter", "in", "--lowpass=1", "--highpass=2"], "P2 1 1 1 1", 2, "Exactly 1 option"),
        (["filter", "in"], "P2 1 1 1 1", 2, "Exactly 1 option"),
        (["filter", "in", "--lowpass=1", "--spectrum=./out"], "P2 1 1 1 1", 2, "the same file"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_the_output(apply, tmp_path, arguments, content, status, cause):
    (tmp_path / "in").write_text(content)
    (tmp_path / "out").write_text("yesterday")
    assert cause in apply(*arguments, "-o", "out", status=status)
    assert (tmp_path / "out").read_text() == "yesterday"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


def test_a_size_that_the_back_end_lacks_is_named(apply, tmp_path):
    (tmp_path / "in.pgm").write_text("P2 3 1 9 1 2 3")
    assert "power of two" in apply("filter", "in.pgm", "-o", "out", "--lowpass=1", on="cpu:radix2", status=1)
