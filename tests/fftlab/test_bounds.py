import pytest
from made_up import CEILINGS, errored, modelled, timed, write_result

from fftlab.cards import load_cards


@pytest.fixture
def case_of(tmp_path):
    def load(row, **context):
        (card,) = load_cards([write_result(tmp_path / "result.json", [row], **CEILINGS | context)])
        return card.cases.iloc[0]

    return load


def in_place(row):
    return row | {"name": row["name"].replace("/out/", "/in/")}


@pytest.mark.parametrize(
    ("row", "context", "bound", "floor"),
    [
        (modelled(2048, 1), {}, "launch", 3e-6),
        (modelled(256, 8192), {}, "L2", 2**25 / 7e12),
        (modelled(256, 8192), {"cache": "cold"}, "DRAM", 2**25 / 3e12),
        (modelled(256, 16384), {}, "DRAM", 2**26 / 3e12),
        (in_place(modelled(256, 16384)), {}, "L2", 2**26 / 7e12),
        (in_place(modelled(256, 16384)), {"timing": "graph"}, "DRAM", 2**26 / 3e12),
        (modelled(256, 8192), {"timing": "graph"}, "L2", 2**25 / 7e12),
        (modelled(256, 8192, extra={"footprint_bytes": 2**30}), {}, "DRAM", 2**25 / 3e12),
        (modelled(256, 16384, extra={"footprint_bytes": 2**20}), {}, "L2", 2**26 / 7e12),
        (modelled(2048, 2**16, precision="bf16"), {}, "DRAM", 2**30 / 3e12),
        (modelled(2**20, 64, slowdown=4, precision="f64"), {}, "arithmetic", 5 * 20 * 2**26 / 5e12),
        (modelled(2048, 2**16, precision="f16"), {}, "DRAM", 2**30 / 3e12),
    ],
)
def test_the_bound_is_the_ceiling_that_takes_longest(case_of, row, context, bound, floor):
    case = case_of(row, **context)
    assert (case["bound"], case["ceiling_share"]) == (bound, pytest.approx(floor * 1e6 / row["real_time"]))


@pytest.mark.parametrize("key", sorted(CEILINGS.keys() - {"f64_flops_per_second"}))
@pytest.mark.parametrize("value", [None, 0, "fast"])
def test_without_a_ceiling_there_is_no_label(case_of, key, value):
    assert case_of(modelled(2048, 1), **{key: value})[["bound", "ceiling_share"]].isna().all()


def test_half_precision_is_never_called_bound_by_arithmetic(case_of):
    assert case_of(modelled(2048, 2**16, precision="f16"), f32_flops_per_second=1e12)[["bound"]].isna().all()


def test_a_folder_is_one_card_whose_cases_keep_their_own_runs_ceilings(tmp_path):
    energy = {"joules_per_transform": 2.0}
    write_result(tmp_path / "a.json", [modelled(8, 1), timed(1, size=2), timed(size=4)], **CEILINGS)
    write_result(tmp_path / "b.json", [modelled(16, 1), timed(9, size=2, extra=energy), errored("wrong", size=4)])
    write_result(tmp_path / "c.json", [timed(2, size=2)])
    write_result(tmp_path / "d.json", [timed(size=2)], timing="graph")
    joined, graph = load_cards([tmp_path])
    cases = joined.cases.set_index("size")
    assert graph.label == "Made-up GPU, graph timing, hot cache"
    assert cases["bound"].dropna().to_dict() == {"8": "launch"}
    assert list(cases.loc["2", ["seconds", "joules_per_transform"]]) == [2e-6, 2.0]
    assert cases.loc["4", "status"] == "wrong"
    assert cases["seconds"].isna()["4"]
