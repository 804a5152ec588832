"""PyTorch's tools in one form, so that they stack: each turns a function of one real tensor into another."""

import io
import types

import torch
from torch.autograd import forward_ad, functional
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils.checkpoint import checkpoint

import onetrip


def _convolve(a, taps, mode):
    points, count = a.shape[-1], taps.shape[-1]
    period = points if mode == "circular" else points + count - 1
    whole = torch.fft.ifft(torch.fft.fft(a, period) * torch.fft.fft(taps, period))
    wanted = {"same": points, "valid": abs(points - count) + 1}.get(mode, period)
    return (whole if a.is_complex() else whole.real).narrow(-1, (period - wanted) // 2, wanted)


# onetrip's functions, by PyTorch alone.
REFERENCE = types.ModuleType("reference")
vars(REFERENCE).update({name: getattr(torch.fft, name) for name in onetrip.__all__ if "fft" in name})
REFERENCE.convolve = _convolve


class Model(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def _loss(f):
    return lambda x: f(x).sin().sum()


def _dual(f):
    def derivative(x):
        with forward_ad.dual_level():
            return forward_ad.unpack_dual(f(forward_ad.make_dual(x, x.cos()))).tangent

    return derivative


def _backward(f):
    def derivative(x):
        x = x if x.requires_grad else x.detach().requires_grad_()
        return torch.autograd.grad(_loss(f)(x), x, create_graph=True)[0]

    return derivative


def _batched_backward(f):
    def derivative(x):
        y = f(x := x.detach().requires_grad_())
        return torch.autograd.grad(y, x, torch.stack([y.sin(), y.cos()]), is_grads_batched=True)[0]

    return derivative


def _reloaded(program):
    torch.export.save(program, file := io.BytesIO())
    file.seek(0)
    return torch.export.load(file)


# These work inside any other tool.
TRANSFORMS = {
    "grad": lambda f: torch.func.grad(_loss(f)),
    "jvp": lambda f: lambda x: torch.func.jvp(f, (x,), (x.cos(),))[1],
    "vmap": lambda f: lambda x: torch.vmap(f, 1)(torch.stack([x, x.sin()], 1)),
    "jacfwd": torch.func.jacfwd,
    "jacrev": torch.func.jacrev,
}
# These work outside the transforms.
DERIVATIVES = {
    "dual": _dual,
    "backward": _backward,
    "checkpoint": lambda f: _backward(lambda x: checkpoint(f, x, use_reentrant=False)),
    "is_grads_batched": _batched_backward,
    "jacobian": lambda f: lambda x: functional.jacobian(f, x, vectorize=True),
    "forward_jacobian": lambda f: lambda x: functional.jacobian(f, x, vectorize=True, strategy="forward-mode"),
    "hessian": lambda f: lambda x: functional.hessian(_loss(f), x, vectorize=True),
    "linearize": lambda f: lambda x: torch.func.linearize(f, x)[1](x.cos()),
}
# These change no value. Each also takes an example of the input.
TRACERS = {
    "compile": lambda f, x: torch.compile(lambda x: f(x), fullgraph=True, backend="aot_eager"),
    "compile_dynamic": lambda f, x: torch.compile(lambda x: f(x), backend="aot_eager", dynamic=True),
    "compile_eager": lambda f, x: torch.compile(lambda x: f(x), backend="eager"),
    "export": lambda f, x: torch.export.export(Model(f), (x,), strict=False).module(),
    "export_strict": lambda f, x: torch.export.export(Model(f), (x,), strict=True).module(),
    "export_saved": lambda f, x: _reloaded(torch.export.export(Model(f), (x,)).run_decompositions()).module(),
    "make_fx": lambda f, x: make_fx(lambda x: f(x))(x),
    "make_fx_pre_dispatch": lambda f, x: make_fx(lambda x: f(x), pre_dispatch=True)(x),
    "functionalize": lambda f, x: torch.func.functionalize(f),
}


def stacked(names, function, example):
    """The first name is the innermost tool."""
    torch.compiler.reset()
    for name in names:
        function = TRACERS[name](function, example) if name in TRACERS else (TRANSFORMS | DERIVATIVES)[name](function)
    return function
