"""Nights on the partition `farm`: three nodes of two scripted cards each, and one node that is down."""

import json
import shlex

import pytest
from prometheus_client.parser import text_string_to_metric_families
from scripted_lab import ROOT, wait_until
from slurm_cluster import outcome

from fftlab.nightly.slurm_nodes import meets

EVERY_CARD = '[[slurm.target]]\npartition = "farm"\nevery_card = true\n'
TWO = ["Made-up GPU"] * 2
SLOW = {"slower": dict.fromkeys([16, 32, 64], 1.3)}


def standings(lab):
    cards = json.loads(max(lab.history.glob("_fleet/*/fleet.json")).read_text())["cards"]
    return {card["uuid"] or card["host"]: card for card in cards}


def verdicts(lab):
    return {name: card["verdict"] for name, card in standings(lab).items() if card["verdict"] != "ok"}


def test_a_slow_card_a_wrong_one_and_a_node_that_is_down_are_each_named(lab, cluster, fftlab):
    lab.write_suite(tables=EVERY_CARD)
    lab.bench.script(cards=TWO, preparing=0.5, of_card={"GPU-n2-1": SLOW, "GPU-n3-0": {"mishaps": {32: "wrong"}}})
    status, printed = cluster.night(lab)
    assert (status, "FAIL: 1 failed, 1 slow, 1 inconclusive, 4 ok" in printed) == (1, True), printed
    assert verdicts(lab) == {"GPU-n3-0": "failed", "GPU-n2-1": "slow", "n5": "inconclusive"}
    assert "n5: not measured: the node is down (broken fan)" in printed

    # A node's cards run at once, and only the suspect's node runs again.
    began = {uuid: [call["at"] for call in lab.bench.calls() if call["uuid"] == uuid] for uuid in standings(lab)}
    assert [len(began[f"GPU-{node}-1"]) for node in ("n2", "n3", "n4")] == [6, 3, 3]
    assert began["GPU-n4-0"][0] < began["GPU-n4-1"][1] > began["GPU-n4-1"][0] < began["GPU-n4-0"][1]
    (night,) = lab.history.glob("_fleet/*")

    metrics = {one.name: one.samples for one in text_string_to_metric_families((night / "metrics.prom").read_text())}
    speeds = {sample.labels["uuid"]: sample.value for sample in metrics["fftlab_card_speed_ratio"]}
    assert speeds["GPU-n2-1"] == pytest.approx(1 / 1.3, rel=0.01)
    assert fftlab("fleet", lab.history, "--json", "again.json")[0] == 1
    assert json.loads((lab.suite.parent / "again.json").read_text())["cards"] == list(standings(lab).values())

    lab.bench.script(cards=TWO)
    cluster.ask(*shlex.split(standings(lab)["GPU-n2-1"]["command"]))
    assert [call["uuid"] for call in lab.bench.calls()] == ["GPU-n2-1"]


def test_a_night_from_inside_a_job_keeps_to_its_lists_and_to_the_queues_room(lab, cluster):
    lab.write_suite(tables=f'[slurm]\nmax_jobs = 1\n{EVERY_CARD}nodelist = "n[2-4]"\nexclude = ["n3"]')
    lab.bench.script(cards=TWO)
    outer = ["srun", "--partition=first", "--gres=gpu:1", "--cpus-per-task=3", "--mem=100", f"--chdir={ROOT}"]
    status, printed = cluster.night(lab, outer=outer)
    assert (status, sorted(standings(lab))) == (0, ["GPU-n2-0", "GPU-n2-1", "GPU-n4-0", "GPU-n4-1"]), printed
    nodes = [call["uuid"][:6] for call in sorted(lab.bench.calls(), key=lambda call: call["at"])]
    assert nodes == nodes[:1] * 6 + nodes[-1:] * 6


def test_a_late_node_holds_up_no_other_and_a_card_that_cuda_lacks_is_not_measured(lab, cluster):
    lab.write_suite(tables=f'[slurm]\nwait_minutes = 0.25\n{EVERY_CARD}nodelist = "n2,n4"')
    with cluster.occupying("n4", 1):
        status, printed = cluster.night(lab)
    assert (status, standings(lab)["n4"]["verdict"]) == (3, "inconclusive"), printed
    assert "was not done in 0.25 minutes" in standings(lab)["n4"]["reason"]
    assert "Slurm gave the job 2 cards, and CUDA shows 1" in standings(lab)["n2"]["reason"]


def test_a_suspect_is_measured_again_on_its_own_card_although_healthy_ones_are_free(lab, cluster):
    lab.write_suite(tables='[[slurm.target]]\npartition = "farm"\nnodelist = "n[3-4]"')
    lab.night()
    lab.bench.script(cards=TWO, of_card={"GPU-n4-1": SLOW})
    with cluster.occupying("n3", 2), cluster.occupying("n4", 1):
        run = cluster.start_night(lab)
        wait_until(lab.bench.calls)
    status, printed = outcome(run)
    assert (status, set(lab.verdicts().values())) == (1, {"regressed"}), printed
    assert [call["uuid"] for call in lab.bench.calls()] == ["GPU-n4-1"] * 6


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [("", True), ("a&b", True), ("a&c", False), ("c|b", True), ("a|b&c", False), ("a|(b&c)", True), ("[c|a*2]", True)],
)
def test_a_constraint_is_read_from_left_to_right(constraint, expected):
    assert meets(frozenset("ab"), constraint) == expected
