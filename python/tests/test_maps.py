import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import assert_same, draw_array, draw_dtype, draw_rng

import roost


def model_keys(keys):
    """Text that is equal just where keys are."""

    def text(item):
        if isinstance(item, np.ndarray) or item.dtype.names:
            return [text(part) for part in item]
        return "nan" if item != item else repr(item + 0 if item.dtype.kind in "fc" else item)

    return [str(text(key)) for key in keys]


def draw_layout(data, lib):
    dtype = draw_dtype(data, lib)
    return np.dtype("U2") if dtype.itemsize > 100 else dtype, data.draw(st.sampled_from([(), (), (1,), (2,)]))


@given(data=st.data())
def test_a_map_agrees_with_a_dict(lib, data):
    (dtype, shape), rng = draw_layout(data, lib), draw_rng(data)
    table = roost.HashMap(dtype, "i8", key_shape=shape, value_shape=(2,), device=lib.device)
    model = {}
    for step in [
        "insert",
        *rng.choice(["insert", "assign", "accumulate", "erase", "clear", "reserve", "shrink"], 5),
    ]:
        keys = draw_array(data, dtype, (rng.integers(12), *shape))
        names = model_keys(keys)
        # Rows of one key have one value, so it does not matter which is stored.
        offset = rng.integers(100)
        values = np.array([[offset + names.index(name), 1] for name in names], "i4").reshape(-1, 2)
        if step == "erase":
            assert lib.get(table.erase(lib.put(keys))).sum() == len(model.keys() & names)
            model = {name: value for name, value in model.items() if name not in names}
        elif step in ("clear", "reserve", "shrink"):
            getattr(table, step)(*[1000] * (step == "reserve"))
            model = {} if step == "clear" else model
        else:
            getattr(table, step)(lib.put(keys), lib.put(values))
            for name, value in zip(names, values, strict=True):
                model[name] = {
                    "insert": model.get(name, value),
                    "assign": value,
                    "accumulate": model.get(name, 0) + value,
                }[step]
        found_values, found = lib.get(table.find(lib.put(keys)))
        assert (
            found.tolist()
            == lib.get(table.contains(lib.put(keys))).tolist()
            == [name in model for name in names]
        )
        assert found_values.tolist() == [list(model.get(name, [0, 0])) for name in names]
        assert len(table) == len(model)
    keys, values = lib.get(table.items())
    assert dict(zip(model_keys(keys), values.tolist(), strict=True)) == {
        name: list(value) for name, value in model.items()
    }


@given(data=st.data())
def test_values_of_any_dtype_come_back(lib, data):
    dtype, shape = draw_layout(data, lib)
    keys, values = lib.put(np.arange(6).reshape(2, 3)), draw_array(data, dtype, (2, 3, *shape))
    table = roost.HashMap("u1", dtype, value_shape=shape, device=lib.device)
    table.insert(keys, lib.put(values))
    assert_same(lib.get(table.find(keys))[0], values)


def test_accumulate(lib):
    keys = lib.put(np.arange(100_000) % 4)
    table = roost.HashMap("i8", "f8", device=lib.device)
    table.accumulate(keys, 0.5)
    table.accumulate(keys, op="count")
    table.accumulate([0, 9], [7, 7], "min")
    assert table.find([0, 1, 9])[0].tolist() == [7, 37500, 7]
    assert 9 in table
    assert 8 not in table
    for dtype in ("f2", "i2", "c8"):
        with pytest.raises(TypeError, match=str(np.dtype(dtype))):
            roost.HashMap("i8", dtype, device=lib.device).accumulate(keys, 1)


def test_a_fixed_map_raises_or_tells(lib):
    table = roost.HashMap("i8", "i8", capacity=8, fixed=True, device=lib.device)
    keys = lib.put(np.arange(1000))
    with pytest.raises(roost.FullError):
        table.insert(keys, keys)
    stored = lib.get(table.insert(keys, keys, return_outcomes=True))
    assert stored.sum() == len(table) == table.capacity == 8
    assert_same(lib.get(table.contains(keys)), stored)


def test_what_does_not_fit_raises_and_changes_nothing(lib):
    table = roost.HashMap("i4", "f4", device=lib.device)
    for keys in (
        np.array([1, 2**32 + 2]),
        np.array([1, 2.5]),
        np.array([1, np.nan]),
        np.array([1, 2**31], "u4"),
    ):
        with pytest.raises(ValueError, match=f"keys has dtype {keys.dtype}.*int32"):
            table.insert(lib.put(keys), 0)
    with pytest.raises(ValueError, match="values has dtype float64"):
        table.insert([1], [1e300])
    with pytest.raises(ValueError, match=r"values has shape \(3,\)"):
        table.insert(lib.put(np.arange(2)), lib.put(np.arange(3)))
    assert len(table) == 0
    table.insert([1], [0.1])
    assert table.find([1.0])[0] == np.float32(0.1)


@given(data=st.data())
def test_ids_are_dense_and_in_order(lib, data):
    dtype, shape = draw_layout(data, lib)
    table, model = roost.HashSet(dtype, key_shape=shape, device=lib.device), {}
    for _ in range(3):
        keys = draw_array(data, dtype, (data.draw(st.integers(0, 9)), *shape))
        expected = [(name not in model, model.setdefault(name, len(model))) for name in model_keys(keys)]
        ids, new = lib.get(table.ids(lib.put(keys)))
        assert list(zip(new, ids, strict=True)) == expected
    assert sorted(model_keys(lib.get(table.keys()))) == sorted(model)


def test_a_set_starts_to_have_ids(lib):
    table = roost.HashSet("i8", capacity=5, fixed=True, device=lib.device)
    table.insert(lib.put(np.array([5, 6])))
    ids, new = table.ids([6, 7, 5, 7])
    assert (sorted(ids[::2]), ids[1], new.tolist()) == ([0, 1], 2, [False, True, False, False])
    table.erase([7])
    table.insert([8])
    ids, new = lib.get(table.copy().ids(lib.put(np.array([8, 7]))))
    assert (ids.tolist(), new.tolist()) == ([3, 4], [False, True])
    assert table.insert(range(10, 20), return_outcomes=True).sum() == 2
    with pytest.raises(roost.FullError):
        table.ids([30])


@given(data=st.data())
def test_a_multimap_agrees_with_a_dict_of_lists(lib, data):
    dtype, shape = draw_layout(data, lib)
    table, model = roost.MultiMap(dtype, "i8", key_shape=shape, device=lib.device), {}
    for erases in (False, True, False):
        keys = draw_array(data, dtype, (data.draw(st.integers(0, 3 if erases else 40)), *shape))
        table.erase(lib.put(keys)) if erases else table.insert(lib.put(keys), lib.put(np.arange(len(keys))))
        for value, name in enumerate(model_keys(keys)):
            model.pop(name, None) if erases else model.setdefault(name, []).append(value)
    assert (len(table), table.key_count) == (sum(map(len, model.values())), len(model))
    sought = draw_array(data, dtype, (20, *shape))
    for keys, values, offsets in (lib.get(table.items()), (sought, *lib.get(table.find(lib.put(sought))))):
        expected = [sorted(model.get(name, [])) for name in model_keys(keys)]
        assert [sorted(part) for part in np.split(values, offsets)[1:-1]] == expected
        assert lib.get(table.count(lib.put(keys))).tolist() == list(map(len, expected))
        assert lib.get(table.contains(lib.put(keys))).tolist() == list(map(bool, expected))
