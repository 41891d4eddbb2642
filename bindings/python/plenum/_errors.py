"""One exception for each of the libraries'."""

from __future__ import annotations

from typing import NamedTuple


class Error(Exception):
    """The base of Plenum's own exceptions."""


class UsageError(Error):
    """The program asked for something wrong: options, names, types or mismatched collective calls."""


class ResourceError(Error):
    """Memory, disk or workers ran out."""


class RankLost(Error):
    """A rank that the call needs died or failed."""


class TaskFailure(NamedTuple):
    """A task that had no effect: its position among the items, and its traceback or other reason."""

    task: int
    reason: str


class TasksFailed(Error):
    """Some tasks of a run failed, and `failures` lists them. All others took effect, and the pool stays usable."""

    def __init__(self, failures: list[TaskFailure]) -> None:
        super().__init__(failures)
        self.failures = failures

    def __str__(self) -> str:
        task, reason = self.failures[0]
        if len(self.failures) == 1:
            return f"task {task} failed:\n{reason}"
        return f"{len(self.failures)} tasks failed; the first was task {task}:\n{reason}"
