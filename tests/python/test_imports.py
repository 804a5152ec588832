"""What importing the package does, and what it needs."""

import ast
import graphlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from owners import imported, noise

import onetrip

PACKAGE = Path(onetrip.__file__).parent


def run_python(code, *folders):
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (*folders, PACKAGE.parent)))}
    return subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, text=True, check=False)


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"onetrip.{alias.name}" if node.module == "onetrip" else node.module for alias in node.names)


def test_imports_run_one_way():
    needs = {f"onetrip.{path.stem}": set(imports_of(path)) for path in PACKAGE.glob("*.py")}
    order = list(graphlib.TopologicalSorter(needs).static_order())
    assert order.index("onetrip.for_torch") < order.index("onetrip.dispatch") < order.index("onetrip.functions")


@pytest.mark.parametrize(
    "imports",
    ["import torch, onetrip", "import onetrip, importlib.util; importlib.util.find_spec('torch'); import torch"],
)
@pytest.mark.parametrize("in_torch", ["torch_emulated"], indirect=True)
def test_a_saved_model_loads_before_any_call(in_torch, tmp_path, imports):
    from torch_tools import Model

    model = Model(lambda x: onetrip.convolve(onetrip.irfft(onetrip.rfft(x)), x))
    export = in_torch.torch.export
    export.save(export.export(model, (in_torch.put(noise((2, 4), "float64")),)), tmp_path / "model.pt2")
    done = run_python(f"{imports}; print(torch.export.load({str(tmp_path / 'model.pt2')!r}).graph)")
    assert "onetrip.transform" in done.stdout and "onetrip.convolve" in done.stdout, done.stderr


CALLS_WITH_NEW_SHAPES = """
import sys, conftest, pytest, torch, onetrip
from emulated_library import EmulatedLibrary
onetrip.library.load = lambda emulation=EmulatedLibrary(): emulation
patch = pytest.MonkeyPatch()
conftest.put_torch_on_host(patch)
patch.setattr(type(onetrip.for_torch.TORCH), "is_capturing", lambda self: False)
for length in range(64, 72):
    x = torch.randn(2, length, requires_grad=length > 69)
    spectra = onetrip.stft(x, 16, window=torch.hann_window(16), return_complex=True)
    results = [onetrip.convolve(x, x[0, :9]), onetrip.convolve(x, x[:, :3], axis=(0, 1)), onetrip.dct(x)]
    results += [onetrip.irfft(onetrip.rfft(x)), onetrip.istft(spectra, 16, window=torch.hann_window(16))]
    if x.requires_grad:
        sum(result.sum() for result in results).backward()
print(sorted({"sympy", "torch._dynamo"} & set(sys.modules)))
"""


def test_no_call_imports_what_takes_seconds():
    if imported("torch").__version__ < "2.7":
        pytest.skip("before PyTorch 2.7, an operator's first call imports Dynamo")
    done = run_python(CALLS_WITH_NEW_SHAPES, Path(__file__).parent)
    assert done.stdout == "[]\n", done.stderr


def test_the_operators_keep_the_forms_that_saved_models_hold():
    operators = imported("torch").ops.onetrip
    assert [str(operator.default._schema) for operator in (operators.transform, operators.convolve)] == [
        "onetrip::transform(Tensor x, int kind, bool inverse, int[] axes, SymInt[] lengths, float power) -> Tensor",
        "onetrip::convolve(Tensor signals, Tensor taps, int axis, SymInt period, SymInt start, SymInt points)"
        " -> Tensor",
    ]


@pytest.mark.parametrize(
    ("package", "array", "version", "oldest"),
    [("torch", "Tensor", "2.3.1+cu121", "2.4"), ("cupy", "ndarray", "9.6.0", "13.0")],
)
@pytest.mark.parametrize("imports", ["import onetrip, {0}", "import {0}, onetrip"])
def test_an_old_framework_is_refused_at_its_first_array(tmp_path, imports, package, array, version, oldest):
    (tmp_path / package).mkdir()
    (tmp_path / package / "__init__.py").write_text(f"__version__ = {version!r}\nclass {array}: pass\n")
    code = f"{imports.format(package)}; print(type({package}.__loader__).__name__); onetrip.fft({package}.{array}())"
    done = run_python(code, tmp_path)
    assert done.stdout == "SourceFileLoader\n"
    assert f"ImportError: onetrip needs {package} {oldest} or later, and this is {version}" in done.stderr


def test_an_old_numpy_is_refused():
    done = run_python("import numpy; numpy.__version__ = '1.24.4'; import onetrip")
    assert "ImportError: onetrip needs numpy 1.25 or later, and this is 1.24.4" in done.stderr
