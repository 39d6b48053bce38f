"""Containers' locks. A fork waits for all of them, so that the child gets whole containers, unlocked."""

import os
import threading
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any
from weakref import WeakValueDictionary

_locks: WeakValueDictionary[int, Any] = WeakValueDictionary()
_forking = threading.local()


def new_lock() -> Any:
    lock = threading.RLock()
    _locks[id(lock)] = lock
    return lock


def holding(locks: Iterable[Any]) -> ExitStack:
    """Takes them in one order, so that no two threads wait for each other."""
    with ExitStack() as stack:
        for lock in sorted(locks, key=id):
            stack.enter_context(lock)
        return stack.pop_all()


def _all_locks() -> set[Any]:
    return {reference() for reference in _locks.valuerefs()} - {None}


def _hold_all() -> None:
    """Another thread may make a container while this one waits, so it starts again until none has."""
    while True:
        locks = _all_locks()
        _forking.held = holding(locks)
        if _all_locks() <= locks:
            return
        _release_all()


def _release_all() -> None:
    _forking.held.close()


os.register_at_fork(before=_hold_all, after_in_parent=_release_all, after_in_child=_release_all)
