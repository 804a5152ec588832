"""Four ranks on Gloo, which run every case of test_sharded.py. Arguments: a folder, and "cpu" or "cuda".

Each rank writes RANK.json there, with each case's traceback or null. On the CPU the library is emulated.
"""

import datetime
import json
import multiprocessing
import random
import sys
import traceback
import types
from pathlib import Path

import pytest
import torch
import torch.distributed as dist
from conftest import put_torch_on_host
from emulated_library import EmulatedLibrary
from torch.distributed.tensor import DeviceMesh, DTensor, Partial, Replicate, Shard, distribute_tensor
from torch.utils._python_dispatch import TorchDispatchMode

import onetrip
from onetrip import library

RANKS = 4
ONE_AXIS = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")


def sharded(whole, mesh, placements):
    return distribute_tensor(whole.detach(), mesh, placements, src_data_rank=None).requires_grad_()


def assert_is_shard_of(array, whole):
    assert isinstance(array, DTensor) and (array.shape, array.dtype) == (whole.shape, whole.dtype)
    if any(own.is_partial() for own in array.placements):
        array = array.redistribute(placements=[Replicate() if own.is_partial() else own for own in array.placements])
    local, expected = array.to_local(), sharded(whole, array.device_mesh, array.placements).to_local()
    assert local.numel() == expected.numel()
    if local.numel():
        torch.testing.assert_close(local, expected)


def compare(ours, theirs, mesh, *operands):
    """Values and gradients. Each operand is a whole tensor and its placements, or None to leave it whole."""
    wholes = [whole.clone().requires_grad_() for whole, _ in operands]
    arrays = [sharded(own, mesh, where) if where else own.clone().requires_grad_() for own, where in operands]
    result, exact = ours(*arrays), theirs(*wholes)
    assert_is_shard_of(result, exact)
    weights = torch.randn_like(exact)
    exact.backward(weights)
    result.backward(sharded(weights, mesh, result.placements).detach())
    for array, whole in zip(arrays, wholes, strict=True):
        (assert_is_shard_of if isinstance(array, DTensor) else torch.testing.assert_close)(array.grad, whole.grad)
    if isinstance(arrays[0], DTensor):
        assert arrays[0].grad.placements == arrays[0].placements


def bound(module, name, arguments):
    return lambda x: getattr(module, name)(x, *arguments)


def drawn_transforms(mesh):
    for seed in range(30):
        draw = random.Random(seed)
        name = draw.choice((*ONE_AXIS, *["fftn", "ifftn", "rfftn", "irfftn"] * 3))
        shape = [draw.choice((2, 3, 5, 8, 9)) for _ in range(draw.randint(2, 4))]
        axes = draw.sample(range(len(shape)), 1 if name in ONE_AXIS else draw.randint(2, len(shape)))
        lengths = [draw.randint(2, 9) for _ in axes] if draw.random() < 0.4 else None
        arguments = (lengths and lengths[0], axes[0]) if name in ONE_AXIS else (lengths, axes)
        arguments += (draw.choice((None, "ortho", "forward")),)
        others = [draw.choice((Replicate(), *map(Shard, range(len(shape))))) for _ in range(mesh.ndim - 1)]
        placements = draw.sample([Shard(draw.choice(axes)), *others], mesh.ndim)
        whole = torch.randn(shape, dtype=torch.float64 if name.startswith(("rfft", "ihfft")) else torch.complex128)
        try:
            compare(bound(onetrip, name, arguments), bound(torch.fft, name, arguments), mesh, (whole, placements))
        except Exception as error:
            error.add_note(f"{name}{arguments} of {shape}, {placements}")
            raise


def slabs_of_four(meshes):
    drawn_transforms(meshes.four)


def slabs_of_three(meshes):
    if meshes.three.get_coordinate():
        return drawn_transforms(meshes.three)
    with pytest.raises(ValueError, match="this rank is no part of"):
        onetrip.fft(DTensor.from_local(torch.ones(2, 2), meshes.three, [Shard(0)]))


def slabs_of_two(meshes):
    drawn_transforms(meshes.square["inner"])


def pencils(meshes):
    whole = torch.randn(5, 7, 6, dtype=torch.float64)
    compare(onetrip.rfftn, torch.fft.rfftn, meshes.square, (whole, [Shard(0), Shard(1)]))


def any_placements_on_a_square(meshes):
    drawn_transforms(meshes.square)


