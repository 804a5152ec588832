import copy
import os
import pickle
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import put_torch_on_host
from owners import assert_close, imported, noise

import onetrip
from onetrip import lazy, recording

torch = imported("torch")
fft = torch.fft


@pytest.fixture
def new(in_torch, monkeypatch):
    """Makes noise of a shape and a type."""
    torch.compiler.reset()
    monkeypatch.setattr(lazy, "LEAST_SPLIT_POINTS", 0)
    seeds = iter(range(1000))
    return lambda *shape, dtype="float64": in_torch.put(noise(shape, dtype, next(seeds)))


def on_host(tensor):
    tensor = tensor.detach().resolve_conj().resolve_neg().cpu()
    return (tensor.float() if tensor.dtype in (torch.bool, torch.bfloat16) else tensor).numpy()


def assert_same(ours, theirs, tolerance=1e-11):
    for own, other in zip(*(own if isinstance(own, (tuple, list)) else [own] for own in (ours, theirs)), strict=True):
        assert own.dtype == other.dtype
        assert_close(on_host(own), on_host(other), tolerance)


def as_numpy_means(function, *arguments):
    """cuFFT's C2R may read what NumPy's ignores."""
    return function(*(own.cpu() for own in arguments))


def plans_and_rest(function, *arguments):
    lines = function.explain(*arguments).splitlines()
    return sum(line.startswith("one plan") for line in lines), [line for line in lines if line.startswith("not fused")]


