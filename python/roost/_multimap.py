"""Multimaps."""

from math import prod
from typing import Any

from . import _native
from ._container import View, read_layout
from ._convert import head
from ._dtypes import INT64
from ._keyed import Valued
from ._reading import read_count


class MultiMap(Valued):
    """Any number of values for each key, in no particular order. `len` counts pairs, and `capacity` keys."""

    __slots__ = ()
    _kind = "multimap"

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        *,
        key_shape: tuple[int, ...] = (),
        value_shape: tuple[int, ...] = (),
        capacity: int | None = None,
        device: Any = "cpu",
    ) -> None:
        key, value = read_layout(key_dtype, key_shape, "key"), read_layout(value_dtype, value_shape, "value")
        room = 0 if capacity is None else read_count(capacity, "capacity")
        self._create(device, [key, value], key.size, key.key_type, value.size, room)

    def _details(self) -> dict[str, object]:
        return {"len": len(self), "key_count": self.key_count}

    def __len__(self) -> int:
        pairs: int = self._run(_native.multimap_pairs, self._here())
        return pairs

    @property
    def key_count(self) -> int:
        """The number of distinct keys."""
        keys: int = self._run(_native.multimap_keys, self._here())
        return keys

    def insert(self, keys: Any, values: Any) -> None:
        """Adds every pair."""
        first, each, second = self._pairs(keys, values)
        self._write(_native.multimap_insert, first.site, False, first.address, prod(each), second.address)

    def erase(self, keys: Any) -> None:
        """Removes each key with all of its values."""
        erased, each = self._keys(keys)
        self._run(_native.multimap_erase, erased.site, erased.address, prod(each))

    def count(self, keys: Any) -> Any:
        """Gives each key's number of values."""
        sought, each = self._keys(keys)
        counts = sought.site.empty(each, INT64)
        self._run(_native.multimap_count, sought.site, sought.address, prod(each), counts.address)
        return sought.site.give(counts)

    def find(self, keys: Any) -> tuple[Any, Any]:
        """Gives values and offsets: key i has `values[offsets[i]:offsets[i + 1]]`."""
        sought, each = self._keys(keys)
        site, count, layout = sought.site, prod(each), self._layouts[1]
        offsets = site.empty((count + 1,), INT64)
        with self._lock:
            # If the keys have more values than most, they are looked up again.
            pairs = len(self)
            size, room = min(pairs, 2 * count * pairs // max(self.key_count, 1)), -1
            while size > room:
                room, values = size, site.empty((size, *layout.shape), layout.dtype)
                size = self._run(
                    _native.multimap_retrieve,
                    site,
                    sought.address,
                    count,
                    offsets.address,
                    values.address,
                    room,
                )
        return site.give(head(values, size)), site.give(offsets)

    def items(self) -> tuple[Any, Any, Any]:
        """Gives the distinct keys, and their values and offsets as `find` does."""
        site, (key, value) = self._here(), self._layouts
        with self._lock:
            count, pairs = self.key_count, len(self)
            keys, values = (
                site.empty((count, *key.shape), key.dtype),
                site.empty((pairs, *value.shape), value.dtype),
            )
            offsets = site.empty((count + 1,), INT64)
            self._run(
                _native.multimap_export, site, keys.address, count, offsets.address, values.address, pairs
            )
        return site.give(keys), site.give(values), site.give(offsets)

    def shrink(self) -> None:
        """Gives back the memory that its pairs do not need."""
        self._run(_native.multimap_shrink, self._here())

    def view(self, room: int = 0) -> View:
        """As a HashMap's, with room for a kernel to add this many pairs. It lasts until the next change."""
        return self._view(read_count(room, "room"))
