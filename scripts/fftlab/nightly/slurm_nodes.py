"""The nodes of a Slurm target, and what a job must ask for to get all the cards of one."""

import os
import re
from dataclasses import dataclass

from fftlab.errors import InputError
from fftlab.nightly.slurm_jobs import ask
from fftlab.nightly.suite import SbatchOptions, Suite
from fftlab.nightly.suite_file import TargetTable
from fftlab.text import printable

_OUT_OF_SERVICE = ("down", "drain", "fail", "future", "inval", "unknown")
_CPU_OPTIONS = {"cpus-per-task", "cpus-per-gpu"}


@dataclass(frozen=True)
class Node:
    """`cards` counts those of the target's type. `trouble` says why no job can run there now."""

    name: str
    partition: str
    cards: int
    cpus: int
    features: frozenset[str]
    is_idle: bool
    trouble: str


def nodes_of(suite: Suite, target: TargetTable) -> dict[str, Node]:
    """Of its partition, or without one, of all. Neither its constraint nor its lists narrow them."""
    partition = [f"--partition={target.partition}"] if target.partition else []
    table = ask("sinfo", "--Node", "--noheader", "--format=%N|%P|%a|%T|%G|%c|%f|%E", *partition)
    has_reservation = "reservation" in suite.slurm.options or "SBATCH_RESERVATION" in os.environ
    out_of_service = (*_OUT_OF_SERVICE, *["maint"] * (not has_reservation))
    rows = [cells for line in table.splitlines() if len(cells := line.split("|", 7)) == 8]
    nodes: dict[str, Node] = {}
    # A node may be in several partitions, of which the default has a star.
    for name, own, access, state, gres, cpus, features, why in sorted(
        rows, key=lambda r: (r[2] != "up", "*" not in r[1])
    ):
        trouble = "" if access == "up" else f"its partition is {access}"
        if state.startswith(out_of_service) or state.endswith("*"):
            word = state.rstrip("*~#!%$@^-+") if state.startswith(out_of_service) else "not responding"
            trouble = f"the node is {word}" + f" ({printable(why)})" * (why not in ("", "none"))
        counts = re.findall(r"(?:^|,)gpu(?::([^:,]+))?:(\d+)", re.sub(r"\(.*?\)", "", gres))
        cards = sum(int(count) for kind, count in counts if target.gpu in ("", kind))
        partitions, has = target.partition or own.rstrip("*"), frozenset(features.split(","))
        nodes.setdefault(name, Node(name, partitions, cards, int(cpus.rstrip("+")), has, state == "idle", trouble))
    return nodes


def chosen_nodes(suite: Suite, target: TargetTable) -> list[Node]:
    """Those with a card, that meet the constraint and the lists."""
    nodes = nodes_of(suite, target)
    wanted, excluded = (
        [set(host_names(str(text))) for text in (getattr(target, key), suite.slurm.options.get(key)) if text]
        for key in ("nodelist", "exclude")
    )
    chosen = [
        node
        for node in nodes.values()
        if node.cards
        and meets(node.features, target.constraint)
        and all(node.name in names for names in wanted)
        and not any(node.name in names for names in excluded)
    ]
    if not chosen:
        raise InputError(f"{suite.path}: no node with a GPU fits the target {target.label}")
    strangers = set().union(*wanted).difference(nodes, *excluded)
    return chosen + [
        Node(name, "", 0, 0, frozenset(), False, "the target has no such node") for name in sorted(strangers)
    ]


def host_names(nodelist: str) -> list[str]:
    return ask("scontrol", "show", "hostnames", nodelist).split()


def meets(features: frozenset[str], constraint: str) -> bool:
    """From left to right, as Slurm reads it. On one node, brackets are parentheses and a count says nothing."""
    values, operators = [True], ["&"]
    for token in re.findall(r"[()\[\]&|,]|[^()\[\]&|,]+", constraint):
        if token in "([":
            values.append(True)
            operators.append("&")
        elif token in "&|,":
            operators[-1] = token
        else:
            closes = token in ")]" and len(values) > 1
            value = values.pop() if closes else token.partition("*")[0] in features
            operators = operators[: len(values)]
            values[-1] = (values[-1] or value) if operators[-1] == "|" else (values[-1] and value)
    return values[0]


def whole_node(suite: Suite, target: TargetTable, node: Node) -> SbatchOptions:
    """Slurm cannot be asked for one card by its UUID, but only for all of a node's."""
    options = {key: value for key, value in suite.slurm.options.items() if key not in ("nodelist", "exclude")}
    options["partition"] = node.partition
    if suite.devices != ["cpu"]:
        options["gres"] = target.gres(node.cards)
    # Each card's process verifies its results on the host.
    if target.every_card and not _CPU_OPTIONS & options.keys():
        options["cpus-per-task"] = min(node.cards, node.cpus)
    return options
