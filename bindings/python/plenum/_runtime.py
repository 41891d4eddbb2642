"""A rank's part in a job."""

from __future__ import annotations

import operator
import os
import re
from contextlib import contextmanager, suppress
from typing import Any, Iterator

from numpy.typing import DTypeLike

from . import _core
from ._array import Array
from ._ending import ending, fatal_interrupts
from ._errors import RankLost, UsageError
from ._group import Group, checked_name
from ._options import Options, options_text
from ._values import element_type
from ._variable import Codec, Variable


class Runtime:
    """This rank's part in a job, for `with`. Opening it is collective. An exception that leaves it fails the job.

    Without `comm` it takes every process of the job, and starts MPI if need be. Ranks that the options set aside as
    servers or tracers serve in here, and then exit. With an mpi4py communicator they return when the others have
    closed, with `computes` false.

    `options` is text such as "trace=traces, cache=1GiB", or a dict. PLENUM_OPTIONS overrides it key by key.
    """

    def __init__(self, comm: Any = None, options: Options = "") -> None:
        if comm is not None and not (hasattr(comm, "py2f") and hasattr(comm, "Get_rank")):
            raise TypeError(f"comm is an mpi4py communicator, not {type(comm).__name__}; give options as options=")
        text = options_text(options)
        overrides = os.environb.get(b"PLENUM_OPTIONS", b"")
        if comm is None and re.search(rb"(?i)servers|tracers|survive", overrides):
            text += b", " + overrides  # only a program's own options may set ranks aside, and this one allows it
        with fatal_interrupts():
            processes = _core.start_mpi(comm is not None)
            self._ending = ending(processes)
            if comm is None and self._ending.set_ranks_aside:
                raise UsageError("the ranks that the last Runtime set aside have ended; use one Runtime, or give comm=")
            self._handle = _core.Runtime(None if comm is None else comm.py2f(), text)
        if not self.computes:
            if comm is None:
                raise SystemExit(0)
            return
        self._world = Group(self._handle.world())
        self._ending.set_ranks_aside |= comm is None and self._world.size < processes
        self._ending.closers.append(self._end)
        self._ending.handles.add(self._handle)

    @property
    def computes(self) -> bool:
        """False on a rank that was set aside as a server or a tracer."""
        return self._handle.computes()

    @property
    def world(self) -> Group:
        """All compute ranks."""
        if not self.computes:
            raise UsageError("this rank was set aside as a server or tracer; check runtime.computes first")
        return self._world

    def release(self) -> None:
        """Publishes this rank's writes. Call it before the program's own MPI synchronisation."""
        self._handle.release()

    def acquire(self) -> None:
        """Shows what others have published. Call it after the program's own MPI synchronisation."""
        self._handle.acquire()

    def open_array(self, path: str, dtype: DTypeLike, ndim: int) -> Array:
        """Finds any group's array by its path, such as "ocean/grid". It waits a lease for the array to exist."""
        if not 1 <= operator.index(ndim) <= 4:
            raise ValueError(f"an array has 1 to 4 dimensions, not {ndim}")
        dtype, known = element_type(dtype)
        return Array(self._handle.open_array(checked_name(path), known, ndim), path, dtype)

    def open_variable(self, path: str, dtype: DTypeLike) -> Variable:
        """As open_array(), for a variable. The type of a pickled one is `object`."""
        codec = Codec(dtype)
        return Variable(self._handle.open_variable(checked_name(path), codec.type), path, codec)

    @contextmanager
    def region(self, name: str) -> Iterator[None]:
        """For `with`, or as a decorator: a named stretch of this rank's time in the trace."""
        region = self._handle.region(checked_name(name))
        try:
            yield
        finally:
            region.end()

    @property
    def trace_folder(self) -> str | None:
        """This run's folder, for read_trace(); None if the job is not traced."""
        return os.fsdecode(self._handle.trace_folder()) or None

    def pause_trace(self) -> None:
        """Stops recording this rank's events."""
        self._handle.record(False)

    def resume_trace(self) -> None:
        """Records them again."""
        self._handle.record(True)

    def close(self) -> None:
        """Waits until every compute rank has closed. Raises RankLost if the job has failed."""
        self._end(None)

    def __enter__(self) -> Runtime:
        return self

    def __exit__(self, kind: object, error: BaseException | None, frames: object) -> None:
        self._end(error)

    def _end(self, error: BaseException | None) -> None:
        if self._end not in self._ending.closers:
            return
        try:
            if error is None or (isinstance(error, SystemExit) and error.code in (None, 0)):
                with fatal_interrupts():
                    self._handle.close()
                return
            self._ending.announce(error)
            self._handle.fail()
            if self._ending.is_alone:  # there is no one to wait for, and a notebook may open another
                with suppress(RankLost):
                    self._handle.close()
        finally:
            if self._handle.is_closing():
                self._ending.closers.remove(self._end)
