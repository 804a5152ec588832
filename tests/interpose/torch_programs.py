"""Users' programs on PyTorch. The arguments are one's name, and the file for its results."""

import ctypes
import sys
from pathlib import Path

import numpy as np
import torch


def rough(*shape):
    """A spectrum that is not Hermitian."""
    return torch.randn(*shape, dtype=torch.cfloat)


def neural_operator():
    field, modes = torch.randn(2, 16, 256, 256), 32
    for _ in range(4):
        spectrum = torch.fft.rfft2(field)
        mixed = torch.zeros_like(spectrum)
        for corner in (slice(modes), slice(-modes, None)):
            low = spectrum[..., corner, :modes]
            mixed[..., corner, :modes] = torch.einsum("bixy,ioxy->boxy", low, rough(16, 16, modes, modes))
        field = torch.nn.functional.gelu(torch.fft.irfft2(mixed))
    return [field]


def griffin_lim():
    from torchaudio import transforms

    power = transforms.Spectrogram(1024)(torch.randn(16, 160_000))
    return [transforms.GriffinLim(1024, n_iter=8)(power)]


def spectrograms():
    from torchaudio import transforms

    clips = [torch.randn(4, length) for length in (160_000, 171_003, 480_000)]
    return [kind()(clip) for kind in (transforms.Spectrogram, transforms.MelSpectrogram) for clip in clips]


def rough_spectra():
    return [
        torch.fft.irfft2(rough(512, 128, 65)),
        torch.fft.irfftn(rough(128, 128, 65)),
        torch.fft.irfft(rough(2048, 513)),
        torch.fft.irfft(rough(64, 501)),
    ]


def green_stream():
    signals = rough(64, 65536)
    results = [torch.fft.fft(signals), torch.fft.irfft2(rough(512, 128, 65))]
    torch.cuda.synchronize()
    context = torch.cuda.green_contexts.GreenContext.create(64, 0)
    with torch.cuda.stream(context.Stream()):
        results += [torch.fft.fft(signals), torch.fft.irfft2(rough(512, 128, 65))]
        return [result.cpu() for result in results]


def green_context():
    context = torch.cuda.green_contexts.GreenContext.create(64, 0)
    context.set_context()
    results = [torch.fft.fft(rough(64, 65536)).cpu(), torch.fft.irfft2(rough(512, 128, 65)).cpu()]
    torch.backends.cuda.cufft_plan_cache.clear()
    context.pop_context()
    return [*results, torch.fft.fft(rough(64, 65536))]


def graph():
    def step():
        return torch.fft.irfft2(spectrum * 2), torch.fft.irfftn(volume * 2)

    spectrum, volume, captured = rough(512, 128, 65), rough(128, 128, 65), torch.cuda.CUDAGraph(keep_graph=True)
    step()
    with torch.cuda.graph(captured):
        results = step()
    # The first form of the call, which cannot report an edge that is not ordinary.
    ends, count = [(ctypes.c_void_p * 100)() for _ in range(2)], ctypes.c_size_t(100)
    handle = ctypes.c_void_p(captured.raw_cuda_graph())
    assert ctypes.CDLL("libcuda.so.1").cuGraphGetEdges(handle, *ends, ctypes.byref(count)) == 0
    for _ in range(2):
        spectrum.copy_(rough(*spectrum.shape))
        captured.replay()
    return results


def graph_with_workspaces():
    """The work area that cuFFT asks for is too small for onetrip in some of these."""

    def step():
        return [torch.fft.irfftn(torch.fft.rfftn(volume) * 2) for volume in volumes] + [torch.fft.fft(signals)]

    volumes = [torch.randn(96, 96, 96), torch.randn(160, 160, 160, dtype=torch.double)]
    signals, captured = rough(16, 1 << 18), torch.cuda.CUDAGraph()
    step()
    with torch.cuda.graph(captured):
        results = step()
    for _ in range(2):
        signals.copy_(rough(*signals.shape))
        captured.replay()
    return results


def graph_of_own_plans():
    """As a program in C does it, with no call before the capture. One plan runs both ways in cuFFT's own work area."""

    def run(function, plan, source, target, *direction):
        stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
        assert cufft.cufftSetStream(plan, stream) == 0
        assert function(plan, address(source), address(target), *direction) == 0
        return target.clone()

    def address(tensor):
        return ctypes.c_void_p(tensor.data_ptr())

    def planned(kind, allocates):
        plan, work_bytes = ctypes.c_int(), ctypes.c_size_t()
        assert cufft.cufftCreate(ctypes.byref(plan)) == cufft.cufftSetAutoAllocation(plan, allocates) == 0
        assert cufft.cufftMakePlan3d(plan, *volume.shape, kind, ctypes.byref(work_bytes)) == 0
        if not allocates and work_bytes.value > 0:
            areas.append(torch.empty(work_bytes.value, dtype=torch.uint8))
            assert cufft.cufftSetWorkArea(plan, address(areas[-1])) == 0
        return plan

    volume, spectrum = rough(96, 96, 96), rough(96, 96, 96)
    real, half, areas = torch.zeros(96, 96, 96), rough(96, 96, 49), []
    cufft = ctypes.CDLL(next(word for word in Path("/proc/self/maps").read_text().split() if "/libcufft.so" in word))
    c2c, r2c, c2r = planned(0x29, allocates=True), planned(0x2A, allocates=False), planned(0x2C, allocates=False)
    with torch.cuda.graph(captured := torch.cuda.CUDAGraph()):
        results = [
            run(cufft.cufftExecC2C, c2c, volume, spectrum, -1),
            run(cufft.cufftExecC2C, c2c, spectrum, spectrum, 1),
            run(cufft.cufftExecR2C, r2c, real, half),
            run(cufft.cufftExecC2R, c2r, half, real),
        ]
    volume.normal_(), real.normal_()
    captured.replay()
    torch.cuda.synchronize()
    return results


if __name__ == "__main__":
    torch.set_default_device("cuda")
    torch.manual_seed(1)
    np.savez(sys.argv[2], *(result.cpu().numpy() for result in globals()[sys.argv[1]]()))
