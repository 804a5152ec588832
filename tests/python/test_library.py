"""The declarations against the built library, which judges a description before it looks for a GPU."""

import ctypes
import subprocess
import sys
from pathlib import Path

import pytest

import onetrip
from onetrip import library
from onetrip.request import R2C
from onetrip.schedule import Axis, Description


def run_python(code, **variables):
    variables["PYTHONPATH"] = str(Path(onetrip.__file__).parents[1])
    return subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("in_place", "last_batch", "cause"),
    [
        (False, Axis(7, 1000, 3), "an axis of 7 elements has a stride of 3, and needs at least 5"),
        (True, Axis(7, 999, 1000), "an axis of length 7 has 999 and 1000 elements"),
    ],
)
def test_the_library_reads_the_structure_as_it_is_written(in_place, last_batch, cause):
    description = Description(R2C, 1, in_place, (Axis(8, 1, 1),), (*[Axis(1, 0, 0)] * 3, last_batch))
    with pytest.raises(ValueError, match=cause):
        library.check(library.load().onetrip_plan_described(library.structure_of(description), ctypes.c_void_p()))


def test_importing_needs_no_framework_and_a_missing_library_is_named(tmp_path):
    code = "import onetrip, sys; print({'torch', 'cupy', 'scipy'} & set(sys.modules)); onetrip.version()"
    done = run_python(code, ONETRIP_LIBRARY=str(tmp_path / "absent.so"))
    assert done.stdout == "set()\n"
    assert "cannot load libonetrip" in done.stderr
    assert "absent.so" in done.stderr
