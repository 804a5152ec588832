import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
from owners import OnHost, assert_close, noise
from test_transforms import drawn_view

import onetrip

FUNCTIONS = [name + form for name in ("dct", "idct", "dst", "idst") for form in ("", "n")]


def drawn_call(random, reverses):
    name, number = str(random.choice(FUNCTIONS)), int(random.integers(1, 5))
    dtype = random.choice(["float32", "float64"] * 3 + ["int8", "complex64", "complex128"])
    rank = int(random.integers(1, 7 if random.random() < 0.2 else 4))
    view = drawn_view(random, rank, dtype, reverses)
    count = random.integers(1, rank + 1) if name.endswith("n") else 1
    axes = [int(axis - rank * random.integers(2)) for axis in random.permutation(rank)[:count]]
    least = 2 if number == 1 and "dct" in name else 1
    s = [max(view.shape[axis] + int(random.integers(-2, 3)), least) for axis in axes]
    if random.random() < 0.6 and all(view.shape[axis] >= least for axis in axes):
        s = None
    keywords = {
        "norm": [None, "backward", "ortho", "forward"][random.integers(4)],
        "orthogonalize": [None, True, False][random.integers(3)],
    }
    return name, view, (number, s, axes) if name.endswith("n") else (number, s and s[0], axes[0]), keywords


@pytest.mark.parametrize("seed", range(12))
def test_drawn_calls_agree_with_scipy_and_keep_their_input(owner, seed):
    random = np.random.default_rng([seed, owner.reverses])
    for _ in range(25 if isinstance(owner, OnHost) else 8):
        name, view, arguments, keywords = drawn_call(random, owner.reverses)
        print(name, view.dtype, view.shape, view.strides, arguments, keywords)
        given = owner.put(view)
        result = owner.get(getattr(onetrip, name)(given, *arguments, **keywords))
        exact = getattr(scipy.fft, name)(
            view.astype(complex if view.dtype.kind == "c" else float), *arguments, **keywords
        )
        assert_close(result, exact)
        assert view.dtype.kind == "i" or result.dtype == view.dtype
        assert np.array_equal(owner.get(given), view)


@pytest.mark.parametrize(
    ("name", "shape", "keywords"),
    [
        ("dct", (4,), {"type": 5}),
        ("idstn", (4,), {"type": 0}),
        ("dst", (4,), {"type": 2.0}),
        ("dct", (3, 1), {"type": 1}),
        ("idctn", (3, 4), {"type": 1, "s": (1, 4)}),
        ("dct", (4,), {"n": 0}),
        ("dct", (3, 0), {}),
        ("dct", (4,), {"axis": 1}),
        ("dctn", (4,), {"axes": [1]}),
        ("dctn", (4, 4), {"axes": [1, -1]}),
        ("dstn", (4,), {"s": (4, 4)}),
        ("dstn", (4, 4), {"s": (4, 4), "axes": [0]}),
        ("dct", (4,), {"norm": "unit"}),
    ],
)
def test_bad_input_raises_what_scipy_does(host, name, shape, keywords):
    with pytest.raises((ValueError, IndexError, TypeError, RuntimeError)) as theirs:
        getattr(scipy.fft, name)(np.ones(shape), **keywords)
    with pytest.raises(theirs.type):
        getattr(onetrip, name)(np.ones(shape), **keywords)


def test_empty_arrays_and_no_axes(owner):
    assert owner.get(onetrip.dct(owner.put(np.ones((0, 4))), n=6)).shape == (0, 6)
    assert np.array_equal(owner.get(onetrip.dst(owner.put(np.ones((2, 0))), n=3)), np.zeros((2, 3)))
    assert np.array_equal(owner.get(onetrip.dctn(owner.put(np.ones(3)), axes=[])), np.ones(3))


def test_scipy_sends_cupy_arrays_to_onetrip(cupy):
    x = noise((4, 30), "float32")
    with scipy.fft.set_backend(onetrip.scipy_backend, only=True):
        modes = scipy.fft.dct(cupy.asarray(x), 3, None, -1, "ortho", True, 2, False)
        back = scipy.fft.idctn(x=modes, type=3, axes=[1], norm="ortho", orthogonalize=False)
    assert_close(modes.get(), scipy.fft.dct(x, 3, norm="ortho", orthogonalize=False))
    assert_close(back.get(), x)


