import numpy as np
import pytest
from owners import assert_close, imported, noise

import onetrip
from onetrip import plans, replay

# PyTorch's own, from its compiler and its complex half type.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:ComplexHalf", "ignore:Torchinductor")


@pytest.mark.parametrize(
    ("name", "dtype", "arguments"),
    [
        ("fft", "complex128", {"n": 6}),
        ("ifft", "float64", {"norm": "ortho"}),
        ("rfft", "float64", {"n": 3}),
        ("rfft2", "float64", {"axes": (1, 0), "norm": "forward"}),
        ("irfft", "complex128", {"n": 9}),
        ("irfft2", "complex128", {"s": (2, 4)}),
        ("hfft", "complex128", {}),
        ("ihfft", "float64", {}),
    ],
)
def test_first_and_second_derivatives(in_torch, name, dtype, arguments):
    def call(x):
        return getattr(onetrip, name)(x, **arguments)

    x = in_torch.put(noise((3, 4), dtype)).requires_grad_()
    assert in_torch.torch.autograd.gradcheck(call, x, check_forward_ad=True)
    assert in_torch.torch.autograd.gradgradcheck(call, x, fast_mode=True)


@pytest.mark.parametrize(
    ("mode", "axis", "signal", "taps"),
    [
        ("same", -1, ((2, 6), "float64"), ((2, 3), "float64")),
        ("same", -1, ((2, 2), "float64"), ((9,), "float64")),
        ("full", -1, ((2, 2, 5), "complex128"), ((2, 4), "complex128")),
        ("valid", -1, ((2, 3), "float64"), ((7,), "complex128")),
        ("valid", 0, ((7, 1), "complex128"), ((4, 2), "float64")),
        ("circular", -1, ((2, 5), "float64"), ((5,), "float64")),
        ("circular", -1, ((37,), "float64"), ((2,), "float64")),
    ],
)
def test_a_convolution_has_derivatives_for_signal_and_taps(in_torch, mode, axis, signal, taps):
    def call(*both):
        return onetrip.convolve(*both, mode, axis).mul_(2)

    signal, taps = (in_torch.put(noise(*own)).requires_grad_() for own in (signal, taps))
    autograd = in_torch.torch.autograd
    assert autograd.gradcheck(call, (signal, taps), check_forward_ad=True)
    assert autograd.gradgradcheck(call, (signal, taps), fast_mode=True)
    for one_is_fixed in ((signal.detach(), taps), (signal, taps.detach())):
        assert autograd.gradcheck(call, one_is_fixed, fast_mode=True)


def test_a_recorded_convolution_is_fused_and_keeps_only_its_inputs(in_torch):
    signal, taps = (in_torch.put(noise(shape, "float32")).requires_grad_() for shape in ((3, 2, 20), (1, 2, 5)))
    result = onetrip.convolve(signal, taps)
    assert [tensor.data_ptr() for tensor in result.grad_fn.saved_tensors] == [signal.data_ptr(), taps.data_ptr()]


def test_a_16_bit_convolution_has_the_gradients_of_a_wider_one(in_torch):
    def gradients(dtype):
        both = [in_torch.put(noise(shape, "float16").astype(dtype)).requires_grad_() for shape in ((3, 20), (5,))]
        return in_torch.torch.autograd.grad(onetrip.convolve(*both).float().square().mean(), both)

    for narrow, wide in zip(gradients("float16"), gradients("float64"), strict=True):
        assert_close(in_torch.get(narrow), in_torch.get(wide), 3e-3)


