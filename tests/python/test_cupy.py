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
