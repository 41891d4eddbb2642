"""Reading traces, with no MPI."""

from __future__ import annotations

import html
import json
import math
import operator
import sys
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any, Iterable, Iterator, Sequence, Union

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import UsageError
from ._files import Path, encoded

if TYPE_CHECKING:
    import pandas

Names = Union[str, Iterable[str], None]
Ranks = Union[int, str, Iterable[Union[int, str]], None]

_TYPES = {
    "time_ns": "i8", "duration_ns": "i8", "rank": "i4", "thread": "u4", "kind": "i1", "object": "u4", "where": "u4",
    "offset": "u8", "bytes": "u8", "span": "u8", "reach": "i1", "count": "u4", "stride": "i4", "task": "i8",
    "peer": "i4",
}
_STORED_AS = {"where": "site"}


def read_trace(path: Path | Iterable[Path], *more: Path) -> Trace:
    """Opens a finished, killed, running or gathered trace, as it is now.

    A path is a trace directory (meaning its newest run), a run's folder, or one of several that hold parts of one run.
    """
    first = path if isinstance(path, Iterable) and not isinstance(path, (str, bytes)) else [path]
    return Trace(*_core.open_trace([encoded(each) for each in (*first, *more)]))


class Trace:
    """One run's trace, from read_trace(). A notebook shows it as its report.

    `summary` is the dict that `plenum-trace summary --json` prints: exact totals by object, region and rank. Its
    `complete` is false if anything is missing, and its `problems` say what.
    """

    def __init__(self, handle: _core.Trace, summary: str) -> None:
        self._handle = handle
        self.summary: dict[str, Any] = json.loads(summary)
        self._known_problems = set(handle.problems())

    @cached_property
    def diagnosis(self) -> dict[str, Any]:
        """What `plenum-trace diagnose --json` prints. The first use reads every event."""
        return dict(json.loads(self._handle.diagnosis()))

    @property
    def findings(self) -> list[dict[str, Any]]:
        """What to fix, the costliest first."""
        return list(self.diagnosis["findings"])

    def report(self) -> str:
        """The self-contained HTML page that `plenum-trace report` writes."""
        return self._handle.report()

    def events(self, *, objects: Names = None, kinds: Names = None, ranks: Ranks = None, start: float | None = None,
               end: float | None = None, columns: Names = None) -> pandas.DataFrame:
        """The events as a DataFrame. Only those that pass every filter are loaded.

        objects: paths, groups or patterns, such as "ocean/*"
        kinds: such as "get", or the families accesses, reads, writes, copies, memory, locks and tasks
        ranks: numbers, or text such as "0-3,8" or "servers"
        start, end: seconds since the run began, between which an event ended
        columns: which to load

        A row stands for `count` like events. Rows are in order of time only within a thread.
        """
        names, rows = self._scan(objects, kinds, ranks, start, end, columns)
        return self._frame(names, rows, sys.maxsize, 0)

    def batches(self, size: int = 1_000_000, *, objects: Names = None, kinds: Names = None, ranks: Ranks = None,
                start: float | None = None, end: float | None = None,
                columns: Names = None) -> Iterator[pandas.DataFrame]:
        """The same rows as events(), `size` at a time, for a trace that does not fit in memory."""
        if operator.index(size) < 1:
            raise ValueError(f"a batch has at least one row, not {size}")
        names, rows = self._scan(objects, kinds, ranks, start, end, columns)

        def frames() -> Iterator[pandas.DataFrame]:
            done = 0
            while len(frame := self._frame(names, rows, min(size, sys.maxsize), done)) > 0:
                done += len(frame)
                yield frame

        return frames()

    def __repr__(self) -> str:
        summary = self.summary
        state = "running" if summary["running"] else "complete" if summary["complete"] else "incomplete"
        return f"<plenum.Trace {summary['run']} of {summary['program']}: {state}, {summary['events']:,} events>"

    def _repr_html_(self) -> str:
        return ('<iframe sandbox="allow-scripts" title="Plenum report" style="width: 100%; height: 80vh; border: 0" '
                f'srcdoc="{html.escape(self.report())}"></iframe>')

    def _scan(self, objects: Names, kinds: Names, ranks: Ranks, start: float | None, end: float | None,
              columns: Names) -> tuple[list[str], _core.Rows]:
        names = _listed("columns", columns) or list(_TYPES)
        for name in names:
            if name not in _TYPES:
                raise UsageError(f"events have no column {name!r}; they have {', '.join(_TYPES)}")
        chosen = [each for name in _listed("objects", objects) for each in self._handle.objects_matching(name)]
        labels = [rank if isinstance(rank, str) else str(operator.index(rank)) if rank >= 0 else f"s{-1 - rank}"
                  for rank in _listed("ranks", ranks)]
        from_ns, to_ns = _nanoseconds(start, -math.inf), _nanoseconds(end, math.inf)
        if from_ns > to_ns:
            raise UsageError("start is after end; swap them")
        rows = self._handle.rows([_STORED_AS.get(name, name) for name in names], chosen,
                                 ",".join(_listed("kinds", kinds)) or None, ",".join(labels) or None, from_ns, to_ns)
        if reason := self._handle.missing_events():
            warnings.warn(reason, stacklevel=3)
        return names, rows

    def _frame(self, names: list[str], rows: _core.Rows, most: int, first: int) -> pandas.DataFrame:
        import pandas
        stored = rows.read(most)
        for problem in sorted(set(self._handle.problems()) - self._known_problems):
            self._known_problems.add(problem)
            warnings.warn(problem, stacklevel=3)
        table: dict[str, Any] = {}
        for name in dict.fromkeys(names):
            values = np.frombuffer(stored.pop(_STORED_AS.get(name, name)), _TYPES[name])
            if name in ("kind", "reach"):
                categories = _core.kind_names if name == "kind" else _core.reach_names
                values = pandas.Categorical.from_codes(values, categories)
            elif name in ("object", "where"):
                codes, categories = self._paths if name == "object" else self._places
                values = pandas.Categorical.from_codes(codes[values], categories)
            table[name] = values
        frame = pandas.DataFrame(table, copy=False)
        frame.index += first
        return frame

    @cached_property
    def _paths(self) -> tuple[NDArray[Any], list[str]]:
        return _categories(self._handle.paths())

    @cached_property
    def _places(self) -> tuple[NDArray[Any], list[str]]:
        return _categories(self._handle.places())


def _categories(names: Sequence[str | None]) -> tuple[NDArray[Any], list[str]]:
    """The distinct names, after the position of each among those; -1 for None."""
    distinct = sorted({name for name in names if name is not None})
    positions: dict[str | None, int] = {name: position for position, name in enumerate(distinct)}
    return np.array([positions.get(name, -1) for name in names], np.min_scalar_type(-2 - len(distinct))), distinct


def _listed(what: str, given: Any) -> list[Any]:
    if given is None:
        return []
    listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not listed or "" in listed:
        raise UsageError(f"{what} is empty; leave it out to get all")
    if what != "ranks" and not all(isinstance(each, str) for each in listed):
        raise TypeError(f"{what} are given by name, not as {given!r}")
    return listed


def _nanoseconds(seconds: float | None, otherwise: float) -> int:
    exact = (otherwise if seconds is None else seconds) * 1e9
    return -2**63 if exact <= -2**63 else 2**63 - 1 if exact >= 2**63 else round(exact)
