"""Shared variables."""

from __future__ import annotations

import pickle
from typing import Any, Callable

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._values import PICKLED, element_type, single


class Codec:
    """How a variable's values are stored: as a NumPy type, or for `object` as pickles."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self.is_pickled = self.dtype == object
        self.dtype, self.type = (self.dtype, PICKLED) if self.is_pickled else element_type(dtype)

    def encode(self, value: Any) -> bytes:
        return pickle.dumps(value, 5) if self.is_pickled else single(value, self.dtype).tobytes()

    def decode(self, stored: bytes) -> Any:
        return pickle.loads(stored) if self.is_pickled else np.frombuffer(bytearray(stored), self.dtype)[0]

    def equals(self, value: Any) -> Callable[[bytes], bool]:
        """Numbers are compared by their bits, and objects by ==."""
        encoded = self.encode(value)
        if not self.is_pickled:
            return lambda stored: stored == encoded
        if isinstance(value, np.ndarray):
            return lambda stored: stored == encoded or np.array_equal(self.decode(stored), value)
        return lambda stored: stored == encoded or _is_true(self.decode(stored) == value)


def _is_true(comparison: Any) -> bool:
    return not isinstance(comparison, np.ndarray) and bool(comparison)


class Variable:
    """One shared value, from Group.variable or Runtime.open_variable.

    All calls are sequentially consistent: every write is a release, and every read an acquire.
    """

    def __init__(self, handle: _core.Variable, name: str, codec: Codec) -> None:
        self._handle = handle
        self._name = name
        self._codec = codec

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the value; `object` if it is pickled."""
        return self._codec.dtype

    def load(self) -> Any:
        """Returns a copy of the value."""
        return self._codec.decode(self._handle.load())

    def store(self, value: Any) -> None:
        """Replaces the value."""
        self._handle.store(self._codec.encode(value))

    def update(self, change: Callable[[Any], Any]) -> Any:
        """Replaces the value with change(value), all or nothing, and returns that.

        `change` is called again if another write came first.
        """
        latest = b""

        def replace(stored: bytes) -> bytes:
            nonlocal latest
            value = change(self._codec.decode(stored))
            if value is None:
                raise TypeError("update's function must return the new value; to store None, use store()")
            latest = self._codec.encode(value)
            return latest

        self._handle.modify(replace)
        return self._codec.decode(latest)

    def fetch_add(self, value: Any) -> Any:
        """Adds to a number, and returns its old value."""
        if self.dtype.kind not in "biuf":
            raise TypeError(f"fetch_add needs an integer or a real, not {self.dtype}; use update()")
        old = np.empty((), self.dtype)
        self._handle.fetch_add(self._codec.encode(value), old)
        return old[()]

    def compare_exchange(self, expected: Any, desired: Any) -> tuple[bool, Any]:
        """Stores `desired` if the value equals `expected`. Returns whether it did, and the old value."""
        is_expected, encoded = self._codec.equals(expected), self._codec.encode(desired)
        stored_it, old = False, b""

        def replace(stored: bytes) -> bytes | None:
            nonlocal stored_it, old
            stored_it, old = is_expected(stored), stored
            return encoded if stored_it else None

        self._handle.modify(replace)
        return stored_it, self._codec.decode(old)

    def wait(self, old: Any) -> Any:
        """Sleeps until the value differs from `old`, and returns it."""
        is_old, latest = self._codec.equals(old), b""

        def differs(stored: bytes) -> bool:
            nonlocal latest
            latest = stored
            return not is_old(stored)

        self._handle.wait(differs)
        return self._codec.decode(latest)

    def __repr__(self) -> str:
        return f"<plenum.Variable {self._name!r} of {self.dtype}>"
