import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import assert_same, draw_array, draw_dtype, draw_rng, draw_shape

import roost


def draw_offsets(data, total):
    cuts = np.sort(draw_rng(data).integers(total + 1, size=data.draw(st.integers(0, 12))))
    return np.concatenate([[0], cuts, [total]]).astype(data.draw(st.sampled_from(["i2", "i4", "i8", "u8"])))


@given(data=st.data())
def test_repeat_agrees_with_numpy(lib, data):
    values = draw_array(data, draw_dtype(data, lib), draw_shape(data))
    axis = data.draw(st.sampled_from([None, *range(-values.ndim, values.ndim)]))
    shape = data.draw(st.sampled_from([(), (1,), (values.size if axis is None else values.shape[axis],)]))
    counts = draw_array(data, np.dtype(data.draw(st.sampled_from(["?", "u1", "i4", "i8"]))), shape, [0, 1, 3])
    expected = np.repeat(values, counts, axis)
    assert_same(lib.get(roost.repeat(lib.put(values), lib.put(counts), axis)), expected)
    assert_same(lib.get(roost.repeat(lib.put(values), counts.tolist(), axis)), expected)


@given(data=st.data(), total=st.integers(0, 500))
def test_segment_ids(lib, data, total):
    offsets = draw_offsets(data, total)
    expected = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets).astype(int))
    assert_same(lib.get(roost.segment_ids(lib.put(offsets))), expected)


@given(data=st.data(), op=st.sampled_from(["sum", "prod", "min", "max", "mean"]))
def test_segment_reduce(lib, data, op):
    dtype = np.dtype(data.draw(st.sampled_from(["?", "i1", "u1", "i4", "u8", "f4", "f8"])))
    values = draw_array(data, dtype, draw_shape(data, 1), [1, 1, 1, 0] if op == "prod" else [0, 1, 100])
    offsets = draw_offsets(data, len(values))
    results = lib.get(roost.segment_reduce(lib.put(values), lib.put(offsets), op))
    assert results.shape == (len(offsets) - 1, *values.shape[1:])
    for result, (begin, end) in zip(results, itertools.pairwise(offsets), strict=True):
        if begin < end or op in ("sum", "prod"):
            assert_same(
                result, getattr(values[begin:end].astype("f8" if op == "mean" else dtype), op)(axis=0)
            )


def test_empty_segments_get_the_identity(lib):
    def reduced(values, op):
        return lib.get(roost.segment_reduce(lib.put(values), [0, 0, 1], op))

    assert reduced(np.array([5], "i1"), "min").tolist() == [127, 5]
    assert reduced(np.array([False]), "min").view("u1").tolist() == [1, 0]
    assert_same(reduced(np.array([5], "i1"), "mean"), [np.nan, 5])
    assert lib.get(roost.segment_ids(lib.put(np.array([0])))).size == 0


@given(data=st.data(), total=st.integers(0, 300))
def test_segment_sort(lib, data, total):
    values, offsets = draw_array(data, draw_dtype(data, lib), (total,)), draw_offsets(data, total)
    order = np.concatenate(
        [int(a) + np.argsort(values[a:b], stable=True) for a, b in itertools.pairwise(offsets)]
    )
    result, index = lib.get(roost.segment_sort(lib.put(values), lib.put(offsets), return_index=True))
    assert_same(index, order)
    assert_same(result, values[order])
    assert_same(lib.get(roost.segment_sort(lib.put(values), lib.put(offsets))), values[order])


@pytest.mark.parametrize(
    "offsets", [[1, 3], [0, 2, 1, 3], [0, 4], [0, 2], [0, -1, 3], [0], [3], [], [[0, 3]]]
)
def test_unsound_offsets_raise(lib, offsets):
    values, offsets = lib.put(np.arange(3)), lib.put(np.array(offsets, int))
    for call in (roost.segment_sort, roost.segment_reduce, lambda *both: roost.segment_reduce(*both, "mean")):
        with pytest.raises(ValueError, match=r"offsets|segments"):
            call(values, offsets)
    assert lib.get(roost.segment_reduce(values, [0, 3])).tolist() == [3]


def test_bad_counts_raise(lib):
    values = lib.put(np.arange(3))
    for counts in (-1, [1, -1, 1], [1, 2], 2**62, [2**62] * 3):
        with pytest.raises(ValueError, match="counts"):
            roost.repeat(values, counts)
    with pytest.raises(TypeError, match="counts has dtype float64"):
        roost.repeat(values, [1.5, 1, 1])
