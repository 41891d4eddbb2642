"""Shared arrays."""

from __future__ import annotations

import math
from contextlib import contextmanager
from typing import Any, ContextManager, Iterator

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._indexing import Box, Selection, boxes, hull, steps
from ._values import FILL, OPS, PUT, Op, cast, choice, single

_READ, _WRITE, _UPDATE = range(3)


class Array(_core.Subscripts):
    """A shared array, from Group.array or Runtime.open_array: plain memory under release consistency.

    It takes all of NumPy's keys. `a[key]` is a copy, and `a[key] = values` broadcasts. A bad key, a wrong shape or a
    value that the type cannot hold raises, and writes nothing. `a[key] += x` is a read and then a write: to combine
    with other ranks' additions, use accumulate().
    """

    def __init__(self, handle: _core.Array, name: str, dtype: np.dtype[Any]) -> None:
        super().__init__(handle, dtype)
        self._handle = handle
        self._name = name
        self._dtype = dtype
        self._outline = np.broadcast_to(np.False_, [end for _, end in handle.whole()])

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each dimension."""
        return self._outline.shape

    @property
    def ndim(self) -> int:
        """The number of dimensions."""
        return self._outline.ndim

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def local_box(self) -> tuple[slice, ...]:
        """This rank's share, as a key; empty for an outsider. The members' shares make up the array."""
        return tuple(slice(*edges) for edges in self._handle.local_box())

    def box_of(self, rank: int) -> tuple[slice, ...]:
        """The share of a rank of the array's group, as a key."""
        return tuple(slice(*edges) for edges in self._handle.box_of(rank))

    def accumulate(self, key: Any, values: ArrayLike, op: Op = "sum") -> None:
        """Combines values into elements, atomically. Like numpy.add.at, it counts an index as often as it is given."""
        self._write(key, values, choice("op", op, OPS))

    def fetch_add(self, index: Any, value: Any) -> Any:
        """Adds to one element atomically, and returns its old value. It orders no other element."""
        cell = single(value, self._dtype)
        self._handle.fetch_add(self._element(index), cell)
        return cell[()]

    def compare_exchange(self, index: Any, expected: Any, desired: Any) -> tuple[bool, Any]:
        """Stores `desired` if one element has the bits of `expected`. Returns whether it did, and the old value."""
        cell = single(expected, self._dtype)
        return self._handle.compare_exchange(self._element(index), cell, single(desired, self._dtype)), cell[()]

    def read(self, key: Any = ...) -> ContextManager[NDArray[Any]]:
        """For `with`: a read-only ndarray over the shared memory. The key has no lists or masks.

        What the ndarray holds after the block is unspecified, so copy what must last.
        """
        return self._view(key, _READ)

    def write(self, key: Any = ...) -> ContextManager[NDArray[Any]]:
        """As update(), but traced as a write."""
        return self._view(key, _WRITE)

    def update(self, key: Any = ...) -> ContextManager[NDArray[Any]]:
        """As read(), but writable. Only the elements that the block changes are written."""
        return self._view(key, _UPDATE)

    def prefetch(self, key: Any = ...) -> None:
        """Starts to copy a box into this domain, and returns at once."""
        self._handle.prefetch(hull(self._basic(key).ranges()))

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a shared array can only be copied, or seen through read() or update()")
        return np.asarray(self[:], dtype)

    def __eq__(self, other: Any) -> Any:
        return self[:] == other

    def __ne__(self, other: Any) -> Any:
        return self[:] != other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"<plenum.Array {self._name!r} of {self._dtype}, shape {self.shape}>"

    # The base class comes here for all but elements and plain boxes.

    def _get(self, key: Any) -> Any:
        chosen = self._select(key)
        out = np.empty(chosen.shape, self._dtype)
        if chosen.size == 0:
            return out
        ranges = chosen.ranges() if chosen.is_basic else []
        pieces = boxes(ranges) if ranges else None
        if pieces is not None:
            target = out.reshape([len(each) for each in ranges])
            for box, place in pieces:
                if target[place].flags.c_contiguous:
                    self._handle.get(box, target[place])
                else:
                    target[place] = self._fetch(box)
        elif ranges and math.prod(end - begin for begin, end in hull(ranges)) <= 4 * chosen.size:
            out[...] = self._fetch(hull(ranges))[steps(ranges)].reshape(chosen.shape)
        else:
            for part, indices in chosen.points():
                self._handle.gather(indices, out.reshape(-1)[part])
        return out[()] if chosen.is_element else out

    def _set(self, key: Any, values: Any) -> None:
        self._write(key, values, PUT)

    def _write(self, key: Any, values: Any, action: int) -> None:
        chosen = self._select(key)
        given = cast(values, self._dtype)
        if self._handle.has_views() and not given.flags.owndata:  # the write might change it
            given = given.copy()
        spread = _broadcast(given, chosen.shape)
        if chosen.size == 0:
            return
        ranges = chosen.ranges() if chosen.is_basic else []
        pieces = boxes(ranges) if ranges else None
        if pieces is None:
            flat = np.ascontiguousarray(spread).reshape(-1)
            for part, indices in chosen.points():
                self._handle.scatter(indices, flat[part], action)
        elif given.size == 1 and action == PUT:
            for box, _ in pieces:
                self._handle.put(box, given, FILL)
        else:
            spread = spread.reshape([len(each) for each in ranges])
            for box, place in pieces:
                self._handle.put(box, np.ascontiguousarray(spread[place]), action)

    def _fetch(self, box: Box) -> NDArray[Any]:
        out = np.empty([end - begin for begin, end in box], self._dtype)
        self._handle.get(box, out)
        return out

    def _select(self, key: Any) -> Selection:
        if isinstance(key, str) and self._dtype.names:  # a["x"][0] = 1 would change only a copy
            raise IndexError(f"a field is not a key; read a[:][{key!r}], and write it in a view from a.update(key)")
        return Selection(key, self._outline)

    def _basic(self, key: Any) -> Selection:
        chosen = self._select(key)
        if not chosen.is_basic:
            raise IndexError("a box takes integers and slices, but no lists or masks")
        return chosen

    def _element(self, index: Any) -> Box:
        if self._dtype.kind not in "biuf":
            raise TypeError(f"atomics need integers or reals, not {self._dtype}")
        chosen = self._select(index)
        if not chosen.is_element:
            raise IndexError(f"an atomic takes one element, so it needs an integer for each of {self.ndim} dimensions")
        return hull(chosen.ranges())

    @contextmanager
    def _view(self, key: Any, mode: int) -> Iterator[NDArray[Any]]:
        chosen = self._basic(key)
        ranges = chosen.ranges()
        box = hull(ranges)
        view = self._handle.view(box, mode)
        try:
            if chosen.size == 0:
                shown = np.empty(chosen.shape, self._dtype)
            else:
                strides = [stride * self._dtype.itemsize for stride in view.strides()[:self.ndim]]
                whole: NDArray[Any] = np.ndarray([end - begin for begin, end in box], self._dtype, view.memory(), 0,
                                                 strides)
                shown = whole[steps(ranges)].reshape(chosen.shape)
                del whole
            try:
                yield shown
            finally:
                shown.flags.writeable = False
        finally:
            view.close()


def _broadcast(given: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    if given.shape == shape:
        return given
    spare = max(given.ndim - len(shape), 0)
    try:
        return np.broadcast_to(given.reshape(given.shape[spare:]), shape)
    except ValueError:
        raise ValueError(f"could not broadcast input array from shape {given.shape} into shape {shape}") from None
