import numpy as np
import pytest

import roost

KEYS, OTHERS = np.arange(20_000), np.arange(20_000, 120_000)


def test_a_cuckoo_filter(lib):
    seen = roost.CuckooFilter("i8", len(KEYS), device=lib.device)
    seen.insert(lib.put(KEYS))
    assert lib.get(seen.contains(lib.put(OTHERS))).mean() < 0.001
    assert lib.get(seen.erase(lib.put(KEYS[::2]))).all()
    assert lib.get(seen.contains(lib.put(KEYS[1::2]))).all()
    assert len(seen) == len(KEYS) // 2


def test_a_full_cuckoo_filter_raises_or_tells(lib):
    seen = roost.CuckooFilter("i8", 50, device=lib.device)
    stored = lib.get(seen.insert(lib.put(KEYS), return_outcomes=True))
    assert stored.dtype == bool
    assert 50 <= stored.sum() == len(seen) < len(KEYS)
    with pytest.raises(roost.FullError):
        seen.insert(lib.put(OTHERS))
    assert lib.get(seen.contains(lib.put(KEYS)))[stored].all()


def test_a_cuckoo_set_takes_repeats(lib):
    seen = roost.CuckooFilter("f4", 10, is_set=True, false_positive_rate=1e-6, device=lib.device)
    assert lib.get(seen.insert(lib.put(np.array([0.0, -0.0] * 500, "f4")), return_outcomes=True)).all()
    assert len(seen) == 1


def test_bloom_filters(lib):
    evens, odds = (roost.BloomFilter("i8", len(KEYS), device=lib.device) for _ in range(2))
    evens.insert(lib.put(KEYS[::2]))
    odds.insert(lib.put(KEYS[1::2]))
    evens |= odds
    twin = roost.BloomFilter.from_parquet_bits("i8", evens.to_parquet_bits(), device=lib.device)
    assert lib.get(twin.contains(lib.put(KEYS))).all()
    assert 0.005 < lib.get(twin.contains(lib.put(OTHERS))).mean() < 0.012
    evens &= odds
    assert evens.to_parquet_bits() == odds.to_parquet_bits()
    with pytest.raises(ValueError, match="dtype"):
        evens |= roost.BloomFilter("u8", len(KEYS), device=lib.device)
    with pytest.raises(TypeError, match="Bitset"):
        evens |= roost.Bitset(8)


def test_hyperloglogs(lib):
    first, second = (roost.HyperLogLog("i8", key_shape=(2,), device=lib.device) for _ in range(2))
    first.insert(lib.put(OTHERS.reshape(-1, 2)))
    second.insert(lib.put(np.tile(KEYS, 3).reshape(-1, 2)))
    first |= second
    assert first.estimate() == pytest.approx(60_000, rel=0.033)


def test_a_bitset(lib):
    bits, other = roost.Bitset(100, device=lib.device), roost.Bitset(100, device=lib.device)
    assert lib.get(bits.set(lib.put(np.array([3, 5, 3], "i1")), return_old=True)).sum() == 1
    bits.flip(lib.put(np.array([5, 7], "i4")))
    other.set(slice(6, 10))
    other.reset([8])
    bits ^= other
    assert lib.get(bits.indices()).tolist() == [3, 6, 9]
    assert lib.get(bits.test(lib.put(np.array([[3, 4]])))).tolist() == [[True, False]]
    bits -= other
    other |= bits
    assert (len(other), other.count(), other.count(slice(5, None))) == (100, 4, 3)
    other &= bits
    assert other.indices().tolist() == [3]
    for index in (100, -1):
        with pytest.raises(IndexError):
            bits.set(lib.put(np.array([index], "i4")))
    with pytest.raises(TypeError, match="indices has dtype bool"):
        bits.set([True])
