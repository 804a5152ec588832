"""Compiles a kernel for an H100 with the installed package, which needs no GPU, and prints where NVRTC came from."""

import ctypes
from pathlib import Path

from onetrip.library import check, load

transform, length = ctypes.create_string_buffer(1024), ctypes.c_int64(64)
check(load().onetrip_describe_dense(0, 0, 0, 1, ctypes.byref(length), ctypes.c_int64(1000), transform))
check(load().onetrip_precompile(transform, ctypes.c_size_t(1), None, ctypes.c_size_t(0), b"h100"))
print("compiled with", next(word for word in Path("/proc/self/maps").read_text().split() if "libnvrtc.so" in word))
