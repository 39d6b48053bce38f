"""Lists and the like. NumPy gives their items one dtype, without a word if that changes some."""

from collections.abc import Iterable
from typing import Any

import numpy as np

# Below this, every integer is a float64.
_EXACT_INTEGERS = 2.0**53


def _plain(items: Iterable[Any]) -> list[Any]:
    """Python's numbers compare exactly, and NumPy's do not."""
    return [item.item() if isinstance(item, np.generic) else item for item in items]


def _numbers(given: Any, array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any] | None:
    large = np.abs(array) >= np.float64(_EXACT_INTEGERS)
    if not large.any():
        return array
    objects = np.asarray(given, object)
    items = _plain(objects.flat)
    if all(isinstance(item, int) for item in items):
        dtype = np.int64 if max(items) < 2**63 else np.uint64 if min(items) >= 0 else None
        return dtype and np.array(items, dtype).reshape(array.shape)
    return (
        array
        if all(a == b or a != a for a, b in zip(_plain(objects[large]), array[large].tolist(), strict=True))
        else None
    )


def _is_kept(item: Any, stored: Any) -> bool:
    """For text or a time."""
    if stored.dtype.kind in "SU":
        return isinstance(item, str | bytes)
    return not isinstance(item, np.generic) or bool(item != item or stored.astype(item.dtype) == item)


def exact_array(given: Any, name: str) -> np.ndarray[Any, Any]:
    if isinstance(given, set | frozenset):
        given = list(given)
    array = np.asarray(given)
    exact: np.ndarray[Any, Any] | None = array
    if array.dtype in (np.float64, np.complex128):
        exact = _numbers(given, array)
    elif array.dtype.kind in "SUMm" and isinstance(given, list | tuple):
        exact = array if all(map(_is_kept, np.asarray(given, object).flat, array.flat)) else None
    if exact is None:
        raise ValueError(f"{name} has items that no one dtype holds exactly")
    return exact
