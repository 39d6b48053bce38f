"""Arrays of any library, and the sites where they live."""

from __future__ import annotations

import sys
from math import prod
from typing import Any

import numpy as np

from . import _native
from ._dtypes import BFLOAT16, FLOAT64, DType, Shape

HOST = -1
LEGACY_STREAM = 1


def device_name(device: int) -> str:
    return "cpu" if device == HOST else f"cuda:{device}"


class Array(_native.Array):
    """Strides are in bytes, or None for a dense array in C's order. The owner keeps the memory."""

    __slots__ = ()

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def all_strides(self) -> Shape:
        return dense_strides(self.shape, self.dtype) if self.strides is None else self.strides

    def view(self, shape: Shape, dtype: DType | None = None, offset: int = 0) -> Array:
        """A dense array in the memory of this dense one, from a byte on."""
        dtype = self.dtype if dtype is None else dtype
        return Array(self.address + offset, dtype, shape, None, self.site, self.owner)

    def strided(self, shape: Shape, strides: Shape) -> Array:
        return Array(self.address, self.dtype, shape, strides, self.site, self.owner)

    def with_axis_moved(self, axis: int, to: int) -> Array:
        if axis == to:
            return self
        shape, strides = list(self.shape), list(self.all_strides())
        shape.insert(to, shape.pop(axis))
        strides.insert(to, strides.pop(axis))
        return self.strided(tuple(shape), tuple(strides))

    def repeated(self, leading: Shape) -> Array:
        """The whole array at each index of some new first axes."""
        return self.strided(leading + self.shape, (0,) * len(leading) + self.all_strides())

    @property
    def __array_interface__(self) -> dict[str, Any]:
        """Gives the items as plain bytes. Only for the host's memory."""
        return {
            "version": 3,
            "data": (self.address, True),
            "typestr": f"|V{self.dtype.itemsize}",
            "shape": self.shape,
            "strides": self.strides,
        }


_allocated = Array.allocated


def dense_strides(shape: Shape, dtype: DType) -> Shape:
    return tuple(prod(shape[axis + 1 :]) * dtype.itemsize for axis in range(len(shape)))


class Site:
    """An array library on one device and stream. This base is NumPy, and has Roost's own memory.

    Native calls take a queue. Those that the device may find fault with take `waiting`, so that an
    exception always comes from the call that caused it.
    """

    def __init__(
        self, device: int = HOST, stream: int = 0, waits: bool = False, keeps: object = None
    ) -> None:
        self.device = device
        self.stream = stream
        self.queue = (device, stream, waits, keeps)
        self.waiting = (device, stream, device != HOST, keeps)

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return _allocated(shape, dtype, dtype.itemsize, self, self.device)

    def give(self, array: Array) -> Any:
        """The library's array for a dense one at the start of memory from `empty`."""
        result = np.ndarray(array.shape, array.dtype, array.owner)
        if array.dtype is BFLOAT16 and "ml_dtypes" in sys.modules:
            return result.view(sys.modules["ml_dtypes"].bfloat16)
        return result

    def float_dtype(self) -> DType:
        """The widest that the library has."""
        return FLOAT64

    def on(self, device: int) -> Site:
        """The library's site for a device at this moment, or LISTS if it has no arrays there."""
        return self if device == self.device else LISTS


NUMPY = Site()
# Lists and scalars have no device, so they go with any.
LISTS = Site()
