import contextlib

import numpy as np
import pytest
import scipy.signal
from owners import assert_close, noise

import onetrip


def test_the_spectra_are_those_of_windowed_frames(owner):
    signals, window = noise((2, 3, 100), "float32"), np.hanning(16).astype("float32")
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(signals, [(0, 0), (0, 0), (8, 8)], "reflect"), 16, -1)
    exact = np.fft.rfft(frames[:, :, ::5].astype(float) * window).swapaxes(-1, -2)
    assert_close(owner.get(onetrip.stft(owner.put(signals), 16, 5, window=owner.put(window))), exact)


@pytest.mark.parametrize("length", [None, 101, 90, 120])
def test_istft_undoes_stft(owner, length):
    signals, window = noise((3, 101), "float64"), owner.put(scipy.signal.get_window("hamming", 16))
    spectra = onetrip.stft(owner.put(signals), 16, 6, window=window)
    result = onetrip.istft(spectra, 16, 6, window=window, length=length)
    assert result.shape == (3, length or 96)
    assert_close(owner.get(result)[:, :101], signals[:, : length or 96])
    assert not owner.get(result)[:, 104:].any()


def test_each_takes_few_plans_and_no_copy(host, emulated):
    window = np.ones(16, "float32")
    spectra = onetrip.stft(noise((3, 101), "float32"), 16, 6, window=window)
    assert len(emulated.executed) == 1
    assert onetrip.istft(spectra, 16, 6, window=window, length=101).flags.c_contiguous
    assert [plan.transforms for _, plan in emulated.plans.values()][-2:] == [1, 0]


def drawn_arguments(random):
    n_fft = int(random.integers(4, 20))
    win_length = int(random.integers(2, n_fft + 1))
    return n_fft, {
        "hop_length": int(random.integers(1, win_length + 1)),
        "win_length": win_length,
        "center": bool(random.integers(2)),
        "normalized": bool(random.integers(2)),
    }


def there_and_back(torch, module, signal, n_fft, forward, back, leaves):
    results = [module.stft(signal, n_fft, **forward)]
    # Both must refuse the same windows.
    with contextlib.suppress(RuntimeError):
        results.append(module.istft(results[0] * (1 + 1j), n_fft, **back))
    return results + list(torch.autograd.grad(sum(own.abs().sum() for own in results), leaves) if leaves else [])


@pytest.mark.filterwarnings("ignore:A window was not provided", "ignore:The length of signal is shorter")
@pytest.mark.parametrize("with_gradients", [False, True])
def test_drawn_calls_agree_with_torch(in_torch, with_gradients):
    torch, random = in_torch.torch, np.random.default_rng(with_gradients)
    for case in range(40):
        n_fft, options = drawn_arguments(random)
        dtype = str(random.choice(["float64", "complex128"]))
        signal = in_torch.put(noise((2, 47)[case % 2 :], dtype, case)).requires_grad_(with_gradients)
        window = in_torch.put(1 + random.random(options["win_length"])).requires_grad_(with_gradients)
        options |= {"window": window} if case % 5 else {}
        forward = options | {
            "pad_mode": str(random.choice(["reflect", "constant", "replicate", "circular"])),
            "return_complex": True,
        }
        forward |= {"onesided": False} if case % 3 == 0 else {}
        forward |= {"align_to_window": True} if not options["center"] and (n_fft - len(window)) % 2 == 0 else {}
        back = options | {"length": random.choice([None, 30, 60]), "return_complex": dtype == "complex128"}

        leaves = [signal, window][: 1 + bool(case % 5)] if with_gradients else []
        outcomes = (there_and_back(torch, module, signal, n_fft, forward, back, leaves) for module in (onetrip, torch))
        for ours, theirs in zip(*outcomes, strict=True):
            assert ours.dtype == theirs.dtype
            assert_close(in_torch.get(ours.detach()), in_torch.get(theirs.detach()), 1e-12)


def test_a_window_that_leaves_gaps_is_refused_even_once_it_has_passed(owner):
    spectra, window = owner.put(noise((9, 400), "complex64")), owner.put(np.ones(16, "float32"))
    onetrip.istft(spectra, 16, 16, window=window)
    window[3] = 0
    with pytest.raises(RuntimeError, match="some points no weight"):
        onetrip.istft(spectra, 16, 16, window=window)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_fft": 64}, "too short"),
        ({"n_fft": 8, "hop_length": 0}, "hop_length is 0"),
        ({"n_fft": 8, "win_length": 9}, "win_length 9"),
        ({"n_fft": 8, "pad_mode": "wrap"}, "pad_mode 'wrap' is unknown"),
    ],
)
def test_bad_arguments_are_named(owner, options, cause):
    with pytest.raises(ValueError, match=cause):
        onetrip.stft(owner.put(noise((2, 20), "float32")), **options)
