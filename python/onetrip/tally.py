"""Counts which library ran the calls under enable()."""

import logging
from collections import Counter


class Tally:
    def __init__(self) -> None:
        self.taken = 0
        self.declined: Counter[str] = Counter()

    def count_failure(self, cause: str) -> None:
        if cause not in self.declined:
            logging.getLogger("onetrip").warning("A call stays on cuFFT: %s", cause)
        self.declined[cause] += 1

    def __str__(self) -> str:
        lines = [f"{count} stayed on cuFFT: {cause}" for cause, count in self.declined.most_common()]
        return "\n".join([f"onetrip ran {self.taken} of {self.taken + self.declined.total()} calls", *lines])
