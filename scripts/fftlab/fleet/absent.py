"""The cards that a filed night measured, and whose results have since been lost."""

from contextlib import suppress
from pathlib import Path

from fftlab.errors import InputError
from fftlab.files import read_json
from fftlab.fleet.survey import NODE_KEY, Member, Survey
from fftlab.google_benchmark import Context
from fftlab.nightly.history import CARDS, FLEET_FILE
from fftlab.text import file_name

_CONTEXT_KEYS = {"host": NODE_KEY, "uuid": "gpu_uuid", "pci_address": "pci_address", "model": "device_name"}


def add_absent_cards(survey: Survey, places: list[Path]) -> None:
    """Of those `places` that are a fleet's nights. Otherwise such a card would drop out of the count unseen."""
    present = {(member.host, member.uuid) for member in survey.members}
    nameless = [member for member in survey.members if member.unreadable and not member.context]
    for night in places:
        for card in map(Member, _listed_in(night)):
            if (card.host, card.uuid) in present:
                continue
            present.add((card.host, card.uuid))
            node = night / CARDS / file_name(card.host)
            # Files too damaged to name their card must not count as one more.
            if member := next((one for one in nameless if not one.context and node in one.files[0].parents), None):
                member.context = card.context
            else:
                survey.members.append(member := Member(card.context, [node], [node]))
            member.gaps = {str(node): f"its results in {node} are gone or damaged"}


def _listed_in(night: Path) -> list[Context]:
    with suppress(InputError, OSError):
        match (night / CARDS).is_dir() and read_json(night / FLEET_FILE):
            case {"cards": list(cards)}:
                return [
                    {key: card[word] for word, key in _CONTEXT_KEYS.items() if isinstance(card.get(word), str)}
                    for card in cards
                    if isinstance(card, dict)
                ]
    return []
