"""Shared arrays and variables, a task pool and tracing for MPI programs.

    with plenum.Runtime() as runtime:
        a = runtime.world.array("a", (1000, 1000))
        results = plenum.Pool(runtime.world).map(f, items)

    trace = plenum.read_trace("traces")

Importing the package starts no MPI, and nor does reading a trace.
"""

from . import _core
from ._array import Array
from ._errors import Error, RankLost, ResourceError, TaskFailure, TasksFailed, UsageError
from ._files import Checkpoint, load, save, saved_shape
from ._group import Group
from ._mutex import Mutex
from ._pool import Partial, Pool, PoolStats
from ._runtime import Runtime
from ._trace import Trace, read_trace
from ._variable import Variable

__version__ = _core.version
__all__ = [
    "Array", "Checkpoint", "Error", "Group", "Mutex", "Partial", "Pool", "PoolStats", "RankLost", "ResourceError",
    "Runtime", "TaskFailure", "TasksFailed", "Trace", "UsageError", "Variable", "load", "read_trace", "save",
    "saved_shape",
]

for _name in __all__:  # as tracebacks, pickles and help() name them
    globals()[_name].__module__ = __name__
