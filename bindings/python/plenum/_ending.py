"""How a process that has had a runtime ends: an uncaught exception is printed once, and fails the job."""

from __future__ import annotations

import atexit
import dis
import functools
import os
import signal
import sys
import threading
import traceback
import weakref
from contextlib import contextmanager, suppress
from types import TracebackType
from typing import Callable, Iterator, NoReturn

from . import _core
from ._errors import RankLost, UsageError


class _Witness:
    """Lives as long as a SystemExit. If no Python code is running when that is dropped, none has caught it."""

    def __init__(self, report: Callable[[str | int | None], None], code: str | int | None) -> None:
        self._report, self._code = report, code

    def __del__(self) -> None:
        if sys._getframe().f_back is None:
            self._report(self._code)


class Ending:
    def __init__(self, processes: int) -> None:
        self.is_alone = processes == 1
        self.set_ranks_aside = False
        self.closers: list[Callable[[BaseException | None], None]] = []  # of the runtimes that are open
        self.handles: weakref.WeakSet[_core.Runtime] = weakref.WeakSet()
        stack = traceback.walk_stack(sys._current_frames().get(threading.main_thread().ident or 0))
        self._script = [frame for frame, _ in stack][-1]
        self._uncaught: BaseException | None = None
        self._shown: BaseException | None = None
        self._status = 0
        self._outer_hook = sys.excepthook
        sys.excepthook = self._on_uncaught
        self._outer_exit = sys.exit
        setattr(sys, "exit", self._exit)
        atexit.register(self._at_exit)
        os.register_at_fork(after_in_child=self._after_fork)

    def announce(self, error: BaseException) -> None:
        """Comes before the others hear of a failure, since the launcher may kill this process as soon as they end."""
        if self.is_alone:
            return
        if isinstance(error, SystemExit):
            self._status = error.code % 256 if isinstance(error.code, int) else 1
        else:
            self._show(error)
        for stream in (sys.stdout, sys.stderr):
            with suppress(AttributeError, OSError, ValueError):
                stream.flush()

    def _show(self, error: BaseException) -> None:
        if error is self._shown:
            return
        self._shown = error
        if isinstance(error, RankLost) and not self.is_alone:  # or a traceback from each rank would bury the cause
            sys.stderr.write(f"plenum.RankLost: {error}\n")
        else:
            self._outer_hook(type(error), error, error.__traceback__)

    def _on_uncaught(self, kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
        if hasattr(sys, "ps1") or sys.flags.inspect:
            self._outer_hook(kind, error, frames)
            return
        self._show(error)
        self._uncaught = error
        self._status = 128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1

    def _exit(self, code: str | int | None = None, /) -> NoReturn:
        """Stands in for sys.exit, since Python tells no hook of an exit's status."""
        try:
            self._outer_exit(code)
        except SystemExit as error:
            if threading.current_thread() is threading.main_thread():
                setattr(error, "_plenum", _Witness(self._on_exit, code))
            raise

    def _on_exit(self, code: str | int | None) -> None:
        self._uncaught = SystemExit(code)

    def _after_fork(self) -> None:
        """A child of fork() is no rank."""
        for handle in self.handles:
            handle.disown()
        self.closers.clear()
        atexit.unregister(self._at_exit)

    def _may_have_failed(self) -> bool:
        """Whether the script ended by a SystemExit whose status is unknown, such as a bare `raise`."""
        has_returned = dis.opname[self._script.f_code.co_code[self._script.f_lasti]].startswith("RETURN")
        return self._uncaught is None and not has_returned

    def _at_exit(self) -> None:
        if self._may_have_failed() and any(not each.is_closing() and each.keeps_state() for each in self.handles):
            error = UsageError("SystemExit left the runtime open, so the job counts as failed and its checkpoint is "
                               "kept; open the runtime in a `with` block, or close() it when the work is done")
            self._on_uncaught(UsageError, error, None)
        try:
            for close in self.closers[::-1]:
                close(self._uncaught)
        except RankLost as error:
            self._show(error)
            self._status = self._status or 1
        _core.prepare_exit(self._status)


@functools.lru_cache(maxsize=None)
def ending(processes: int) -> Ending:
    """The process's one."""
    return Ending(processes)


@contextmanager
def fatal_interrupts() -> Iterator[None]:
    """Lets Ctrl-C end the process during a wait in MPI, from which there is no way back."""
    changes = (threading.current_thread() is threading.main_thread()
               and signal.getsignal(signal.SIGINT) is signal.default_int_handler)
    if changes:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        if changes:
            signal.signal(signal.SIGINT, signal.default_int_handler)