@pytest.mark.parametrize(
    ("way", "mode"),
    [("plain", "circular"), *((way, "same") for way in ("vmap", "compile", "saved", "jvp")), ("backward", "circular")],
)
@pytest.mark.parametrize("in_steps", [False, True])
def test_a_16_bit_convolution_overflows_only_where_its_result_does(in_torch, way, mode, in_steps, monkeypatch):
    monkeypatch.setattr(plans, "must_wait", lambda *_: not in_steps)
    monkeypatch.setattr(replay.Replayer, "_postpones", lambda *_: True)
    onetrip.cache_clear()
    torch = in_torch.torch
    torch.compiler.reset()
    x, taps = (
        in_torch.put(noise((2, 4099), "float16") + np.float16(1500)),
        in_torch.put(np.array([0.25, 0.5, 0.25], "float16")),
    )

    def call(x):
        return onetrip.convolve(x, taps, mode)

    ways = {
        "plain": call,
        "vmap": torch.vmap(call),
        "compile": torch.compile(call, fullgraph=True, backend="aot_eager"),
        "saved": lambda x: torch.ops.onetrip.convolve(x, taps[None], 1, 0, 1, 4099),
        "jvp": lambda x: torch.func.jvp(call, (x,), (x,))[1],
        "backward": lambda x: torch.autograd.grad(call(x.requires_grad_()), x, x)[0].roll(2, -1),
    }
    wide = in_torch.get(x).astype(float)
    if mode == "same":
        exact = np.array([np.convolve(row, [0.25, 0.5, 0.25], mode) for row in wide])
    else:
        exact = 0.25 * wide + 0.5 * np.roll(wide, 1, -1) + 0.25 * np.roll(wide, 2, -1)
    result = in_torch.get(ways[way](x))
    assert result.dtype == np.float16
    np.testing.assert_allclose(result, exact, rtol=1e-3)


def test_a_zero_without_memory_is_read_as_zeros(in_torch):
    zeros = in_torch.torch._efficientzerotensor(3, 4, dtype=in_torch.torch.float64, device=in_torch.device)[1:]
    ones = in_torch.put(np.ones((2, 4)))
    results = onetrip.rfft(zeros), onetrip.convolve(zeros, ones), onetrip.convolve(ones, zeros)
    assert not any(result.any() for result in results)


def test_vmap(in_torch):
    x = noise((8, 3), "complex64")
    assert_close(in_torch.get(in_torch.torch.vmap(onetrip.fft, 1)(in_torch.put(x))), np.fft.fft(x.T))


def test_a_jacobian_by_torch_func(in_torch):
    torch, x = in_torch.torch, in_torch.put(noise((3,), "complex128"))
    ours, theirs = (torch.func.jacrev(lambda x, fft=fft: fft.irfft(x + 1j))(x.real) for fft in (onetrip, torch.fft))
    torch.testing.assert_close(ours, theirs)


def test_lazy_views_are_honoured(in_torch):
    x = noise((4, 9), "complex64")
    conjugated = in_torch.put(x).conj()
    assert conjugated.is_conj() and conjugated.imag.is_neg()
    assert_close(in_torch.get(onetrip.fft(conjugated)), np.fft.fft(x.conj()))
    assert_close(in_torch.get(onetrip.irfft2(conjugated)), np.fft.irfft2(x.conj()))
    assert_close(in_torch.get(onetrip.rfft(conjugated.imag)), np.fft.rfft(-x.imag))
    assert_close(in_torch.get(onetrip.fft(in_torch.put(x), out=conjugated).resolve_conj()), np.fft.fft(x))


@pytest.mark.parametrize(("dtype", "result_type"), [("float16", "complex32"), ("bfloat16", "complex64")])
def test_16_bit_types(in_torch, dtype, result_type):
    torch = in_torch.torch
    x = in_torch.put(noise((4, 60), "float32")).to(getattr(torch, dtype))
    result = onetrip.rfft(x)
    assert result.dtype == getattr(torch, result_type)
    assert_close(in_torch.get(result.to(torch.complex64)), np.fft.rfft(in_torch.get(x.double())), 1e-3)


