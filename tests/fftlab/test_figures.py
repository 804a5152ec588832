import numpy as np
import pytest
from made_up import default_batches, errored, listed_shapes, name_of, timed, write_result

from fftlab.plot.runs import runs_by_workload, whole_runs
from fftlab.plot.shapes import draw_shapes
from fftlab.plot.write import draw_figures
from fftlab.result import load

CEILING = "ceiling: a copy of the same bytes"
DEFAULT_SWEEP = [timed(size=2**n, batch=batch) for n in range(1, 25) for batch in default_batches(2**n)]


def figures_of(*paths):
    (runs,) = runs_by_workload([load(path) for path in paths]).values()
    return dict(draw_figures(runs))


@pytest.fixture
def draw(tmp_path):
    return lambda rows, **context: figures_of(write_result(tmp_path / "result.json", rows, **context))


def panels(figure):
    return {axes.get_title(): axes for axes in figure.axes if axes.get_title()}


def curves(figure):
    return {line.get_label(): list(line.get_ydata()) for line in figure.axes[0].get_lines()}


def test_plugins_are_drawn_by_name_and_look_unlike(draw):
    names = ["cufft", "my-fft", "My-FFT.2"]
    figures = draw([timed(size=size, backend=backend) for size in (4, 8) for backend in names])
    lines = [line for line in figures["time"].axes[0].get_lines() if line.get_label() in names]
    assert len({line.get_color() for line in lines}) == len({line.get_marker() for line in lines}) == 3


def test_curves_and_ceilings_have_the_measured_values(draw):
    figures = draw(
        [
            timed(10, copy_ratio=2, size=8),
            timed(5, copy_ratio=1, size=8, backend="tuned"),
            timed(4, copy_ratio=2, size=4),
            timed(8, copy_ratio=4, size=4, backend="tuned"),
        ]
    )
    assert curves(figures["time"])["cufft"] == pytest.approx([4e-6, 10e-6])
    assert curves(figures["time"])[CEILING] == pytest.approx([2e-6, 5e-6])
    assert curves(figures["gflops"]) == {"cufft": [25, 10], "tuned": [12.5, 20], CEILING: [50, 20]}
    assert curves(figures["copy_ratio"]) == {"cufft": [2, 2], "tuned": [4, 1], CEILING: [1, 1]}
    assert curves(figures["speedup"])["tuned"] == pytest.approx([0.5, 2])


def test_titles_name_the_gpu_and_the_timing_mode(draw):
    figures = draw([timed(), timed(backend="tuned")], timing="graph")
    assert set(figures) == {"time", "gflops", "copy_ratio", "speedup", "error", "heat_map"}
    for figure in figures.values():
        assert "Made-up GPU — graph timing" in figure.get_suptitle()


def test_on_the_cpu_the_title_says_so_and_fftw_is_the_baseline(draw):
    figure = draw([timed(2, backend="fftw"), timed(8, backend="radix2")], device="cpu", device_name="Xeon")["speedup"]
    assert "Speed-up over FFTW" in figure.get_suptitle()
    assert "CPU: Xeon" in figure.get_suptitle()
    assert curves(figure)["radix2"] == [0.25]


def test_there_is_no_speedup_without_the_baseline(draw):
    assert set(draw([timed(backend="tuned")])) == {"time", "gflops", "copy_ratio", "error", "heat_map"}


def test_an_error_row_is_a_gap_and_a_note(draw):
    figure = draw([timed(1, size=2), errored("wrong", size=4), timed(3, size=8)], complete=False)["time"]
    assert curves(figure)["cufft"] == pytest.approx([1e-6, np.nan, 3e-6], nan_ok=True)
    assert figure.get_supxlabel() == "result.json was cut short. Cases without a time: 1 wrong (cufft)."


