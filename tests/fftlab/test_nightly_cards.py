"""Nights on several like cards."""

import json
import shlex
import shutil
from xml.etree import ElementTree

import pytest
from prometheus_client.parser import text_string_to_metric_families

from fftlab.nightly.baseline import Baseline
from fftlab.nightly.fleet_night import FleetNight
from fftlab.nightly.history import History, Night
from fftlab.nightly.listing import list_sweeps
from fftlab.nightly.node_jobs import measure_node
from fftlab.nightly.slurm_fleet import SlurmFleet
from fftlab.nightly.suite import load_suite

SIZES = [16, 32, 64]
THREE = ["A"] * 3


def slowed(factor):
    return {"slower": dict.fromkeys(SIZES, factor)}


def baseline_times(lab):
    gpu = lab.history / "A"
    return [Night.read(gpu / night).seconds[name] * 1e3 for name, night in Baseline.read(gpu).night_of.items()]


@pytest.fixture
def lab(lab):
    write_suite = lab.write_suite

    def with_two_runs(*arguments, **keys):
        write_suite(*arguments, **keys)
        lab.suite.write_text(lab.suite.read_text().replace("runs = 3", "runs = 2"))

    lab.write_suite = with_two_runs
    lab.write_suite('devices = "all"')
    return lab


def test_a_slow_card_that_finishes_first_fails_and_is_not_the_baseline_even_when_accepted(lab):
    script = {"cards": THREE, "preparing": 0.3, "of_card": {"GPU-2": slowed(1.3) | {"preparing": 0}}}
    status, printed, _ = lab.night("--prometheus", "m.prom", **script)
    assert (status, printed.count("PASS: 3 new"), printed.count("FAIL: 3 regressed")) == (1, 2, 1)
    assert ("This card is behind its peers" in printed, "software" in printed, "accept" in printed) == (
        True,
        False,
        False,
    )
    assert baseline_times(lab) == pytest.approx([1] * 3, rel=0.01)
    families = text_string_to_metric_families(lab.suite.with_name("m.prom").read_text())
    samples = next(family.samples for family in families if family.name == "fftlab_card_verdict")
    assert {one.labels["uuid"]: one.labels["verdict"] for one in samples} == {
        "GPU-0": "ok",
        "GPU-1": "ok",
        "GPU-2": "slow",
    }

    assert "as the median of 3 cards" in lab.accept("--night", max(lab.history.glob("A/*gpu2")).name)[1]
    assert baseline_times(lab) == pytest.approx([1] * 3, rel=0.01)


def test_a_slowdown_of_every_card_points_at_the_software_and_can_be_accepted(lab, fftlab):
    lab.night(cards=THREE)
    status, printed, _ = lab.night(cards=THREE, **slowed(1.2))
    assert (status, printed.count("points at the software"), "behind its peers" in printed) == (1, 3, False)
    assert fftlab(*shlex.split(printed.rpartition("To make it the baseline: fftlab")[2]))[0] == 0
    assert baseline_times(lab) == pytest.approx([1.2] * 3, rel=0.01)


def test_cards_that_are_first_measured_apart_count_in_the_median_and_never_slow_it(lab):
    lab.night("--devices", "0", cards=THREE, **slowed(1.3))
    lab.night("--devices", "1", cards=THREE)
    assert baseline_times(lab) == pytest.approx([1] * 3, rel=0.01)
    assert lab.night("--devices", "2", cards=THREE, **slowed(1.3))[0] == 1
    assert baseline_times(lab) == pytest.approx([1] * 3, rel=0.01)


def test_a_night_that_records_no_card_does_not_count_as_another_card(lab):
    lab.night("--devices", "0", cards=THREE)
    (record,) = lab.history.glob("A/*/night.json")
    record.write_text(json.dumps({key: fact for key, fact in json.loads(record.read_text()).items() if key != "card"}))
    lab.night("--devices", "0", cards=THREE, **slowed(1.2))
    assert "median" not in lab.accept()[1]
    assert baseline_times(lab) == pytest.approx([1.2] * 3, rel=0.01)


def test_a_card_that_set_its_own_slow_baseline_is_still_behind_its_peers(lab):
    lab.write_suite('baseline_per = "card"')
    script = {"cards": THREE, "of_card": {"GPU-0": slowed(1.3)}}
    assert lab.night(**script)[0] == 0
    status, printed, _ = lab.night("--devices", "all", "--junit", "j.xml", **script)
    assert (status, "GPU-0 is behind its peers" in printed) == (1, True)
    assert [test.get("name") for test in ElementTree.parse("j.xml").iterfind(".//*[failure]")] == ["card GPU-0"]


def test_a_slow_card_with_no_baseline_of_its_own_fails_until_it_is_accepted(lab):
    lab.write_suite('baseline_per = "card"')
    lab.night(cards=["A", "A"])
    for _ in range(2):
        assert lab.night("--devices", "1", cards=["A", "A"], **slowed(1.3))[0] == 1
    assert lab.night("--devices", "1", cards=["A", "A GPU"], **slowed(1.3))[0] == 0
    lab.accept()
    assert lab.night("--devices", "1", cards=["A", "A"], **slowed(1.3))[0] == 0


