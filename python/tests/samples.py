"""Random arrays with many repeats, and with each dtype's awkward values."""

import numpy as np
from hypothesis import strategies as st


def awkward_values(dtype):
    if dtype.names:
        return np.array([(0, 0.0), (0, -0.0), (1, 0.0), (0, np.nan), (-1, 2.5)], dtype)
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        return np.array([0, 1, 2, 3, info.min, info.max, info.max - 1, info.max - 2, info.max // 2], dtype)
    if dtype.kind in "fc":
        info = np.finfo(dtype)
        values = [0.0, -0.0, 1, 2, -1.5, np.nan, -np.nan, np.inf, -np.inf, info.max, info.smallest_subnormal]
        return np.array(values + ([1 + 2j, 1 - 2j, complex(1, np.nan)] if dtype.kind == "c" else []), dtype)
    if dtype.kind in "Mm":
        return np.array([0, 1, -1, 2**40, np.iinfo("i8").min, np.iinfo("i8").max]).view(dtype)
    if dtype.kind in "SU":
        return np.array(["", "a", "ab", "b", "a" * 69, "a" * 69 + "b", "B"]).astype(dtype)
    return np.array([False, True])


def draw_rng(data):
    return np.random.default_rng(data.draw(st.integers(0, 2**32)))


def draw_dtype(data, lib):
    return np.dtype(data.draw(st.sampled_from(list(lib.dtypes))))


def draw_shape(data, least_axes=0, most_axes=3):
    rng = draw_rng(data)
    axes = rng.integers(least_axes, most_axes + 1)
    return tuple(
        int(rng.choice([0, 1, 2, 3, 3, 3] if axis else [0, 1, 2, 7, 50, 50, 300])) for axis in range(axes)
    )


def draw_array(data, dtype, shape, values=None):
    """It may be strided, and is read-only."""
    rng = draw_rng(data)
    values = awkward_values(dtype) if values is None else np.asarray(values).astype(dtype)
    array = np.empty(shape, dtype)
    array.reshape(-1).view(np.uint8)[:] = rng.integers(256, size=array.nbytes)
    chosen = values[rng.integers(len(values), size=shape)]
    for field in dtype.names or [...]:
        array[field] = chosen[field] if dtype.names else chosen
    if shape and rng.integers(2):
        array = np.asfortranarray(array)[::-1]
    array.flags.writeable = False
    return array


def assert_same(got, expected):
    """NaNs are equal, and dtypes must be but for their byte order."""
    expected = np.asarray(expected)
    assert got.shape == expected.shape
    assert got.dtype == expected.dtype.newbyteorder("=")
    assert ((got == expected) | ((got != got) & (expected != expected))).all(), (got, expected)
