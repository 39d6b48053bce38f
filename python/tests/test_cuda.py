"""Streams, allocators and kernels of the caller's own."""

import gc

import numpy as np
import pytest
from libraries import LIBRARIES

import roost

# Of the GPU's clock: long enough for the host to get well ahead.
DELAY = 200_000_000
SPIN = 'extern "C" __global__ void spin(long long n) { for (long long t = clock64(); clock64() - t < n;); }'


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


def delay(cupy):
    cupy.RawKernel(SPIN, "spin")((1,), (1,), (np.int64(DELAY),))


def test_work_is_queued_on_the_current_stream(torch):
    x, stream = torch.zeros(1 << 16, dtype=torch.int64, device="cuda"), torch.cuda.Stream()
    descending = torch.arange(len(x), 0, -1, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        roost.sort(x.add_(x))
        torch.cuda._sleep(DELAY)
        result = roost.sort(x.add_(descending))
        assert not stream.query()
        assert result.tolist() == list(range(1, len(x) + 1))


def test_a_container_orders_its_calls_across_streams(torch, cupy):
    table = roost.HashMap("i8", "i8", capacity=1 << 16, device="cuda")
    keys = torch.arange(1000, device="cuda")
    table.assign(keys, keys)
    table.find(keys)
    sevens, theirs = keys * 7, cupy.arange(1000)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(DELAY)
        table.assign(keys, sevens)
    with cupy.cuda.Stream(non_blocking=True):
        assert table.find(theirs)[0].tolist() == sevens.tolist()
        assert roost.isin(theirs, sevens).sum() == 143


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_an_input_of_another_stream_is_not_reused_early(name, torch, cupy):
    lib = LIBRARIES[f"{name}_cuda_stream"]()
    x = lib.put(np.arange(100_000))
    roost.sort(x)
    torch.cuda.synchronize()
    with lib.stream():
        roost.sort(x)
        delay(cupy) if name == "cupy" else torch.cuda._sleep(DELAY)
        result = roost.sort(x)
    del x
    others = [lib.put(np.zeros(100_000, int)) for _ in range(4)]
    torch.cuda.synchronize()
    assert lib.get(result).tolist() == list(range(100_000))
    assert not any(other.any() for other in others)


def test_finished_inputs_are_not_held(cupy):
    pool = cupy.get_default_memory_pool()
    roost.trim()
    before = pool.used_bytes()
    for _ in range(10):
        roost.sort(cupy.arange(1 << 24))
        cupy.cuda.Device().synchronize()
    assert pool.used_bytes() - before <= 8 << 24


def test_streams_may_come_and_go(cupy):
    table = roost.HashMap("i8", "i8", device="cuda")
    for _ in range(50):
        with cupy.cuda.Stream(non_blocking=True):
            table.accumulate(roost.sort(cupy.arange(10)), 1)
    assert table.find([3])[0] == 50


def test_a_wrong_device_is_named(torch):
    on_gpu = torch.arange(3, device="cuda")
    with pytest.raises(ValueError, match="x is on device cuda:0, but test is on cpu"):
        roost.isin(on_gpu, np.arange(3))
    with pytest.raises(ValueError, match="cuda:0, but this HashSet is on cpu"):
        roost.HashSet("i8").insert(on_gpu)
    with pytest.raises(ValueError, match="cpu, but this HashSet is on cuda:0"):
        roost.HashSet("i8", device="cuda").insert(on_gpu.cpu())


def test_contents_follow_a_container_to_its_device(torch):
    table = roost.HashSet("i8")
    table.insert(torch.tensor([4]))
    assert table.to("cuda").keys().is_cuda
    assert table.to("cuda").to("cpu").keys().tolist() == [4]


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_memory_comes_from_the_chosen_allocator(name, torch, cupy):
    used = torch.cuda.memory_allocated if name == "torch" else cupy.get_default_memory_pool().used_bytes
    keys = torch.arange(1 << 20, device="cuda")
    gc.collect()
    roost.set_allocator(name)
    try:
        before = used()
        table = roost.HashSet("i8", device="cuda")
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            table.insert(keys)
        assert used() - before >= table.nbytes > 8 * len(table) == 8 * len(keys)
        with pytest.raises(MemoryError):
            table.reserve(1 << 35)
    finally:
        roost.set_allocator("roost")
    assert table.contains(keys).all()
    del table
    roost.trim()
    assert used() == before


KERNELS = """
#include <roost/kernel/bitset_view.h>
#include <roost/kernel/map_view.h>
#include <roost/kernel/multimap_view.h>
extern "C" __global__ void fill(roost_map_view map, roost_multimap_view pairs, roost_bitset_view bits) {
  const uint32_t i = threadIdx.x, key = i % 2;
  roost_map_view_insert_u32(map, i, i * i);
  roost_multimap_view_insert(pairs, ROOST_BYTES(key), ROOST_BYTES(i));
  roost_bitset_view_set(bits, i);
}
"""


def test_a_raw_kernel_uses_views(cupy):
    fill = cupy.RawKernel(KERNELS, "fill", (f"-I{roost.get_include()}",))
    table = roost.HashMap("u4", "u4", capacity=100, fixed=True, device="cuda")
    pairs, bits = roost.MultiMap("u4", "u4", device="cuda"), roost.Bitset(200, device="cuda")
    with cupy.cuda.Stream(non_blocking=True):
        views = table.view(), pairs.view(100), bits.view()
        delay(cupy)
        fill((1,), (100,), views)
    assert table.find([9])[0] == 81
    assert (pairs.count([1])[0], bits.count()) == (50, 100)
    fill((1,), (101,), (table.view(), pairs.view(101), bits.view()))
    with pytest.raises(roost.FullError):
        len(table)
    assert len(table) == 100