COMPLEX = "complex128"
PIPELINES = {
    "spectrogram": (1, lambda x, w: fft.rfft(x.unfold(-1, 8, 3) * w).abs() ** 2, (3, 50), (8,)),
    "mean of frames": (1, lambda x, w: fft.rfft(x.unfold(-1, 8, 4) * w).abs().square().mean(-2), (3, 50), (8,)),
    "stft in decibels": (
        1,
        lambda x, w: 20 * torch.stft(x, 8, 2, window=w, return_complex=True).abs().clamp(min=1e-5).log10(),
        (3, 50),
        (8,),
    ),
    "filter": (1, lambda x, h: fft.irfft2(fft.rfft2(x) * h, s=x.shape[-2:]), (3, 6, 8), (6, 5, COMPLEX)),
    "centred filter": (
        1,
        lambda x, h: fft.ifft2(fft.ifftshift(fft.fftshift(fft.fft2(x), (1, 2)) * h, (1, 2))).real,
        (3, 5, 8),
        (5, 8),
    ),
    "centre of a spectrum": (1, lambda x: fft.fftshift(fft.fft(x), -1)[:, 3:7].angle(), (3, 11, COMPLEX)),
    "padded and centred": (
        1,
        lambda x: fft.fft(fft.ifftshift(torch.nn.functional.pad(x, (3, 4)), -1)),
        (3, 5, COMPLEX),
    ),
    "sum over coils": (
        1,
        lambda x, c: (c.conj() * fft.ifft2(fft.fft2(c * x) * 2)).sum(1),
        (2, 1, 4, 5, COMPLEX),
        (2, 3, 4, 5, COMPLEX),
    ),
    "two that meet": (2, lambda a, b: fft.irfft(torch.sgn(fft.rfft(a) * fft.rfft(b).conj())), (3, 8), (3, 8)),
    "a small one meets a large one": (
        2,
        lambda a, b: fft.irfft(fft.rfft(a, 16) * fft.rfft(b, 16))[..., :9] * a,
        (3, 2, 9),
        (2, 4),
    ),
    "low modes": (2, lambda x: fft.rfft2(x)[..., :3, :2].contiguous(), (3, 8, 32)),
    "half of the modes of a volume": (2, lambda x: fft.rfftn(x, dim=(1, 2, 3))[..., :3] * 2, (2, 3, 4, 10)),
    "pairs of reals": (1, lambda x: torch.view_as_real(fft.rfft(x)).pow(2).sum(-1).flatten(), (3, 8)),
    "two results": (1, lambda x: (lambda z: (z.abs(), z.real > 0.5))(fft.fft(x)), (3, 8)),
    "many axes": (1, lambda x, w: fft.fft(x) * w, (2, 3, 2, 3, 2, 2, 4), (2, 1, 2, 1, 2, 1, 4)),
    "onetrip's own": (2, lambda x, h: onetrip.convolve(x * 2, h, "same").tanh(), (3, 20), (5,)),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_a_pipeline_is_wholly_fused(new, name):
    count, function, *shapes = PIPELINES[name]
    arguments = [new(*shape[:-1], dtype=COMPLEX) if shape[-1] == COMPLEX else new(*shape) for shape in shapes]
    fused = onetrip.fuse(function)
    assert plans_and_rest(fused, *arguments) == (count, []), fused.explain(*arguments)
    assert_same(fused(*arguments), function(*arguments))
    onetrip.wait()
    assert_same(fused(*arguments), function(*arguments))


_DRAWS = int(os.environ.get("ONETRIP_DRAWN_FUNCTIONS", "24"))


@pytest.mark.parametrize("seed", range(_DRAWS))
def test_a_drawn_function_agrees_with_torch(new, seed, monkeypatch):
    from drawn_functions import drawn_function

    monkeypatch.setattr(recording, "LEAST_SLOW_POINTS", 0 if seed % 2 else 1 << 22)

    function, text, arguments = drawn_function(np.random.default_rng(seed), new(1).device)
    print(text)
    arguments = [own.requires_grad_(seed % 3 == 0) for own in arguments]

    def with_gradients(call, *given):
        results = call(*given)
        wanted = [own for own in results if own.requires_grad]
        ramps = [
            torch.arange(own.numel(), device=own.device).double().view(own.shape).cos().to(own.dtype) for own in wanted
        ]
        return [*results, *(torch.autograd.grad(wanted, given, ramps, materialize_grads=True) if wanted else [])]

    fused = onetrip.fuse(function)
    exact = with_gradients(function, *(own.cpu() for own in arguments))
    assert not re.search("failed|traced no work", fused.explain(*arguments))
    assert_same(with_gradients(fused, *arguments), exact, 1e-9)
    if arguments[0].is_cuda:
        onetrip.wait()
        assert_same(with_gradients(fused, *arguments), exact, 1e-9)
    # In separate steps.
    monkeypatch.setattr(recording.Recording, "is_fast", lambda self: False)
    assert_same(with_gradients(fused, *arguments), exact, 1e-9)


def test_a_function_that_cannot_run_raises_its_own_error(new):
    with pytest.raises(IndexError, match="Dimension out of range"):
        onetrip.fuse(lambda x: torch.fft.fft(x).sum(5))(new(3, 4))


def test_istft_is_fused_and_still_refuses_a_window_with_gaps(new):
    def function(spectra, window):
        return torch.istft(spectra * 2, 8, 4, window=window, length=17)

    spectra, window = new(3, 5, 6, dtype=COMPLEX), new(8).abs()
    fused = onetrip.fuse(function)
    assert "one plan over 3x6x5: mul, permute, irfft along 2, mul" in fused.explain(spectra, window)
    assert_same(fused(spectra, window), as_numpy_means(function, spectra, window))
    with pytest.raises(RuntimeError, match="no weight"):
        fused(spectra, window * 0)


def test_gradients_of_signals_and_weights_are_fused(new):
    fused = onetrip.fuse(
        lambda x, w: fft.irfft2(fft.rfft2(x, dim=(1, 2), norm="ortho") * w, x.shape[1:3], (1, 2), "ortho")
    )
    arguments = new(3, 2, 4, 2).requires_grad_(), new(2, 3, 2, dtype=COMPLEX).requires_grad_()
    assert torch.autograd.gradcheck(fused, arguments, fast_mode=True)
    result = fused(*arguments)
    from onetrip.torch_graph import NOTES

    token = NOTES.set(notes := [])
    with torch.autograd.set_multithreading_enabled(False):
        result.backward(torch.ones_like(result))
    NOTES.reset(token)
    assert [note[:8] for note in notes] == ["one plan"], notes


class Cubed(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(ctx, gradient):
        return 3 * ctx.saved_tensors[0] ** 2 * gradient


def with_a_state(x, w, state):
    return fft.rfft(x * w * state.mul_(0.5)).abs()


TWICE = {
    "linear": lambda x, w, state: fft.irfft(fft.rfft(x) * 2),
    "two results": lambda x, w, state: (fft.rfft(x * w).abs() ** 3, fft.fft(w).imag, x[1:]),
    "results that share memory": lambda x, w, state: (spectrum := fft.fft(x * w), spectrum[1:].imag),
    "dropout": lambda x, w, state: torch.dropout(fft.fft(x * w).real, 0.5, True) ** 2,
    "a Function": lambda x, w, state: Cubed.apply(fft.fft(x * w).real),
    "a state": with_a_state,
}


@pytest.mark.parametrize("name", TWICE)
def test_second_derivatives_are_right(new, name):
    def derivatives(call):
        torch.manual_seed(0)
        x, state = start.clone().requires_grad_(), start[0].clone()
        results = call(x, x.sum(0).sin(), state)
        loss = sum((own.abs() ** 2).sum() for own in (results if isinstance(results, tuple) else [results]))
        [first] = torch.autograd.grad(loss, x, create_graph=True)
        return [first, *torch.autograd.grad(first.square().sum() + loss, x), state]

    start = new(3, 8)
    assert_same(derivatives(onetrip.fuse(TWICE[name])), derivatives(TWICE[name]))


def test_a_batch_of_gradients_is_right(new):
    def function(x):
        return fft.rfft(x).abs()

    x = new(2, 4)
    assert_same(
        *(torch.autograd.functional.jacobian(own, x, vectorize=True) for own in (onetrip.fuse(function), function))
    )


def test_only_tracing_changes_settings_and_it_puts_them_back(new):
    def settings():
        shapes = torch.fx.experimental._config
        return torch._dynamo.config.suppress_errors, shapes.use_duck_shape, torch._meta_registrations._exec_fft

    @torch.compiler.disable
    def meet():
        both.wait(30)
        seen.append(settings())
        both.wait(30)

    def function(x):
        spectrum = fft.fft(x)
        meet()
        return spectrum

    fused, x, both, seen, before = onetrip.fuse(function), new(3, 8), threading.Barrier(2), [], settings()
    with ThreadPoolExecutor(2) as threads:
        for result in threads.map(fused, [x] * 4):
            assert_same(result, fft.fft(x))
    assert [*seen, settings()] == [before] * 5


def fusions_run(emulated, call, *arguments):
    emulated.executed.clear()
    result = call(*arguments)
    return sum(hasattr(emulated.plans[plan][1], "run") for plan in emulated.executed), result


def framed(x, w):
    return torch.stft(x, 8, 2, window=w, return_complex=True)


def convolved(x, w):
    return fft.irfft(fft.rfft(x, 128) * fft.rfft(w, 128))[..., : x.shape[-1] + 7]


@pytest.fixture(params=["fuse", "stft", "convolve"])
def ours_and_theirs(request, emulated, monkeypatch):
    put_torch_on_host(monkeypatch)
    torch.compiler.reset()
    return {
        "fuse": (onetrip.fuse(convolved), convolved),
        "stft": (lambda x, w: onetrip.stft(x, 8, 2, window=w), framed),
        "convolve": (onetrip.convolve, convolved),
    }[request.param]


def test_a_large_call_takes_separate_steps_until_its_uses_have_promoted_it(ours_and_theirs, emulated, monkeypatch):
    (ours, theirs), x, w = ours_and_theirs, torch.randn(3, 40).double(), torch.randn(8).double()
    monkeypatch.setattr(recording, "LEAST_SLOW_POINTS", 0)
    emulated.polls_to_compile = 100
    ours(x, w)
    emulated.noted.clear()
    count, before = fusions_run(emulated, ours, x, w)
    assert count == 0 < len(emulated.noted)
    emulated.polls_to_compile = 1
    count, after = fusions_run(emulated, ours, x, w)
    assert count > 0
    assert before.stride() == after.stride() or hasattr(ours, "explain")
    assert_same([before, after], [theirs(x, w)] * 2)


def test_shapes_that_keep_changing_are_fused_once_they_come_again(ours_and_theirs, emulated):
    (ours, theirs), w = ours_and_theirs, torch.randn(8).double()
    counts = []
    for length in (*range(40, 52), 51, 51):
        x = torch.randn(3, length).double()
        count, result = fusions_run(emulated, ours, x, w)
        assert_same(result, theirs(x, w))
        counts.append(count > 0)
    assert counts[:2] + counts[-4:] == [True, True, False, False, False, True]


def test_wait_fuses_the_ready_made_calls_that_took_separate_steps(emulated, monkeypatch):
    put_torch_on_host(monkeypatch)
    signals, taps = [torch.randn(length) for length in range(40, 46)], torch.randn(8)
    assert [fusions_run(emulated, onetrip.convolve, x, taps)[0] for x in signals][-1] == 0
    onetrip.wait()
    assert fusions_run(emulated, onetrip.convolve, signals[-1], taps)[0] == 2


@onetrip.fuse
def decorated(x):
    return fft.fft(x)


class WithMethods(torch.nn.Module):
    def __init__(self, weight):
        super().__init__()
        self.weight, self.bound = torch.nn.Parameter(weight), onetrip.fuse(self.spectrum)

    def spectrum(self, x):
        return fft.fft(x * self.weight)

    @onetrip.fuse
    def forward(self, x):
        return self.spectrum(x)


def test_fused_functions_and_methods_are_copied_and_pickled_as_plain_ones_are(new):
    assert pickle.loads(pickle.dumps(decorated)) is decorated
    module, x = WithMethods(new(8)), new(3, 8)
    for twin in (copy.deepcopy(module), pickle.loads(pickle.dumps(module))):
        twin.weight.data.neg_()
        assert_same([twin(x), twin.bound(x)], [-module.spectrum(x)] * 2)


def test_a_new_batch_length_or_number_is_not_traced_again(new):
    def function(x, window, floor):
        return (torch.stft(x, 8, 2, window=window, return_complex=True).abs() + floor).mean(-1)

    fused, window = onetrip.fuse(function), new(8)
    fused(new(8, 40), window, 0.5)
    with torch.compiler.set_stance("fail_on_recompile"):
        for x, floor in ((new(3, 40), 0.5), (new(8, 77), 0.25), (new(5, 1000), 3.0)):
            assert plans_and_rest(fused, x, window, floor)[0] == 1
            assert_same(fused(x, window, floor), function(x, window, floor))


def test_changed_arguments_branches_and_side_effects_behave_as_they_do_unfused(new):
    def function(x, log):
        x.mul_(2)
        spectrum = fft.fft(x)
        log.append(len(log))
        if spectrum.abs().max() > 40:
            spectrum[0] = 0
        return spectrum, spectrum[1:], x[0], torch.rand(3, device=x.device), torch.nonzero(x > 0).double()

    def outcome(call):
        torch.manual_seed(0)
        x, log = start.clone(), []
        results = [own for _ in range(3) for own in call(x, log)]
        results[0].zero_()
        return [*results, x, torch.tensor(log).double()]

    start = new(3, 8)
    assert_same(outcome(onetrip.fuse(function)), outcome(function))


def test_what_is_not_fused_is_named_with_the_reason(new):
    fused = onetrip.fuse(lambda x, bank: (fft.rfft(x).abs() @ bank).log1p())
    assert fused.explain(new(3, 8), new(5, 2).abs()).splitlines() == [
        "one plan over 3x8: rfft along 1, abs",
        "not fused: mm, since it is no pointwise work, view or sum that a plan can do",
        "not fused: log1p, since no transform is next to it",
    ]
    assert "no transform on a GPU" in onetrip.fuse(lambda x: x + 1).explain(new(3))


def test_a_large_chain_of_pointwise_work_is_one_plan(new, monkeypatch):
    def function(x, bank):
        return ((fft.rfft(x).abs() @ bank).log1p() + 4) / 4

    monkeypatch.setattr(recording, "LEAST_SLOW_POINTS", 0)
    fused, arguments = onetrip.fuse(function), (new(3, 8), new(5, 2).abs())
    assert fused.explain(*arguments).splitlines()[2:] == ["one plan over 3x2: log1p, add, div"]
    assert_same(fused(*arguments), function(*arguments))


def test_work_past_the_limits_is_split(new):
    def function(x, *weights):
        for _ in range(2):
            for weight in weights:
                x = x * 0.9 + weight
            x = fft.fft(x, norm="ortho")
        return x

    arguments = [new(3, 4) for _ in range(24)]
    assert_same(onetrip.fuse(function)(*arguments), function(*arguments))


def test_a_fused_module_shares_the_state_of_its_own(new):
    class Mixer(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.weight, self.gain = torch.nn.Parameter(new(5)), 1

        def forward(self, x):
            return fft.irfft(fft.rfft(x) * self.weight) * (self.gain if self.training else 3)

    module, x = Mixer(), new(3, 8)
    fused = onetrip.fuse(module)
    assert list(fused.state_dict()) == ["weight"]
    for change in (lambda: None, lambda: setattr(module, "gain", 2), lambda: module.weight.data.neg_(), fused.eval):
        change()
        assert_same(fused(x), module(x))
    assert plans_and_rest(copy.deepcopy(fused), x) == (1, [])


@pytest.mark.parametrize("least_slow_points", [0, 1 << 22])
def test_other_types_keep_their_rounding(new, monkeypatch, least_slow_points):
    monkeypatch.setattr(recording, "LEAST_SLOW_POINTS", least_slow_points)

    def function(samples, mask, gain):
        spectrum = fft.rfft(samples / 8 * mask) * (gain.bfloat16() * 3).float()
        return (
            spectrum.abs().bfloat16(),
            spectrum.to(torch.complex128) * gain,
            fft.rfft(gain.float().double() * gain.bool()),
        )

    arguments = new(3, 8, dtype="int16"), new(8) > 0, new(5)
    (rounded, wide, widened), exact = onetrip.fuse(function)(*arguments), function(*arguments)
    assert_same(rounded, exact[0], 3e-3)
    assert_same(wide, exact[1], 1e-6)
    assert_same(widened, exact[2])


@pytest.mark.parametrize("tool", ["compile", "fullgraph", "fuse", "vmap", "autocast"])
def test_it_works_inside_other_tools(new, tool):
    def function(x, bank):
        return fft.rfft((x @ bank).float()).abs()

    fused, x, bank = onetrip.fuse(function), new(3, 4, dtype="float32"), new(4, 8, dtype="float32")

    def outer(x):
        return fused(x * 2, bank) + 1

    call = {
        "compile": torch.compile(outer, backend="aot_eager"),
        "fullgraph": torch.compile(outer, backend="aot_eager", fullgraph=True),
        "fuse": onetrip.fuse(outer),
        "vmap": torch.vmap(outer),
        "autocast": outer,
    }[tool]
    from onetrip.torch_graph import NOTES

    with torch.autocast(x.device.type, torch.bfloat16, enabled=tool == "autocast"):
        token = NOTES.set(notes := [])
        assert_same(call(x), function(x * 2, bank) + 1, 1e-5)
        NOTES.reset(token)
    assert any(note.startswith("one plan") for note in notes) == (tool not in ("fullgraph", "vmap"))


def test_a_call_can_be_captured_on_a_gpu(torch_on_gpu):
    def function(x, weights):
        return (fft.ifft(fft.fft(x) * weights).abs()).sum(0)

    fused, x, weights = onetrip.fuse(function), torch.zeros(300, 96, device="cuda"), torch.randn(96, device="cuda")
    fused(x, weights)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        result = fused(x, weights)
    onetrip.cache_clear()
    x.normal_()
    graph.replay()
    assert_same(result, function(x, weights), 1e-6)
