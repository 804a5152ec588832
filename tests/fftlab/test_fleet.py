"""fftlab fleet, and the report on a fleet."""

import gzip
import json
import shlex
import sys

import pytest
from made_up import errored, write_fleet, write_result
from prometheus_client.parser import text_string_to_metric_families
from scripted_lab import ROOT


@pytest.fixture
def fleet(tmp_path, fftlab):
    def run(*arguments):
        status, printed, _ = fftlab("fleet", *(arguments or ["cards"]), "--json", "out.json")
        cards = json.loads((tmp_path / "out.json").read_text())["cards"]
        return status, printed, {card["uuid"]: card for card in cards if card["verdict"] != "ok"}

    return run


def test_a_slow_card_is_named_with_its_speed_and_a_command(tmp_path, fleet):
    files = write_fleet(tmp_path / "cards", 8, {5: {"slower": 1.3}})
    for arguments in (["cards"], files[::-1]):
        status, printed, odd = fleet(*arguments)
        assert (status, list(odd), odd["GPU-5"]["verdict"]) == (1, ["GPU-5"], "slow")
        assert odd["GPU-5"]["speed"] == pytest.approx(1 / 1.3, rel=0.01)
    assert "slow  node1 GPU-5 0000:01:00.0 (Made-up GPU)" in printed
    assert shlex.split(odd["GPU-5"]["command"])[:4] == [
        "env",
        "CUDA_VISIBLE_DEVICES=GPU-5",
        "./cufft_bench",
        "--sizes=2..8",
    ]
    assert "--device" not in odd["GPU-5"]["command"]
    assert fleet("cards", "--threshold", "40%")[0] == 0


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"large": 1.1, "context": {"copy_bytes_per_second": 2.7e12}}, "memory bandwidth: 2,700 GB/s"),
        ({"slower": 1.2, "extra": {"sm_clock_mhz": 1500}}, "the SM clock is 24% lower"),
        ({"slower": 1.2, "extra": {"throttling": "thermal"}}, "throttling (thermal)"),
        ({"slower": 2, "extra": {"other_processes": 1, "sm_clock_mhz": 1500}}, "another process"),
        ({"extra": {"pinned_total_ms": 20.0}}, "the link to the host: transfers take 100% longer"),
        ({"slower": 1.1, "context": {"driver_version": "570"}}, "another driver: 570, where its peers have 580"),
        ({"slower": 1.1}, "unknown"),
        ({"rows": [errored("wrong", size=1)]}, "a wrong result"),
        ({"rows": [errored("failed", size=1)]}, "a crash"),
    ],
)
def test_the_likely_cause_is_named(tmp_path, fleet, fault, cause):
    write_fleet(tmp_path / "cards", 4, {0: fault})
    status, _, odd = fleet()
    (card,) = odd.values()
    assert (status, card["verdict"], len(card["causes"])) == (1, "failed" if "rows" in fault else "slow", 1)
    assert card["causes"][0].startswith(cause)


def test_cards_are_held_only_to_their_own_model_and_method(tmp_path, fleet):
    newer = {"slower": 0.5, "context": {"device_name": "Newer"}}
    others = {6: {"slower": 2, "context": {"timing": "host"}}, 7: {"slower": 2, "context": {"device_name": "Rare"}}}
    write_fleet(tmp_path / "cards", 8, dict.fromkeys([3, 4, 5], newer) | others)
    status, printed, odd = fleet()
    assert (status, sorted(odd), printed.count("too few peers")) == (3, ["GPU-6", "GPU-7"], 2)
    assert [card["speed"] for card in odd.values()] == [None, None]


def test_two_cards_are_too_few_but_a_wrong_one_fails(tmp_path, fleet):
    write_fleet(tmp_path / "cards", 2, {0: {"slower": 1.3}})
    assert fleet()[0] == 3
    write_fleet(tmp_path / "cards", 2, {0: {"rows": [errored("wrong", size=1)]}})
    assert fleet()[0] == 1


def test_one_slow_case_counts_only_when_it_repeats(tmp_path, fleet):
    write_fleet(tmp_path / "cards", 4, {0: {"last": 1.4}})
    assert fleet()[0] == 0
    write_fleet(tmp_path / "cards/second", 4, {0: {"last": 1.4}})
    assert list(fleet()[2]) == ["GPU-0"]