def test_out_and_autograd(in_torch):
    x, out = in_torch.put(noise((8,), "complex64")).requires_grad_(), in_torch.put(noise((8,), "complex64"))
    with pytest.raises(RuntimeError, match="automatic differentiation"):
        onetrip.fft(x, out=out)
    loss = (x * out).abs().sum()
    onetrip.fft(x.detach(), out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize(("backend", "dynamic"), [("aot_eager", True), ("inductor", False)])
def test_a_model_compiles_into_one_graph(in_torch, backend, dynamic):
    def model(fft, x):
        return fft.irfft2(fft.rfft2(x.transpose(0, 2), norm="ortho")[..., :3], s=(6, x.shape[0])) + 1

    torch = in_torch.torch
    torch.compiler.reset()
    x = in_torch.put(noise((8, 6, 5), "float32")).requires_grad_()
    ours = torch.compile(lambda x: model(onetrip, x), fullgraph=True, backend=backend, dynamic=dynamic)(x)
    theirs = model(torch.fft, x)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(y, x, theirs.detach()) for y in (ours, theirs)))


def test_inductor_keeps_tangents_and_the_layout_of_broadcast_input(in_torch):
    def model(fft, x):
        return fft.irfft(fft.rfft((x + 1).expand(3, 6, 8).transpose(1, 2), dim=1), dim=1)

    def derivative(fft, x):
        return torch.func.jvp(lambda x: model(fft, x), (x,), (x + 2,))

    torch, x = in_torch.torch, in_torch.put(noise((1, 8), "float32"))
    torch.compiler.reset()
    ours = torch.compile(lambda x: derivative(onetrip, x), fullgraph=True)(x)
    torch.testing.assert_close(ours, derivative(torch.fft, x))


def test_a_convolution_compiles_into_one_graph(in_torch):
    torch = in_torch.torch
    torch.compiler.reset()
    both = [in_torch.put(noise(shape, "float32")).requires_grad_() for shape in ((2, 20), (2, 5))]
    compiled = torch.compile(onetrip.convolve, fullgraph=True, backend="aot_eager")
    results = [call(*both, "same") for call in (compiled, onetrip.convolve)]
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), both) for y in results), atol=1e-4, rtol=1e-4)


@pytest.mark.filterwarnings("ignore")
def test_the_old_tracer_follows_lengths(in_torch):
    if not hasattr(in_torch.torch.jit, "trace"):
        pytest.skip("this PyTorch has no torch.jit.trace")

    def model(x):
        return onetrip.convolve(onetrip.irfft(onetrip.rfft2(x, (2, None)), x.shape[-1]), x[:, :3], "same")

    example, x = (in_torch.put(noise((2, points), "float32")) for points in (5, 8))
    in_torch.torch.testing.assert_close(in_torch.torch.jit.trace(model, example)(x), model(x))


def test_a_tensor_on_the_host_is_refused():
    torch = imported("torch")
    with pytest.raises(TypeError, match="this one is on cpu"):
        onetrip.fft(torch.zeros(4))


def test_a_graph_plans_during_capture_and_outlives_the_cache(torch_on_gpu):
    torch = torch_on_gpu
    x, graph = torch.zeros(7, 1009, device="cuda"), torch.cuda.CUDAGraph()
    onetrip.cache_clear()
    with torch.cuda.graph(graph):
        result = onetrip.rfft(x)
    onetrip.cache_clear()
    onetrip.fft(torch.zeros(5, 128, device="cuda"))
    x.normal_()
    graph.replay()
    assert_close(result.cpu().numpy(), np.fft.rfft(x.double().cpu().numpy()))


def test_work_is_ordered_on_the_current_stream(torch_on_gpu):
    torch = torch_on_gpu
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(4, 256, dtype=torch.complex64, device="cuda")
        onetrip.fft(x.fill_(0))
        torch.cuda._sleep(10**8)
        assert onetrip.fft(x.fill_(1))[0, 0].item() == 256


def test_calls_work_after_running_out_of_memory(torch_on_gpu):
    x = torch_on_gpu.ones(1, 256, dtype=torch_on_gpu.complex64, device="cuda")
    with pytest.raises(torch_on_gpu.OutOfMemoryError):
        onetrip.fft(x.expand(2**30, 256))
    assert onetrip.fft(x)[0, 0].item() == 256