def test_a_retest_on_another_card_leaves_the_case_open(lab):
    lab.night()
    status, printed, _ = lab.night(slower={32: 1.3}, slower_for=2, uuid_after=[2, "GPU-healthy"])
    assert (status, lab.verdicts()[32], "accept" in printed) == (1, "regressed", False)
    assert "stays open, as it was not measured again: the retest ran on GPU-healthy, not on GPU-0" in printed


@pytest.mark.parametrize(
    ("keys", "tables", "flags", "cause"),
    [
        ('devices = "all"', "", ["--slurm"], "write every_card = true in a [[slurm.target]]"),
        ("", "", ["--slurm", "--devices", "0,1"], 'devices = "0,1" cannot apply with --slurm'),
        ('devices = "cpu"', "[[slurm.target]]\nevery_card = true", ["--slurm"], "every_card measures all GPUs"),
        ("", "[[slurm.target]]\nevery_card = true", [], "every_card needs --slurm"),
        ("", "[slurm]\nevery_card = true", ["--slurm"], "write it under [[slurm.target]]"),
        ("", "[slurm]\nshards = 2\ntarget = {every_card = true}", ["--slurm"], "shards cannot apply"),
        ("", "[slurm]\noptions = {gpus = 1}\ntarget = {every_card = true}", ["--slurm"], "gpus cannot apply"),
        ("", '[[slurm.target]]\nnodelist = "./nodes"', ["--slurm"], "is not a list of nodes"),
    ],
)
def test_a_key_that_cannot_apply_is_refused_with_the_way_to_say_it(lab, keys, tables, flags, cause):
    lab.write_suite(keys, tables=tables)
    status, _, complaint = lab.night(*flags)
    assert (status, lab.history.exists()) == (2, False)
    assert cause in complaint


class OneNode(SlurmFleet):
    """Does a job's work in this process."""

    def __init__(self, suite):
        self._suite, self.sweeps = suite, list_sweeps(suite, "0")

    def measure(self, draft, only=None):
        return (("n", runs) for runs in measure_node(self._suite, self.sweeps, {}))


@pytest.fixture
def fleet_night(lab, monkeypatch):
    monkeypatch.setenv("SLURMD_NODENAME", "n")

    def run(**script):
        lab.bench.script(**script)
        suite = load_suite(lab.suite)
        outcome = FleetNight(suite, OneNode(suite)).run(History(lab.history))
        assert outcome.errors == []
        return outcome.status, outcome.as_text(), {one.member.uuid[-1]: one.verdict for one in outcome.standings}

    return run


def test_a_fleets_median_card_is_held_to_the_baseline(lab, fleet_night):
    levels = {f"GPU-n-{card}": slowed(level) for card, level in enumerate([1.3, 1.02, 0.98])}
    assert fleet_night(cards=THREE, of_card=levels)[::2] == (1, {"0": "slow", "1": "ok", "2": "ok"})
    assert baseline_times(lab) == pytest.approx([1.02] * 3, rel=0.005)
    status, printed, verdicts = fleet_night(cards=THREE, **slowed(1.2))
    assert (status, "points at the software" in printed, set(verdicts.values())) == (1, True, {"ok"})
    lab.accept()
    assert baseline_times(lab) == pytest.approx([1.2] * 3, rel=0.005)


def test_a_fleets_suspect_is_cleared_by_its_retest_and_only_by_its_own(lab, fleet_night):
    passing = {"GPU-n-0": slowed(1.3) | {"slower_for": 6}}
    assert fleet_night(cards=THREE, of_card=passing)[0] == 0
    passing["GPU-n-0"]["uuid_after"] = [6, "GPU-other"]
    status, printed, _ = fleet_night(cards=THREE, of_card=passing)
    assert (status, "it stays open, as it was not measured again: its node no longer shows" in printed) == (1, True)


def test_cards_whose_filed_results_are_lost_or_damaged_are_each_named_once(lab, fleet_night, fftlab):
    assert fleet_night(cards=["A"] * 6)[0] == 0
    (node,) = lab.history.glob("_fleet/*/cards/n")
    shutil.rmtree(node / "0")
    for file in node.glob("1/runs/*"):
        file.write_bytes(b"")
    for file in node.glob("2/runs/*"):
        file.write_bytes(file.read_bytes()[:-50])
    status, printed, _ = fftlab("fleet", lab.history)
    assert (status, printed.splitlines()[1]) == (3, "INCONCLUSIVE: 3 inconclusive, 3 ok")
    assert [printed.count(f"n GPU-n-{card}: not measured") for card in range(4)] == [1, 1, 1, 0]
    assert f"{node}/2/runs/001.json.gz: truncated" in printed
    assert "3 inconclusive, 3 ok" in fftlab("report", lab.history)[1]


@pytest.mark.parametrize(("per", "cards"), [("card", THREE), ("model", ["A", "B"])])
def test_a_fleets_cards_are_each_held_to_a_baseline_where_they_have_their_own_or_no_peers(lab, fleet_night, per, cards):
    lab.write_suite(f'baseline_per = "{per}"')
    assert fleet_night(cards=cards)[0] == 0
    status, printed, verdicts = fleet_night(cards=cards, of_card={"GPU-n-1": {"slower": {32: 1.1}}})
    assert (status, verdicts["0"], verdicts["1"]) == (1, "ok", "slow"), printed
    assert json.loads(max(lab.history.glob("_fleet/*/fleet.json")).read_text())["status"] == 1
