"""onetrip under PyTorch's own operators. On the emulated library it replaces the CPU's kernels, which play cuFFT."""

import contextlib
import ctypes
import warnings

import pytest
from emulated_library import CUDA_ERROR, OUT_OF_MEMORY, UNSUPPORTED
from owners import imported

import onetrip
from onetrip import library

torch = imported("torch")

from own_operators import assert_same, drawn_call, outcome  # noqa: E402

from onetrip import routes, torch_kernels  # noqa: E402
from onetrip.for_torch import TORCH  # noqa: E402

pytestmark = pytest.mark.skipif(torch.__version__ < "2.9", reason="enable() needs PyTorch 2.9")
emulated_only = pytest.mark.parametrize("in_torch", ["torch_emulated"], indirect=True)
card_only = pytest.mark.parametrize("in_torch", ["torch_gpu"], indirect=True)
FIRST_CALL = "a C2R is probed only when its shape comes again"


@pytest.fixture
def device(in_torch, monkeypatch):
    monkeypatch.setattr(torch_kernels, "DISPATCH_KEY", in_torch.device.upper())
    monkeypatch.delenv("ONETRIP_WAIT", raising=False)
    onetrip.cache_clear()
    torch.manual_seed(0)
    yield in_torch.device
    onetrip.disable()


def rough(*shape, device="cpu"):
    """A spectrum that is not Hermitian."""
    return torch.randn(shape, dtype=torch.complex64, device=device)


@pytest.mark.filterwarnings("ignore:ComplexHalf")
def test_drawn_calls_keep_their_values_types_errors_and_on_a_card_their_strides(device):
    precisions = (torch.float32, torch.float64, *([torch.float16] if device == "cuda" else []))
    calls = [drawn_call(seed, device, precisions) for seed in range(600 if device == "cuda" else 150)]
    expected = [outcome(function, tensor) for function, tensor, _ in calls]
    with onetrip.enable() as tally:
        for (function, tensor, label), theirs in zip(calls, expected, strict=True):
            before = tensor.clone()
            for _ in range(2):
                assert_same(outcome(function, tensor), theirs, label, strides=device == "cuda")
            assert torch.equal(tensor.to(torch.complex128), before.to(torch.complex128)), label
    assert tally.taken > len(calls), str(tally)


@emulated_only
@pytest.mark.skipif(torch.__version__ < "2.13", reason="older predictions have faults")
def test_strides_are_those_that_pytorch_predicts_for_cuda(device):
    draws = [drawn_call(seed, "cpu", [torch.float32], (2, 3, 4), equal_strides=False) for seed in range(60)]
    with torch._subclasses.FakeTensorMode():
        fakes = [torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device="cuda") for _, x, _ in draws]
        expected = [function(fake).stride() for (function, _, _), fake in zip(draws, fakes, strict=True)]
    with onetrip.enable():
        for (function, tensor, label), strides in zip(draws, expected, strict=True):
            function(tensor)
            assert function(tensor).stride() == strides, label


def test_odd_calls_end_as_they_do_in_pytorch(device):
    x, aten = rough(4, 6, device=device), torch.ops.aten
    calls = [
        lambda: torch.fft.fft(x[:0]),
        lambda: torch.fft.fft(x[:, :0]),
        lambda: torch.fft.fftn(x, dim=()),
        lambda: torch.fft.fft(x, dim=2),
        lambda: torch.fft.rfft(x),
        lambda: torch.fft.rfft(x.real.half()),
        lambda: torch.fft.rfft(x.real.bfloat16()),
        lambda: torch.fft.fft(x.real, out=torch.empty_like(x)),
        lambda: aten._fft_c2c(x.real, [1], 0, True),
        lambda: aten._fft_r2c(x, [1], 0, True),
        lambda: aten._fft_r2c(x.real, [0, 1], 0, False),
    ]
    expected = [outcome(call) for call in calls]
    with onetrip.enable() as tally:
        for number, (call, theirs) in enumerate(zip(calls, expected, strict=True)):
            assert_same(outcome(call), theirs, number)
    assert tally.taken == 0


