"""CuPy's arrays. Results come from its allocator, on its current stream."""

from collections import deque
from collections.abc import Callable
from typing import Any

from . import _native
from ._arrays import HOST, LEGACY_STREAM, LISTS, Array, Site
from ._dtypes import BFLOAT16, NUMBERS, DType, Shape, plain
from ._foreign import checked

_PER_THREAD_STREAM = 2
# A host that has run this far ahead of the GPU waits, or its inputs would pile up.
_MOST_HELD, _MOST_HELD_BYTES = 64, 1 << 30
_MOST_SITES = 32
# An input of this size gets an event, so that it is dropped even if its stream is never seen idle.
_EVENT_BYTES = 1 << 20

# Set once the first array has come, so that importing Roost does not import CuPy.
cupy: Any = None
_sites: dict[tuple[int, int], "_CupySite"] = {}
_held: deque[tuple[Site, Any, Any]] = deque()


class _CupySite(Site):
    def __init__(self, device: int, stream: Any) -> None:
        # Another thread could not be ordered after a thread's own stream.
        super().__init__(device, stream.ptr or LEGACY_STREAM, stream.ptr == _PER_THREAD_STREAM, stream)
        self.cupy_device = cupy.cuda.Device(device)
        self.cupy_stream = stream

    def mark(self) -> Any:
        """An event after the work so far, or None if the stream is being captured."""
        with self.cupy_device:
            stream = self.cupy_stream
            return None if stream.is_capturing() else stream.record(cupy.cuda.Event(disable_timing=True))

    def empty(self, shape: Shape, dtype: DType) -> Array:
        if dtype not in NUMBERS:
            raise TypeError(f"CuPy has no dtype {dtype}")
        with self.cupy_device:
            array = cupy.ndarray(shape, "bfloat16" if dtype is BFLOAT16 else dtype)
        return Array(array.data.ptr, dtype, shape, None, self, array)

    def give(self, array: Array) -> Any:
        whole = array.owner
        return whole if whole.shape == array.shape else cupy.ndarray(array.shape, whole.dtype, whole.data)

    def on(self, device: int) -> Site:
        return LISTS if device == HOST else _site_on(device)


def _site_on(device: int) -> _CupySite:
    stream = cupy.cuda.get_current_stream(device)
    site = _sites.get((device, stream.ptr))
    if site is None:
        if len(_sites) >= _MOST_SITES:
            _sites.clear()
        site = _sites[device, stream.ptr] = _CupySite(device, stream)
    return site


class _Input:
    """When a call drops an input, its work has been queued but may not have run. If another stream made
    the array, CuPy would reuse its memory at once."""

    __slots__ = ("entry",)

    def __init__(self, site: _CupySite, array: Any) -> None:
        self.entry = (site, array)

    def __del__(self) -> None:
        site, array = self.entry
        _held.append((site, array, site.mark() if array.nbytes >= _EVENT_BYTES else None))
        release_inputs(wait=False)


def release_inputs(wait: bool) -> None:
    """Drops those whose work is done, or waits and drops all."""
    while _held:
        try:
            entry = _held.popleft()
        except IndexError:
            return
        try:
            if wait:
                _native.sync(entry[0].queue)
                continue
            if _native.is_idle(entry[0].queue) or (entry[2] and entry[2].done):
                continue
        except _native.DeviceError:
            pass  # The stream is being captured, or the next call will report the error.
        _held.appendleft(entry)
        return


def _read(given: Any, name: str) -> Array:
    if _held:
        # The last call's inputs may be as large as they like, so that the next call can be queued behind it.
        earlier = [array.nbytes for _, array, _ in list(_held)[:-2]]
        release_inputs(wait=len(earlier) > _MOST_HELD or sum(earlier) > _MOST_HELD_BYTES)
    memory, dtype = given.data, given.dtype
    site = _site_on(memory.device_id)
    strides = None if given.flags.c_contiguous else given.strides
    if dtype not in NUMBERS and dtype.isnative:
        dtype = plain(dtype, name)
    return checked(Array(memory.ptr, dtype, given.shape, strides, site, _Input(site, given)), name)


def reader() -> Callable[[Any, str], Array]:
    global cupy
    import cupy

    return _read
