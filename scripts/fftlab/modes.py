"""The ways of timing, between which times cannot be compared."""

# The first of each is the default.
MODES = {"timing": ["device", "graph", "stream", "host"], "cache": ["hot", "cold"]}