@pytest.mark.filterwarnings("ignore:An output with one or more elements was resized")
def test_out_is_filled_resized_cast_and_refused_as_in_pytorch(device):
    x = rough(4, 6, device=device)
    calls = [
        lambda: torch.fft.ifft(own := x.clone(), out=own),
        lambda: torch.fft.fft(x, dim=0, out=x.new_empty(0)),
        lambda: torch.fft.irfft(x, out=x.real.new_empty(10, 4).T),
        lambda: torch.fft.rfft2(x.real, out=x.new_empty(3)),
        lambda: torch.fft.fft(x, out=x.real.clone()),
    ]
    if device == "cuda":
        calls += [
            lambda: torch.fft.fft(x, out=x.to(torch.complex128)),
            lambda: torch.fft.fft(x, out=x.cpu()),
            lambda: torch.fft.fft(x, out=x[:1].clone().expand(4, 6)),
        ]
    expected = [outcome(call) for call in calls]
    with onetrip.enable() as tally:
        for number, (call, theirs) in enumerate([*zip(calls, expected, strict=True)] * 2):
            ours = outcome(call)
            if isinstance(theirs, torch.Tensor):
                torch.testing.assert_close(ours, theirs, rtol=1e-5, atol=1e-5, check_stride=device == "cuda")
            else:
                assert ours == theirs, number
    assert tally.taken >= 7


def test_stft_lazy_views_and_derivatives_go_through_it(device):
    window = torch.hann_window(16, dtype=torch.float64, device=device)

    def program(x):
        spectra = torch.stft(x, 16, window=window, return_complex=True)
        y = torch.istft(spectra * spectra.roll(1, 0), 16, window=window)
        return torch.fft.ifft(torch.fft.fft(y).conj()).conj().imag.sin().sum()

    def results(x):
        return program(x), torch.func.grad(program)(x), torch.func.jvp(program, (x,), (x.cos(),))[1]

    x = torch.randn(2, 64, dtype=torch.float64, device=device) / 8
    expected = results(x)
    with onetrip.enable() as tally:
        torch.testing.assert_close(results(x), expected)
    assert tally.taken >= 16 and set(tally.declined) == {FIRST_CALL}


def test_a_block_leaves_things_as_it_found_them(device):
    x = rough(8, device=device)
    with warnings.catch_warnings(action="error"), onetrip.enable() as outer:
        with onetrip.enable():
            torch.fft.fft(x)
        torch.fft.fft(x)
    torch.fft.fft(x)
    assert outer.taken == 2

    tally = onetrip.enable()
    with contextlib.suppress(KeyError), onetrip.enable():
        raise KeyError
    torch.fft.fft(x)
    onetrip.enable()
    onetrip.disable()
    onetrip.disable()
    torch.fft.fft(x)
    assert str(tally) == "onetrip ran 1 of 1 calls"


def test_cpu_tensors_are_untouched():
    with onetrip.enable() as tally:
        assert torch.fft.fft(torch.ones(4)).tolist() == [4, 0, 0, 0]
    assert str(tally) == "onetrip ran 0 of 0 calls"


