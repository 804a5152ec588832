"""Runs functions as Slurm jobs through submitit, in arrays, within the cluster's limits."""

import os
import re
import shutil
import subprocess
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from fftlab.errors import InputError, MissingPackageError
from fftlab.nightly.suite import SbatchOptions, Suite
from fftlab.text import printable

_POLL_SECONDS = (1, 30)
_COMMAND_SECONDS = 120
# A network file system can show a job's result some time after the job has ended.
_SECONDS_FOR_FILES = 10
# Who pays for a job is the site's to default. Where and how it runs is the suite's alone.
_SITE_DEFAULTS = ["account", "qos", "wckey", "reservation"]
_PREFIXES = ("SBATCH_", "SQUEUE_", "SCANCEL_", "SINFO_", "SCONTROL_", "SRUN_", "SLURM_", "SLURMD_", "SUBMITIT_")
_WAYS_TO_THE_CLUSTER = ["SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT"]
_QUEUE_IS_FULL = re.compile("SubmitJob|MaxSubmit|temporarily un", re.IGNORECASE)

Answer = TypeVar("Answer")


@dataclass(frozen=True, eq=False)
class Task(Generic[Answer]):
    """With a `node`, it runs there and nowhere else."""

    function: Callable[[], Answer]
    options: SbatchOptions
    node: str = ""


@dataclass(frozen=True)
class Lost:
    reason: str
    was_refused: bool = False


def ask(*command: str) -> str:
    """The output of one of Slurm's commands."""
    try:
        return subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_COMMAND_SECONDS, check=True
        ).stdout
    except subprocess.SubprocessError as error:
        raise InputError(
            f"{command[0]} failed: {printable(getattr(error, 'stderr', '') or error, 300).strip()}"
        ) from error


