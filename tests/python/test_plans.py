from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from owners import assert_close, noise

import onetrip
from onetrip.execution import CACHED_CALLS

OUT_OF_MEMORY, CUDA_ERROR = 3, 4


def fill_the_cache():
    for length in range(100, 110 + CACHED_CALLS):
        onetrip.fft(np.zeros(length, "complex64"))


def test_both_directions_and_every_norm_share_a_plan(host, emulated):
    x = noise((8,), "complex64")
    for call in (onetrip.fft, onetrip.ifft, onetrip.fftn):
        call(x, norm="ortho")
    assert len(emulated.plans) == 1
    onetrip.fft(x, norm="ortho")
    assert onetrip.cache_info()[:2] == (1, 3)


def test_old_plans_are_destroyed_after_a_wait(host, emulated, monkeypatch):
    destroy = emulated.onetrip_destroy
    monkeypatch.setattr(emulated, "onetrip_destroy", lambda handle: (host.events.append("destroy"), destroy(handle)))
    fill_the_cache()
    assert len(emulated.plans) == CACHED_CALLS + 1
    assert host.events == ["synchronize", "destroy"] * 9


def test_a_capture_never_waits_and_keeps_its_plans(host, emulated):
    fill_the_cache()
    host.events.clear()
    host.capturing = True
    onetrip.fft(noise((8,), "complex64"))
    captured = max(emulated.plans)
    assert not host.events
    host.capturing = False
    onetrip.cache_clear()
    onetrip.fft(noise((9,), "complex64"))
    assert list(emulated.plans) == [captured, captured + 1]


def test_calls_work_after_a_failure(host, emulated):
    x = noise((8,), "complex64")
    for refusals, error in (([OUT_OF_MEMORY] * 2, MemoryError), ([CUDA_ERROR], RuntimeError)):
        emulated.refusals = refusals
        with pytest.raises(error, match="refused by the test"):
            onetrip.fft(x)
    emulated.refusals = [OUT_OF_MEMORY]
    assert_close(onetrip.fft(x), np.fft.fft(x))
    assert host.events == ["release"] * 2


def test_threads_share_plans_while_others_clear_them(owner):
    def work(seed):
        x = noise((3, 64 << seed % 3), "complex64", seed)
        result = onetrip.fft(owner.put(x))
        if seed % 5 == 0:
            onetrip.cache_clear()
        assert_close(owner.get(result), np.fft.fft(x))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(40)))
