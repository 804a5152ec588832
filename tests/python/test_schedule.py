"""What costs time: copies, steps and launches."""

import pytest

from onetrip.request import C2C, C2R, R2C, Function, resolve
from onetrip.schedule import Axis, schedule_of
from onetrip.views import View


def schedule(kind, view, axes, s=None):
    return schedule_of(resolve((Function(kind, kind == C2R), s, axes, None), view.shape), view, {})


def test_overlapping_frames_are_read_where_they_lie():
    frames = schedule(R2C, View((16, 2998, 400), (480000, 160, 1), "float32"), (2,))
    (step,) = frames.steps
    assert frames.staged is None
    assert step.description.axes == (Axis(400, 1, 1),)
    assert step.description.batch_axes == (Axis(2998, 160, 201), Axis(16, 480000, 2998 * 201))


def test_any_number_of_dense_batch_axes_is_one_launch():
    (step,) = schedule(C2C, View((2,) * 8, tuple(2**i for i in reversed(range(8))), "complex64"), (7,)).steps
    assert (step.description.batch_axes, step.offsets) == ((Axis(128, 2, 2),), ((0, 0),))


def test_a_lazy_view_of_a_spectrum_changes_only_the_direction_and_the_scale():
    lazy = schedule(C2R, View((5,), (1,), "complex64", conjugated=True, negated=True), (0,))
    assert (lazy.staged, lazy.steps[0].inverse, lazy.steps[0].scale) == (None, False, -1 / 8)


@pytest.mark.parametrize(("s", "input_lengths"), [((3, 7), ()), ((4, 8), ()), ((3, 9), (3, 8)), ((5, 9), (4, 8))])
def test_cutting_and_padding_take_no_copy(s, input_lengths):
    padded = schedule(R2C, View((4, 8), (8, 1), "float32"), (0, 1), s)
    assert (padded.staged, padded.steps[0].description.input_lengths) == (None, input_lengths)


def test_a_short_spectrum_takes_no_copy():
    padded = schedule(C2R, View((4, 5), (5, 1), "complex64"), (0, 1), (6, 16))
    assert (padded.staged, padded.spare, padded.steps[0].description.input_lengths) == (None, None, (4, 5))


def test_each_step_of_many_axes_pads_its_own():
    padded = schedule(C2C, View((2, 3, 4, 5), (60, 20, 5, 1), "complex64"), (0, 1, 2, 3), (7, 3, 4, 8))
    first, second = (step.description for step in padded.steps)
    assert padded.staged is None
    assert (first.input_lengths, first.batch_axes) == ((3, 4, 5), (Axis(2, 60, 96),))
    assert (second.input_lengths, second.in_place) == ((2,), True)
