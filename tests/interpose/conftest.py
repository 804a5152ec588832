import os
import shutil

import pytest
from workbench import BUILD, Workbench


@pytest.fixture
def real(tmp_path):
    """The build as it is."""
    return Workbench(tmp_path, BUILD / "cufft_bench", {"ONETRIP_CACHE": str(tmp_path / "cache")})


@pytest.fixture
def bench(tmp_path):
    """The preloaded libraries on the stand-ins, beside a cufft_bench that only lists a card."""
    home = tmp_path / "a build: with odd characters"
    home.mkdir()
    for library in BUILD.glob("libfftlab_*.so"):
        (home / library.name).symlink_to(library)
    (program := home / "cufft_bench").write_text("""#!/bin/sh\necho '[{"name": "Stand-in 1"}]'\n""")
    program.chmod(0o755)
    stand_ins = BUILD / "stand_in"
    paths = f"{stand_ins}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")
    variables = {"LD_LIBRARY_PATH": paths, "STAND_IN": stand_ins / "libcufft.so", "ONETRIP_CACHE": tmp_path / "cache"}
    return Workbench(tmp_path, program, {name: str(value) for name, value in variables.items()})


@pytest.fixture
def mpiexec():
    if shutil.which("mpiexec.hydra") is None:
        (pytest.fail if os.environ.get("CUFFT_BENCH_REQUIRE_MPI") else pytest.skip)("it needs Debian's mpich")
    return ["mpiexec.hydra", "-n", "3"]
