import json
import time

import pytest
from browser import Page, start_chromium
from made_up import CEILINGS, errored, listed_shapes, modelled, name_of, timed, write_card, write_fleet, write_result
from scripted_lab import wait_until

from fftlab.nightly.history import History, Night

CHARTS = ["speedup", "speedup-map", "throughput", "time", "copy-ratio", "bounds", "roofline", "backends", "accuracy"]
CHARTS += ["plan", "energy", "transfers"]


@pytest.fixture(scope="module")
def chromium():
    driver = start_chromium()
    yield driver
    driver.quit()


@pytest.fixture
def report(chromium, fftlab, tmp_path):
    """Opens the report. Any console error fails the test, there or at a later choice."""

    def open_page(*arguments, width=1280):
        assert fftlab("report", *arguments, "-o", "page.html")[0] == 0
        return Page(chromium, tmp_path / "page.html", width)

    return open_page


@pytest.fixture
def two_cards(tmp_path):
    return [write_card(tmp_path / "old.json", "Made-up old"), write_card(tmp_path / "new.json", "Made-up new", 4.5e12)]


def column(path, key, **case):
    """By size."""
    rows = json.loads(path.read_text())["benchmarks"]
    tail = name_of(**case).split("/", 2)[2]
    return {int(row["name"].split("/")[1]): row[key] for row in rows if f"/{tail}/" in row["name"]}


def ratios(above, below):
    return pytest.approx({size: above[size] / below[size] for size in above}, rel=1e-4)


@pytest.mark.parametrize("width", [1280, 400])
def test_every_chart_is_drawn_offline_within_the_screen(report, two_cards, width):
    page = report(*two_cards, width=width)
    assert page.requests() == [page.path.as_uri()]
    assert page.js("document.documentElement.scrollWidth") <= width
    assert page.js("document.getElementById('overview').getBoundingClientRect().bottom") < 700
    assert f"is {page.chart('overview')[1]['text'][0]} times as fast" in page.texts("#answer")[0]
    for name in CHARTS:
        assert page.texts(f"#{name} .point, #{name} .hm image"), name
        assert page.chart(name, "clientWidth") >= min(width - 40, 500)
        for trace in page.chart(name):
            if "name" in trace:
                assert trace["marker"]["color"] == ("#0072B2" if "old" in trace["name"] else "#D55E00")


def test_the_filters_change_the_charts(report, two_cards):
    old, new = two_cards
    page = report(old, new)
    assert page.find("#batch").get_attribute("value") == "1 GiB of input"
    assert page.chart("speedup", "layout.shapes")[1]["y0"] == 1.5
    case = {}
    for choice in ({"batch": 1}, {"backend": "tuned"}, {"precision": "f64"}):
        case |= choice
        page.choose(**{key: "batch 1" if key == "batch" else value for key, value in choice.items()})
        before, after = (column(path, "real_time", **case) for path in two_cards)
        assert page.lines("speedup") == {"Made-up new": ratios(before, after)}

    assert page.lines("backends")["Made-up new: tuned"] == ratios(column(new, "real_time", precision="f64"), after)
    gigaflop = {size: 5 * size * (size.bit_length() - 1) / 1e9 for size in after}
    assert page.lines("energy")["Made-up new"] == ratios(gigaflop, column(new, "joules_per_transform", **case))
    assert list(page.lines("roofline")["Made-up new"]) == [5 * exponent / 32 for exponent in range(6, 24, 3)]
    (heat,) = page.chart("speedup-map")
    assert heat["y"] == ["batch 1", "batch 16", "batch 256", "batch 4096", "1 GiB"]
    assert dict(zip(after, (2**value for value in heat["z"][0]), strict=True)) == ratios(before, after)
    page.choose(baseline="Made-up new")
    assert page.lines("speedup") == {"Made-up old": ratios(after, before)}


def test_a_family_without_arithmetic_or_cufft_has_its_charts(tmp_path, report):
    exact = {"gflops": 0, "rel_error": 0, "bytes_per_second": 2e12}
    shifts = [
        timed(time, extra=exact, family="Shift2D", size="64x32", backend=backend)
        for time, backend in ((4, "linear"), (5, "texture"))
    ]
    page = report(write_result(tmp_path / "a.json", [modelled(8, 1), *shifts], **CEILINGS))
    page.choose(family="Shift2D")
    assert page.lines("throughput") == {"Made-up GPU": {"64x32": 2000}}
    assert page.lines("backends") == {"Made-up GPU: texture": {"64x32": 0.8}}
    assert page.lines("accuracy") == page.lines("roofline") == {}


