import gzip
import json
import math
import re
import sys
from statistics import geometric_mean

import pytest
from made_up import errored, name_of, timed, write_card, write_result
from scripted_lab import ROOT

from fftlab.cards import load_cards
from fftlab.report.field import field_of
from fftlab.report.summary import opening

BOUNDS = {
    "launch": "small transforms",
    "L2": "transforms that fit the L2 cache",
    "DRAM": "transforms that go through main memory",
    "arithmetic": "transforms that are heavy in arithmetic",
}


class Plain:
    """A result read without fftlab or pandas, with each case's bound worked out from its name."""

    def __init__(self, path):
        document = json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
        self.facts = document["context"]
        self.label = self.facts["device_name"]
        rows = [row for row in document["benchmarks"] if row["status"] == "ok"]
        self.rows = {row["name"].removesuffix("/manual_time"): row for row in rows}

    def time(self, name):
        return self.rows[name]["real_time"]

    def gain(self, name):
        return self.time(name.rpartition("/")[0] + "/cufft") / self.time(name)

    def work(self, name):
        _, size, batch, precision, *_ = name.split("/")
        points = int(size) * int(batch.removeprefix("batch:"))
        return 5 * points * math.log2(int(size)), 2 * points * {"f32": 8, "f64": 16}[precision], precision

    def gflop_per_joule(self, name):
        size = int(name.split("/")[1])
        return 5 * size * math.log2(size) / 1e9 / self.rows[name]["joules_per_transform"]

    def bound(self, name):
        flops, moved, precision = self.work(name)
        memory, rate = ("L2", "l2") if moved <= self.facts["l2_bytes"] else ("DRAM", "copy")
        floors = {
            "launch": self.facts["launch_seconds"],
            memory: moved / self.facts[f"{rate}_bytes_per_second"],
            "arithmetic": flops / self.facts[f"{precision}_flops_per_second"],
        }
        return max(floors, key=floors.get)


def and_list(parts):
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]


def by_bound(card, names):
    groups = {bound: [name for name in names if card.bound(name) == bound] for bound in BOUNDS}
    return {BOUNDS[bound]: own for bound, own in groups.items() if own}


def cases(names):
    return f"{len(names)} case" + "s" * (len(names) != 1)


def error_sentence(cards):
    rows = [item for card in cards for item in card.rows.items()]
    errors = {precision: [row["rel_error"] for name, row in rows if precision in name] for precision in ("f32", "f64")}
    parts = [f"{max(own):.1e} in {precision}" for precision, own in errors.items() if own]
    return f"The largest relative error of a timed case is {and_list(parts)}."


def tuned_sentence(cards, common):
    tuned = [name for name in common if name.endswith("/tuned")]
    first, *rest = (f"{geometric_mean(map(card.gain, tuned)):.2f}" for card in cards)
    others = len({name.rpartition("/")[2] for name in common}) - 1
    return (
        f"The back end tuned, the best of {others} others, is {first} times as fast as cuFFT on {cards[0].label}"
        + "".join(f" and {gain} times on {card.label}" for gain, card in zip(rest, cards[1:], strict=True))
        + f", over {cases(tuned)}."
    )


def expected_opening(base, rival, *rest):
    common = [name for name in base.rows if all(name in card.rows for card in (rival, *rest))]
    speedup = {name: base.time(name) / rival.time(name) for name in common if name.endswith("/cufft")}

    def mean(names):
        return f"{geometric_mean(speedup[name] for name in names):.2f}"

    least, most = min(speedup, key=speedup.get), max(speedup, key=speedup.get)
    bounds = [f"{mean(own)} on {kind} ({cases(own)})" for kind, own in by_bound(base, speedup).items()]
    bandwidth = rival.facts["copy_bytes_per_second"] / base.facts["copy_bytes_per_second"]
    role = f", the fastest of the other {1 + len(rest)}," if rest else ""
    energy = []
    if "joules_per_transform" in base.rows[least]:
        ratio = geometric_mean(rival.gflop_per_joule(name) / base.gflop_per_joule(name) for name in common)
        energy = [
            f"{rival.label} does {ratio:.2f} times as much work per joule, over {cases(common)} with energy on both."
        ]
    return [
        f"{rival.label}{role} is {mean(speedup)} times as fast as {base.label}, on cuFFT, by the geometric mean of "
        f"the {cases(speedup)} that every card ran.",
        f"The speed-up ranges from {speedup[least]:.2f} at {least} to {speedup[most]:.2f} at {most}.",
        f"{rival.label} has {bandwidth:.2f} times the measured memory bandwidth. The speed-up is {and_list(bounds)}.",
        tuned_sentence([base, rival], common),
        *energy,
        error_sentence([base, rival, *rest]),
    ]


