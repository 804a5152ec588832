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
    assert [plan.transforms for _, plan in emulated.plans.values()] == [1, 2]
    assert result.flags.c_contiguous


@pytest.mark.parametrize("shape", [(2, 67), (2, 2, 2, 2, 2, 6), (0, 6)])
def test_a_prime_length_many_axes_and_no_signals_are_right_too(owner, shape):
    signals = noise(shape, "float32")
    result = onetrip.convolve(owner.put(signals), [1.0, 2.0], "circular")
    assert_close(owner.get(result), signals + 2 * np.roll(signals, 1, axis=-1))


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("shape", "taps", "axes", "in_blocks"),
    [
        ((2, 9, 11), (3, 4), (-2, -1), False),
        ((7, 2, 6), (2, 2, 3), (2, 0), False),
        ((2, 5, 6, 7), (2, 3, 2), (1, 2, 3), False),
        ((2, 9000), (2, 70), (1,), True),
        ((9000, 2), (9,), (0,), True),
        ((2, 150, 140), (5, 8), (1, 2), True),
        ((140, 300, 2), (3, 20, 1), (0, 1), True),
    ],
)
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_several_axes_and_long_signals_agree_with_scipy(owner, request, shape, taps, axes, in_blocks, mode, dtype):
    signals, taps = noise(shape, dtype), noise(taps, dtype, seed=1)
    result = owner.get(onetrip.convolve(owner.put(signals), owner.put(taps), mode, axes))
    if taps.ndim < signals.ndim:
        taps = np.expand_dims(taps, [axis for axis in range(len(shape)) if axis not in np.mod(axes, len(shape))])
    assert_close(result, scipy.signal.fftconvolve(signals.astype(np.result_type(dtype, float)), taps, mode, axes))
    assert result.flags.c_contiguous
    if isinstance(owner, OnHost):
        (_, _), (transform, _) = request.getfixturevalue("emulated").plans.values()
        assert (transform.batch_rank > 1) == in_blocks


def test_one_filter_has_its_axes_in_the_order_in_which_they_are_named(owner):
    signals, taps = noise((5, 2, 6), "float64"), noise((2, 3), "float64")
    result = onetrip.convolve(owner.put(signals), owner.put(taps), axis=(2, 0))
    assert_close(owner.get(result), scipy.signal.fftconvolve(signals, taps.T[:, None], axes=(0, 2)))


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
