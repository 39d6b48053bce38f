from collections.abc import Callable
from typing import Any, Self, final

from ._arrays import Site
from ._dtypes import DType, Shape

version: str

class DeviceError(RuntimeError): ...
class FullError(RuntimeError): ...

@final
class Resource:
    def __buffer__(self, flags: int, /) -> memoryview: ...

class Array:
    address: int
    size: int
    dtype: DType
    shape: Shape
    strides: Shape | None
    site: Site
    owner: Any
    last: Callable[[Any], object] | None
    def __new__(
        cls, address: int, dtype: DType, shape: Shape, strides: Shape | None, site: Site, owner: Any, /
    ) -> Self: ...
    @classmethod
    def of_buffer(cls, owner: object, dtype: DType, site: Site, /) -> Self: ...
    @classmethod
    def of_capsule(
        cls, capsule: object, dtypes: dict[int, DType], site: Site, owner: object, name: str, /
    ) -> Self: ...
    @classmethod
    def allocated(cls, shape: Shape, dtype: DType, item_bytes: int, site: Site, device: int, /) -> Self: ...
    def check(self, word_bytes: int, name: str, /) -> None: ...

def configure(threads: int, allocator_for: Callable[[int], object] | None, /) -> None: ...
def open_context(device: int, /) -> Resource: ...
def address_of(buffer: object, /) -> int: ...
def device_of(address: int, /) -> int: ...
def make_capsule(
    memory: Resource, code: int, bits: int, shape: tuple[int, ...], versioned: bool, /
) -> object: ...

# The calls of native/calls.c and native/containers.c. Each gives an int or a Resource.
def __getattr__(name: str) -> Callable[..., Any]: ...
