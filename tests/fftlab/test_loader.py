import gzip
import json
import math
from pathlib import Path

import pytest
from made_up import aggregate, errored, name_of, timed, write_result

from fftlab import files
from fftlab.cases import METRICS
from fftlab.errors import InputError
from fftlab.result import load


@pytest.fixture
def cases_of(tmp_path):
    return lambda *rows: load(write_result(tmp_path / "result.json", rows)).cases


def test_a_name_is_split_into_its_parts(cases_of):
    case = cases_of(timed(family="C2C_2D", size="64x32", batch=7, precision="f64", direction="inv")).iloc[0]
    assert case["name"] == "C2C_2D/64x32/batch:7/f64/inv/out/cufft"
    assert list(case[["family", "size", "points", "batch"]]) == ["C2C_2D", "64x32", 2048, 7]
    assert list(case[["precision", "direction", "placement", "backend"]]) == ["f64", "inv", "out", "cufft"]


def test_results_of_format_1_open_whole():
    """Never write these files anew: they stand for those that users have stored."""
    folder = Path(__file__).parent / "format_1"
    shift, whole_cost = load(folder / "shift.json.gz"), load(folder / "whole-cost.json.gz")
    assert shift.context["device_name"] == "NVIDIA H100 80GB HBM3"
    assert shift.cases["status"].value_counts().to_dict() == {"ok": 18, "unsupported": 6}
    assert len(whole_cost.cases) == 7
    first = whole_cost.cases.iloc[0]
    assert first["name"] == "C2C/1024/batch:1/f32/fwd/out/cufft"
    assert list(first[["seconds", "copy_ratio", "pinned_total_ms"]]) == pytest.approx([4.192e-6, 1.31, 0.022046])


def test_other_benchmarks_load_without_parts(cases_of):
    cases = cases_of({"name": "BM_memcpy/64", "real_time": 5, "time_unit": "ns"})
    assert cases["seconds"].item() == pytest.approx(5e-9)
    assert cases["family"].isna().all()


@pytest.mark.parametrize(("unit", "seconds"), [("ns", 3e-9), ("us", 3e-6), ("ms", 3e-3), ("s", 3.0)])
def test_times_become_seconds(cases_of, unit, seconds):
    assert cases_of(timed(3, extra={"time_unit": unit}))["seconds"].item() == pytest.approx(seconds)


def test_repetitions_reduce_to_their_median_and_aggregates_are_not_cases(cases_of):
    aggregates = [aggregate(kind, 500) for kind in ("mean", "median", "stddev", "cv")]
    cases = cases_of(timed(3), timed(100), timed(4), *aggregates)
    assert list(cases["name"]) == [name_of()]
    assert cases["seconds"].item() == pytest.approx(4e-6)


def test_the_median_stands_in_when_only_aggregates_were_reported(cases_of):
    cases = cases_of(aggregate("mean", 9), aggregate("median", 5), aggregate("stddev", 1))
    assert list(cases["name"]) == [name_of()]
    assert cases["seconds"].item() == pytest.approx(5e-6)


@pytest.mark.parametrize("status", ["unsupported", "out_of_memory", "wrong", "failed"])
def test_one_bad_repetition_leaves_its_case_without_numbers(cases_of, status):
    cases = cases_of(timed(3), errored(status), timed(4), timed(6, backend="tuned"))
    assert list(cases["status"]) == [status, "ok"]
    assert list(cases["reason"]) == [f"made to be {status}", ""]
    assert cases.loc[0, METRICS].isna().all()
    assert cases["seconds"].mean() == pytest.approx(6e-6)


def test_an_error_row_without_our_status_has_failed(cases_of):
    case = cases_of({"name": "BM", "real_time": 7, "error_occurred": True, "error_message": "no disk"}).iloc[0]
    assert (case["status"], case["reason"]) == ("failed", "no disk")
    assert math.isnan(case["seconds"])


@pytest.mark.parametrize("time", [0, -1, math.nan, math.inf, None])
def test_an_impossible_time_is_a_failure(cases_of, time):
    assert cases_of(timed(time))["status"].item() == "failed"