class Collectives(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.count = 0

    def __torch_dispatch__(self, operator, kinds, arguments=(), keywords=None):
        if DTensor in kinds:
            return NotImplemented
        self.count += "all_gather" in operator.name() or "alltoall" in operator.name()
        return operator(*arguments, **keywords or {})


def one_exchange_each_way(meshes):
    whole = torch.randn(7, 12, 6, dtype=torch.float64)
    field = sharded(whole, meshes.four, [Shard(0)])
    with Collectives() as sent:
        onetrip.rfft2(field)
        assert sent.count == 0
        spectrum = onetrip.rfftn(field)
        assert (sent.count, spectrum.to_local().shape) == (1, (7, 3, 4))
        back = onetrip.irfftn(spectrum)
        assert (sent.count, back.placements) == (2, field.placements)
        back.backward(back.detach())
        assert sent.count == 4
    assert_is_shard_of(back, whole)
    assert_is_shard_of(field.grad, whole)


def a_filter_between_transforms(meshes):
    def filtered(fft):
        return lambda x: fft.irfft2(fft.rfft2(x.sin()) * 2j, x.shape).square()

    whole = torch.randn(8, 14, dtype=torch.float64)
    compare(filtered(onetrip), filtered(torch.fft), meshes.four, (whole, [Shard(0)]))


def sums_conjugates_and_out(meshes):
    whole = torch.randn(5, 6, dtype=torch.complex128)
    part = DTensor.from_local(whole.real / RANKS, meshes.four, [Partial()])
    assert_is_shard_of(onetrip.fft2(part), torch.fft.fft2(whole.real))
    array = sharded(whole, meshes.four, [Shard(1)]).detach()
    assert_is_shard_of(onetrip.fft(array.conj()), torch.fft.fft(whole.conj()))
    out = sharded(whole.real, meshes.four, [Shard(1)]).detach()
    assert onetrip.irfft2(array, s=(5, 6), out=out) is out
    assert_is_shard_of(out, torch.fft.irfft2(whole, s=(5, 6)))


def one_filter(meshes):
    signals, taps = torch.randn(3, 5, 11, dtype=torch.float64), torch.randn(4, dtype=torch.float64)
    compare(onetrip.convolve, onetrip.convolve, meshes.four, (signals, [Shard(2)]), (taps, None))


def a_filter_for_each_channel(meshes):
    signals, taps = torch.randn(3, 5, 11, dtype=torch.float64), torch.randn(5, 4, dtype=torch.float64)
    for mesh, signals_at, taps_at in [
        (meshes.four, [Shard(1)], None),
        (meshes.four, None, [Shard(0)]),
        (meshes.four, [Shard(0)], [Shard(1)]),
        (meshes.square, [Shard(0), Shard(2)], [Replicate(), Replicate()]),
    ]:
        compare(onetrip.convolve, onetrip.convolve, mesh, (signals, signals_at), (taps, taps_at))


def refusals(meshes):
    with pytest.raises(NotImplementedError, match=r"axis 1 of the shape \(1, 16\) is sharded, and no other"):
        onetrip.fft(sharded(torch.randn(1, 16), meshes.four, [Shard(1)]))
    with pytest.raises(TypeError, match="real data was given complex64"):
        onetrip.rfft2(sharded(torch.randn(2, 8, dtype=torch.complex64), meshes.four, [Shard(0)]))
    with pytest.raises(ValueError, match="the taps are on"):
        rows = torch.randn(4, 8)
        onetrip.convolve(*(sharded(rows, mesh, [Shard(0)]) for mesh in (meshes.four, meshes.square["inner"])))


# These gather taps, or along one dimension of the mesh. With Gloo on a GPU, PyTorch 2.11 crashes when it gathers.
GATHERING = (any_placements_on_a_square, a_filter_for_each_channel)
NEVER_GATHERING = (
    *(slabs_of_four, slabs_of_three, slabs_of_two, pencils, one_exchange_each_way),
    *(a_filter_between_transforms, sums_conjugates_and_out, one_filter, refusals),
)


def run_rank(rank, folder, device):
    torch.set_num_threads(1)
    if device == "cpu":
        emulation = EmulatedLibrary()
        library.load = lambda: emulation
        put_torch_on_host(pytest.MonkeyPatch())
    else:
        torch.cuda.set_device(0)
    patience = datetime.timedelta(seconds=60)
    dist.init_process_group("gloo", f"file://{folder}/store", patience, world_size=RANKS, rank=rank)
    meshes = types.SimpleNamespace(
        four=DeviceMesh(device, [0, 1, 2, 3]),
        three=DeviceMesh(device, [0, 1, 2]),
        square=DeviceMesh(device, [[0, 1], [2, 3]], mesh_dim_names=("outer", "inner")),
    )
    torch.set_default_device(device)
    failures = {}
    for case in (*(GATHERING if device == "cpu" else ()), *NEVER_GATHERING):
        torch.manual_seed(0)
        try:
            with pytest.MonkeyPatch.context() as patch:
                if case in NEVER_GATHERING:
                    patch.setattr(Shard, "_to_replicate_tensor", lambda *_: pytest.fail("a shard is gathered"))
                failures[case.__name__] = case(meshes)
        except (Exception, pytest.fail.Exception):
            failures[case.__name__] = traceback.format_exc()
        Path(folder, f"{rank}.json").write_text(json.dumps(failures))
    dist.barrier()


if __name__ == "__main__":
    # Forked, so that PyTorch is imported once.
    fork = multiprocessing.get_context("fork")
    ranks = [fork.Process(target=run_rank, args=(rank, *sys.argv[1:])) for rank in range(RANKS)]
    for process in ranks:
        process.start()
    for process in ranks:
        process.join()
