import errno
import os
from xml.etree import ElementTree

import pytest
from made_up import errored, listed_shapes, timed, write_result


@pytest.fixture
def plot(fftlab):
    return lambda *results, output="plots": fftlab("plot", *results, "-o", output)


def test_each_workload_gets_its_files_and_their_paths_are_printed(tmp_path, plot):
    rows = [timed(), timed(precision="f64", direction="inv"), errored("unsupported", precision="f16")]
    status, printed, _ = plot(write_result(tmp_path / "result.json", rows))
    expected = {
        f"plots/{kind}-C2C-{workload}-out.{extension}"
        for kind in ("time", "gflops", "copy_ratio", "error", "heat_map")
        for workload in ("f32-fwd", "f64-inv")
        for extension in ("png", "svg")
    }
    assert status == 0
    assert set(printed.split()) == expected == {f"plots/{path.name}" for path in (tmp_path / "plots").iterdir()}
    assert (tmp_path / "plots/time-C2C-f32-fwd-out.png").read_bytes().startswith(b"\x89PNG")


def test_a_list_of_shapes_gets_one_figure_and_not_a_set_for_each_workload(tmp_path, plot):
    status, printed, _ = plot(write_result(tmp_path / "result.json", listed_shapes()))
    assert (status, printed.split()) == (0, ["plots/shapes.png", "plots/shapes.svg"])


def test_text_from_a_result_stays_text(tmp_path, plot):
    name = r"$\frac{$ </svg> & co"
    assert plot(write_result(tmp_path / "result.json", [timed()], device_name=name + "\x00\x1b"))[0] == 0
    assert name in "".join(ElementTree.parse(tmp_path / "plots/time-C2C-f32-fwd-out.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([errored("out_of_memory")], "result.json: no case was measured"),
        ([{"name": "BM_sort", "real_time": 1, "time_unit": "s"}], "result.json: no case has a name like"),
        ([timed(backend=f"b{n}") for n in range(9)], "result.json to plot: 9, and the limit is 8"),
        ([timed(family=f"F{n}") for n in range(65)], "workloads to plot: 65, and the limit is 64"),
    ],
)
def test_a_result_that_cannot_be_plotted_is_exit_2_and_writes_nothing(tmp_path, plot, rows, cause):
    status, _, complaint = plot(write_result(tmp_path / "result.json", rows))
    assert status == 2
    assert cause in complaint
    assert not (tmp_path / "plots").exists()


def test_a_missing_file_is_exit_2(plot):
    assert plot("absent.json") == (2, "", "fftlab: absent.json: No such file or directory\n")


def test_too_many_files_is_exit_2(tmp_path, plot):
    results = [write_result(tmp_path / f"{n}.json", [timed()]) for n in range(7)]
    assert plot(*results) == (2, "", "fftlab: too many files to plot: 7, and the limit is 6\n")


def test_an_output_folder_that_cannot_be_made_is_exit_2(tmp_path, plot):
    result = write_result(tmp_path / "result.json", [timed()])
    assert plot(result, output="result.json") == (2, "", "fftlab: cannot write result.json: File exists\n")


def test_a_full_disk_leaves_no_empty_picture(tmp_path, plot, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    status, _, complaint = plot(write_result(tmp_path / "result.json", [timed()]))
    assert (status, "No space left" in complaint, list((tmp_path / "plots").iterdir())) == (2, True, [])


def test_several_files_are_also_compared_in_the_terminal(tmp_path, plot):
    results = [write_result(tmp_path / f"{time}.json", [timed(time)], device_name=f"G{time}") for time in (9, 6)]
    printed = plot(*results)[1]
    assert printed.startswith("G6 is 1.50 times as fast as G9,")
    assert printed.endswith("plots/cards-C2C-f32-fwd-out.svg\n")
