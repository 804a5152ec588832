"""Each test runs on the emulated library, and on the real one where a GPU and the framework are present."""

import collections
import importlib
import os
import weakref

import pytest
from emulated_library import EmulatedLibrary
from owners import HostFramework, InCuPy, InTorch, OnHost

import onetrip
from onetrip import convolution, functions, library, plans


def _on_gpu(package):
    try:
        module = importlib.import_module(package)
        complaint = None if module.cuda.is_available() else f"{package} finds no GPU"
    except ImportError:
        complaint = f"{package} is not installed"
    if complaint and os.environ.get("CUFFT_BENCH_REQUIRE_GPU") == "1":
        pytest.fail(f"CUFFT_BENCH_REQUIRE_GPU is set, and {complaint}")
    if complaint:
        pytest.skip(complaint)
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
    monkeypatch.setattr(plans, "_retired", collections.defaultdict(list))
    monkeypatch.setattr(plans, "captured", set())
    yield emulation
    onetrip.cache_clear()


@pytest.fixture
def host(emulated, monkeypatch):
    framework = HostFramework()
    for module in (functions, convolution):
        monkeypatch.setattr(module, "framework_of", lambda array: framework)
    return framework


def _torch_on_host(request):
    torch = pytest.importorskip("torch")
    from onetrip.for_torch import TORCH

    request.getfixturevalue("emulated")
    stand_ins = {
        "device": lambda tensor: 0,
        "current_device": lambda: 0,
        "stream": lambda device: 0,
        "is_capturing": lambda: True,
        "allocator": lambda view, device: (
            lambda: torch.empty_strided(view.shape, view.strides, dtype=getattr(torch, view.dtype))
        ),
    }
    for name, function in stand_ins.items():
        request.getfixturevalue("monkeypatch").setattr(type(TORCH), name, staticmethod(function))
    return InTorch(torch, "cpu")


def _owner(request):
    match request.param:
        case "host":
            request.getfixturevalue("host")
            return OnHost()
        case "torch_emulated":
            return _torch_on_host(request)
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
