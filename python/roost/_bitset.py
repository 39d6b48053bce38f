"""Bitsets."""

from collections.abc import Callable
from typing import Any, Self

from . import _native
from ._container import Container, Facts
from ._convert import as_indices, dense
from ._dtypes import BOOL, INT32, INT64, UINT32, UINT64
from ._reading import read, read_count


class Bitset(Container):
    """A fixed number of bits, which start as 0. Its `len` is that number.

    Indices are an array of integers from 0 on, or for a change a slice with no step. An index that is out
    of range raises IndexError, after the others have been changed. `&=`, `|=`, `^=` and `-=` take a
    bitset of the same length.
    """

    __slots__ = ("_size",)
    _kind = "bitset"
    _parts = 0

    def __init__(self, size: int, *, device: Any = "cpu") -> None:
        self._create(device, [], read_count(size, "size"))

    def _learn(self, facts: Facts) -> None:
        self._size = facts.size

    def _details(self) -> dict[str, object]:
        return {"len": len(self), "count": self.count()}

    def __len__(self) -> int:
        return self._size

    def _range(self, part: slice) -> tuple[int, int]:
        begin, end, step = part.indices(len(self))
        if step != 1:
            raise ValueError(f"a slice of bits has step {step}, but must have none")
        return begin, max(begin, end)

    def _visit(self, call: Callable[..., Any], given: Any, gives_bits: bool, changes: bool = True) -> Any:
        indices = read(given, "indices")
        site = indices.site
        # The C library reads indices as unsigned, so a negative int32 is out of range only in a short bitset.
        as_given = indices.dtype in (INT64, UINT64, UINT32) or (indices.dtype == INT32 and len(self) <= 2**31)
        indices = dense(indices) if as_given else as_indices(indices, "indices")
        bits = site.empty(indices.shape, BOOL) if gives_bits else None
        words = (indices.address, indices.size, indices.dtype.itemsize, bits and bits.address)
        if changes:
            self._write(call, site, True, *words)
        else:
            with self._lock:
                call(self._turn(site).waiting, self._handle, *words)
        return bits and site.give(bits)

    def _change(self, name: str, indices: Any, return_old: bool) -> Any:
        if not isinstance(indices, slice):
            return self._visit(self._call_for(name), indices, return_old)
        if return_old:
            raise ValueError("return_old needs an array of indices, not a slice")
        self._run(self._call_for(f"{name}_range"), self._here(), *self._range(indices))
        return None

    def set(self, indices: Any, *, return_old: bool = False) -> Any:
        """Makes the bits 1. With `return_old` it gives what each was; repeated indices take turns."""
        return self._change("set", indices, return_old)

    def reset(self, indices: Any, *, return_old: bool = False) -> Any:
        """Likewise makes them 0."""
        return self._change("reset", indices, return_old)

    def flip(self, indices: Any, *, return_old: bool = False) -> Any:
        """Likewise inverts them."""
        return self._change("flip", indices, return_old)

    def test(self, indices: Any) -> Any:
        """Gives each index's bit."""
        return self._visit(_native.bitset_test, indices, True, changes=False)

    def count(self, part: slice = slice(None)) -> int:
        """Counts the bits that are 1."""
        count: int = self._run(_native.bitset_count, self._here(), *self._range(part))
        return count

    def indices(self) -> Any:
        """Gives the indices of the bits that are 1, in order."""
        site = self._here()
        with self._lock:
            indices = site.empty((self.count(),), INT64)
            self._run(_native.bitset_export, site, indices.address, indices.size)
        return site.give(indices)

    def __iand__(self, other: Self) -> Self:
        return self._combine(_native.bitset_and, other)

    def __ior__(self, other: Self) -> Self:
        return self._combine(_native.bitset_or, other)

    def __ixor__(self, other: Self) -> Self:
        return self._combine(_native.bitset_xor, other)

    def __isub__(self, other: Self) -> Self:
        return self._combine(_native.bitset_and_not, other)
