"""The ways of timing, between which times cannot be compared."""

from collections.abc import Mapping

# The first of each is the default.
MODES = {"timing": ["device", "graph", "stream", "host"], "cache": ["hot", "cold"]}


def mode_flags(context: Mapping[str, object]) -> list[str]:
    """For a new run that is timed as the one with this context was."""
    return [f"--{mode}={context[mode]}" for mode, words in MODES.items() if context.get(mode) in words]
