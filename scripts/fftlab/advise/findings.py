"""What the measurements say about a question. Times are for one transform of the batch."""

from dataclasses import dataclass

import pandas as pd

from fftlab.advise.question import Question
from fftlab.case_name import TEXT_PARTS

# A card counts as full at this share of the best rate that any batch reaches.
FULL_SHARE = 0.9
# Batches that fill one budget of bytes fall short of it by up to a signal.
_SAME_BYTES = 0.9


@dataclass(frozen=True)
class Findings:
    """`at_batch` has each length's cases that compare with `batch`, timed or not."""

    question: Question
    cases: pd.DataFrame
    batch: float
    at_batch: pd.DataFrame

    @property
    def lengths(self) -> pd.DataFrame:
        """Each length's fastest case, fastest first, indexed by size."""
        timed = self.at_batch.dropna(subset="each").sort_values(["each", "points"])
        return timed.drop_duplicates("size").set_index("size")

    def back_ends(self, size: str) -> pd.DataFrame:
        """Fastest first, indexed by back end."""
        own = self.at_batch[self.at_batch["size"] == size]
        return own.dropna(subset="each").sort_values("each").set_index("backend")

    def batches(self, size: str) -> "pd.Series[float]":
        """By rising batch, with the fastest back end at each."""
        return self.cases[self.cases["size"] == size].groupby("batch")["each"].min().dropna()


def no_cases() -> pd.DataFrame:
    """What there is to go by before any run."""
    numbers = dict.fromkeys(["points", "batch", "input_bytes", "seconds", "copy_ratio"], float)
    return pd.DataFrame(columns=[*TEXT_PARTS, "status", "reason", *numbers]).astype(numbers)


def find(question: Question, all_cases: pd.DataFrame) -> Findings:
    """At the batch asked for. Without one, at the largest batch of the nearest measured length, for throughput."""
    cases = question.cases_in(all_cases)
    cases = cases.assign(each=cases["seconds"] / cases["batch"])
    if question.batch:
        return Findings(question, cases, question.batch, cases[cases["batch"] == question.batch])
    if cases["each"].isna().all():
        return Findings(question, cases, 1, cases)

    nearest = cases.dropna(subset="each").sort_values(["points", "batch"], ascending=[True, False]).iloc[0]
    # A larger batch would flatter a length. A smaller one is fair while it holds as many bytes.
    enough = (cases["input_bytes"] + cases["input_bytes"] / cases["batch"]) >= _SAME_BYTES * nearest["input_bytes"]
    alike = cases[(cases["batch"] <= nearest["batch"]) & enough]
    largest = alike["batch"] == alike.groupby("size")["batch"].transform("max")
    return Findings(question, cases, nearest["batch"], alike[largest])
