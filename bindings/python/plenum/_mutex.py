"""Locks among ranks."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Iterator

from . import _core


class Mutex:
    """A lock among ranks and their threads, from Group.mutex: `with mutex:`, or `with mutex.shared():` to read.

    It starves no one, and is not recursive. If a rank leaves the job while it holds it, the next acquire raises
    RankLost.
    """

    def __init__(self, handle: _core.Mutex) -> None:
        self._handle = handle

    def acquire(self, blocking: bool = True, *, shared: bool = False) -> bool:
        """Takes the lock, and shows what its earlier holders wrote. Without `blocking`, says whether it could."""
        if not blocking:
            return self._handle.try_lock(shared)
        self._handle.lock(shared)
        return True

    def release(self, *, shared: bool = False) -> None:
        """Lets go of the lock."""
        self._handle.unlock(shared)

    @contextmanager
    def shared(self) -> Iterator[None]:
        """For `with`: holds the lock together with other readers."""
        self.acquire(shared=True)
        try:
            yield
        finally:
            self.release(shared=True)

    def __enter__(self) -> Mutex:
        self.acquire()
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()
