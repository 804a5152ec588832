"""Draws whole PyTorch functions: transforms, with views and broadcasting pointwise work around them."""

import torch

_OF_ONE = [
    "{x}.conj()", "-{x}", "{x}.abs()", "{x}.abs() ** 2", "{x}.real", "{x}.imag if {x}.is_complex() else {x}",
    "{x} * 0.5", "{x} / 3 + 1", "2 - {x}", "{x} * (1 - 2j)", "{x} ** 2", "({x}.abs() + 1).log()",
    "({x}.abs() + 1).rsqrt()",
    "torch.exp(0.3j * {x}.real)", "{x} / ({x}.abs() + 1)", "{x}.real.sigmoid()", "{x}.real.cos()", "{x}.real.tanh()",
    "{x}.real.clamp(-0.37, 0.61)", "torch.where({x}.real > 0.123, {x}, 0)", "{x}.contiguous()", "{x}.clone()",
    "{x}.cumsum({d})", "{x} - {x}.mean({d}, keepdim=True)", "{x}.sum({d}, keepdim=True)", "{x}.transpose({d}, {e})",
    "{x}.flip({d})", "{x}.roll({k}, {d})", "fft.fftshift({x}, {d})", "fft.ifftshift({x})",
    "{x}.narrow({d}, {k} % {x}.shape[{d}], 1)",
    "{x}[..., : ({x}.shape[-1] + 1) // 2]", "{x}[{x}.shape[0] // 3 :]", "{x}[..., ::2]", "pad({x}, ({k}, 2))",
    "pad({x}, (1, 0, 0, {k}), value=2)", "torch.cat([{x}, {x} * 2], {d})", "{x}.unsqueeze({d}).flatten({d}, {d} + 1)",
    "{x}.flatten(1).unsqueeze(0)", "pad({x}, (0, 3)).unfold(-1, 3, 2).sum(0)", "{x}.select({d}, -1)[None]",
    "{x}.mean(0, keepdim=True).expand(2, -1, -1)",
]  # fmt: skip
_OF_TWO = [
    "{x} * {y}",
    "{x} + {y}",
    "{y} - {x}",
    "{x} * {y}.conj()",
    "{x} / ({y}.abs() + 1)",
    "torch.add({x}, {y}, alpha=2)",
]
_TRANSFORMS = [
    ("fft.fft({x}, dim={d})", "fft.ifft({x}, dim={d})"),
    ("fft.ifft({x}, {x}.shape[{d}] + {k}, {d}, 'ortho')", "fft.fft({x}, dim={d}, norm='ortho')"),
    ("fft.rfft({x}.real, dim={d})", "fft.irfft({x}, 2 * {x}.shape[{d}] - 1, {d})"),
    ("fft.rfft2({x}.real, (4, 6), ({e}, {d}))", "fft.irfft2({x}, (4, 6), ({e}, {d}))"),
    ("fft.fft2({x}, dim=({d}, {e}), norm='forward')", "fft.ifft2({x}, dim=({e}, {d}))"),
    ("fft.rfftn({x}.real)", "fft.irfftn({x}, (*{x}.shape[:2], 2 * {x}.shape[2] - 1))"),
    ("fft.ihfft({x}.real, 8, {d})", "fft.hfft({x}, 8, {d})"),
    ("fft.rfft2({x}.real, (5, 24))[..., 1:3]", "fft.irfft2({x}, (5, 24))"),
]


def drawn_function(random, device):
    """Returns it, its text and its arguments. Every tensor keeps three axes."""
    names = {"torch": torch, "fft": torch.fft, "pad": torch.nn.functional.pad}
    lines, arguments = [], []

    def argument(shape):
        dtype = [torch.float64, torch.complex128][random.integers(2)]
        order = list(random.permutation(3)) if random.random() < 0.3 else [0, 1, 2]
        values = torch.randn(
            [shape[axis] for axis in order], dtype=dtype, generator=torch.Generator().manual_seed(len(lines))
        )
        names[name := f"a{len(arguments)}"] = values.to(device).permute([order.index(axis) for axis in range(3)])
        arguments.append(names[name])
        return name

    def add(text, **parts):
        lines.append(f"v{len(lines)} = {text.format(**parts)}")
        exec(lines[-1], names)
        return f"v{len(lines) - 1}"

    def numbers():
        d, e = map(int, random.permutation(3)[:2])
        return {"d": d, "e": e, "k": int(random.integers(1, 4))}

    def work_on(x):
        for _ in range(random.integers(4)):
            if random.random() < 0.6:
                x = add(str(random.choice(_OF_ONE)), x=x, **numbers())
                continue
            earlier = [
                name for name, own in names.items() if isinstance(own, torch.Tensor) and own.shape == names[x].shape
            ]
            shape = [length if random.random() < 0.6 else 1 for length in names[x].shape]
            x = add(
                str(random.choice(_OF_TWO)), x=x, y=random.choice(earlier) if random.random() < 0.3 else argument(shape)
            )
        return x

    x = argument(random.integers(2, 8, 3).tolist())
    for _ in range(random.integers(1, 3)):
        own = numbers()
        for text in _TRANSFORMS[random.integers(len(_TRANSFORMS))][: random.integers(1, 3)]:
            x = add(text, x=work_on(x), **own)
    results = [work_on(x), *(f"v{random.integers(len(lines))}" for _ in range(random.integers(3) // 2))]
    text = "\n    ".join(
        [f"def function({', '.join(f'a{i}' for i in range(len(arguments)))}):", *lines, f"return {', '.join(results)},"]
    )
    exec(text, scope := {name: names[name] for name in ("torch", "fft", "pad")})
    return scope["function"], text, arguments
