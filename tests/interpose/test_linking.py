"""The preloaded library among other people's libraries."""

import sys

import pytest
from workbench import BUILD, LINKED_CALLS, calls_of

STAND_INS = BUILD / "stand_in"


@pytest.mark.parametrize("function", ["find_as_owner", "find"])
def test_a_privately_loaded_library_finds_the_cufft_that_it_sees(bench, function):
    code = f"""if True:
        from ctypes import *

        def found(name):
            address = c_void_p()
            library.{function}(name.encode(), byref(address))
            return address.value and CFUNCTYPE(c_int)(address.value)

        library, handle, data = CDLL("{STAND_INS}/libfinder_owner.so"), c_int(), (c_double * 1)()
        assert found("cufftGetVersion") and not found("cufftXtSetWorkAreaPolicy") and not found("cufftAbsent")
        assert not hasattr(CDLL(None), "cufftPlan1d")
        assert found("cufftPlan1d")(byref(handle), 64, 0x29, 2) == found("cufftExecC2C")(handle, data, data, -1) == 0
    """
    command = [sys.executable, "-c", code]
    bench.run_plain(command)
    assert calls_of(bench.record(command)[0]["cases"]) == {"C2C/64/batch:2/f32/fwd/in": 1}


@pytest.mark.parametrize("opens", [False, True], ids=["by RTLD_NEXT", "by dlopen"])
@pytest.mark.parametrize("order", ["{}:$LD_PRELOAD", "$LD_PRELOAD:{}"], ids=["before us", "after us"])
def test_another_wrapper_and_we_both_see_every_call_once(bench, order, opens):
    command = f'LD_PRELOAD="{order.format(STAND_INS / "libwrapper.so")}" exec "{BUILD / "linked_program"}"'
    out, _ = bench.run("record", "--", "sh", "-c", command, **({"WRAPPED": STAND_INS / "libcufft.so"} if opens else {}))
    assert out.count("wrapped") == 405
    assert calls_of(bench.recording()["cases"]) == LINKED_CALLS