def test_an_old_pytorch_is_refused(monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.8.0")
    with pytest.raises(ImportError, match=r"enable\(\) needs torch 2\.9"):
        onetrip.enable()


def test_dynamo_leaves_the_kernel_alone(device):
    def result_and_frames_tried():
        torch.compiler.reset()
        torch._dynamo.utils.counters.clear()
        result = torch.compile(lambda x: skipped(x), backend="eager")(x)
        return result, torch._dynamo.utils.counters["frames"]["total"]

    x, skipped = rough(2, 8, device=device), torch.compiler.disable(lambda x: torch.fft.fft(x), recursive=False)
    expected, frames = result_and_frames_tried()
    with onetrip.enable() as tally:
        result, frames_now = result_and_frames_tried()
    assert_same(result, expected)
    assert (tally.taken, frames_now) == (1, frames)


def play_cufft(monkeypatch, own, other):
    """Its C2R first adds `own` times each edge bin's imaginary part, and `other` times the other's, to the real one."""
    own_kernel = torch_kernels._own_kernel

    def c2r(x, axes, normalization, length):
        x = x.clone()
        low, high = x.select(axes[-1], 0), x.select(axes[-1], -1)
        terms = -1j * (own * low + other * high), -1j * (own * high + other * low)
        low += terms[0]
        high += terms[1]
        return plain(x, axes, normalization, length)

    plain = own_kernel("_fft_c2r")
    monkeypatch.setattr(torch_kernels, "_own_kernel", lambda name: c2r if name == "_fft_c2r" else own_kernel(name))
    monkeypatch.setattr(type(TORCH), "is_capturing", staticmethod(lambda: False))


@emulated_only
@pytest.mark.parametrize(("rule", "taken"), [((0, 0), 2), ((0, -1), 2), ((1, 0), 0)], ids=["ignores", "mixes", "other"])
@pytest.mark.parametrize("axes", [(2,), (1, 2), (2, 0)])
@pytest.mark.parametrize("view", [lambda x: x, lambda x: x[::2].mT, lambda x: x[:, :1].expand(x.shape)])
def test_a_rough_spectrum_gets_the_result_of_cuffts_plan(device, monkeypatch, rule, taken, axes, view):
    play_cufft(monkeypatch, *rule)
    monkeypatch.setattr(routes, "LEAST_MIXED_BYTES", 0)
    x = view(rough(6, 4, 5))
    before, state = x.clone(), torch.get_rng_state()
    with onetrip.enable() as tally:
        theirs, *later = [torch.fft.irfftn(x, dim=axes) for _ in range(3)]
    for ours in later:
        assert_same(ours, theirs, strides=False)
    assert tally.taken == taken and tally.declined[FIRST_CALL] == 1
    assert taken or "2 stayed on cuFFT: a C2R's plan has an unknown rule" in str(tally)
    assert torch.equal(x, before) and torch.equal(torch.get_rng_state(), state)


@emulated_only
def test_a_small_spectrum_is_not_worth_mixing(device, monkeypatch):
    play_cufft(monkeypatch, 0, -1)
    x = rough(4, 5)
    with onetrip.enable() as tally:
        assert torch.equal(torch.fft.irfft(x), torch.fft.irfft(x))
    assert "1 stayed on cuFFT: a small C2R's plan" in str(tally)


@emulated_only
def test_a_call_without_memory_goes_to_cufft_and_the_next_tries_again(device, emulated, monkeypatch):
    def no_memory(*_):
        raise torch.OutOfMemoryError

    x = rough(3, 8)
    expected = torch.fft.fft(x)
    with onetrip.enable() as tally:
        with monkeypatch.context() as short:
            short.setattr(type(TORCH), "address", no_memory)
            assert torch.equal(torch.fft.fft(x), expected)
        assert_same(torch.fft.fft(x), expected)
    assert (tally.taken, tally.declined) == (1, {"memory is short": 1})


@emulated_only
def test_a_probe_is_early_for_the_same_bits_and_never_captured(device, monkeypatch):
    monkeypatch.setenv("ONETRIP_WAIT", "1")
    with onetrip.enable() as tally:
        with monkeypatch.context() as capturing:
            capturing.setattr(type(TORCH), "stream", staticmethod(lambda device: 1))
            torch.fft.irfft(rough(5))
        assert tally.declined == {"a C2R cannot be probed during a capture": 1}
        torch.fft.irfft(rough(5))
        torch.fft.irfft(rough(7))
    assert tally.taken == 2


@emulated_only
@pytest.mark.parametrize(
    ("refusals", "cause"), [([UNSUPPORTED], "refused by the test"), ([OUT_OF_MEMORY] * 2, "memory is short")]
)
def test_a_plan_that_fails_leaves_its_calls_to_cufft(device, emulated, caplog, refusals, cause):
    x = rough(3, 8)
    expected, emulated.refusals = torch.fft.fft(x), list(refusals)
    with onetrip.enable() as tally:
        assert torch.equal(torch.fft.fft(x), expected) and torch.equal(torch.fft.fft(x), expected)
        torch.fft.ifft(x[1:])
    assert str(tally).startswith("onetrip ran 1 of 3 calls\n2 stayed on cuFFT: ") and cause in str(tally)
    assert len(caplog.records) == 1 and cause in caplog.text


@emulated_only
def test_a_failed_launch_or_a_missing_library_costs_only_time(device, emulated, monkeypatch):
    def missing():
        raise OSError("cannot load libonetrip")

    x = rough(3, 8)
    expected = torch.fft.fft(x), torch.fft.ifft(x)
    emulated.onetrip_execute = lambda *_: CUDA_ERROR
    with onetrip.enable() as tally:
        assert torch.equal(torch.fft.fft(x), expected[0])
        monkeypatch.setattr(library, "load", missing)
        assert torch.equal(torch.fft.ifft(x), expected[1])
    assert tally.declined == {"onetrip: refused by the test": 1, "cannot load libonetrip": 1}


@emulated_only
def test_plans_have_ordinary_edges_and_go_with_the_cache(device, emulated):
    flags, plan = [], emulated.onetrip_plan_described
    emulated.onetrip_plan_described = lambda asked, handle: flags.append(asked.transform.flags) or plan(asked, handle)
    with onetrip.enable():
        torch.fft.fft(rough(8))
        torch.fft.fft(rough(8))
    assert [own & 8 for own in flags] == [8]
    onetrip.cache_clear()
    assert not emulated.plans


@card_only
def test_a_captured_step_replays_with_cuffts_results(device):
    def step():
        return torch.fft.irfft2(x * 2), torch.fft.fftn(x)

    x, graph = rough(512, 128, 65, device=device), torch.cuda.CUDAGraph(keep_graph=True)
    with onetrip.enable() as tally:
        step(), step()
        before = tally.taken
        with torch.cuda.graph(graph):
            results = step()
    assert tally.taken == before + 2
    # This form of the call refuses a graph with a programmatic edge.
    ends, count = [(ctypes.c_void_p * 100)() for _ in range(2)], ctypes.c_size_t(100)
    driver = ctypes.CDLL("libcuda.so.1")
    assert driver.cuGraphGetEdges(ctypes.c_void_p(graph.raw_cuda_graph()), *ends, ctypes.byref(count)) == 0
    x.copy_(rough(*x.shape, device=device))
    graph.replay()
    for ours, theirs in zip(results, step(), strict=True):
        assert_same(ours, theirs)


def neural_operator(field):
    """Its output, and the gradient of its weights."""
    weights = (rough(4, 16, 16, 32, 32, device=field.device) / 4).requires_grad_()
    for layer in weights:
        low = torch.einsum("bixy,ioxy->boxy", torch.fft.rfft2(field)[..., :32, :32], layer)
        field = torch.nn.functional.gelu(torch.fft.irfft2(low, field.shape[2:]))
    return torch.cat([field.detach().ravel(), torch.autograd.grad(field.square().sum(), weights)[0].real.ravel()])


@card_only
@pytest.mark.parametrize(
    ("name", "shape", "tolerance"),
    [
        ("neural_operator", (8, 16, 256, 256), 1e-5),
        ("irfft", (8192, 513, 2), 1e-6),
        ("Spectrogram", (16, 160_000), 1e-6),
        ("MelSpectrogram", (16, 160_000), 1e-6),
        ("GriffinLim", (32, 513, 313), 1e-3),
    ],
)
def test_programs_give_the_plain_runs_results(device, name, shape, tolerance):
    if name[0].isupper():
        options = {"n_iter": 8} if name == "GriffinLim" else {}
        program = getattr(pytest.importorskip("torchaudio.transforms"), name)(n_fft=1024, **options).to(device)
    else:
        program = (lambda x: torch.fft.irfft(torch.view_as_complex(x))) if name == "irfft" else neural_operator

    def run():
        torch.manual_seed(1)
        return program(torch.rand(shape, device=device))

    expected = run()
    with onetrip.enable() as tally:
        run()
        before, result = tally.declined.total(), run()
    difference = float((result - expected).norm() / expected.norm())
    print(f"{name} differs by {difference:.1e}; {tally}")
    assert difference < tolerance and result.stride() == expected.stride()
    assert tally.taken and tally.declined.total() == before
