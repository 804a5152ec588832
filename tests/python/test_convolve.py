import numpy as np
import pytest
import scipy.signal
from owners import OnHost, assert_close, noise

import onetrip


def convolved_directly(signal, taps, mode):
    if mode != "circular":
        return scipy.signal.convolve(signal, taps, mode, method="direct")
    return sum(tap * np.roll(signal, delay) for delay, tap in enumerate(taps))


@pytest.mark.parametrize("mode", ["full", "same", "valid", "circular"])
@pytest.mark.parametrize("filters", ["one_on_the_host", "one", "for_each_channel"])
def test_drawn_convolutions_agree_with_scipy(owner, mode, filters):
    random = np.random.default_rng([len(mode), len(filters), owner.reverses])
    for _ in range(40 if isinstance(owner, OnHost) else 1):
        points = int(random.integers(1, 40))
        count = int(random.integers(1, points + 1 if mode == "circular" else 40))
        signals = noise((2, 3, points), random.choice(["float32", "float64", "complex64", "complex128"]))
        taps = noise((3, count), random.choice(["float32", "complex64"]), seed=1)
        if filters != "for_each_channel":
            taps[:] = taps[0]
        given = {"one_on_the_host": taps[0], "one": owner.put(taps[0]), "for_each_channel": owner.put(taps)}[filters]
        if isinstance(owner, OnHost) and filters == "one":
            given = given[np.newaxis]
        wide = taps.astype(np.result_type(taps, float))
        exact = [[convolved_directly(row, own, mode) for row, own in zip(x, wide, strict=True)] for x in signals]
        assert_close(owner.get(onetrip.convolve(owner.put(signals), given, mode)), np.array(exact))


def test_a_bank_of_filters_along_another_axis(owner):
    signal, bank = noise((20, 1), "float64"), noise((5, 3), "float64")
    result = onetrip.convolve(owner.put(signal), owner.put(bank), dim=0)
    assert_close(owner.get(result), scipy.signal.fftconvolve(signal, bank, axes=0))


def test_a_host_filter_may_change(owner):
    signal, taps = noise((2, 16), "complex64"), np.array([1.0, 0.0])
    assert_close(owner.get(onetrip.convolve(owner.put(signal), taps, "circular")), signal)
    taps[:] = 0, 1
    assert_close(owner.get(onetrip.convolve(owner.put(signal), taps, "circular")), np.roll(signal, 1, axis=1))


def test_the_signals_take_one_plan_which_pads_and_cuts(host, emulated):
    result = onetrip.convolve(noise((4, 3, 16), "float32"), noise((3, 5), "float32"), "same")
    (_, filtering), (_, taps_lengths) = emulated.plans.values()
    assert (filtering.input_length, filtering.skipped, filtering.output_length) == (16, 2, 16)
    assert (filtering.spectrum_strides[:2], taps_lengths) == ([0, 10], [5])
    assert result.flags.c_contiguous


@pytest.mark.parametrize("shape", [(2, 37), (2, 2, 2, 2, 2, 6), (0, 6)])
def test_what_the_library_cannot_fuse_is_right_too(owner, shape):
    signals = noise(shape, "float32")
    result = onetrip.convolve(owner.put(signals), [1.0, 2.0], "circular")
    assert_close(owner.get(result), signals + 2 * np.roll(signals, 1, axis=-1))


@pytest.mark.parametrize(
    ("taps", "mode", "error", "cause"),
    [
        ([1], "wrap", ValueError, "mode 'wrap' is unknown"),
        ([], "full", ValueError, "8 points with 0 taps"),
        ([1] * 9, "circular", ValueError, "cannot take 9 taps"),
        ([[1]] * 3, "full", ValueError, "do not broadcast"),
        ([[[1]]], "full", ValueError, "do not fit axis 1"),
        (["a"], "full", TypeError, "must be numbers"),
    ],
)
def test_bad_arguments_are_named(owner, taps, mode, error, cause):
    with pytest.raises(error, match=cause):
        onetrip.convolve(owner.put(noise((2, 8), "float32")), taps, mode)