@pytest.mark.parametrize(
    ("damage", "uuid"),
    [
        (lambda path: path.write_text(path.read_text()[:-50]), "GPU-1"),
        (lambda path: path.write_text(path.read_text().replace('"complete": true', '"complete": false')), "GPU-1"),
        (lambda path: path.write_text(path.read_text().replace('"us"', "7")), "GPU-1"),
        (lambda path: path.write_bytes(gzip.compress(b"{}")), None),
        (lambda path: path.write_text(""), None),
        (lambda path: path.unlink(), None),
    ],
)
def test_a_damaged_or_missing_result_costs_only_its_own_card(tmp_path, fleet, fftlab, damage, uuid):
    files = write_fleet(tmp_path / "cards", 5, {0: {"slower": 1.3}})
    damage(files[1])
    status, printed, odd = fleet(*files)
    assert (status, {name: card["verdict"] for name, card in odd.items()}) == (
        1,
        {"GPU-0": "slow", uuid: "inconclusive"},
    )
    assert str(files[1]) in printed
    assert "1 slow, 1 inconclusive, 3 ok" in fftlab("report", *files)[1]


def test_a_card_that_lacks_cases_does_not_pass(tmp_path, fleet):
    write_fleet(tmp_path / "cards", 4, {0: {"cases": 5, "rows": [errored("out_of_memory", size=6)]}})
    status, _, odd = fleet()
    assert (status, "lacks 7 cases" in odd["GPU-0"]["reason"], "out_of_memory" in odd["GPU-0"]["reason"]) == (
        3,
        True,
        True,
    )


def test_its_own_json_in_the_folder_is_no_card_and_no_result_is_overwritten(tmp_path, fftlab):
    files = write_fleet(tmp_path / "cards", 3)
    assert [fftlab("fleet", "cards", "--json", "cards/out.json")[0] for _ in range(2)] == [0, 0]
    assert fftlab("fleet", "cards", "--json", files[0])[0] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["absent"], "No such file"), (["a.json", "--cases", "x"], "no matching")]
)
def test_nothing_to_rank_is_exit_2(tmp_path, fftlab, arguments, cause):
    write_result(tmp_path / "a.json", [errored("unsupported")])
    status, _, complaint = fftlab("fleet", *arguments)
    assert (status, cause in complaint) == (2, True)


def test_names_stay_text_in_metrics_and_commands(tmp_path, fleet):
    name = 'a"} 1\\n $(b) `c`'
    write_fleet(tmp_path / "cards", 3, {0: {"slower": 2, "context": {"host_name": f"{name}\n", "gpu_uuid": name}}})
    command = fleet("cards", "--prometheus", "m.prom")[2][name]["command"]
    assert shlex.split(command)[1] == f"CUDA_VISIBLE_DEVICES={name}"
    families = {one.name: one for one in text_string_to_metric_families((tmp_path / "m.prom").read_text())}
    assert families["fftlab_card_verdict"].samples[0].labels["host"] == f"{name} "
    assert families["fftlab_status"].samples[0].value == 1


def test_a_report_opens_with_the_slow_card_however_the_files_are_given(tmp_path, fftlab):
    files = write_fleet(tmp_path / "cards", 40, {0: {"slower": 1.3}})
    for arguments in (["cards"], files, files[:8]):
        status, printed, _ = fftlab("report", *arguments)
        assert (status, printed.splitlines()[3].startswith("slow  node0 GPU-0")) == (0, True)
        assert not any(words in printed for words in ("There is one card", "software, method or noise"))


def test_generations_are_compared_by_their_median_cards(tmp_path, fftlab):
    newer = {card: {"slower": 0.5, "context": {"device_name": "Newer"}} for card in (3, 4, 5)}
    files = write_fleet(tmp_path / "cards", 6, newer | {0: {"slower": 2}, 3: newer[3] | {"slower": 0.4}})
    for arguments in (["cards"], files):
        assert "Newer (median of 3) is 2.00 times as fast" in fftlab("report", *arguments, "--json", "out.json")[1]
    assert "[6] Newer" in fftlab("report", *files, "--baseline", "2")[1]


def test_cards_that_each_ran_other_cases_are_joined_and_named(tmp_path, fftlab):
    write_fleet(tmp_path / "cards", 3, {0: {"cases": 1}})
    printed = " ".join(fftlab("report", "cards")[1].split())
    assert "joins the results of 3 cards: GPU-0, GPU-1 and GPU-2" in printed
    assert "has a time for 12 cases" in printed


def test_simulated_fleets_show_a_card_that_is_8_percent_slow_and_raise_no_false_alarm(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(ROOT / "tools"), *sys.path])
    from simulate_fleet import Simulation

    assert Simulation(seed=1).count(256, 5, "evenly within 2%") == {"slow": 5, "memory": 5, "false alarm": 0}
