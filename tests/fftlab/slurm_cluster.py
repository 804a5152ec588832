"""A real Slurm. Where none can be started its tests are skipped, unless CUFFT_BENCH_REQUIRE_SLURM is set."""

import contextlib
import importlib.util
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from scripted_lab import HERE, wait_until

NAMESPACES = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"


class Cluster:
    def __init__(self, folder, pid):
        self._prefix = ["nsenter", f"--net=/proc/{pid}/ns/net"]
        self._environment = {"SLURM_CONF": str(folder / "slurm.conf")}

    def ask(self, *command):
        return subprocess.check_output([*self._prefix, *command], env=os.environ | self._environment, text=True).split()

    @contextlib.contextmanager
    def occupying(self, node, cards):
        flags = ["--parsable", "--partition=farm", f"--nodelist={node}", f"--gres=gpu:{cards}", "--output=/dev/null"]
        (job,) = self.ask("sbatch", *flags, "--wrap=sleep 200")
        try:
            wait_until(lambda: self.ask("squeue", "--noheader", f"--job={job}", "--format=%T") == ["RUNNING"])
            yield
        finally:
            self.ask("scancel", job)
            wait_until(lambda: job not in self.ask("squeue", "--noheader", "--format=%i"))

    def start_night(self, lab, outer=(), **variables):
        return lab.start_night("--slurm", prefix=[*self._prefix, *outer], environment=self._environment | variables)

    def night(self, lab, **variables):
        return outcome(self.start_night(lab, **variables))


def outcome(run):
    printed = run.communicate(timeout=180)[0]
    assert "Traceback" not in printed
    return run.returncode, printed


def cannot_start(reason):
    (pytest.fail if os.environ.get("CUFFT_BENCH_REQUIRE_SLURM") else pytest.skip)(f"Slurm cannot start: {reason}")


def running_cluster():
    if not all(shutil.which(name, path=PATH) for name in ("slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare")):
        cannot_start("it needs Debian's slurmctld, slurmd, slurm-client, munge and iproute2")
    if not importlib.util.find_spec("submitit"):
        cannot_start("it needs the Python package submitit")
    # pytest's own folders are too long a path for a socket.
    with tempfile.TemporaryDirectory() as name, (Path(name) / "log").open("w+") as log:
        folder = Path(name)
        command = [*NAMESPACES, "timeout", "1800", HERE / "slurm_cluster.sh", folder]
        daemons = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | {"PATH": PATH})
        try:
            wait_until(lambda: (folder / "ready").exists() or daemons.poll() is not None)
            if daemons.poll() is not None:
                cannot_start((folder / "log").read_text()[-1000:])
            yield Cluster(folder, daemons.pid)
        finally:
            daemons.kill()
            daemons.wait()