def test_every_figure_of_the_opening_agrees_with_a_plain_calculation(tmp_path):
    old = write_card(tmp_path / "old.json", "Made-up old", exponents=range(7, 24, 2))
    new = write_card(tmp_path / "new.json", "Made-up new", 4.3e12, exponents=range(5, 22, 2))
    small = write_card(tmp_path / "small.json", "Made-up small", 1e12, exponents=range(9, 24, 2))
    sentences = opening(field_of(load_cards([small, new, old]), "OLD"))
    assert sentences == expected_opening(Plain(old), Plain(new), Plain(small))
    assert all(kind in sentences[2] for kind in BOUNDS.values())


def test_so_does_that_of_the_projects_results():
    paths = [ROOT / f"results/{card}/default.json" for card in ("h100", "h200")]
    if not all(path.exists() for path in paths):
        pytest.skip("results/ lacks the default sweeps")
    assert opening(field_of(load_cards(paths))) == expected_opening(*map(Plain, paths))


def test_so_does_that_of_one_card(tmp_path):
    path = write_card(tmp_path / "one.json", "Made-up GPU")
    card = Plain(path)
    rates = {name: card.work(name)[0] / card.time(name) / 1e3 for name in card.rows}
    fastest, thriftiest = max(rates, key=rates.get), max(card.rows, key=card.gflop_per_joule)
    bounds = [f"{len(own)} {kind}" for kind, own in by_bound(card, card.rows).items()]
    assert opening(field_of(load_cards([path]))) == [
        tuned_sentence([card], card.rows),
        f"Made-up GPU has a time for {cases(card.rows)}. "
        f"Its highest rate is {rates[fastest]:,.0f} GFLOP/s, at {fastest}.",
        f"There are {and_list(bounds)}.",
        f"Made-up GPU does up to {card.gflop_per_joule(thriftiest):.2f} GFLOP per joule, at {thriftiest}.",
        error_sentence([card]),
    ]


def test_the_terminal_table_has_means_of_the_common_cases_alone(tmp_path, fftlab):
    write_result(
        tmp_path / "a.json", [timed(8, size=2), timed(2, size=4), timed(50, size=8), timed(3, backend="tuned")]
    )
    rows = [timed(1, size=2), timed(1, size=4), errored("out_of_memory", size=8), timed(6, backend="tuned")]
    write_result(tmp_path / "b.json", rows, device_name="Other")
    status, printed, _ = fftlab("report", "a.json", "b.json")
    assert status == 0
    assert re.search(
        r"All \(3\) +1.00 +2.00\nC2C f32 cufft \(2\) +1.00 +4.00\nC2C f32 tuned \(1\) +1.00 +0.50", printed
    )
    assert "Made-up GPU: the means leave out 1 of its 4 timed cases, which some other card lacks (1 C2C)." in printed
    assert "Other: cases without a time: 1 out of memory." in printed


def test_a_subfolders_results_join_their_card_or_are_named(tmp_path, fftlab):
    (tmp_path / "card/lists/deep").mkdir(parents=True)
    (tmp_path / "card/lists/circle").symlink_to(tmp_path / "card")
    write_result(tmp_path / "card/a.json", [timed(8, size=2), timed(8, size=2, backend="tuned")])
    write_result(tmp_path / "card/lists/deep/b.json", [timed(8, size=4), timed(2, size=4, backend="tuned")])
    write_result(tmp_path / "card/lists/graph.json", [timed(size=8)], timing="graph")
    (tmp_path / "card/lists/mix.json").write_text('{"cases": []}')
    printed = " ".join(fftlab("report", "card")[1].split())
    assert printed.startswith("The back end tuned is 2.00 times as fast as cuFFT on Made-up GPU, over 2 cases.")
    assert "Left out (Made-up GPU with graph timing, hot cache): card/lists/graph.json." in printed
    assert "Left out (no result): card/lists/mix.json." in printed


