"""The task pool."""

from __future__ import annotations

import functools
import hashlib
import operator
import os
import traceback
from dataclasses import dataclass
from types import CodeType, TracebackType
from typing import Any, Callable, Generic, Iterable, NamedTuple, Sequence, TypeVar, cast

import numpy as np

from . import _core
from ._errors import TaskFailure, TasksFailed
from ._group import Group, handle_of
from ._options import Options, options_text

T = TypeVar("T")
R = TypeVar("R")

_FOR_EACH, _MAP, _STREAM = 0, 1, 4  # as in <plenum/detail/workload.hpp>
_MOST_LISTED = 2**34
_SAMPLED = 64
_NOTHING: Any = object()


class PoolStats(NamedTuple):
    """What happened in one run. Every member sees the same figures."""

    tasks: int
    chunks: int
    duplicates: int
    workers_lost: int


@dataclass
class Partial(Generic[R]):
    """The results of a run in which tasks may fail. A failed task's value is None."""

    values: list[R | None]
    failures: list[TaskFailure]


class Pool:
    """Shares tasks among a group's ranks. Every member makes the same calls, with the same items in the same order.

    Only results are pickled, so a task may be a lambda or a closure. Its result and array writes take effect exactly
    once. If tasks raise, the others finish and then every rank raises TasksFailed.

    The options are policy, min_chunk, duplicates, overlap, resumable, attempts and task_timeout.
    """

    def __init__(self, group: Group, options: Options = "") -> None:
        text = options_text(options)
        self._handle = _core.Pool(handle_of(group), text)
        self._may_resume = b"resumable" in text.lower()
        self._report: Callable[[int, int], object] | None = None

    def for_each(self, task: Callable[[T], object], items: Iterable[T]) -> None:
        """Runs task(item) for each item."""
        _check(self._handle.collect(self._tasks(task, _listed(items)), _FOR_EACH, None))

    def map(self, task: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Returns task(item) for each item, on every rank."""
        partial = self.try_map(task, items)
        if partial.failures:
            raise TasksFailed(partial.failures)
        return cast("list[R]", partial.values)

    def try_map(self, task: Callable[[T], R], items: Iterable[T]) -> Partial[R]:
        """As map(), but gives failed tasks beside the others' results, and does not raise for them."""
        listed = _listed(items)
        if len(listed) > _MOST_LISTED:
            raise MemoryError(f"every rank would hold {len(listed)} results; use reduce() or stream()")
        values: list[R | None] = [None] * len(listed)
        failures = self._handle.collect(self._tasks(task, listed), _MAP, values)
        return Partial(values, list(map(TaskFailure._make, failures)))

    def reduce(self, task: Callable[[T], R], items: Iterable[T], combine: Callable[[R, R], R] = operator.add,
               initial: R = _NOTHING) -> R:
        """Combines `initial` and the results in order, over a tree that the number of items alone fixes.

        So the bits depend on no worker or fault. `combine` must be associative but for rounding.
        """
        listed = _listed(items)
        if initial is _NOTHING and len(listed) == 0:
            raise TypeError("reduce() of no items needs an initial value")
        failures, parts = self._handle.reduce(self._tasks(task, listed), _callable("combine", combine))
        _check(failures)
        return cast(R, functools.reduce(combine, parts if initial is _NOTHING else [initial, *parts]))

    def stream(self, task: Callable[[T], R], items: Iterable[T], sink: Callable[[int, R], object]) -> None:
        """Calls sink(position, task(item)) on the lowest living member, as results come. No one keeps them all."""
        _check(self._handle.collect(self._tasks(task, _listed(items)), _STREAM, _callable("sink", sink)))

    def on_progress(self, report: Callable[[int, int], object] | None) -> None:
        """Has this rank call report(done, total) between its tasks, about ten times a second, and at a run's end."""
        self._handle.on_progress(None if report is None else _callable("report", report))
        self._report = report

    @property
    def stats(self) -> PoolStats:
        """Of the last run."""
        return PoolStats(*self._handle.stats())

    def _tasks(self, task: Callable[[T], object], items: Sequence[T]) -> _core.Tasks:
        return _core.Tasks(_callable("task", task), items, _explain, _origin(task) if self._may_resume else 0,
                           _sample(items))


def _callable(what: str, given: object) -> object:
    if not callable(given):
        raise TypeError(f"the {what} must be a function, not {type(given).__name__}")
    return given


def _listed(items: Iterable[T]) -> Sequence[T]:
    if isinstance(items, (set, frozenset)):
        raise TypeError("a set has another order on each rank; give sorted(items)")
    if isinstance(items, (int, np.integer)):
        raise TypeError(f"the items are a sequence; give range({items})")
    return cast("Sequence[T]", items) if isinstance(items, (range, tuple, np.ndarray)) else tuple(items)


def _check(failures: list[tuple[int, str]]) -> None:
    if failures:
        raise TasksFailed(list(map(TaskFailure._make, failures)))


def _explain(error: BaseException, frames: TracebackType | None) -> bytes:
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    return text.replace("\0", r"\0").encode(errors="backslashreplace")


def _origin(task: object) -> int:
    """Tells a task from others in any launch of the program, by its name and its own code."""
    while isinstance(task, functools.partial):
        task = task.func
    outline = getattr(task, "__qualname__", type(task).__qualname__), _outline(getattr(task, "__code__", None))
    return _hashed(outline)


def _sample(items: Sequence[object]) -> int:
    """Tells lists apart whose order differs, as that of a set or a directory does from rank to rank."""
    if isinstance(items, range):
        return _hashed((items.start, items.step))
    return _hashed([_exact_part(item, 2) for item in items[::len(items) // _SAMPLED + 1]])


def _exact_part(item: object, depth: int) -> object:
    """Leaves out what may rightly differ among ranks, such as addresses and the last bits of reals."""
    if isinstance(item, (int, np.integer)):
        return hash(item)
    if isinstance(item, (float, complex, np.inexact)):
        return f"{item + 0:.6g}"
    if isinstance(item, (str, bytes, os.PathLike)):
        return os.fspath(item)[-256:]
    if isinstance(item, np.ndarray):
        return [_exact_part(part, 0) for part in item.flat[:8]]
    if isinstance(item, (tuple, list)) and depth > 0:
        return [_exact_part(part, depth - 1) for part in item[:8]]
    if isinstance(item, dict) and len(item) <= _SAMPLED and depth > 0:
        return sorted(ascii(_exact_part(pair, depth)) for pair in item.items())
    return None


def _hashed(value: object) -> int:
    return int.from_bytes(hashlib.sha256(ascii(value).encode()).digest()[:8], "little")


def _outline(part: object) -> object:
    """Leaves out line numbers, addresses and the order of sets."""
    if isinstance(part, CodeType):
        return part.co_code, part.co_names, [_outline(constant) for constant in part.co_consts]
    return sorted(map(ascii, part)) if isinstance(part, frozenset) else part