def test_bare_nan_and_infinity_are_absent_values(cases_of):
    case = cases_of(timed(copy_ratio=math.inf, extra={"noise": math.nan})).iloc[0]
    assert case["status"] == "ok"
    assert case[["copy_ratio", "noise"]].isna().all()


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("result.json.gz", lambda text: gzip.compress(text.encode())),
        ("notepad.json", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        ("powershell.json", lambda text: text.encode("utf-16")),
    ],
)
def test_files_load_as_other_tools_save_them(tmp_path, name, encode):
    text = json.dumps({"context": {"device_name": "Ünï"}, "benchmarks": [timed(3)]}, indent=2, ensure_ascii=False)
    (tmp_path / name).write_bytes(encode(text))
    result = load(tmp_path / name)
    assert result.context["device_name"] == "Ünï"
    assert result.cases["seconds"].item() == pytest.approx(3e-6)


def document(*rows, **context):
    return json.dumps({"context": context, "benchmarks": rows}).encode()


BAD_FILES = {
    "empty.json": (b"", "empty"),
    "truncated.json": (document(timed())[:-20], "truncated"),
    "truncated.json.gz": (gzip.compress(document(timed()))[:-20], "truncated"),
    "renamed.json": (gzip.compress(document(timed())), "end its name in .gz"),
    "table.csv": (b"name,real_time\nBM,3\n", "not a gearshifft result"),
    "foreign.json": (b'{"dependencies": {}}', "not a Google Benchmark result"),
    "vkfft.txt": (b"VkFFT System: 3 8x16777216 Buffer: 1024 MB\n", "fftlab reads the JSON of cufft_bench"),
    "lines.json": (b'{"a": 1}\n{"a": 2}\n', "and gearshifft's CSV"),
    "list.json": (b"[1, 2]", "not a Google Benchmark result"),
    "deep.json": (b"[" * 1_000_000, "nested too deeply"),
    "newer.json": (document(timed(), schema_version="2"), "schema_version is 2"),
    "no_rows.json": (document(), "no cases"),
    "nameless.json": (document(timed(), {"real_time": 3}), "row 2: not a benchmark"),
    "unit.json": (document(timed(extra={"time_unit": "min"})), 'row 1: time_unit is "min"'),
    "quoted.json": (document(timed(extra={"real_time": "3"})), "row 1: real_time is not a number"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, name):
    content, cause = BAD_FILES[name]
    path = tmp_path / name
    path.write_bytes(content)
    with pytest.raises(InputError) as refusal:
        load(path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert cause in str(refusal.value).removeprefix(str(path))


def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_MEBIBYTES", 1)
    path = tmp_path / "padded.json.gz"
    path.write_bytes(gzip.compress(document(timed()) + b" " * 2**20))
    with pytest.raises(InputError, match="limit of 1 MiB"):
        load(path)


def test_the_standard_error_comes_from_samples_repetitions_or_aggregates(cases_of):
    sampled = timed(10, size=2, extra={"samples": [8, 9, 10, 11, 12]})
    repeated = [timed(time, size=4, extra={"samples": [10] * 9}) for time in (9, 10, 11)]
    aggregated = [aggregate(kind, time, size=8) | {"repetitions": 4} for kind, time in (("mean", 10), ("stddev", 1))]
    cases = cases_of(sampled, *repeated, *aggregated, timed(size=16)).set_index("size")
    assert list(cases.loc[["2", "4", "8"], "standard_error"]) == pytest.approx([0.1858 / 5**0.5, 0.1 / 3**0.5, 0.05])
    assert list(cases.loc[["2", "4", "8"], "observations"]) == [5, 3, 4]
    assert math.isnan(cases.loc["16", "standard_error"])


def test_a_fault_outranks_a_skip_in_another_repetition(cases_of):
    assert cases_of(errored("out_of_memory"), errored("wrong"))["status"].item() == "wrong"


@pytest.mark.parametrize(
    ("name", "statuses"),
    [
        ("gearshifft/gtx1080-cuda8.0.61.csv.gz", {"ok": 1585, "out_of_memory": 95}),
        ("gearshifft/k80-cuda8.0.44.csv.gz", {"ok": 1617, "out_of_memory": 63}),
        ("gearshifft/p100-cuda8.0.61.csv.gz", {"ok": 1640, "out_of_memory": 40}),
        ("gearshifft/p100-cuda9.0.69.csv.gz", {"ok": 1640, "out_of_memory": 40}),
        ("google-benchmark/2018-errors.json.gz", {"ok": 3864, "failed": 1}),
        ("google-benchmark/2018-repetitions.json", {"ok": 26}),
        ("google-benchmark/2025-aggregates-only.json", {"ok": 6}),
    ],
)
def test_public_files_load(public_data, name, statuses):
    assert load(public_data / name).cases["status"].value_counts().to_dict() == statuses
