"""fft_apply on WAV and .npy files, which scipy and NumPy write and read."""

import io
import wave
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

pytestmark = pytest.mark.filterwarnings("error::scipy.io.wavfile.WavFileWarning")
SAMPLES = np.array([0, 0.25, 0.5, -0.25])


@pytest.fixture
def through(apply):
    """Convolves with 1."""

    def run(signal, *flags, to="out.npy", status=0):
        Path("one.txt").write_text("1\n")
        return apply("convolve", signal, "one.txt", "-o", to, *flags, status=status)

    return run


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def wav(array, rate=8000):
    wavfile.write(stream := io.BytesIO(), rate, array)
    return stream.getvalue()


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", ">i2", "<u4", "<i8", "<f2", "<f4", ">f8", "<c8", ">c16"])
def test_every_type_of_npy_gives_its_values(through, dtype):
    values = {"f": SAMPLES, "c": SAMPLES * (1 - 2j)}.get(np.dtype(dtype).kind, np.array([3, -4, 0, 100])).astype(dtype)
    np.save("in.npy", values)
    through("in.npy", "--precision=f64")
    result = np.load("out.npy")
    assert result.dtype == (np.complex128 if "c" in dtype else np.float64)
    assert result == pytest.approx(values.astype(result.dtype), abs=1e-5)


@pytest.mark.parametrize(
    ("array", "flags"),
    [
        (SAMPLES[None], []),
        (SAMPLES[:, None], []),
        (np.column_stack([np.full(4, np.nan), SAMPLES]), ["--column=2"]),
        (np.array([np.ones(4), SAMPLES, np.ones(4)]).T, ["--column=2"]),
    ],
)
def test_two_axes_are_rows_and_columns_in_either_order(through, array, flags):
    Path("in").write_bytes(npy(array))
    through("in", *flags)
    result = np.load("out.npy")
    assert (result.dtype, result.shape) == (np.float32, (4,))
    assert result == pytest.approx(SAMPLES, abs=1e-6)


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_whole_samples_run_from_minus_1_to_1_and_keep_their_rate(through, width):
    whole = (SAMPLES * 2 ** (8 * width - 1)).astype("<i4") + (128 if width == 1 else 0)
    with wave.open("in.wav", "wb") as file:
        file.setparams((1, width, 22050, 0, "NONE", ""))
        file.writeframes(whole.view("u1").reshape(4, 4)[:, :width].tobytes())
    through("in.wav", to="out.WAV")
    rate, result = wavfile.read("out.WAV")
    assert (rate, result.dtype) == (22050, np.float32)
    assert result == pytest.approx(SAMPLES, abs=1e-6)


def test_channels_are_chosen_and_nothing_is_clipped(through):
    stereo = np.column_stack([100 * SAMPLES, SAMPLES])
    wavfile.write("in.wav", 8000, stereo)
    through("in.wav", "--column=2")
    assert np.load("out.npy") == pytest.approx(SAMPLES, abs=1e-6)
    through("in.wav", "--column=1,2", "--precision=f64", to="out.wav")
    assert wavfile.read("out.wav")[1] == pytest.approx(stereo, abs=1e-12)


def test_a_wav_that_was_written_to_a_pipe_is_whole(through):
    content = wav((SAMPLES * 32768).astype("<i2"))
    Path("in.wav").write_bytes(content[:4] + b"\xff" * 4 + content[8:40] + b"\xff" * 4 + content[44:])
    through("in.wav")
    assert np.load("out.npy") == pytest.approx(SAMPLES, abs=1e-6)


def test_a_rate_is_neither_invented_nor_changed(apply, through):
    np.save("in.npy", SAMPLES)
    assert "give --rate" in through("in.npy", to="out.wav", status=2)
    through("in.npy", "--rate=44100", to="out.wav")
    assert wavfile.read("out.wav")[0] == 44100
    wavfile.write("room.wav", 48000, SAMPLES)
    assert "44100 and 48000 differ" in apply("convolve", "out.wav", "room.wav", "-o", "out", status=2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npy(SAMPLES)[:-1], "truncated"),
        (npy(SAMPLES)[:40], "truncated"),
        (npy(SAMPLES) * 2, "give one array to a file"),
        (npy(np.zeros(0)), "no numbers"),
        (npy(np.zeros((2, 2, 2))), "more than two axes"),
        (npy(np.zeros((4, 2))), "2 columns; choose one with --column=N"),
        (npy(np.array([1, np.inf])), "row 2 has inf"),
        (npy(np.array([1, None])), "no plain numbers"),
        (npy(np.zeros(2, [("t", "f8")])), "no plain numbers"),
        (npy(SAMPLES).replace(b"(4,), }" + b" " * 15, b"(4000000000000000,), }"), "limit"),
        (wav(SAMPLES)[:-3], "truncated"),
        (wav(SAMPLES)[:30], "not a whole WAV file"),
        (wav(np.zeros((4, 2), "<i2")), "2 channels; choose one with --column=N"),
        (wav(np.array([0, np.nan])), "row 2 has nan"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(through, content, cause):
    Path("in").write_bytes(content)
    assert cause in through("in", status=2)


def test_poisson_reads_and_writes_npy_as_it_does_text(apply):
    f = np.asfortranarray(np.random.default_rng(5).normal(size=(5, 9)))
    np.save("f.npy", f)
    np.savetxt("f.txt", f)
    apply("poisson", "f.npy", "-o", "u.npy")
    apply("poisson", "f.txt", "-o", "u.txt")
    assert np.load("u.npy") == pytest.approx(np.loadtxt("u.txt"), abs=1e-7)
    assert "writes no .wav file" in apply("poisson", "f.npy", "-o", "u.wav", status=2)
