"""Turns NumPy's keys into boxes and lists of indices."""

from __future__ import annotations

import itertools
import math
import operator
from typing import Any, Iterator, List, Tuple

import numpy as np
from numpy.typing import NDArray

Box = List[Tuple[int, int]]

# A call for a box costs about as much as this many scattered elements.
_LEAST_BOX = 256
_BATCH = 1 << 16


class Selection:
    """The elements that a key chooses. `shape` is that of NumPy's result, and `is_element` says if that is a scalar.

    A basic key, of integers, slices, `...` and None, has `ranges`: one for each dimension. Any other has `points`.
    """

    def __init__(self, key: Any, outline: NDArray[Any]) -> None:
        """`outline` has the array's shape and no memory. NumPy checks the key on it, and raises its own errors."""
        result = outline[key]
        self.shape: tuple[int, ...] = result.shape
        self.size = math.prod(self.shape)
        self.is_element = not isinstance(result, np.ndarray)
        self._extents = outline.shape
        self._items = [_plain(item) for item in (key if isinstance(key, tuple) else (key,))]
        self.is_basic = not any(isinstance(item, np.ndarray) for item in self._items)
        if not any(item is Ellipsis for item in self._items):
            self._items.append(Ellipsis)

    def _parts(self) -> Iterator[tuple[Any, int]]:
        """Each item with the first dimension that it takes. `...` is followed by the slices that it stands for."""
        spare = len(self._extents) - sum(map(_dimensions_of, self._items))
        dimension = 0
        for item in self._items:
            for part in [item] + [slice(None)] * (spare if item is Ellipsis else 0):
                yield part, dimension
                dimension += _dimensions_of(part)

    def ranges(self) -> list[range]:
        ranges = []
        for item, dimension in self._parts():
            if isinstance(item, slice):
                ranges.append(range(self._extents[dimension])[item])
            elif isinstance(item, int):
                first = item % self._extents[dimension]
                ranges.append(range(first, first + 1))
        return ranges

    def points(self) -> Iterator[tuple[slice, NDArray[np.intp]]]:
        """Batches of the result's elements in row-major order: where they lie in it, and their indices as rows."""
        coordinates = [np.broadcast_to(along, self.shape) for along in self._coordinates()]
        for part, start, count in _batches(self.shape):
            indices = np.stack([along[part] for along in coordinates], axis=-1)
            yield slice(start, start + count), np.ascontiguousarray(indices, np.intp)

    def _coordinates(self) -> list[NDArray[np.intp]]:
        """For each dimension, the index of each of the result's elements, in a shape that broadcasts to it."""
        axes = 0  # of the result, but for those of the advanced indices
        sliced: dict[int, tuple[int, range]] = {}
        advanced: dict[int, NDArray[Any]] = {}
        places: list[tuple[int, int]] = []
        for position, (item, dimension) in enumerate(self._parts()):
            if isinstance(item, slice):
                sliced[dimension] = axes, range(self._extents[dimension])[item]
            if isinstance(item, slice) or item is None:
                axes += 1
            elif item is not Ellipsis:
                places.append((position, axes))
                item = np.asarray(item)
                lists = (item,) if item.dtype != bool else item.nonzero() if item.ndim > 0 else ()
                advanced.update(enumerate(lists, dimension))
        # The advanced indices' axes take their place if they stand together, and otherwise come first.
        width = len(self.shape) - axes
        start = places[0][1] if places and places[-1][0] - places[0][0] == len(places) - 1 else 0
        coordinates = {}
        for dimension, (axis, chosen) in sliced.items():
            after = len(self.shape) - 1 - (axis if axis < start else axis + width)
            coordinates[dimension] = np.arange(chosen.start, chosen.stop, chosen.step).reshape((-1,) + (1,) * after)
        for dimension, listed in advanced.items():
            wrapped = listed.astype(np.intp)
            wrapped[wrapped < 0] += self._extents[dimension]
            coordinates[dimension] = wrapped.reshape(listed.shape + (1,) * (axes - start))
        return [coordinates[dimension] for dimension in range(len(self._extents))]


def hull(ranges: list[range]) -> Box:
    """The least box around these ranges."""
    return [(min(each[0], each[-1]), max(each[0], each[-1]) + 1) if each else (0, 0) for each in ranges]


def steps(ranges: list[range]) -> tuple[slice, ...]:
    """The key that takes these ranges out of their hull."""
    return tuple(slice(None, None, each.step) for each in ranges)


def boxes(ranges: list[range]) -> Iterator[tuple[Box, tuple[slice, ...]]] | None:
    """Cuts the ranges into boxes, each with its place among the chosen elements. None if they would be too small."""
    cut = [abs(each.step) > 1 and len(each) > 1 for each in ranges]
    if any(cut) and math.prod(len(each) for each, is_cut in zip(ranges, cut) if not is_cut) < _LEAST_BOX:
        return None
    pieces = [[((index, index + 1), slice(place, place + 1)) for place, index in enumerate(each)] if is_cut else
              [(edges, slice(None, None, 1 if each.step > 0 else -1))]
              for each, is_cut, edges in zip(ranges, cut, hull(ranges))]
    return (([edges for edges, _ in piece], tuple(place for _, place in piece)) for piece in itertools.product(*pieces))


def _plain(item: Any) -> Any:
    if item is None or item is Ellipsis or isinstance(item, slice):
        return item
    if hasattr(item, "__index__") and np.ndim(item) == 0 and np.asarray(item).dtype != bool:
        return operator.index(item)
    return np.asarray(item)


def _dimensions_of(item: Any) -> int:
    if item is None or item is Ellipsis:
        return 0
    return item.ndim if isinstance(item, np.ndarray) and item.dtype == bool else 1


def _batches(shape: tuple[int, ...]) -> Iterator[tuple[Any, int, int]]:
    """Keys that cut a shape into short runs, each with its first position in row-major order and its size."""
    axis, inner = len(shape), 1
    while axis > 0 and inner * shape[axis - 1] <= _BATCH:
        axis -= 1
        inner *= shape[axis]
    if axis == 0:
        yield Ellipsis, 0, inner
        return
    start, rows = 0, _BATCH // inner
    for outer in np.ndindex(shape[:axis - 1]):
        for first in range(0, shape[axis - 1], rows):
            count = min(rows, shape[axis - 1] - first) * inner
            yield (*outer, slice(first, first + rows)), start, count
            start += count