def test_a_mark_has_its_case_on_hover_and_dragging_zooms(report, two_cards):
    page = report(*two_cards)
    page.js("document.getElementById('speedup').scrollIntoView({block: 'center'})")
    box = page.js("document.querySelector('#speedup .point').getBoundingClientRect()")
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse("mouseMoved", x, y)
    wait_until(lambda: page.texts("#speedup .hovertext"))
    assert "C2C/64/batch:2097152/f32/fwd/out/cufft" in "".join(page.texts("#speedup .hovertext"))
    low, high = page.chart("speedup", "layout.xaxis.range")
    for event, offset in (("mousePressed", 40), ("mouseMoved", 140), ("mouseReleased", 140)):
        page.mouse(event, x + offset, y + 30, button="left", clickCount=1)
    wait_until(lambda: page.chart("speedup", "layout.xaxis.range") != [low, high])
    zoomed = page.chart("speedup", "layout.xaxis.range")
    assert low < zoomed[0] < zoomed[1] < high


def test_the_table_sorts_searches_and_downloads(report, two_cards):
    rows = [row for path in two_cards for row in json.loads(path.read_text())["benchmarks"]]
    page = report(*two_cards)
    assert [float(row["seconds"]) for row in page.download()] == pytest.approx(
        [row["real_time"] / 1e6 for row in rows], rel=1e-5
    )
    new = sorted(rows[len(rows) // 2 :], key=lambda row: row["real_time"])
    assert page.texts("#cases th") == ["", "Made-up old", "Made-up new", "Case", "Time", "Time", "Speed-up"]
    for expected in (new[0], new[-1]):
        page.find("#cases tr:nth-child(2) th:nth-child(3)").click()
        name, *_, speedup = page.texts("#cases td")[:4]
        assert f"{name}/manual_time" == expected["name"]
    old_time = next(row["real_time"] for row in rows if row["name"] == expected["name"])
    assert float(speedup) == pytest.approx(old_time / expected["real_time"], abs=0.005)
    page.find("#next").click()
    assert page.texts("#cases td")[0] + "/manual_time" == new[-26]["name"]
    page.find("#search").send_keys("new C2C/64/ f64 tuned")
    page.choose(figure="Over a copy")
    assert (page.texts("#shown"), len(page.texts("#cases td"))) == (["1 to 5 of 5"], 5 * 5)


def test_a_mix_leads_the_page_and_listed_shapes_have_a_chart(tmp_path, report):
    rows = listed_shapes()
    rows[1]["throttling"] = "power"
    (tmp_path / "mix.csv").write_text(f"name,calls\n{rows[0]['name']},1000")
    page = report(write_result(tmp_path / "a.json", rows), "--mix", "mix.csv")
    assert "takes 8 ms on Made-up GPU" in page.texts("#answer")[0]
    assert page.chart("overview")[0]["x"] == pytest.approx([8e-3, 4e-3])
    (marks,) = page.chart("listed")
    assert (marks["y"], sum(map(bool, marks["marker"]["line"]["width"]))) == ([2] * 30, 1)
    assert (page.texts("#batch option"), page.texts("#cases .marked")) == (
        ["listed shapes", "every batch"],
        ["4 µs (throttled)"],
    )


def test_names_stay_text_in_the_page_and_the_csv(tmp_path, report):
    names = ["</script><b>", "=1+1", '<!--<script>"{{ 7*7 }}', "@SUM(A1),x"]
    rows = [timed(), *({"name": name, "real_time": 1, "time_unit": "s"} for name in names)]
    rows.append(errored("failed", size=4) | {"reason": "-1+<i>2"})
    paths = [write_result(tmp_path / f"{n}.json", rows, device_name=name) for n, name in enumerate(names)]
    page = report(*paths)
    assert page.texts("b, i") == []
    assert (
        page.texts("#cards thead th")[1:] == page.texts("#time .legendtext") == page.texts("#baseline option") == names
    )
    assert page.texts("#cases td:nth-child(1)")[1:5] == names
    saved = page.download()
    guarded = [names[0], "'=1+1", names[2], "'@SUM(A1),x"]
    assert [row["name"] for row in saved[1:5]] == [row["card"] for row in saved[::6]] == guarded
    assert saved[5]["reason"] == "'-1+<i>2"


FOREIGN = {"context": {}, "benchmarks": [{"name": "BM_sort", "real_time": 1, "time_unit": "s"}]}
AWKWARD = {
    "There is one card": [[timed()]],
    "No case has a time on every card": [[timed(size=2)], [timed(size=4)]],
    "2 results are of one model, Made-up GPU": [[timed()], [timed(9)]],
    "cases without a time: 1 unsupported": [[timed()], [errored("unsupported")]],
    "cases without a time: 1 wrong": [[errored("wrong")]],
    "No device is recorded": [FOREIGN],
    "No bounds, which take the ceilings of a GPU: every card": [[timed()], FOREIGN],
}


@pytest.mark.parametrize("admission", AWKWARD)
def test_awkward_input_gives_a_page_that_says_what_it_could_not_compare(tmp_path, report, admission):
    paths = [tmp_path / f"{number}.json" for number in range(len(AWKWARD[admission]))]
    for path, content in zip(paths, AWKWARD[admission], strict=True):
        path.write_text(json.dumps(content)) if content is FOREIGN else write_result(path, content)
    page = report(*paths)
    assert admission in " ".join(page.texts("li, #answer"))
    assert len(page.texts("#cases th[scope]")) == len(paths)
    assert page.lines("bounds") == {}


def test_a_history_adds_each_cases_trend_and_change_points(tmp_path, report):
    pytest.importorskip("ruptures")
    history, times = History(tmp_path / "history"), [1e-3] * 6 + [1.2e-3] * 4
    for day, seconds in enumerate(times, start=10):
        (draft := history.draft("gpu0")).mkdir(parents=True)
        folder = history.folder / "Made-up-GPU" / f"2025-01-{day}"
        history.file(draft, Night(folder, "gpu0", {}, {"steady": 2e-3, "<b>moved": seconds}, []))
    page = report(write_result(tmp_path / "a.json", [timed()]), "--history", "history")
    assert page.texts("#trend-case option") == ["<b>moved (+20.0%)", "steady"]
    assert (page.chart("trend")[0]["y"], page.chart("trend")[0]["line"]["color"]) == (times, "#0072B2")
    assert [shape["x0"] for shape in page.chart("trend", "layout.shapes")] == [7]
    page.choose(trend_case="steady")
    assert (page.chart("trend")[0]["y"], page.texts("#trend .annotation")) == ([2e-3] * 10, [])


def test_ten_files_of_two_thousand_cases_are_quick_and_small(tmp_path, fftlab, chromium):
    sweep = {"exponents": range(1, 25), "backends": ["cufft", "tuned", *(f"made_up_{n}" for n in range(8))]}
    paths = [write_card(tmp_path / f"{n}.json", f"Made-up {n}", 1e12 + n * 4e11, **sweep) for n in range(10)]
    assert len(json.loads(paths[0].read_text())["benchmarks"]) >= 2000
    started = time.monotonic()
    assert fftlab("report", *paths, "-o", "page.html")[0] == 0
    built, megabytes = time.monotonic() - started, (tmp_path / "page.html").stat().st_size / 1e6

    # The best of three, since other work on the machine can only add time.
    openings = []
    while len(openings) < 3 and min(openings, default=3) >= 3:
        page = Page(chromium, tmp_path / "page.html")
        marks = page.js("Object.fromEntries(performance.getEntriesByType('mark').map(m => [m.name, m.startTime]))")
        openings.append(marks["speedup"] / 1e3)
    print(
        f"built in {built:.1f} s, {megabytes:.1f} MB; first chart {openings} s, last {marks['transfers'] / 1e3:.1f} s"
    )
    assert len(page.lines("speedup")) == 9
    assert (built < 30, megabytes < 15, min(openings) < 3) == (True, True, True)


def test_a_fleet_of_4096_cards_opens_with_its_outliers_and_a_map(tmp_path, report):
    hostile = '<img src=x onerror="alert(1)">'
    faults = {7: {"slower": 1.3, "context": {"host_name": hostile}}, 9: {"rows": [errored("wrong", size=1)]}}
    write_fleet(tmp_path / "cards", 4096, faults)
    page = report("cards")
    assert page.texts("#fleet-answer") == ["4,096 cards: 1 failed, 1 slow and 4,094 ok."]
    assert page.texts(".outliers td:nth-child(3) b") == ["node2", hostile]
    assert page.js("document.querySelector('#map').getBoundingClientRect().top") < 600
    assert page.js("[...document.querySelectorAll('#map .tile')].filter(tile => tile.offsetWidth > 10).length") == 4096
    assert page.texts(".node > span")[:4] == [hostile, "node0", "node1", "node2"]
    page.find("#map .slow").click()
    assert "0.7" in page.find(".outliers :target").text
    assert page.texts("#models td")[:2] == ["Made-up GPU", "4,096"]
    assert (page.js("document.images.length"), page.complaints()) == (0, [])
