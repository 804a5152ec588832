"""Calls of PyTorch's own FFT functions on drawn layouts, and what a program can see of each."""

import random

import torch

FUNCTIONS = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn")


def drawn_tensor(draw, dtype, device, lengths, equal_strides=True):
    """Permuted and sliced. With `equal_strides`, also broadcast or overlapping."""
    shape = [draw.choice(lengths) for _ in range(draw.randint(1, 5))]
    steps = [draw.choice((1, 1, 1, 2)) for _ in shape]
    order = draw.sample(range(len(shape)), len(shape)) if draw.random() < 0.6 else range(len(shape))
    strides, span = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis], span = span * steps[axis], span * steps[axis] * shape[axis]
    if equal_strides and draw.random() < 0.3:
        strides[draw.randrange(len(shape))] = draw.choice((0, 1, min(strides)))
    memory = torch.randn(span + max(shape) * max(steps) + 1, dtype=torch.complex128, device=device)
    memory = (memory if dtype.is_complex else memory.real.clone()).to(dtype)
    return memory.as_strided(shape, strides, draw.randint(0, 1) if equal_strides else 0)


def drawn_call(seed, device, precisions, lengths=(1, 2, 3, 4, 5, 8), **layouts):
    """A function of one tensor, that tensor, and a label."""
    draw = random.Random(seed)
    name, dtype = draw.choice(FUNCTIONS), draw.choice(precisions)
    if not name.startswith(("rfft", "ihfft")) and draw.random() < 0.8:
        dtype = dtype.to_complex()
    tensor = drawn_tensor(draw, dtype, device, lengths, **layouts)
    axes = draw.sample(range(tensor.ndim), draw.randint(1, tensor.ndim) if name.endswith("n") else 1)
    if draw.random() < 0.5:
        axes.sort()
    sizes = [draw.choice(lengths) for _ in axes] if draw.random() < 0.3 else None
    arguments = (sizes, axes) if name.endswith("n") else (sizes and sizes[0], axes[0])
    arguments += (draw.choice((None, "ortho", "forward")),)
    label = f"{seed}: {name}{arguments} of {dtype} {tuple(tensor.shape)} {tensor.stride()}"
    return lambda x: getattr(torch.fft, name)(x, *arguments), tensor, label


def outcome(function, *arguments):
    """The result, or the error's type and first line."""
    try:
        return function(*arguments)
    except Exception as error:
        return type(error), str(error).partition("\n")[0]


def assert_same(ours, theirs, label="", strides=True):
    if not isinstance(theirs, torch.Tensor) or not isinstance(ours, torch.Tensor):
        assert ours == theirs, label
        return
    assert (ours.shape, ours.dtype, ours.is_conj()) == (theirs.shape, theirs.dtype, theirs.is_conj()), label
    assert not strides or ours.stride() == theirs.stride(), label
    bound = 30 * torch.finfo(theirs.dtype).eps
    ours, theirs = ours.to(torch.complex128), theirs.to(torch.complex128)
    assert (ours - theirs).norm() <= bound * max(theirs.norm(), 1), label