@pytest.mark.parametrize("name", ["dct", "dst"])
@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_errors_on_a_gpu_are_within_four_times_those_of_scipy(cupy, name, number):
    def ratio(x):
        exact = getattr(scipy.fft, name)(x.astype(np.longdouble), number)
        ours, theirs = getattr(onetrip, name)(cupy.asarray(x), number).get(), getattr(scipy.fft, name)(x, number)
        return float(np.linalg.norm(ours - exact) / np.linalg.norm(theirs - exact))

    signals = [
        noise((2**17 // length, length), dtype) for length in (8, 1024, 4099) for dtype in ("float32", "float64")
    ]
    general = [ratio(x) for x in signals]
    onetrip.wait()
    compiled = [ratio(x) for x in signals]
    print("ratios", name, number, np.round(general, 2), np.round(compiled, 2))
    assert max(general + compiled) < 4


@pytest.mark.parametrize("name", ["dct", "dst"])
@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_derivatives_of_every_order_and_mode(in_torch, name, number):
    for dtype, n, norm in (("float64", 4, "forward"), ("complex128", 2, "ortho")):

        def function(x, n=n, norm=norm):
            return getattr(onetrip, name)(x, number, n, 0, norm)

        x = in_torch.put(noise((3, 2), dtype)).requires_grad_()
        assert in_torch.torch.autograd.gradcheck(function, x, check_forward_ad=True, check_batched_grad=True)
        assert in_torch.torch.autograd.gradgradcheck(function, x, fast_mode=True)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_tensors_of_16_bits_keep_their_type(in_torch, dtype):
    x = in_torch.put(noise((6, 10), "float32")).to(getattr(in_torch.torch, dtype))
    result = onetrip.dctn(x, norm="ortho")
    assert result.dtype == x.dtype
    assert_close(in_torch.get(result.float()), scipy.fft.dctn(in_torch.get(x.float()), norm="ortho"), 4e-3)


def test_vmap_and_the_operators_own_contract(in_torch):
    torch, x = in_torch.torch, noise((3, 4, 5), "float64")
    assert_close(
        in_torch.get(torch.vmap(onetrip.dstn, 1)(in_torch.put(x))), scipy.fft.dstn(x, axes=(0, 2)).swapaxes(0, 1)
    )
    checks = ("test_schema", "test_faketensor")
    torch.library.opcheck(torch.ops.onetrip.between_walls, (in_torch.put(x.T), 2, False, 1, 6, 0.5), test_utils=checks)


def test_fuse_puts_the_work_around_them_into_their_plans(in_torch):
    def compress(x, steps):
        modes = onetrip.dctn(x - 0.5, axes=(-2, -1), norm="ortho")
        return onetrip.idctn((modes / steps).tanh() * steps, axes=(-2, -1), norm="ortho") + 0.5

    in_torch.torch.compiler.reset()
    x, steps = in_torch.put(noise((5, 8, 6), "float64")), in_torch.put(noise((8, 6), "float64", 1))
    fused = onetrip.fuse(compress)
    lines = fused.explain(x, steps).splitlines()
    assert [line.partition(":")[0] for line in lines] == ["one plan over 5x8x6"] * 4, lines
    assert_close(in_torch.get(fused(x, steps)), in_torch.get(compress(x, steps)))
    ours, theirs = (
        in_torch.torch.autograd.grad(own(x.requires_grad_(), steps).square().sum(), x)[0] for own in (fused, compress)
    )
    assert_close(in_torch.get(ours), in_torch.get(theirs), 1e-12)


def test_the_example_solves_its_equation_in_three_plans(in_torch):
    channel = runpy.run_path(str(Path(__file__).parents[2] / "examples/pytorch/channel.py"))
    divergence = in_torch.put(noise((6, 5, 8), "float64"))
    arguments = divergence - divergence.mean(), channel["eigenvalues"]((6, 5, 8), divergence)
    assert_close(in_torch.get(channel["laplacian"](channel["pressure"](*arguments))), in_torch.get(arguments[0]), 1e-12)
    assert [line[:8] for line in channel["pressure"].explain(*arguments).splitlines()] == ["one plan"] * 3
