"""Each test runs on the emulated library, and on the real one where a GPU and the framework are present."""

import contextlib
import os
import weakref

import pytest
from emulated_library import EmulatedLibrary
from owners import HostFramework, InCuPy, InTorch, OnHost, imported

import onetrip
from onetrip import composing, cosines, functions, graphs, library, plans, replay, short_time, signals


def _on_gpu(package):
    module = imported(package)
    if not module.cuda.is_available():
        if os.environ.get("CUFFT_BENCH_REQUIRE_GPU") == "1":
            pytest.fail(f"CUFFT_BENCH_REQUIRE_GPU is set, and {package} finds no GPU")
        pytest.skip(f"{package} finds no GPU")
    return module


@pytest.fixture
def torch_on_gpu():
    return _on_gpu("torch")


@pytest.fixture
def cupy():
    return _on_gpu("cupy")


@pytest.fixture
def emulated(monkeypatch):
    emulation = EmulatedLibrary()
    onetrip.cache_clear()
    monkeypatch.setattr(library, "load", lambda: emulation)
    # Neither library may be handed the other's plans.
    monkeypatch.setattr(plans, "_living", weakref.WeakValueDictionary())
    monkeypatch.setattr(composing, "_replayer", replay.Replayer(composing.PATIENCE))
    monkeypatch.setattr(graphs, "_kept", {})
    yield emulation
    onetrip.cache_clear()


@pytest.fixture
def host(emulated, monkeypatch):
    framework = HostFramework()
    for module in (cosines, functions, short_time, signals):
        monkeypatch.setattr(module, "framework_of", lambda array: framework)
    return framework


def put_torch_on_host(monkeypatch):
    torch = imported("torch")
    from onetrip.for_torch import TORCH

    stand_ins = {
        "device": lambda tensor: 0,
        "current_device": lambda: 0,
        "stream": lambda device: 0,
        "on_device": lambda device: contextlib.nullcontext(),
        "is_capturing": lambda: True,
        "allocator": lambda view, device: (
            lambda: torch.empty_strided(view.shape, view.strides, dtype=getattr(torch, view.dtype))
        ),
    }
    for name, function in stand_ins.items():
        monkeypatch.setattr(type(TORCH), name, staticmethod(function))
    return InTorch(torch, "cpu")


def _owner(request):
    match request.param:
        case "host":
            request.getfixturevalue("host")
            return OnHost()
        case "torch_emulated":
            request.getfixturevalue("emulated")
            return put_torch_on_host(request.getfixturevalue("monkeypatch"))
        case "torch_gpu":
            return InTorch(request.getfixturevalue("torch_on_gpu"), "cuda")
        case _:
            return InCuPy(request.getfixturevalue("cupy"))


@pytest.fixture(params=["host", "torch_emulated", "torch_gpu", "cupy_gpu"])
def owner(request):
    return _owner(request)


@pytest.fixture(params=["torch_emulated", "torch_gpu"])
def in_torch(request):
    return _owner(request)
