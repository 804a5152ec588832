"""C2R on spectra that are not Hermitian: an accelerated program gets what its plan of cuFFT would have given."""

import json
import textwrap

import pytest
from workbench import client, row, wins

# Its first spectrum is Hermitian, as all zeros are, and its later ones are not.
PROGRAM = """
import json, math, random

def transform(handle, scale):
    spectrum = [scale * noise.uniform(-1, 1) for _ in range(2 * rows * bins)]
    floats(A, len(spectrum))[:] = spectrum
    before = list(floats(A, len(spectrum)))
    assert cufft.cufftExecC2R(handle, A, A if in_place else B) == 0
    assert in_place or len(lengths) > 1 or list(floats(A, len(spectrum))) == before
    pitch = 2 * bins if in_place else lengths[-1]
    output = floats(A if in_place else B, rows * pitch)
    outputs.extend(output[row * pitch + point] for row in range(rows) for point in range(lengths[-1]))

noise, outputs = random.Random(1), []
rows, bins = batch * math.prod(lengths[:-1]), lengths[-1] // 2 + 1
handle = computed_c2r(lengths, batch)
"""
THRICE = "for scale in (0, 1, 1): transform(handle, scale)"


def compared(bench, lengths, batch, in_place, steps=THRICE, flags=(), rows=wins):
    """What accelerate says, once the program's outputs have proved to be the plain run's."""
    setting = f"lengths, batch, in_place = {lengths}, {batch}, {in_place}"
    command = client("\n".join([setting, PROGRAM, textwrap.dedent(steps), "print(json.dumps(outputs))"]))
    family = "C2R_2D" if len(lengths) == 2 else "C2R"
    bench.write_result(
        rows(f"{family}/{'x'.join(map(str, lengths))}/batch:{batch}/f32/inv/{'in' if in_place else 'out'}")
    )
    out, said = bench.run("accelerate", "result.json", *flags, "--", *command)
    assert json.loads(out) == pytest.approx(json.loads(bench.run_plain(command)), abs=0 if flags else 2e-5)
    return said


@pytest.mark.parametrize(
    ("lengths", "batch", "in_place", "summary"),
    [
        ([16], 2, False, "took over 3 of 3"),
        ([5, 7], 2, True, "took over 3 of 3"),
        ([16], 3, True, "took over 3 of 3"),
        ([4, 8], 3, False, "took over 3 of 3"),
        ([6, 8], 3, True, "took over 3 of 3"),
        ([16], 3, False, "3 calls stayed on cuFFT: cuFFT mixes its edge bins, and leaves the input whole\n"),
        ([4, 8], 5, False, "3 calls stayed on cuFFT: cuFFT has its own rule for non-Hermitian spectra\n"),
    ],
)
def test_every_rule_is_reproduced_or_left_to_cufft(bench, lengths, batch, in_place, summary):
    assert summary in compared(bench, lengths, batch, in_place)


def test_equal_plans_share_one_probe_which_keeps_no_memory(bench):
    steps = """
        for _ in range(4):
            transform(computed_c2r(lengths, batch), 1)
        counts = [seen(name, c_int) for name in ('computed_calls', 'live_allocations', 'live_pools')]
        assert counts == ([1, 0, 1] if 'FFTLAB_LEDGER' in os.environ else [4, 0, 0])
    """
    assert "took over 4 of 4" in compared(bench, [4, 8], 3, False, steps)


def test_a_plan_with_a_property_has_a_probe_of_its_own(bench):
    steps = """
        transform(handle, 1)
        cufft.cufftSetPlanPropertyInt64(other := computed_c2r(lengths, batch), 1, c_longlong(1))
        transform(other, 1), transform(handle, 1)
    """
    assert "took over 3 of 3" in compared(bench, [4, 8], 2, False, steps)


def test_a_captured_call_is_probed_beside_its_capture(bench):
    steps = """
        for stream in (CAPTURING, None, CAPTURING):
            cufft.cufftSetStream(handle, stream)
            transform(handle, 1)
    """
    assert "took over 3 of 3" in compared(bench, [4, 8], 3, False, steps)


def test_after_a_failed_launch_cufft_gets_the_spectrum_unmixed(bench):
    steps = """
        transform(handle, 1)
        ctypes.c_bool.in_dll(cufft, 'refuses_launches').value = True
        transform(handle, 1)
    """
    assert "1 call stayed on cuFFT: onetrip could not launch it" in compared(bench, [4, 8], 3, False, steps)


def test_a_gain_smaller_than_the_cost_of_mixing_is_not_taken(bench):
    said = compared(bench, [4, 8], 3, False, rows=lambda name: [row(name, "cufft", 5), row(name, "tuned", 4)])
    assert "3 calls stayed on cuFFT: mixing its edge bins would cost the gain" in said


@pytest.mark.parametrize("in_place", [False, True])
def test_checking_mixes_a_copy(bench, in_place):
    assert "agree in 1 transform" in compared(bench, [4, 8], 3, in_place, flags=["--check"])