@pytest.mark.parametrize(
    ("rows", "titles"),
    [
        (DEFAULT_SWEEP, ["batch 1", "1 GiB of input"]),
        ([timed(size=size, batch=2**24 // 16 // size, precision="f64") for size in (100, 2047)], ["16 MiB of input"]),
        ([timed(size=size, batch=batch) for size in (8, 16, 17) for batch in (1, 2)], ["batch 1", "batch 2"]),
        ([timed(batch=batch) for batch in (1, 16)], ["size 2048"]),
        ([timed(size=size, batch=size % 7 + 1) for size in (10, 20, 30, 40, 50)], ["listed shapes"]),
    ],
    ids=["default", "bytes", "batches", "one size", "listed"],
)
def test_panels_follow_the_sweep(draw, rows, titles):
    assert list(panels(draw(rows)["time"])) == titles


def test_a_smaller_batch_never_stands_in_for_the_full_one(draw):
    cut_short = DEFAULT_SWEEP[:12]
    line = panels(draw(cut_short)["time"])["1 GiB of input"].get_lines()[0]
    assert list(line.get_xdata()) == [2, 4]


def test_the_error_plot_shows_the_worst_batch(draw):
    rows = [timed(batch=batch, extra={"rel_error": error}) for batch, error in [(1, 0), (2, 3e-7), (4, 1e-7)]]
    assert curves(draw(rows)["error"]) == {"cufft": [3e-7]}


def test_the_heat_map_has_sizes_across_and_batches_up(draw):
    rows = [timed(copy_ratio=size + batch, size=size, batch=batch) for size in (100, 20) for batch in (3, 1)]
    axes = panels(draw([*rows[1:], errored("failed", size=100, batch=3)])["heat_map"])["cufft"]
    assert axes.images[0].get_array().tolist() == [[21, 101], [23, None]]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["20", "100"]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["batch 1", "batch 3"]


def test_radix2_does_not_take_the_colour_scale(draw):
    figure = draw([timed(copy_ratio=3), timed(copy_ratio=50, backend="radix2")])["heat_map"]
    assert panels(figure)["cufft"].images[0].norm.vmax == 3


def test_throttled_and_ungated_cases_are_marked_and_named(draw):
    extras = {2: {"throttling": "power"}, 4: {}, 8: {"ungated_samples": 5}}
    figures = draw([timed(size=size, extra=extra) for size, extra in extras.items()])
    assert [x for x, _ in figures["time"].axes[0].collections[0].get_offsets()] == [2, 8]
    assert [box.get_x() for box in panels(figures["heat_map"])["cufft"].patches] == [-0.5, 1.5]
    note = " ".join(figures["time"].get_supxlabel().split())
    assert note == f"Marked in red as throttled: {name_of(2)}. Marked in red as ungated: {name_of(8)}."


def test_each_listed_shape_has_a_row(tmp_path):
    first, second = draw_shapes(whole_runs([load(write_result(tmp_path / "result.json", listed_shapes(120)))]))
    assert [len(figure.axes[0].get_yticklabels()) for figure in (first, second)] == [100, 20]
    assert second.axes[0].get_yticklabels()[-1].get_text() == "R2C_axes0/863/batch:11882/f64/fwd/out"
    assert list(second.axes[1].get_lines()[0].get_xdata()) == [2] * 20


def test_a_back_end_keeps_its_colour_whatever_else_ran(draw):
    def colours(*backends):
        lines = draw([timed(backend=backend) for backend in backends])["time"].axes[0].get_lines()
        return {line.get_label(): line.get_color() for line in lines}

    together = colours("cufft", "radix2", "tuned", "vkfft", "fftw")
    assert len(set(together.values())) == len(together)
    assert colours("tuned")["tuned"] == together["tuned"]


def test_each_file_is_named_and_compared_with_its_own_baseline(tmp_path):
    old = write_result(tmp_path / "old.json", [timed(8), timed(4, backend="tuned")])
    new = write_result(tmp_path / "new.json", [timed(3), timed(1, backend="tuned")])
    figure = figures_of(old, new)["speedup"]
    tuned = [line for line in figure.axes[0].get_lines() if line.get_label() == "tuned"]
    assert [line.get_ydata()[0] for line in tuned] == pytest.approx([2, 3])
    assert [line.get_linestyle() for line in tuned] == ["-", "--"]
    assert [text.get_text() for text in figure.axes[-1].get_legend().get_texts()][-2:] == [
        "Made-up GPU, old.json",
        "Made-up GPU, new.json",
    ]


def test_two_cards_share_one_picture(tmp_path):
    def card(name, bandwidth, times):
        rows = [timed(time, size=size, backend=backend) for (size, backend), time in times.items()]
        return write_result(tmp_path / f"{name}.json", rows, device_name=name, copy_bytes_per_second=bandwidth)

    old = card("old", 2, {(4, "cufft"): 8, (8, "cufft"): 9, (8, "tuned"): 6, (8, "radix2"): 50, (16, "cufft"): 1})
    new = card("new", 3, {(4, "cufft"): 4, (8, "cufft"): 3, (8, "tuned"): 4, (8, "radix2"): 50})
    above, below, _ = figures_of(old, new)["cards"].axes
    assert [line.get_label() for line in above.get_lines()] == ["old, cufft", "old, tuned", "new, cufft", "new, tuned"]
    heights = [list(line.get_ydata()) for line in below.get_lines()]
    assert heights == [pytest.approx(line) for line in ([2, 3], [1.5], [1.5, 1.5], [1, 1])]


def test_the_gpu_beats_fftw_from_the_size_after_its_last_loss(tmp_path):
    # In microseconds: FFTW, pinned, pageable.
    times = {4: (2, 10, 99), 8: (20, 10, 99), 16: (9, 10, 99), 32: (40, 10, 99), 64: (80, 10, 99)}
    cpu = [timed(fftw, size=size, backend="fftw") for size, (fftw, _, _) in times.items()]
    gpu = [
        timed(1, size=size, extra={"pinned_total_ms": pinned / 1e3, "pageable_total_ms": pageable / 1e3})
        for size, (_, pinned, pageable) in times.items()
    ]
    figure = figures_of(write_result(tmp_path / "c.json", cpu, device="cpu"), write_result(tmp_path / "g.json", gpu))
    lines = {label: values for label, values in curves(figure["transfers"]).items() if not label.startswith("_")}
    assert lines == {
        "FFTW, one thread": pytest.approx([2e-6, 20e-6, 9e-6, 40e-6, 80e-6]),
        "with transfers, pageable: no lasting win": pytest.approx([99e-6] * 5),
        "with transfers, pinned: wins from 32": pytest.approx([10e-6] * 5),
        "cuFFT alone: wins throughout": pytest.approx([1e-6] * 5),
    }


def test_shifts_are_drawn_in_bytes_against_linear_reads(draw):
    exact = {"gflops": 0, "rel_error": 0, "bytes_per_second": 5e9}
    rows = [
        timed(time, extra=exact, family="Shift2D", size=size, backend=backend)
        for size in ("64x64", "100x1001")
        for time, backend in ((4, "linear"), (8, "texture"))
    ]
    figures = draw(rows)
    assert set(figures) == {"time", "bandwidth", "copy_ratio", "speedup", "heat_map"}
    assert figures["speedup"].get_suptitle().startswith("Speed-up over linear: Shift2D, f32\n")
    assert curves(figures["speedup"])["texture"] == [0.5, 0.5]
    assert [label.get_text() for label in figures["time"].axes[0].get_xticklabels()] == ["64x64", "100x1001"]


def test_energy_is_work_per_joule_of_the_whole_batch(draw):
    row = timed(10, batch=4, extra={"gflops": 8e5, "joules_per_transform": 0.5})
    assert curves(draw([row])["energy"]) == {"cufft": [pytest.approx(4)]}
