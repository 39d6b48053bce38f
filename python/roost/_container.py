"""What all containers share: a lock, the order of calls across streams, copies, files and views."""

import os
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from . import _files, _keys, _locks, _native
from ._arrays import LISTS, NUMPY, Site, device_name
from ._dtypes import NUMBERS, dtype_from, name_of, plain
from ._files import PathLike, Saved
from ._foreign import site_on
from ._keys import Layout, layout_of
from ._reading import read_count, read_device

_MAX_VIEW_WORDS = 64


class Facts(NamedTuple):
    """What the C library says of a container. The last two depend on its kind."""

    key_size: int
    key_type: int
    value_size: int
    size: int
    flag: int


class View(np.ndarray[Any, Any]):
    """A view's struct, which keeps its container alive."""

    container: object


def read_layout(dtype: Any, shape: Any, name: str) -> Layout:
    lengths = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
    items = np.empty(0, dtype_from(dtype, f"{name}_dtype"))
    # That has turned a dtype with a shape of its own into axes, and given an unsized string a size.
    if not dtype_from(dtype, "").itemsize or (
        items.dtype.kind in "Mm" and np.datetime_data(items.dtype)[0] == "generic"
    ):
        raise TypeError(f"{name}_dtype is {dtype!r}, which needs a length or a unit")
    layout = layout_of(
        plain(items.dtype, ""),
        (*(read_count(length, f"{name}_shape") for length in lengths), *items.shape[1:]),
    )
    if not layout.fits:
        raise ValueError(
            f"{name}_dtype and {name}_shape make {layout.size} bytes, outside 1 to {_keys.MAX_BYTES}"
        )
    return layout


