"""What the built library says on a machine whose driver does not suit it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import onetrip
from onetrip import library

PLAN = """
import ctypes
from onetrip.library import check, load
transform, length = ctypes.create_string_buffer(1024), ctypes.c_int64(64)
check(load().onetrip_describe_dense(0, 0, 0, 1, ctypes.byref(length), ctypes.c_int64(1), transform))
check(load().onetrip_plan_transform(transform, ctypes.byref(ctypes.c_void_p())))
"""


def complaint_under(driver_version):
    variables = {
        "PYTHONPATH": str(Path(onetrip.__file__).parents[1]),
        "LD_LIBRARY_PATH": str(Path(library.load()._name).with_name("old_driver")),
        "OLD_DRIVER_VERSION": str(driver_version),
    }
    done = subprocess.run([sys.executable, "-c", PLAN], env=os.environ | variables, capture_output=True, text=True)
    return done.stderr.splitlines()[-1]


def test_no_driver_is_named_with_the_one_to_install():
    assert re.search("no NVIDIA driver was found; install NVIDIA's driver 5[38]. or later$", complaint_under(0))


def test_a_driver_that_is_too_old_for_any_wheel_is_named_with_the_one_to_install():
    assert re.search("serves CUDA 11.4, which is too old.*; install NVIDIA's driver .* later$", complaint_under(11040))


def test_a_driver_for_cuda_12_is_offered_the_other_wheel():
    if "with CUDA 12" in complaint_under(11040):
        pytest.skip("this build is for CUDA 12")
    assert re.search(r"serves CUDA 12.8.*with CUDA 13.*the wheel marked \+cu12", complaint_under(12080))
