"""DTensors: the order of transforms and redistributions, and then real ranks."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import onetrip
from onetrip.request import C2C, C2R, R2C, Request
from onetrip.sharding import Sharding, stages_of


@pytest.mark.parametrize("kind", [C2C, R2C, C2R])
@pytest.mark.parametrize("ranks", [(4,), (2, 3), (1, 2)])
def test_each_axis_is_transformed_once_while_whole_and_nothing_is_gathered(kind, ranks):
    shape = (6, 7, 8)
    every_axes = itertools.chain(*(itertools.permutations(range(3), count) for count in (1, 2, 3)))
    for axes, split in itertools.product(every_axes, itertools.product(range(3), repeat=len(ranks))):
        request = Request(kind, False, axes, tuple(shape[axis] for axis in axes), 0.0)
        stages = list(stages_of(request, request.read_shape(shape), Sharding(ranks, split)))
        assert sorted(axis for _, stage in stages for axis in stage.axes) == sorted(axes)
        assert all(None not in own.axes and own.parts(axis) == 1 for own, stage in stages for axis in stage.axes)
        real = stages.pop(0 if kind == R2C else -1)[1]
        assert kind == C2C or (real.kind, real.axes[-1]) == (kind, axes[-1])
        assert all(stage.kind == C2C for _, stage in stages)


def test_ranks_move_to_the_axis_that_they_split_most_evenly():
    ((sharding, _),) = stages_of(Request(C2C, False, (3,), (16,), 0.0), (2, 9, 12, 16), Sharding((4,), (3,)))
    assert sharding.axes == (2,)


def test_four_ranks_get_the_whole_arrays_values_and_gradients(in_torch, tmp_path):
    """The cases are those of sharded_ranks.py."""
    if in_torch.torch.__version__ < "2.9":
        pytest.skip("the ranks need PyTorch 2.9")
    variables = os.environ | {"PYTHONPATH": str(Path(onetrip.__file__).parents[1]), "GLOO_SOCKET_IFNAME": "lo"}
    command = [
        sys.executable,
        "-Xfaulthandler",
        Path(__file__).with_name("sharded_ranks.py"),
        tmp_path,
        in_torch.device,
    ]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    reports = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("*.json"))]
    failures = [f"{case}: {text}" for report in reports for case, text in report.items() if text]
    assert not failures, "\n".join(failures)
    assert len(reports) == 4 and all("refusals" in report for report in reports), f"{reports}\n{done.stderr}"
