from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.signal
from emulated_library import CUDA_ERROR, OUT_OF_MEMORY, UNSUPPORTED
from owners import assert_close, noise

import onetrip
from onetrip import plans
from onetrip.execution import CACHED_CALLS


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


def test_old_plans_are_destroyed(host, emulated):
    fill_the_cache()
    assert len(emulated.plans) == CACHED_CALLS
    onetrip.cache_clear()
    assert not emulated.plans


def test_tables_are_bounded_in_bytes(host, emulated):
    emulated.table_bytes = plans.MOST_TABLE_BYTES // 5
    signals = [noise((length,), "complex64") for length in range(8, 28)]
    for x in signals * 2:
        assert_close(onetrip.fft(x), np.fft.fft(x))
        assert len(emulated.plans) <= 5
    assert len(emulated.plans) == 5


def test_a_captured_plan_lives_as_long_as_its_graph(host, emulated):
    host.capturing = True
    onetrip.fft(noise((8,), "complex64"))
    host.capturing = False
    onetrip.cache_clear()
    assert len(emulated.plans) == 1
    emulated.graphs.clear()
    onetrip.cache_clear()
    assert not emulated.plans


def test_a_call_runs_at_once_and_later_ones_take_the_faster_plan(host, emulated):
    emulated.polls_to_compile = 3
    x = noise((8,), "complex64")
    for _ in range(5):
        assert_close(onetrip.fft(x), np.fft.fft(x))
    assert emulated.executed == [1, 1, 2, 2, 2]
    assert emulated.polls == {1: [False] * 3}
    assert list(emulated.plans) == [2]


@pytest.mark.parametrize("reason", ["capturing", "deterministic", "ONETRIP_WAIT"])
def test_a_call_whose_bits_must_repeat_waits_for_the_faster_plan(host, emulated, monkeypatch, reason):
    emulated.polls_to_compile = 4
    x = noise((8,), "complex64")
    onetrip.fft(x)
    monkeypatch.setenv(reason, "1") if reason.isupper() else setattr(host, reason, True)
    onetrip.fft(x)
    assert emulated.executed == [1, 2]
    assert emulated.polls == {1: [False, True, True, True]}


def test_wait_promotes_every_plan(host, emulated):
    emulated.polls_to_compile = 5
    x = noise((3, 8), "float32")
    onetrip.rfft(x), onetrip.convolve(x, [1, 2])
    provisional = set(emulated.plans)
    onetrip.wait()
    assert len(emulated.plans) == len(provisional) == 3
    assert not provisional & set(emulated.plans)


def test_a_failed_compilation_leaves_the_general_kernel_with_one_message(host, emulated, caplog):
    plans._report.cache_clear()
    emulated.polls_to_compile = 2
    signals = [noise((length,), "complex64") for length in (8, 9)]
    for x in signals:
        onetrip.fft(x)
    emulated.refusals = [UNSUPPORTED] * 2
    onetrip.wait()
    for x in signals:
        assert_close(onetrip.fft(x), np.fft.fft(x))
    assert emulated.executed == [1, 2, 1, 2]
    assert ["refused by the test" in message for message in caplog.messages] == [True]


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


def test_the_fastest_kernels_agree_with_the_general_one(owner):
    x, taps = noise((3, 2, 139), "float32"), noise((2, 20), "float32", 1)
    expected = np.fft.rfft(x, 150), scipy.signal.fftconvolve(x, taps[None], "same", axes=-1)
    for _ in range(2):
        results = onetrip.rfft(owner.put(x), 150), onetrip.convolve(owner.put(x), owner.put(taps), "same")
        for result, right in zip(results, expected, strict=True):
            assert_close(owner.get(result), right)
        onetrip.wait()


def test_clearing_the_cache_frees_the_tables(torch_on_gpu, monkeypatch):
    torch = torch_on_gpu
    monkeypatch.setenv("ONETRIP_WAIT", "1")
    onetrip.cache_clear()
    onetrip.fft(torch.ones(2000003, dtype=torch.complex64, device="cuda"))
    torch.cuda.synchronize()
    before = torch.cuda.mem_get_info()[0]
    onetrip.cache_clear()
    assert torch.cuda.mem_get_info()[0] - before >= 40 << 20


def test_calls_follow_a_green_context_and_outlive_it(torch_on_gpu):
    torch = torch_on_gpu
    green = pytest.importorskip("torch.cuda.green_contexts").GreenContext.create(num_sms=16, device_id=0)
    signals = [torch.randn(3, length, dtype=torch.complex64, device="cuda") for length in (139, 149, 65536)]
    onetrip.fft(signals[0])
    onetrip.wait()
    green.set_context()
    try:
        for x in signals * 2:
            late = torch.zeros_like(x)
            torch.cuda._sleep(50_000_000)
            assert_close(onetrip.fft(late.copy_(x)).cpu().numpy(), np.fft.fft(x.cpu().numpy()))
            onetrip.wait()
    finally:
        green.pop_context()
    del green
    for x in signals:
        assert_close(onetrip.fft(x).cpu().numpy(), np.fft.fft(x.cpu().numpy()))
    onetrip.cache_clear()
