import numpy as np
import pytest
from owners import OnHost, assert_close, noise

import onetrip

FUNCTIONS = [name + form for name in ("fft", "ifft", "rfft", "irfft") for form in ("", "2", "n")] + ["hfft", "ihfft"]
LENGTHS = [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 17, 30, 37, 64, 100]


def drawn_view(random, rank, dtype, reverses):
    shape = random.choice(LENGTHS[: {1: None, 2: None, 3: 11, 4: 7}.get(rank, 3)], rank)
    steps = random.choice([1, 1, 2, -1] if reverses else [1, 1, 2], rank)
    margins = random.integers(0, 2, rank)
    whole = noise(shape * abs(steps) + margins, dtype, random.integers(2**32))
    view = whole[tuple(slice(margin, None) for margin in margins)][tuple(slice(None, None, step) for step in steps)]
    match random.integers(5):
        case 0:
            return np.broadcast_to(view[:1], view.shape)
        case 1 if rank > 1:
            frames = np.lib.stride_tricks.sliding_window_view(view[0], view.shape[-1] // 2 + 1, axis=-1)
            return frames[..., :: random.integers(1, 3), :]
        case 2 | 3:
            return view.transpose(random.permutation(rank))
    return view


def drawn_call(random, reverses):
    name = str(random.choice(FUNCTIONS))
    real_types = ["float32", "float64", "int16"]
    dtype = random.choice(real_types if name.startswith(("r", "ih")) else real_types + ["complex64", "complex128"] * 4)
    rank = int(random.integers(2 if name.endswith("2") else 1, 9 if random.random() < 0.3 else 4))
    view = drawn_view(random, rank, dtype, reverses)
    count = {"2": 2, "n": random.integers(1, rank + 1)}.get(name[-1], 1)
    axes = [int(axis - rank * random.integers(2)) for axis in random.permutation(rank)[:count]]
    s = [max(view.shape[axis] + int(random.integers(-2, 3)), 1) for axis in axes]
    if random.random() < 0.6 and view.shape[axes[-1]] > 1:
        s = None
    norm = [None, "backward", "ortho", "forward"][random.integers(4)]
    return name, view, (s, axes, norm) if name[-1] in "2n" else (s and s[0], axes[0], norm)


@pytest.mark.parametrize("seed", range(32))
def test_drawn_calls_agree_with_numpy_and_keep_their_input(owner, seed):
    # On a GPU each draw compiles a kernel, so a framework takes few.
    on_host = isinstance(owner, OnHost)
    random = np.random.default_rng([seed, owner.reverses])
    for _ in range(25 if on_host else 2):
        name, view, arguments = drawn_call(random, owner.reverses)
        print(name, view.dtype, view.shape, view.strides, arguments)
        given = owner.put(view)
        result = owner.get(getattr(onetrip, name)(given, *arguments))
        exact = getattr(np.fft, name)(view.astype(complex if view.dtype.kind == "c" else float), *arguments)
        assert_close(result, exact)
        assert view.dtype.kind == "i" or result.real.dtype == view.real.dtype
        assert np.array_equal(owner.get(given), view)


def test_more_axes_than_a_plan_has(owner):
    x = noise((2, 3, 2, 3, 4), "float64")
    spectrum = onetrip.rfftn(owner.put(x))
    assert_close(owner.get(spectrum), np.fft.rfftn(x))
    assert_close(owner.get(onetrip.irfftn(spectrum)), x)


def test_more_batch_axes_than_a_plan_has(owner):
    x = noise((3, 3, 3, 3, 3, 3, 4), "complex64")[:2, :2, :2, :2, :2, :2]
    assert_close(owner.get(onetrip.fft(owner.put(x))), np.fft.fft(x))


def test_the_result_keeps_the_order_of_the_axes(owner):
    channels_last = noise((2, 4, 6, 3), "float32").transpose(0, 3, 1, 2)
    result = onetrip.rfft2(owner.put(channels_last))
    strides = result.stride() if hasattr(result, "stride") else result.strides
    assert list(np.argsort(strides)) == [1, 3, 2, 0]


def test_other_spellings_of_the_arguments(owner):
    x = noise((4, 8), "complex64")
    given, exact = owner.put(x), np.fft.fft(x, axis=0)
    assert_close(owner.get(onetrip.fft(given, dim=np.int64(0))), exact)
    assert_close(owner.get(onetrip.fftn(given, dim=0)), exact)
    assert_close(owner.get(onetrip.fft2(given, s=np.array([-1]), axes=range(1))), exact)
    assert_close(owner.get(onetrip.fftn(given, s=[8])), np.fft.fft(x))
    assert_close(owner.get(onetrip.fftn(given, axes=())), x)


@pytest.mark.parametrize(
    ("name", "s", "meant"),
    [("fft2", (None, 8), (4, 8)), ("irfft2", [4, None], (4, 8)), ("irfftn", (None, -1), (4, 5))],
)
def test_none_in_s_stands_for_the_default_length(owner, name, s, meant):
    x = noise((4, 5), "complex64")
    assert_close(owner.get(getattr(onetrip, name)(owner.put(x), s)), getattr(np.fft, name)(x, meant, (0, 1)))


def test_out_may_be_a_view_the_input_or_overlap_it(owner):
    x = noise((5, 8), "complex64")
    wide = owner.put(np.zeros((5, 16), "complex64"))
    out = wide[:, ::2]
    assert onetrip.fft(owner.put(x), out=out) is out
    assert_close(owner.get(out), np.fft.fft(x))
    assert not owner.get(wide[:, 1::2]).any()

    given = owner.put(x)
    onetrip.fft(given, out=given)
    assert_close(owner.get(given), np.fft.fft(x))

    given = owner.put(x)
    onetrip.fft(given[:4], out=given[1:])
    assert_close(owner.get(given[1:]), np.fft.fft(x[:4]))


def test_an_empty_batch_gives_an_empty_result(owner):
    result = owner.get(onetrip.rfft(owner.put(np.zeros((0, 8), "float32"))))
    assert (result.shape, result.dtype) == ((0, 5), np.complex64)


@pytest.mark.parametrize(
    ("name", "shape", "arguments", "error", "cause"),
    [
        ("fft", (4, 8), {"axis": 2}, IndexError, "axis 2 is out of bounds"),
        ("fft2", (8,), {}, IndexError, "axis -2 is out of bounds"),
        ("fft", (4, 0), {}, ValueError, r"data points \(0\) for axis 1"),
        ("irfft", (4, 1), {}, ValueError, r"data points \(0\)"),
        ("fft", (8,), {"n": -1}, ValueError, r"data points \(-1\)"),
        ("fft", (8,), {"n": 8.0}, TypeError, "integer"),
        ("fftn", (4, 8), {"axes": (1, -1)}, ValueError, "must differ"),
        ("fftn", (4, 8), {"s": (4,), "axes": (0, 1)}, ValueError, "1 lengths, and there are 2 axes"),
        ("irfftn", (4, 8), {"axes": ()}, IndexError, "at least one axis"),
        ("fft", (8,), {"norm": "unit"}, ValueError, "Invalid norm value 'unit'"),
        ("fft", (4, 8), {"axis": 0, "dim": 1}, TypeError, "not both"),
        ("rfft", (8,), {}, TypeError, "real data was given complex64"),
    ],
)
def test_bad_arguments_are_named(owner, name, shape, arguments, error, cause):
    with pytest.raises(error, match=cause):
        getattr(onetrip, name)(owner.put(noise(shape, "complex64")), **arguments)


def test_an_unfit_out_is_refused(owner):
    given = owner.put(noise((8,), "float32"))
    with pytest.raises(ValueError, match=r"shape \(8,\), and the result \(5,\)"):
        onetrip.rfft(given, out=owner.put(noise((8,), "complex64")))
    with pytest.raises(TypeError, match="type complex128, and the result complex64"):
        onetrip.rfft(given, out=owner.put(noise((5,), "complex128")))


def test_an_unsupported_type_is_named(host):
    with pytest.raises(TypeError, match="does not support the type object"):
        onetrip.fft(np.zeros(4, object))


def test_an_array_on_the_host_is_refused():
    with pytest.raises(TypeError, match=r"on a GPU, not a numpy\.ndarray"):
        onetrip.fft(np.zeros(4))
