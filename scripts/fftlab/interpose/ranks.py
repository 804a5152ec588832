"""Which ranks of a parallel program a ledger has, and which it lacks."""

from dataclasses import dataclass
from itertools import pairwise

from fftlab.text import counted, some_of

_MAX_RANGES = 10


@dataclass(frozen=True)
class Launch:
    """One run of mpiexec, srun or torchrun. `job_step` is Slurm's, or empty."""

    job_step: str
    size: int
    ranks: set[int]

    @property
    def lacking(self) -> int:
        return self.size - len(self.ranks)


def about_ranks(launches: list[Launch]) -> list[str]:
    return [_about(launch) for launch in launches if launch.size > 1]


def _about(launch: Launch) -> str:
    where = f" of job step {launch.job_step}" if launch.job_step else ""
    if not launch.lacking:
        return f"That counts all {counted(launch.size, 'rank')}{where}."
    bounds = [-1, *sorted(launch.ranks), launch.size]
    gaps = [(below + 1, above - 1) for below, above in pairwise(bounds) if above - below > 1]
    ranges = [f"{first}" if first == last else f"{first}-{last}" for first, last in gaps]
    return (
        f"That counts {len(launch.ranks):,} of {counted(launch.size, 'rank')}{where}, and lacks "
        f"{some_of(ranges, _MAX_RANGES)}. A rank is missing if it made no call of cuFFT, did not get fftlab's "
        "variables, or could not write to the ledger: give --ledger a folder that all nodes share."
    )
