"""What all containers share: copies, files and their options."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import roost

KEYS = np.arange(60, dtype="i4").reshape(-1, 3)


def filled(kind):
    if kind is roost.Bitset:
        bits = kind(100)
        bits.set(KEYS.tolist())
        return bits
    values = ["f4"] * (kind in (roost.HashMap, roost.MultiMap))
    capacity = {} if kind is roost.HyperLogLog else {"capacity": 100}
    container = kind("i4", *values, key_shape=(3,), **capacity)
    container.insert(KEYS, *[KEYS[:, 0]] * len(values))
    return container


def contents(container):
    if isinstance(container, roost.Bitset):
        return container.indices().tolist()
    if isinstance(container, roost.HyperLogLog):
        return container.estimate()
    ask = container.find if hasattr(container, "find") else lambda keys: [container.contains(keys)]
    return [part.tolist() for part in ask(KEYS.tolist())]


KINDS = [
    roost.HashMap,
    roost.HashSet,
    roost.MultiMap,
    roost.Bitset,
    roost.BloomFilter,
    roost.CuckooFilter,
    roost.HyperLogLog,
]


def test_a_file_of_format_1_loads():
    table = roost.HashMap.load(Path(__file__).parents[2] / "tests" / "saved" / "hashmap-1.npz")
    assert (table.key_shape, table.value_dtype, len(table)) == ((3,), "f4", len(KEYS))
    assert table.find(KEYS)[0].tolist() == KEYS[:, 0].tolist()


@pytest.mark.parametrize("device", ["cpu", "cuda:0"])
@pytest.mark.parametrize("kind", KINDS)
def test_copies_and_files_have_the_contents(kind, device, tmp_path):
    original = filled(kind).to(device)
    expected, path, c_path = contents(filled(kind)), tmp_path / "näme", tmp_path / "c.roost"
    original.save(path)
    original.save_for_c(c_path)
    dtypes = [("i4", 3)] * hasattr(kind, "key_dtype") + ["f4"] * hasattr(kind, "value_dtype")
    twins = [
        original.copy(),
        copy.deepcopy(original),
        pickle.loads(pickle.dumps(original)),
        kind.load(path, device),
        kind.load_from_c(c_path, *dtypes, device=device),
        original.to("cpu").copy().to(device),
    ]
    assert original.to(device) is original
    assert original.nbytes > 0
    original.clear()
    assert contents(original) != expected
    for twin in twins:
        assert (type(twin), twin.device, contents(twin)) == (kind, device, expected)
    assert sorted(tmp_path.iterdir()) == [c_path, path]


def test_repr():
    assert repr(filled(roost.MultiMap)) == (
        "<roost.MultiMap key_dtype=int32, key_shape=(3,), value_dtype=float32, "
        "len=20, key_count=20, device=cpu>"
    )
    for kind in KINDS:
        assert repr(filled(kind)).startswith(f"<roost.{kind.__name__} ")


def test_a_file_keeps_dtypes_and_options(tmp_path):
    table = roost.HashMap("M8[D]", "i1,f8", capacity=3, fixed=True)
    table.save(tmp_path / "map")
    loaded = roost.HashMap.load(tmp_path / "map")
    assert (loaded.key_dtype, loaded.value_dtype, loaded.capacity, loaded.fixed) == (
        "M8[D]",
        "i1,f8",
        3,
        True,
    )


def test_unsound_files_raise(tmp_path):
    path = tmp_path / "map"
    filled(roost.HashMap).save(path)
    whole = path.read_bytes()
    with pytest.raises(ValueError, match="HashMap, not a HashSet"):
        roost.HashSet.load(path)
    for damaged in (b"", whole[:-30], whole[:-600] + bytes([whole[-600] ^ 1]) + whole[-599:]):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="damaged"):
            roost.HashMap.load(path)
    filled(roost.HashMap).save_for_c(path)
    with pytest.raises(ValueError, match="keys of 12 bytes"):
        roost.HashMap.load_from_c(path, "i4", "f4")
    with pytest.raises(FileNotFoundError):
        roost.HashMap.load(tmp_path / "none")


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "bits"
    filled(roost.Bitset).save(path)

    def fail(descriptor):
        raise OSError("the disk is full")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="full"):
        roost.Bitset(5).save(path)
    assert roost.Bitset.load(path).count() == KEYS.size
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: roost.HashSet(object), TypeError, "key_dtype"),
        (lambda: roost.HashSet(str), TypeError, "length"),
        (lambda: roost.HashMap("i4", None), TypeError, "value_dtype"),
        (lambda: roost.HashSet("i8", key_shape=(33,)), ValueError, "264 bytes"),
        (lambda: roost.HashSet("i8", capacity=-1), ValueError, "capacity"),
        (lambda: roost.HashSet("i8", capacity=1.5), TypeError, "capacity"),
        (lambda: roost.HashSet("i8", capacity=2**60), ValueError, "limit"),
        (lambda: roost.HashSet("i8", fixed=True), ValueError, "capacity"),
        (lambda: roost.HashSet("i8", device="tpu"), ValueError, "tpu"),
        (lambda: roost.HashSet("i8", device="cuda:63"), roost.DeviceError, "GPU|CUDA"),
        (lambda: roost.HashSet("i8", device="cuda:999"), roost.DeviceError, "GPU"),
        (lambda: roost.HashSet("i8", key_shape=(3,)).insert([1, 2]), ValueError, "key_shape"),
        (lambda: roost.BloomFilter("i8", 10, false_positive_rate=1), ValueError, "false_positive_rate"),
        (lambda: roost.HyperLogLog("i8", precision=2**32 + 10), ValueError, "precision"),
        (lambda: roost.HashSet("i8").__init__("i1"), TypeError, "already"),
    ],
)
def test_bad_options_are_named(make, error, message):
    with pytest.raises(error, match=message):
        make()
