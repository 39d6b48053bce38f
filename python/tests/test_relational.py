import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from libraries import NUMBERS
from samples import assert_same, draw_array, draw_dtype, draw_shape

import roost

EVERYTHING = {"return_index": True, "return_inverse": True, "return_counts": True}


def first_appearances(rows, equal_nan):
    """The index, the inverse and the counts, by comparing every two rows."""
    rows = rows.reshape(len(rows), -1 if len(rows) else 0)
    a, b = rows[:, None], rows[None, :]
    nans = (a != a) & (b != b) & (equal_nan and rows.dtype.names is None)
    if equal_nan and rows.dtype.names:
        nans = np.all([(a[f] == b[f]) | ((a[f] != a[f]) & (b[f] != b[f])) for f in rows.dtype.names], axis=0)
    equal = ((a == b) | nans).all(axis=2) | np.eye(len(rows), dtype=bool)
    return np.unique(
        equal.argmax(axis=0) if len(rows) else np.zeros(0, int), return_inverse=True, return_counts=True
    )


def test_unique_is_in_order_of_first_appearance(lib):
    got = lib.get(roost.unique(lib.put(np.array([30, 10, 30, 20, 10])), **EVERYTHING))
    assert [part.tolist() for part in got] == [[30, 10, 20], [0, 1, 3], [0, 1, 0, 2, 1], [2, 2, 1]]


@given(data=st.data(), equal_nan=st.booleans())
def test_unique_agrees_with_numpy(lib, data, equal_nan):
    x = draw_array(data, draw_dtype(data, lib), draw_shape(data, most_axes=2))
    keys, index, inverse, counts = lib.get(roost.unique(lib.put(x), equal_nan=equal_nan, **EVERYTHING))
    theirs = np.unique(x, equal_nan=equal_nan, **EVERYTHING)
    assert_same(
        index, np.sort(theirs[1]) if x.dtype.kind != "c" else first_appearances(x.ravel(), equal_nan)[0]
    )
    assert_same(keys, x.ravel()[index])
    assert_same(keys[inverse.ravel()].reshape(inverse.shape), x)
    assert_same(counts, np.bincount(inverse.ravel()))
    assert_same(lib.get(roost.unique(lib.put(x), equal_nan=equal_nan)), keys)


@given(data=st.data())
def test_unique_slices(lib, data):
    x = draw_array(data, draw_dtype(data, lib), draw_shape(data, 2))
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    keys, *rest = lib.get(roost.unique(lib.put(x), axis=axis, **EVERYTHING))
    for got, expected in zip(rest, first_appearances(np.moveaxis(x, axis, 0), False), strict=True):
        assert_same(got, expected)
    assert_same(keys, np.take(x, rest[0], axis))


def test_rows_with_nans_are_as_in_numpy(lib):
    x = np.array([[np.nan, 1], [np.nan, 1], [0.0, 1], [-0.0, 1]], "f4")
    assert len(lib.get(roost.unique(lib.put(x), axis=0))) == len(np.unique(x, axis=0)) == 3


def test_very_wide_rows(lib):
    rows = np.zeros((4, 5000))
    rows[[1, 3], -1] = 1
    assert lib.get(roost.unique(lib.put(rows), axis=0, return_inverse=True))[1].tolist() == [0, 1, 0, 1]
    left, right = lib.get(roost.join(lib.put(rows), lib.put(rows[1:2].astype("i1"))))
    assert (left.tolist(), right.tolist()) == ([1, 3], [0, 0])


def test_a_small_result_of_a_large_input(lib):
    x = np.arange(300_000) % 1000 * 7
    keys, counts = lib.get(roost.unique(lib.put(x), return_counts=True))
    assert_same(keys, x[:1000])
    assert (counts == 300).all()


@given(data=st.data(), invert=st.booleans())
def test_isin_agrees_with_numpy(lib, data, invert):
    dtype = draw_dtype(data, lib)
    x, test = (
        draw_array(data, dtype, draw_shape(data)),
        draw_array(data, dtype, (data.draw(st.integers(0, 6)),)),
    )
    expected = (x[..., None] == test).any(axis=-1) ^ invert
    assert_same(lib.get(roost.isin(lib.put(x), lib.put(test), invert=invert)), expected)
    assert_same(expected, np.isin(x, test, invert=invert))


@given(data=st.data())
def test_mixed_dtypes_compare_by_exact_value(lib, data):
    dtypes = st.sampled_from([np.dtype(dtype) for dtype in NUMBERS if dtype in lib.dtypes])
    x, test = (draw_array(data, data.draw(dtypes), (40,)) for _ in range(2))
    # Python's numbers compare exactly.
    expected = [any(a == b for b in test.tolist()) for a in x.tolist()]
    assert lib.get(roost.isin(lib.put(x), lib.put(test))).tolist() == expected