class Container:
    """Threads may share a container, and take turns."""

    __slots__ = (
        "__weakref__",
        "_device",
        "_handle",
        "_has_numbers",
        "_home",
        "_last",
        "_layouts",
        "_lock",
        "_view_context",
    )

    # The C library's name for it, and how many of a key and a value it has.
    _kind: ClassVar[str]
    _parts: ClassVar[int] = 1

    def _create(self, device: Any, layouts: list[Layout], *words: object) -> None:
        number = read_device(device)
        self._adopt(self._call_for("create")(site_on(number).queue, *words), number, layouts)

    def _adopt(self, handle: _native.Resource, device: int, layouts: list[Layout]) -> Facts:
        if hasattr(self, "_handle"):
            raise TypeError(f"this {type(self).__name__} has been made already")
        self._device = device
        self._layouts = layouts
        self._has_numbers = all(layout.dtype in NUMBERS for layout in layouts)
        self._lock = _locks.new_lock()
        # The site of the latest call, and that of the latest write, whose library gets the contents.
        self._last = site_on(device)
        self._home = LISTS
        self._view_context: _native.Resource | None = None
        self._handle = handle
        facts = self._facts()
        self._learn(facts)
        return facts

    def _learn(self, facts: Facts) -> None:
        """Keeps those that never change, and that calls need."""

    @classmethod
    @cache
    def _call_for(cls, name: str) -> Callable[..., Any]:
        call: Callable[..., Any] = getattr(_native, f"{cls._kind}_{name}")
        return call

    def _turn(self, site: Site) -> Site:
        """With the lock: gives the site to run on, whose stream then follows all earlier calls."""
        last = self._last
        if self._view_context:
            _native.report_faults(last.queue, self._view_context)
        if site is last or site is LISTS:
            return last
        if site.device != self._device:
            raise ValueError(
                f"the arrays are on device {device_name(site.device)}, "
                f"but this {type(self).__name__} is on {self.device}"
            )
        if site.stream != last.stream:
            _native.follow(site.queue, last.queue)
        self._last = site
        return site

    def _run(self, call: Callable[..., Any], site: Site, *words: object) -> Any:
        with self._lock:
            return call(self._turn(site).queue, self._handle, *words)

    def _write(self, call: Callable[..., Any], site: Site, may_fail: bool, *words: object) -> None:
        with self._lock:
            runner = self._turn(site)
            self._home = site
            call(runner.waiting if may_fail else runner.queue, self._handle, *words)

    def _here(self) -> Site:
        """For a call that has no arrays."""
        return self._home.on(self._device) if self._has_numbers else LISTS

    def _combine(self, call: Callable[..., Any], other: Self) -> Self:
        if not isinstance(other, Container) or other._kind != self._kind:
            raise TypeError(f"a {type(self).__name__} cannot be combined with a {type(other).__name__}")
        if other._device != self._device:
            raise ValueError(
                f"one {type(self).__name__} is on device {self.device}, and the other on {other.device}"
            )
        if [(part.dtype, part.shape) for part in self._layouts] != [
            (part.dtype, part.shape) for part in other._layouts
        ]:
            raise ValueError(f"{self!r} and {other!r} differ in the dtype or the shape of their keys")
        with _locks.holding([self._lock, other._lock]):
            call(other._turn(self._turn(self._here())).queue, self._handle, other._handle)
        return self

    def _facts(self) -> Facts:
        facts = np.zeros(len(Facts._fields), np.uint64)
        with self._lock:
            self._call_for("describe")(NUMPY.queue, self._handle, _native.address_of(facts))
        return Facts(*facts.tolist())

    @property
    def device(self) -> str:
        return device_name(self._device)

    @property
    def nbytes(self) -> int:
        """The memory that it holds on its device."""
        with self._lock:
            return int(self._call_for("memory")(NUMPY.queue, self._handle))

    def clear(self) -> None:
        """Empties it, and keeps its memory."""
        self._run(self._call_for("clear"), self._here())

    def copy(self) -> Self:
        """A copy on the same device."""
        return self._copy_to(self._device)

    def to(self, device: Any) -> Self:
        """Gives a copy on "cpu", "cuda" or "cuda:N", or itself if it is there already."""
        number = read_device(device)
        return self if number == self._device else self._copy_to(number)

    def _copy_to(self, device: int) -> Self:
        twin = self._around(
            self._run(self._call_for("clone"), self._here(), site_on(device).queue), device, self._layouts
        )
        twin._home = self._home
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    @classmethod
    def _around(cls, handle: _native.Resource, device: int, layouts: list[Layout]) -> Self:
        """Raises unless the layouts are the container's, since calls would go outside their arrays."""
        self = cls.__new__(cls)
        facts = self._adopt(handle, device, layouts)
        if len(layouts) != cls._parts or not self._suits(facts):
            raise ValueError(
                f"the file has keys of {facts.key_size} bytes and values of {facts.value_size}, "
                f"which do not suit a {cls.__name__} with these dtypes and shapes"
            )
        return self

    def _suits(self, facts: Facts) -> bool:
        sizes = [*(layout.size for layout in self._layouts), 0, 0]
        floats = any(layout.key_type == _keys.FLOAT for layout in self._layouts[:1])
        return (
            sizes[:2] == [facts.key_size, facts.value_size]
            and facts.key_type != _keys.ROW
            and floats == (facts.key_type == _keys.FLOAT)
        )

    def _saved(self) -> Saved:
        save = self._call_for("save_buffer")
        with self._lock:
            contents = np.empty(self._run(save, self._here(), None, 0), np.uint8)
            size = self._run(save, self._here(), _native.address_of(contents), contents.size)
        return Saved(
            self._name(), [np.empty((0, *part.shape), part.dtype) for part in self._layouts], contents[:size]
        )

    @classmethod
    def _name(cls) -> str:
        """Of the class of Roost's that this one is, or comes from."""
        return next(base.__name__ for base in cls.__mro__ if base.__module__.startswith("roost."))

    @classmethod
    def _restored(cls, saved: tuple[Any, ...], device: Any) -> Self:
        kind, samples, contents = saved
        if kind != cls._name():
            raise ValueError(f"the file has a {kind}, not a {cls._name()}")
        number, contents = read_device(device), np.ascontiguousarray(contents)
        layouts = [read_layout(sample.dtype, sample.shape[1:], "key") for sample in samples]
        handle = cls._call_for("load_buffer")(
            site_on(number).queue, _native.address_of(contents), contents.nbytes
        )
        return cls._around(handle, number, layouts)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._restored, (tuple(self._saved()), self.device)

    def save(self, path: PathLike) -> None:
        """Writes a file with its dtypes and contents. If that fails, any old file is as it was."""
        _files.write(path, self._saved())

    @classmethod
    def load(cls, path: PathLike, device: Any = "cpu") -> Self:
        """Reads what `save` wrote on any device."""
        return cls._restored(_files.read(path), device)

    def save_for_c(self, path: PathLike) -> None:
        """Writes a file of the C library, which has sizes and no dtypes."""
        self._run(self._call_for("save"), self._here(), _c_path(path))

    @classmethod
    def load_from_c(cls, path: PathLike, *dtypes: Any, device: Any = "cpu") -> Self:
        """Reads a file of the C library. Give the key's dtype and the value's, as far as the class has them.

        For rows, give one with a shape, such as `("int32", 3)`.
        """
        if len(dtypes) != cls._parts:
            raise TypeError(f"a {cls.__name__} needs {cls._parts} dtypes, not {len(dtypes)}")
        number = read_device(device)
        layouts = [
            read_layout(dtype, (), name) for dtype, name in zip(dtypes, ("key", "value"), strict=False)
        ]
        return cls._around(cls._call_for("load")(site_on(number).queue, _c_path(path)), number, layouts)

    def view(self) -> View:
        """Gives the C struct `roost_map_view` or its like, to pass by value to a kernel of your own.

        A map's view lasts until the map grows or shrinks. From now on each call first waits for the
        device, and raises what a kernel has met, such as FullError.
        """
        return self._view()

    def _view(self, *room: int) -> View:
        words = np.zeros(_MAX_VIEW_WORDS, np.uint64)
        with self._lock:
            self._view_context = self._view_context or _native.open_context(self._device)
            size = self._run(
                self._call_for("view"), self._here(), self._view_context, _native.address_of(words), *room
            )
            self._turn(LISTS)
        view = words[: size // 8].view([("words", np.uint64, (size // 8,))]).view(View)
        view.container = self
        return view

    def _details(self) -> dict[str, object]:
        return {}

    def __repr__(self) -> str:
        shown: dict[str, object] = {}
        for name, layout in zip(("key", "value"), self._layouts, strict=False):
            shown[f"{name}_dtype"] = name_of(layout.dtype)
            if layout.shape:
                shown[f"{name}_shape"] = layout.shape
        shown |= self._details() | {"device": self.device}
        return f"<roost.{self._name()} {', '.join(f'{name}={value}' for name, value in shown.items())}>"


def _c_path(path: PathLike) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("path has a null character")
    return encoded
