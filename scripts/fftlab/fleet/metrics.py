"""Verdicts in Prometheus' text format."""

import math
import time
from collections.abc import Iterable, Mapping

from fftlab.errors import MissingPackageError
from fftlab.fleet.standings import VERDICTS, Standing

_CARD_LABELS = ["host", "uuid", "pci_address", "model"]


def as_metrics(standings: Iterable[Standing], status: int, over_baseline: Mapping[str, float]) -> str:
    """`over_baseline` has the time of a model's median card over the baseline's."""
    try:
        from prometheus_client import CollectorRegistry, Gauge, generate_latest
    except ImportError as error:
        raise MissingPackageError("prometheus-client", "writing metrics") from error

    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"fftlab_{name}", meaning, labels, registry=registry)

    gauge("status", "The exit status: 0 pass, 1 fail, 2 bad input, 3 inconclusive.").set(status)
    gauge("timestamp_seconds", "When the cards were judged.").set(time.time())
    counts = gauge("cards", "How many cards have each verdict.", "verdict")
    verdicts = gauge("card_verdict", "1, with the card's verdict as a label.", *_CARD_LABELS, "verdict")
    speeds = gauge("card_speed_ratio", "The card's speed over the median card's of its model.", *_CARD_LABELS)
    levels = gauge("model_time_ratio", "The time of the model's median card over the baseline's.", "model")
    for verdict in VERDICTS:
        counts.labels(verdict).set(0)
    for one in standings:
        labels = [one.member.host, one.member.uuid, one.member.text("pci_address"), one.member.model]
        counts.labels(one.verdict).inc()
        verdicts.labels(*labels, one.verdict).set(1)
        if not math.isnan(one.speed):
            speeds.labels(*labels).set(one.speed)
    for model, ratio in over_baseline.items():
        levels.labels(model).set(ratio)
    return generate_latest(registry).decode()
