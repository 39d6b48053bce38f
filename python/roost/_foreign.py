"""Arrays by DLPack, as JAX's are, and by `__cuda_array_interface__`. Their stream is unknown: calls wait."""

import sys
from functools import lru_cache
from typing import Any

import numpy as np

from . import _native
from ._arrays import HOST, LEGACY_STREAM, LISTS, NUMPY, Array, Site
from ._convert import cast
from ._dtypes import BFLOAT16, FLOAT64, NUMBERS, DType, Shape, name_of

_DL_CPU, _DL_CUDA, _DL_PINNED, _DL_MANAGED = 1, 2, 3, 13
_DL_CODES = {"i": 0, "u": 1, "f": 2, BFLOAT16.kind: 4, "c": 5, "b": 6}
DL_DTYPES = {256 * _DL_CODES[dtype.kind] + 8 * dtype.itemsize: dtype for dtype in NUMBERS}


class DeviceArray:
    """A result on a GPU, for a caller whose library Roost cannot make arrays of. It is ready on every stream.

    Pass it to your library's `from_dlpack` or `asarray`.
    """

    def __init__(self, array: Array) -> None:
        self._array = array

    @property
    def shape(self) -> Shape:
        return self._array.shape

    @property
    def dtype(self) -> DType:
        return self._array.dtype

    def __dlpack_device__(self) -> tuple[int, int]:
        device = self._array.site.device
        return (_DL_CPU, 0) if device == HOST else (_DL_CUDA, device)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a roost.DeviceArray is shared as it is, on its own device")
        code, bits = _DL_CODES[self.dtype.kind], 8 * self.dtype.itemsize
        return _native.make_capsule(self._array.owner, code, bits, self.shape, (max_version or (0,))[0] >= 1)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        address = self._array.address if self._array.size else 0
        return {"version": 3, "data": (address, False), "typestr": self.dtype.str, "shape": self.shape}

    def __repr__(self) -> str:
        return f"roost.DeviceArray(shape={self.shape}, dtype={name_of(self.dtype)})"


class _ForeignSite(Site):
    """`namespace` is that of the array API standard, or None."""

    def __init__(self, device: int, namespace: Any) -> None:
        super().__init__(device, 0 if device == HOST else LEGACY_STREAM, waits=device != HOST)
        self.namespace = namespace
        self.is_jax = getattr(namespace, "__name__", None) == "jax.numpy"

    def _kept_as(self, dtype: DType) -> DType:
        if self.is_jax and dtype != BFLOAT16:
            dtype = sys.modules["jax"].dtypes.canonicalize_dtype(dtype)
        return dtype

    def float_dtype(self) -> DType:
        return self._kept_as(FLOAT64)

    def give(self, array: Array) -> Any:
        if array.dtype not in NUMBERS:
            raise TypeError(f"DLPack has no dtype {array.dtype}")
        # Unless it has 64-bit types, JAX would cut the result short without a word.
        array = cast(array, self._kept_as(array.dtype), "without jax_enable_x64, the result")
        return self.namespace.from_dlpack(DeviceArray(array)) if self.namespace else DeviceArray(array)

    def on(self, device: int) -> Site:
        return site_on(device, self.namespace) if device == self.device or self.is_jax else LISTS


@lru_cache
def site_on(device: int, namespace: Any = None) -> Site:
    return NUMPY if device == HOST and namespace is None else _ForeignSite(device, namespace)


def _site_of(given: Any, device: int) -> Site:
    return site_on(device, given.__array_namespace__() if hasattr(given, "__array_namespace__") else None)


def checked(array: Array, name: str) -> Array:
    if array.dtype not in NUMBERS:
        raise TypeError(f"{name} has dtype {array.dtype}, which only NumPy's arrays may have")
    array.check(array.dtype.itemsize // (2 if array.dtype.kind == "c" else 1), name)
    return array


def read_dlpack(given: Any, name: str) -> Array:
    kind, number = given.__dlpack_device__()
    if kind not in (_DL_CPU, _DL_PINNED, _DL_CUDA, _DL_MANAGED):
        raise ValueError(f"{name} is on a device of DLPack's type {kind}, which is neither the CPU nor CUDA")
    site = _site_of(given, HOST if kind in (_DL_CPU, _DL_PINNED) else number)
    try:
        capsule = given.__dlpack__(stream=site.stream or None, max_version=(1, 0))
    except TypeError:
        capsule = given.__dlpack__(stream=site.stream or None)
    return Array.of_capsule(capsule, DL_DTYPES, site, capsule, name)


def read_cuda_interface(given: Any, name: str) -> Array:
    described = given.__cuda_array_interface__
    if described.get("mask") is not None:
        raise TypeError(f"{name} is a masked array")
    address, shape = described["data"][0] or 0, tuple(described["shape"])
    device = _native.device_of(address) if address else 0
    if device == HOST:
        raise ValueError(f"{name} has a __cuda_array_interface__, but its memory is on no GPU")
    array = Array(address, np.dtype(described["typestr"]), shape, None, _site_of(given, device), given)
    if described.get("stream") is not None:
        _native.sync_device(array.site.queue)
    strides = described.get("strides")
    return checked(array if strides is None else array.strided(shape, tuple(strides)), name)
