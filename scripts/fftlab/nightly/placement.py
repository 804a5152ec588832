"""Where a suite and the command line say that a night is measured."""

from fftlab.errors import InputError
from fftlab.nightly.fleet_night import FleetNight
from fftlab.nightly.slurm import SlurmTarget
from fftlab.nightly.slurm_fleet import SlurmFleet
from fftlab.nightly.suite import Suite
from fftlab.nightly.suite_file import ALL_DEVICES
from fftlab.nightly.targets import Target, local_devices


def targets_of(suite: Suite, slurm: bool, devices_were_typed: bool) -> tuple[list[Target], FleetNight | None]:
    """The single cards, and the fleet. What cannot apply is refused, or one card would pass for many."""
    whole = [target for target in suite.slurm.targets if target.every_card]
    single = [target for target in suite.slurm.targets if not target.every_card]
    if not slurm:
        if whole and suite.devices != [ALL_DEVICES] and not devices_were_typed:
            raise InputError(f"{suite.path}: every_card needs --slurm. For this machine's cards, add --devices all")
        return [*local_devices(suite)], None

    allowed = [["0"], *[[ALL_DEVICES]] * (not single), *[["cpu"]] * (not whole)]
    if suite.devices not in allowed:
        advice = (
            "Remove it, as every_card measures all GPUs; nodelist and exclude narrow a target"
            if not single
            else "To measure each card of each node, write every_card = true in a [[slurm.target]]. "
            "For any one card, remove devices or add --devices 0"
        )
        raise InputError(f'{suite.path}: devices = "{",".join(suite.devices)}" cannot apply with --slurm. {advice}')
    fleet = FleetNight(suite, SlurmFleet(suite, whole)) if whole else None
    return [SlurmTarget(suite, target) for target in single], fleet
