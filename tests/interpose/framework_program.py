"""A user's program on the framework that its argument names. It checks its results, and prints the calls it made."""

import json
import sys

import numpy as np

rows = np.random.default_rng(1).standard_normal((64, 1000), dtype=np.float32)
images = rows.reshape(8, 80, 100).astype(np.complex64)


def require_close(result, exact):
    assert np.linalg.norm(np.asarray(result) - exact) < 2e-6 * np.linalg.norm(exact)


def on_arrays(module, to_host):
    for _ in range(3):
        spectrum = module.fft.rfft(module.asarray(rows))
    require_close(to_host(spectrum), np.fft.rfft(rows.astype(float)))
    require_close(to_host(module.fft.irfft(spectrum)), rows)
    require_close(to_host(module.fft.ifft2(module.asarray(images))), np.fft.ifft2(images.astype(complex)))
    return {"R2C/1000/batch:64/f32/fwd/out": 3, "C2R/1000/batch:64/f32/inv/out": 1}


def on_cupy():
    import cupy

    return on_arrays(cupy, cupy.asnumpy) | {"C2C_2D/80x100/batch:8/f32/inv/out": 1}


def on_jax():
    import jax.numpy

    return on_arrays(jax.numpy, np.asarray) | {"C2C_2D/80x100/batch:8/f32/inv/out": 1}


def on_torch():
    import torch

    torch.set_default_device("cuda")
    calls = on_arrays(torch, torch.Tensor.cpu)
    frames = torch.asarray(rows).flatten().unfold(0, 400, 160)
    require_close(torch.fft.rfft(frames).cpu(), np.fft.rfft(frames.cpu().double().numpy()))

    data, graph = torch.zeros(images.shape, dtype=torch.complex64), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = torch.fft.fft2(data)
    data.copy_(torch.asarray(images))
    graph.replay()
    require_close(result.cpu(), np.fft.fft2(images.astype(complex)))
    return calls | {
        "C2C_2D/80x100/batch:8/f32/inv/out": 1,
        "C2C_2D/80x100/batch:8/f32/fwd/out": 1,
        "R2C_stride1_dist160/400/batch:398/f32/fwd/out": 1,
    }


if __name__ == "__main__":
    print(json.dumps({"cupy": on_cupy, "jax": on_jax, "torch": on_torch}[sys.argv[1]]()))
