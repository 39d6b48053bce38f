"""A container's file: an .npz archive of its class, its dtypes and the C library's bytes."""

import os
import shutil
import uuid
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

PathLike: TypeAlias = str | os.PathLike[str]

_FORMAT = 1


class Saved(NamedTuple):
    kind: str
    # For the key and then the value, where there are any, an array of no rows that has its dtype and shape.
    layouts: list[np.ndarray[Any, Any]]
    contents: np.ndarray[Any, Any]


def write(path: PathLike, saved: Saved) -> None:
    """A failure leaves any old file whole."""
    target = Path(path).resolve()
    draft = target.with_name(f".roost-{uuid.uuid4().hex}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            np.savez(file, *saved.layouts, format=_FORMAT, kind=saved.kind, contents=saved.contents)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def read(path: PathLike) -> Saved:
    with Path(path).open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file) as archive:
                version = int(archive["format"])
                layouts = [archive[name] for name in ("arr_0", "arr_1") if name in archive]
                saved = Saved(str(archive["kind"]), layouts, archive["contents"])
        except MemoryError:
            raise
        except Exception as error:
            raise ValueError(f"{path} is damaged, or was not written by save(): {error}") from error
    if version != _FORMAT:
        raise ValueError(f"{path} has format {version}, and this version of Roost reads {_FORMAT}")
    return saved
