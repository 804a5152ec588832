"""A Slurm target: each shard of the cases is a job, submitted through submitit."""

import contextlib
import os
import shutil
import subprocess
import time
import uuid
from pathlib import Path
from typing import Any

from fftlab.errors import InputError, MissingPackageError
from fftlab.nightly.listing import list_sweeps
from fftlab.nightly.runner import Run, Runner
from fftlab.nightly.suite import Suite
from fftlab.nightly.sweeps import Sweep
from fftlab.text import printable

_POLL_SECONDS = (1, 30)
_COMMAND_SECONDS = 120
# A network file system can show a job's result some time after the job has ended.
_SECONDS_FOR_FILES = 10
# Who pays for a job is the site's to default. Where and how it runs is the suite's alone.
_SITE_DEFAULTS = ["account", "qos", "wckey", "reservation"]


class SlurmTarget:
    def __init__(self, suite: Suite, target: dict[str, str]) -> None:
        for command in ("sbatch", "srun", "squeue", "scancel"):
            if not shutil.which(command):
                raise InputError(f"--slurm needs Slurm's commands, and {command} is not on the PATH")
        _drop_overriding_variables(suite)
        on_cpu = suite.devices == ["cpu"]
        self.label = self.resource = " ".join(["slurm", *target.values()])
        # Slurm shows a job only its own card.
        self.sweeps = list_sweeps(suite, "cpu" if on_cpu else "0")
        self._suite = suite
        self._job_name = f"fftlab-{uuid.uuid4().hex[:12]}"
        self._options = suite.slurm.options | {key: word for key, word in target.items() if key != "gpu"}
        if not on_cpu:
            self._options["gres"] = f"gpu:{target['gpu']}:1" if "gpu" in target else "gpu:1"

    def measure(self, names: set[str], runs: int, draft: Path) -> list[Run]:
        shards = _split(self.sweeps, names, self._suite.slurm.shards)
        jobs = self._submit(shards, runs, draft / "slurm")
        in_time = self._wait()
        deadline = time.monotonic() + _SECONDS_FOR_FILES
        while in_time and not all(job.paths.result_pickle.exists() for job in jobs) and time.monotonic() < deadline:
            time.sleep(1)
        collected = [run for job, shard in zip(jobs, shards, strict=True) for run in self._collect(job, shard, in_time)]
        # The scripts and logs stay. Pickles are no format for a history, and links break when the night is filed.
        for path in (draft / "slurm").iterdir():
            if path.suffix == ".pkl" or path.is_symlink():
                path.unlink()
        return collected

    def stop(self) -> None:
        self._ask("scancel")

    def _submit(self, shards: list[set[str]], runs: int, folder: Path) -> list[Any]:
        try:
            from submitit import SlurmExecutor
            from submitit.core.utils import FailedJobError, FailedSubmissionError
        except ImportError as error:
            raise MissingPackageError("submitit", "--slurm") from error
        # sbatch expands % in a log's path, and reads quotes and backslashes otherwise than the shell does.
        if not str(folder).isprintable() or set(str(folder)) & set("%\\'\""):
            raise InputError(f"{printable(folder, 500)}: with --slurm, the history's path cannot hold %, \\ or quotes")

        executor = SlurmExecutor(folder, max_num_timeout=0)
        executor.update_parameters(
            job_name=self._job_name,
            time=self._options["time"],
            wckey=None,
            stderr_to_stdout=True,
            # submitit ends a job on its warning signal, which Slurm may send a minute early. This one is ignored.
            additional_parameters=self._options | {"signal": "URG@1"},
        )
        try:
            return list(executor.map_array(Runner(self._suite, self.sweeps).measure, shards, [runs] * len(shards)))
        except (FailedJobError, FailedSubmissionError) as error:
            raise InputError(f"{self._suite.path}: Slurm refused the jobs: {printable(error, 500)}") from error

    def _wait(self) -> bool:
        """Asks squeue: submitit asks sacct, and where a cluster has no accounting waits forever for a lost job."""
        began = time.monotonic()
        while self._ask("squeue", "--all", "--noheader", "--format=%i") != "":
            waited = time.monotonic() - began
            if waited > 60 * self._suite.slurm.wait_minutes:
                self.stop()
                return False
            time.sleep(min(max(waited / 20, _POLL_SECONDS[0]), _POLL_SECONDS[1]))
        return True

    def _ask(self, *command: str) -> str | None:
        """None when the controller doesn't answer, which says nothing about the jobs."""
        with contextlib.suppress(subprocess.SubprocessError):
            return subprocess.check_output([*command, f"--name={self._job_name}"], text=True, timeout=_COMMAND_SECONDS)
        return None

    def _collect(self, job: Any, shard: set[str], in_time: bool) -> list[Run]:
        from submitit.core.utils import UncompletedJobError

        cause = "ended without a result" if in_time else f"was not done in {self._suite.slurm.wait_minutes:g} minutes"
        if job.paths.result_pickle.exists():
            try:
                return list(job.result())
            except UncompletedJobError as error:
                raised = [line for line in str(error).splitlines() if "Error: " in line]
                cause = f"failed: {printable(''.join(raised[-1:]), 300)}"
        return [Run.lost(self._suite, sorted(shard), f"Slurm job {job.job_id} {cause}")]


def _drop_overriding_variables(suite: Suite) -> None:
    """They outrank a job script's options, and hide jobs from squeue and scancel. submitit passes on os.environ."""
    kept = {f"SBATCH_{option.upper()}" for option in _SITE_DEFAULTS if option not in suite.slurm.options}
    for name in [name for name in os.environ if name.startswith(("SBATCH_", "SQUEUE_", "SCANCEL_"))]:
        if name not in kept:
            del os.environ[name]


def _split(sweeps: list[Sweep], names: set[str], shards: int) -> list[set[str]]:
    """Runs of neighbours, so that a case is measured in the same company each night."""
    ordered = list(dict.fromkeys(name for sweep in sweeps for name in sweep.names if name in names))
    shards = min(shards, len(ordered))
    return [set(ordered[len(ordered) * n // shards : len(ordered) * (n + 1) // shards]) for n in range(shards)]