def test_cases_can_be_chosen_and_disturbed_ones_are_named(tmp_path, fftlab):
    write_result(tmp_path / "a.json", [timed(8, size=2), timed(9, size=4), timed(size=8)])
    doubts = [{"throttling": "power"}, {"ungated_samples": 3}]
    rows = [timed(2, size=2, extra=doubts[0]), timed(1, size=4, extra=doubts[1]), timed(size=8, extra=doubts[0])]
    write_result(tmp_path / "b.json", rows, device_name="Other")
    printed = " ".join(fftlab("report", "a.json", "b.json", "--cases", "C2C/[24]/")[1].split())
    assert printed.startswith("Other is 6.00 times as fast")
    assert f"1 case ran throttled (the card held its clock down): {name_of(2)}." in printed
    assert f"1 case ran ungated (the time includes the host's delay in launching): {name_of(4)}." in printed


def test_cards_that_ran_different_commits_are_named(tmp_path, fftlab):
    for name, commit in [("A", "abc"), ("B", "abc"), ("C", "def")]:
        write_card(tmp_path / f"{name}.json", name, commit=commit)
    warned = ["different commits" in fftlab("report", "A.json", other)[1] for other in ("B.json", "C.json")]
    assert warned == [False, True]


def test_no_card_is_called_the_thriftiest_where_one_was_measured(tmp_path, fftlab):
    write_result(tmp_path / "a.json", [timed(extra={"joules_per_transform": 1e-5})])
    write_result(tmp_path / "b.json", [timed()], device_name="Other")
    printed = fftlab("report", "a.json", "b.json")[1]
    assert ("most work" in printed, "the only card whose energy was measured" in printed) == (False, True)


def test_older_generations_stand_beside_ours_with_a_warning(tmp_path, fftlab, public_data):
    ours = write_result(tmp_path / "ours.json", [timed(5, size=2048), timed(9, size=2048, batch=16)])
    older = [public_data / f"gearshifft/{name}.csv.gz" for name in ("k80-cuda8.0.44", "gtx1080-cuda8.0.61")]
    printed = " ".join(fftlab("report", *older, ours)[1].split())
    assert "by the geometric mean of the 1 case that every card ran. The two were timed in different ways" in printed
    assert "With gearshifft's timing (bare events): Tesla K80; GeForce GTX 1080. With device timing" in printed
    assert "SMs 13 20" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.json"], "absent.json: No such file or directory"),
        (["broken.json"], "broken.json: truncated, or not JSON"),
        (["--baseline", "H100"], '--baseline: "H100" fits 0 cards. Give a number: 1 is Made-up GPU'),
        (["--cases", "R2C"], "--cases matches no case of Made-up GPU"),
        (["--history", "."], "not a history"),
        (["-o", "good.json"], "good.json is one of the results"),
        ([f"{number}.json" for number in range(32)], "too many cards: 33 or more, and the limit is 32"),
    ],
)
def test_bad_input_is_exit_2_and_leaves_the_old_page(tmp_path, fftlab, arguments, cause):
    good = write_result(tmp_path / "good.json", [timed()]).read_text()
    (tmp_path / "broken.json").write_text(good[:-9])
    (tmp_path / "page.html").write_text("old")
    status, _, complaint = fftlab("report", "good.json", "-o", "page.html", *arguments)
    assert (status, cause in complaint) == (2, True)
    assert [(tmp_path / name).read_text() for name in ("page.html", "good.json")] == ["old", good]


def test_without_the_chart_library_only_the_page_is_refused(tmp_path, fftlab, monkeypatch):
    monkeypatch.setitem(sys.modules, "plotly.offline", None)
    write_result(tmp_path / "a.json", [timed()])
    assert fftlab("report", "a.json")[0] == 0
    status, _, complaint = fftlab("report", "a.json", "-o", "page.html")
    assert (status, complaint.endswith("-m pip install jinja2 plotly\n")) == (2, True)


def test_a_back_end_with_few_cases_does_not_outrank_one_that_beats_it_on_them(tmp_path):
    rows = [timed(12, size=size) for size in (1, 2, 3)] + [timed(12, size=size, backend="tuned") for size in (1, 2)]
    rows += [timed(4, size=3, backend="tuned"), timed(6, size=3, backend="narrow")]
    field = field_of(load_cards([write_result(tmp_path / "a.json", rows)]), None)
    assert opening(field)[0].startswith("The back end tuned, the best of 2 others, is 1.44 times")
