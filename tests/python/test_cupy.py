import time

import numpy as np
import scipy.fft
from owners import assert_close, noise

import onetrip


def test_scipy_sends_cupy_arrays_to_onetrip(cupy):
    x = noise((4, 64), "float32")
    with scipy.fft.set_backend(onetrip.scipy_backend, only=True):
        spectrum = scipy.fft.rfft(cupy.asarray(x), None, -1, "ortho", True, workers=2)
        back = scipy.fft.irfftn(x=spectrum, axes=[1], norm="ortho")
    assert_close(spectrum.get(), np.fft.rfft(x, norm="ortho"))
    assert_close(back.get(), x)


def test_scipy_keeps_other_arrays_and_functions():
    x = noise((8,), "float64")
    cosines = scipy.fft.dct(x)
    with scipy.fft.set_backend(onetrip.scipy_backend):
        assert_close(scipy.fft.fft(x), np.fft.fft(x))
        assert_close(scipy.fft.dct(x), cosines)


def test_a_graph_is_captured_from_the_current_stream(cupy):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.zeros((4, 256), "complex64")
        out = onetrip.fft(x)
        stream.begin_capture()
        onetrip.fft(x, out=out)
        graph = stream.end_capture()
        x.fill(1)
        graph.launch(stream)
        assert out[0, 0].item() == 256


def test_a_replayed_graph_writes_into_no_other_array(cupy):
    x = noise((3, 100003), "complex64")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        signals, reals, taps = cupy.asarray(x), cupy.asarray(x.real), cupy.ones(5, "int32")
        out, converted = cupy.empty_like(signals), cupy.empty_like(signals)
        stream.begin_capture()
        onetrip.fft(signals, out=out)
        onetrip.fft(reals, out=converted)
        convolved = onetrip.convolve(reals, taps)
        graph = stream.end_capture()
        pool = cupy.get_default_memory_pool()
        others = [cupy.full(512, 7, "uint8") for _ in range(min(pool.free_bytes(), 64 << 20) >> 9)]
        graph.launch(stream)
        assert all(bool((cupy.concatenate(others[at : at + 4096]) == 7).all()) for at in range(0, len(others), 4096))
        assert_close(out.get(), np.fft.fft(x))
        assert_close(converted.get(), np.fft.fft(x.real))
        assert_close(convolved.get()[0], np.convolve(x.real[0].astype(float), np.ones(5)))

        del others, graph
        stream.synchronize()
        before = pool.used_bytes()
        time.sleep(0.2)
        onetrip.cache_clear()
        assert pool.used_bytes() < before
