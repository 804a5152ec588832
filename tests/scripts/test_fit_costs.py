import os
import runpy
import subprocess
from pathlib import Path

import pytest
from scratch_checkout import ROOT


def test_the_stored_survey_gives_the_weights_in_use(tmp_path):
    program = Path(os.environ.get("CUFFT_BENCH_BUILD", ROOT / "build")) / "survey_routes"
    loads = [tmp_path / card for card in ("h100", "h200")]
    for path in loads:
        path.write_bytes(
            subprocess.check_output([program, "loads", path.name, ROOT / f"results/survey/{path.name}.txt"])
        )
    tool = runpy.run_path(str(ROOT / "tools/fit_costs.py"))
    source = tool["WEIGHTS"].read_text()
    used, fitted = (
        {name: float(value) for _, name, value in tool["ENTRY"].findall(text)}
        for text in (source, tool["refit"](source, [*map(str, loads)]))
    )
    assert fitted == pytest.approx(used, rel=0.02, abs=0.01)
    assert min(used.values()) > 0, "a demand without a weight should be removed"