class Jobs:
    def __init__(self, suite: Suite) -> None:
        for command in ("sbatch", "srun", "squeue", "scancel", "sinfo", "scontrol"):
            if not shutil.which(command):
                raise InputError(f"--slurm needs Slurm's commands, and {command} is not on the PATH")
        _drop_overriding_variables(suite)
        self._suite = suite
        self._name = f"fftlab-{uuid.uuid4().hex[:12]}"
        self._is_stopped = False

    def run(self, tasks: list[Task[Answer]], folder: Path) -> Iterator[tuple[Task[Answer], Answer | Lost]]:
        """Yields each task once, as it ends. Neighbours with the same options share an array."""
        waiting, began = deque(tasks), time.monotonic()
        queued: dict[Any, Task[Answer]] = {}
        left_queue: dict[Any, float] = {}
        array_size, room = self._limits()
        while (waiting or queued) and (waited := time.monotonic() - began) < 60 * self._suite.slurm.wait_minutes:
            while waiting and len(queued) < room and not self._is_stopped:
                batch = _take_alike(waiting, min(array_size, room - len(queued)))
                try:
                    queued |= zip(self._submit(batch, folder), batch, strict=True)
                except _Refusal as error:
                    if not _QUEUE_IS_FULL.search(str(error)):
                        yield from ((task, Lost(f"Slurm refused the jobs: {error}", True)) for task in batch)
                        continue
                    # A user's limit is in the accounting database, which not every user may read.
                    waiting.extendleft(reversed(batch))
                    array_size = max(1, len(batch) // 2)
                    if len(batch) == 1:
                        break
            time.sleep(min(max(waited / 20, _POLL_SECONDS[0]), _POLL_SECONDS[1]))
            for job in self._ended(list(queued)):
                is_overdue = time.monotonic() - left_queue.setdefault(job, time.monotonic()) > _SECONDS_FOR_FILES
                if is_overdue or job.paths.result_pickle.exists():
                    yield queued.pop(job), _answer(job, "ended without a result")

        if waiting or queued:
            self._cancel()
        late = f"was not done in {self._suite.slurm.wait_minutes:g} minutes"
        yield from ((task, _answer(job, late)) for job, task in queued.items())
        yield from ((task, Lost(f"its job {late}, as the queue had no room for it")) for task in waiting)
        # The scripts and logs stay. Pickles are no format for a history, and links break when the night is filed.
        for path in folder.glob("*"):
            if path.suffix == ".pkl" or path.is_symlink():
                path.unlink()

    def stop(self) -> None:
        self._is_stopped = True
        self._cancel()

    def _cancel(self) -> None:
        self._ask_about_jobs("scancel")

    def _limits(self) -> tuple[int, int]:
        """The tasks of an array, and the jobs in the queue. Half of the cluster's queue is left to others."""
        config = ask("scontrol", "show", "config")

        def least(names: str) -> int:
            return min(map(int, re.findall(rf"\b(?:{names}) *= *(\d+)", config)), default=self._suite.slurm.max_jobs)

        room = min(self._suite.slurm.max_jobs, least("MaxJobCount") // 2)
        return max(1, least("MaxArraySize|max_array_tasks")), max(1, room)

    def _submit(self, batch: list[Task[Answer]], folder: Path) -> list[Any]:
        try:
            from submitit import SlurmExecutor
            from submitit.core.utils import FailedJobError, FailedSubmissionError
        except ImportError as error:
            raise MissingPackageError("submitit", "--slurm") from error
        # sbatch expands % in a log's path, and reads quotes and backslashes otherwise than the shell does.
        if not str(folder).isprintable() or set(str(folder)) & set("%\\'\""):
            raise InputError(f"{printable(folder, 500)}: with --slurm, the history's path cannot hold %, \\ or quotes")

        options = batch[0].options | ({"nodelist": batch[0].node} if batch[0].node else {})
        executor = SlurmExecutor(folder, max_num_timeout=0)
        executor.update_parameters(
            job_name=self._name,
            time=options["time"],
            wckey=None,
            stderr_to_stdout=True,
            array_parallelism=len(batch),
            # Since Slurm 22.05, srun does not inherit it.
            srun_args=[f"--cpus-per-task={options['cpus-per-task']}"] if "cpus-per-task" in options else [],
            # submitit ends a job on its warning signal, which Slurm may send a minute early. This one is ignored.
            additional_parameters=options | {"signal": "URG@1"},
        )
        try:
            return list(executor.submit_array([task.function for task in batch]))
        except (FailedJobError, FailedSubmissionError) as error:
            raise _Refusal(printable(error, 500).strip()) from error

    def _ended(self, jobs: list[Any]) -> list[Any]:
        """Asks squeue: submitit asks sacct, and where a cluster has no accounting waits forever for a lost job."""
        listed = self._ask_about_jobs("squeue", "--all", "--array", "--noheader", "--format=%i")
        running = {job.job_id for job in jobs} if listed is None else set(listed.split())
        return [job for job in jobs if job.job_id not in running]

    def _ask_about_jobs(self, command: str, *arguments: str) -> str | None:
        """None when the controller doesn't answer, which says nothing about the jobs."""
        try:
            return ask(command, f"--name={self._name}", *arguments)
        except InputError:
            return None


class _Refusal(Exception):
    pass


def _take_alike(waiting: deque[Task[Answer]], most: int) -> list[Task[Answer]]:
    """A task for one node is a job of its own: Slurm passes over a whole array while one of its tasks must wait."""
    batch = [waiting.popleft()]
    while waiting and len(batch) < most and not batch[0].node and waiting[0].options == batch[0].options:
        batch.append(waiting.popleft())
    return batch


def _answer(job: Any, cause: str) -> Any:
    if job.paths.result_pickle.exists():
        from submitit.core.utils import pickle_load

        try:
            kind, value = pickle_load(job.paths.result_pickle)
        # Unpickling a damaged file can raise anything.
        except Exception as error:
            kind, value = "error", f"its result is damaged: {error}"
        if kind == "success":
            return value
        cause = f"failed: {printable(value.strip().splitlines()[-1].removeprefix('fftlab.errors.InputError: '), 300)}"
    return Lost(f"Slurm job {job.job_id} {cause}")


def _drop_overriding_variables(suite: Suite) -> None:
    """They outrank a job script's options, or hide jobs and nodes. Those of a job that fftlab itself runs in, as under
    scrontab, would hold its jobs to that one's tasks, memory and cards. submitit passes on os.environ.
    """
    kept = {f"SBATCH_{option.upper()}" for option in _SITE_DEFAULTS if option not in suite.slurm.options}
    if "SLURM_JOB_ID" in os.environ:
        os.environ.pop("CUDA_VISIBLE_DEVICES", None)
    for name in [name for name in os.environ if name.startswith(_PREFIXES)]:
        if name not in (*kept, *_WAYS_TO_THE_CLUSTER):
            del os.environ[name]
