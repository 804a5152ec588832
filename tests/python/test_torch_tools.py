"""Derivatives, batching and tracing, stacked in any order, against torch.fft."""

import functools
import os

import numpy as np
import pytest
from owners import imported, noise

import onetrip

torch = imported("torch")

from torch_tools import DERIVATIVES, REFERENCE, TRACERS, TRANSFORMS, Model, stacked  # noqa: E402

# PyTorch's own, from its tracers.
pytestmark = pytest.mark.filterwarnings("ignore")

SEEDS = int(os.environ.get("ONETRIP_TEST_SEEDS", "60"))


def as_complex(x):
    return torch.view_as_complex(torch.stack([x, x.cos()], -1))


def round_trip(fft, x):
    return fft.irfft(fft.rfft(x)).sin()


def magnitudes(fft, x):
    return fft.irfft(as_complex(x)).abs()


def filtered(fft, x):
    return fft.convolve(x, x[:1, :3].cos(), "same")


def drawn_function(random):
    """Of a real tensor of 2 x 4."""
    name = str(random.choice(["fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "rfft2", "irfft2", "ifftn", "convolve"]))
    norm = [None, "ortho", "forward"][random.integers(3)]
    is_complex = name in ("irfft", "hfft", "irfft2") or (
        "rfft" not in name and name != "ihfft" and random.random() < 0.5
    )
    if random.random() < 0.2 or name == "convolve":
        mode = str(random.choice(["full", "same", "valid", "circular"]))
        count = int(random.integers(1, 5 if mode == "circular" else 13))
        name, arguments = "convolve", (mode,)
    elif name[-1] in "2n":
        arguments = [None, (3, 5), (2, 2)][random.integers(3)], [(0, 1), (-1, 0)][random.integers(2)], norm
    else:
        arguments = [None, 2, 3, 6][random.integers(4)], int(random.integers(-2, 2)), norm
    print(name, arguments, "complex" if is_complex else "real")

    def function(fft, x):
        x = as_complex(x) if is_complex else x
        operands = (x, torch.cat([x[0], x[1], x[0] * x[1]])[:count]) if name == "convolve" else (x,)
        y = getattr(fft, name)(*operands, *arguments)
        return (torch.view_as_real(y.resolve_conj()) if y.is_complex() else y).sin()

    return function


def drawn_tools(random):
    """Only stacks that PyTorch can run with torch.fft. Its failures leave tools switched on, and spoil later tests."""

    def one_of(*names):
        return str(random.choice(names)).split()

    model = one_of("", "", "", "export", "export_strict", "export_saved", "make_fx")
    transforms = [name for _ in range(random.integers(3)) for name in one_of("grad", "jvp", "vmap")]
    # Each Jacobian multiplies the work by the input's size, so a stack has one at most.
    transforms.insert(random.integers(len(transforms) + 1), *one_of(*TRANSFORMS))
    outer = ["", "backward", "is_grads_batched", "make_fx"]
    if not model:
        outer += ["compile", "compile_dynamic", "compile_eager", "compile backward"] * 2
    return model + transforms + one_of(*outer)


def assert_agrees(in_torch, function, names):
    traces = any(name.startswith("compile") for name in names) or names[-1] == "export"
    if traces and {"jacfwd", "jacrev", "export"} & set(names) and torch.__version__ < "2.6":
        pytest.skip("this PyTorch cannot trace such a derivative of torch.fft either")
    if names[-2:] == ["jvp", "export"] and torch.__version__ < "2.13":
        pytest.skip("this PyTorch cannot export the jvp of any function")
    # A trace that kept its example's values would show.
    example, x = (in_torch.put(noise((2, 4), "float64", seed) / 4) for seed in (1, 2))
    ours, theirs = (functools.partial(function, fft) for fft in (onetrip, REFERENCE))
    # linearize loses a step of torch.fft.irfft's own gradient.
    untraced = [name.replace("linearize", "jvp") for name in names if name not in TRACERS]
    exact = stacked(untraced, theirs, example)(x)
    torch.testing.assert_close(stacked(names, ours, example)(x), exact)


# On a GPU each draw would compile several kernels.
@pytest.mark.parametrize("in_torch", ["torch_emulated"], indirect=True)
@pytest.mark.parametrize("seed", range(SEEDS))
def test_drawn_stacks_of_tools_agree_with_torch_fft(in_torch, seed):
    random = np.random.default_rng(seed)
    function, names = drawn_function(random), drawn_tools(random)
    print(names)
    assert_agrees(in_torch, function, names)


@pytest.mark.parametrize("function", [round_trip, magnitudes, filtered])
@pytest.mark.parametrize(
    "names",
    [
        "jvp compile",
        "jacfwd compile",
        "grad compile",
        "vmap compile backward",
        "jvp jvp",
        "jvp export",
        "export jvp",
        "export vmap grad",
        "backward backward",
        "grad linearize",
        "make_fx_pre_dispatch",
        *DERIVATIVES,
    ],
)
def test_chosen_stacks_of_tools_agree_with_torch_fft(in_torch, function, names):
    assert_agrees(in_torch, function, names.split())


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    "function",
    [
        lambda fft, a: fft.irfft(fft.rfft(a), n=a.shape[-1]),
        lambda fft, a: fft.irfft2(fft.rfft2(a, s=(a.shape[0], 2 * a.shape[1])), s=a.shape),
        lambda fft, a: fft.ifft(fft.fft(a.T, dim=0), a.shape[1] + 3, 0).real,
        lambda fft, a: fft.convolve(a, a[0, :3], "same"),
        lambda fft, a: fft.convolve(a, a[:, :3], "valid"),
        lambda fft, a: fft.convolve(a, a, "full"),
        lambda fft, a: fft.convolve(a, a[0], "circular"),
    ],
)
def test_an_exported_model_takes_any_length(in_torch, function, strict):
    lengths = {0: torch.export.Dim("batch", min=2, max=64), 1: torch.export.Dim("points", min=6, max=4096)}
    example = in_torch.put(noise((3, 8), "float64"))
    model = Model(lambda a: function(onetrip, a))
    exported = torch.export.export(model, (example,), dynamic_shapes=(lengths,), strict=strict).module()
    x = in_torch.put(noise((2, 37), "float64"))
    torch.testing.assert_close(exported(x), function(REFERENCE, x))
