"""What a report leaves out, or cannot compare."""

from collections import defaultdict
from collections.abc import Callable

from fftlab.cards import Card
from fftlab.cases import DISTURBANCES
from fftlab.identity import device_of
from fftlab.report.field import Field
from fftlab.text import counted, printable, some_of

_MAX_FAMILIES_NAMED = 6
_MAX_CASES_NAMED = 5


def caveats(field: Field) -> list[str]:
    found = [*_methods(field.cards), *_builds(field.cards), *_coverage(field), *_same_models(field.cards)]
    for card in field.cards:
        found += [f"{printable(run.path, 200)} was cut short." for run in card.runs if not run.complete]
        found += [*_joined(card), *card.left_out, *_untimed(card), *_disturbed(card)]
    lacks: dict[str, Callable[[Card], object]] = {
        "No device is recorded": lambda card: "device_name" not in card.runs[0].context,
        "No bounds, which take the ceilings of a GPU": lambda card: card.cases["bound"].isna().all(),
        "No errors are recorded": lambda card: card.cases["rel_error"].isna().all(),
        "No energy, which takes --energy and NVML": lambda card: card.cases["joules_per_transform"].isna().all(),
        "Some cases are not named as FFTs, and have no place in the charts": lambda card: card.cases["family"].hasnans,
    }
    for text, applies in lacks.items():
        if cards := [card for card in field.cards if len(card.timed) and applies(card)]:
            found.append(f"{text}: {'every card' if len(cards) == len(field.cards) > 1 else _labels(cards)}.")
    return found


def _methods(cards: list[Card]) -> list[str]:
    by_method = _grouped(cards, lambda card: card.method)
    found = []
    if len(by_method) > 1:
        ways = " ".join(f"With {method}: {_labels(group)}." for method, group in by_method.items())
        found.append(f"The cards were timed in different ways, which matters most for short cases. {ways}")
    if any("bare events" in method for method in by_method):
        found.append(
            "gearshifft (github.com/mpicbg-scicomp/gearshifft) times batch 1 only, between bare CUDA events. "
            "Those include the host's launch delay, which device timing leaves out."
        )
    return found


def _builds(cards: list[Card]) -> list[str]:
    def commits(card: Card) -> str:
        return some_of(sorted({printable(str(run.context.get("commit")), 40) for run in card.runs}), _MAX_CASES_NAMED)

    by_commits = _grouped([card for card in cards if (card.timed["backend"] == "tuned").any()], commits)
    if len(by_commits) < 2:
        return []
    builds = " ".join(f"From {names}: {_labels(group)}." for names, group in by_commits.items())
    return [f"The cards ran different commits, so the times of tuned compare versions of onetrip too. {builds}"]


def _coverage(field: Field) -> list[str]:
    if not field.others:
        kind = "model" if field.baseline.stands_for > 1 or len(field.baseline.uuids) > 1 else "card"
        return [f"There is one {kind}, so no {kind}s are compared."]
    found = []
    for card in field.cards:
        left = card.timed.drop(field.common.index)
        if len(left):
            counts = left["family"].fillna("other").value_counts()
            families = [f"{count:,} {family}" for family, count in counts.items()]
            families[_MAX_FAMILIES_NAMED:] = ["…"] * (len(families) > _MAX_FAMILIES_NAMED)
            found.append(
                f"{card.label}: the means leave out {len(left):,} of its {counted(len(card.timed), 'timed case')}, "
                f"which some other card lacks ({', '.join(families)})."
            )
    return found


def _same_models(cards: list[Card]) -> list[str]:
    named = [card for card in cards if "device_name" in card.runs[0].context]
    return [
        f"{len(group)} results are of one model, {device}"
        + (
            f", on {count} different cards, which may themselves differ in speed."
            if (count := len({uuid for card in group for uuid in card.uuids})) > 1
            else ": they differ by software, method or noise, not by generation. "
            "To join a card's files, give their folder."
        )
        for device, group in _grouped(named, lambda card: device_of(card.runs[0])).items()
        if len(group) > 1
    ]


def _joined(card: Card) -> list[str]:
    if len(card.uuids) < 2:
        return []
    return [f"{card.label} joins the results of {len(card.uuids)} cards: {some_of(card.uuids, _MAX_CASES_NAMED)}."]


def _untimed(card: Card) -> list[str]:
    counts = card.cases["status"].value_counts().drop("ok", errors="ignore")
    parts = [f"{count:,} {printable(status).replace('_', ' ')}" for status, count in counts.items()]
    return [f"{card.label}: cases without a time: {', '.join(parts)}."] if parts else []


def _disturbed(card: Card) -> list[str]:
    return [
        f"{card.label}: {counted(len(names), 'case')} ran {word} ({meaning}): {some_of(names, _MAX_CASES_NAMED)}."
        for word, meaning in DISTURBANCES.items()
        if (names := list(card.cases.index[card.cases["marks"].str.contains(word)]))
    ]


def _grouped(cards: list[Card], key: Callable[[Card], str]) -> dict[str, list[Card]]:
    groups = defaultdict(list)
    for card in cards:
        groups[key(card)].append(card)
    return groups


def _labels(cards: list[Card]) -> str:
    return "; ".join(card.label for card in cards)