def test_no_key_is_cut_short(lib):
    assert (
        lib.get(roost.isin(lib.put(np.array([1, -1], "i4")), [2**32 + 1, 2**32 - 1])).tolist() == [False] * 2
    )
    assert lib.get(roost.isin(lib.put(np.array([2.0**53])), [2**53 + 1])).tolist() == [False]
    assert lib.get(roost.isin([1, 2], lib.put(np.array([2.0, 1.5])))).tolist() == [False, True]


def test_every_true_byte_is_one_key():
    flags = np.array([2, 0, 1, 255], np.uint8).view(bool)
    assert roost.unique(flags, return_counts=True)[1].tolist() == [3, 1]
    assert roost.unique(flags.view([("flag", bool)]), return_counts=True)[1].tolist() == [3, 1]
    assert roost.isin(flags, [True]).tolist() == [True, False, True, True]


def test_strings_and_dates_compare_by_value():
    assert roost.isin(["ab", "abc"], ["abcd", "ab"]).tolist() == [True, False]
    days = np.array(["2020-01-01", "2020-01-02", "NaT"], "M8[D]")
    moments = np.array(["2020-01-01T00:00", "2020-01-02T00:01", "NaT"], "M8[m]")
    assert roost.isin(days, moments).tolist() == roost.isin(moments, days).tolist() == [True, False, False]
    assert roost.isin(days, []).tolist() == [False] * 3
    assert roost.isin(np.array([1, 255], "u1"), np.array([1, -1], "g")).tolist() == [True, False]
    with pytest.raises(TypeError, match="test has dtype int64"):
        roost.isin(days, [1])


@given(data=st.data(), how=st.sampled_from(["inner", "left", "right", "outer"]), width=st.integers(1, 2))
def test_join_agrees_with_pandas(lib, data, how, width):
    dtypes = st.sampled_from([np.dtype(code) for code in ["i1", "i4", "i8", "f4", "f8"]])
    sides = []
    for _ in range(2):
        dtype, length = data.draw(dtypes), data.draw(st.integers(0, 30))
        values = [0, 1, 2, 100] + ([-0.0, 0.5, np.nan] if dtype.kind == "f" else [])
        sides.append(draw_array(data, dtype, (length, width), values))
    frames = [pd.DataFrame(side.astype("f8") + 0).reset_index() for side in sides]
    merged = pd.merge(*frames, how, on=list(range(width)))[["index_x", "index_y"]].fillna(-1).astype(int)
    left, right = lib.get(roost.join(*(lib.put(side if width > 1 else side[:, 0]) for side in sides), how))
    assert sorted(zip(left, right, strict=True)) == sorted(map(tuple, merged.to_numpy()))
    leading = right if how == "right" else left
    assert (np.diff(leading[leading >= 0]) >= 0).all()


@given(data=st.data(), op=st.sampled_from(["sum", "min", "max", "count", "mean"]))
def test_group_reduce(lib, data, op):
    shape = draw_shape(data, 1)
    keys = draw_array(
        data, draw_dtype(data, lib), shape[:1] + draw_shape(data, 2, 2)[1 : data.draw(st.integers(1, 2))]
    )
    values = draw_array(
        data, np.dtype(data.draw(st.sampled_from(["?", "i1", "u2", "i4", "f4", "f8"]))), shape, [0, 1, 100]
    )
    index, inverse, counts = first_appearances(keys, True)
    distinct, results = lib.get(roost.group_reduce(lib.put(keys), lib.put(values), op))
    assert_same(distinct, keys[index])
    assert results.shape == (len(index), *shape[1:])
    for group, result in enumerate(results):
        members = values[inverse == group]
        expected = (
            np.full(shape[1:], len(members))
            if op == "count"
            else getattr(members.astype("f8") if op == "mean" else members, op)(axis=0)
        )
        assert_same(result, expected)
    assert_same(lib.get(roost.group_reduce(lib.put(keys), None, "count"))[1], counts)


def test_group_reduce_agrees_with_pandas(lib):
    rng = np.random.default_rng(1)
    keys, values = rng.zipf(1.3, 200_000), rng.normal(size=200_000)
    expected = pd.Series(values).groupby(keys, sort=False).mean()
    distinct, means = lib.get(roost.group_reduce(lib.put(keys), lib.put(values), "mean"))
    assert_same(distinct, expected.index.to_numpy())
    np.testing.assert_allclose(means, expected, atol=1e-12)
