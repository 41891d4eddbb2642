"""Groups of ranks, and the objects that they create."""

from __future__ import annotations

import operator
import pickle
from typing import Any, Literal, Sequence, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Array
from ._errors import UsageError
from ._mutex import Mutex
from ._values import OPS, Op, choice, element_type
from ._variable import Codec, Variable

T = TypeVar("T")


class Group:
    """A set of compute ranks. Every method is collective: all members call it, in the same order."""

    def __init__(self, handle: _core.Group) -> None:
        self._handle = handle

    @property
    def rank(self) -> int:
        """This rank's number in the group."""
        return self._handle.rank()

    @property
    def size(self) -> int:
        """The number of members."""
        return self._handle.size()

    @property
    def leads(self) -> bool:
        """Whether this is rank 0. After a possible loss, ask survivors().leads."""
        return self.rank == 0

    @property
    def comm(self) -> Any:
        """The members as an mpi4py communicator, for the program's own MPI calls until the runtime closes."""
        from mpi4py import MPI
        if not MPI.Is_initialized():
            raise UsageError("mpi4py has another MPI than Plenum; build both with the same")
        return MPI.Intracomm(MPI.Comm.f2py(self._handle.comm()))

    def split(self, name: str) -> Group:
        """Ranks that give the same name form a subgroup, in their present order."""
        return Group(self._handle.split(checked_name(name)))

    def split_by(self, part: Literal["node", "numa", "domain"]) -> Group:
        """Ranks that share a part of the machine form a subgroup, named like "node0"."""
        return Group(self._handle.split_by(choice("the part", part, ("node", "numa", "domain"))))

    def survivors(self) -> Group:
        """The members that still live. Collective among them."""
        return Group(self._handle.survivors())

    def barrier(self) -> None:
        """Waits for all members, and shows each what the others wrote."""
        self._handle.barrier()

    def allreduce(self, value: Any, op: Op = "sum") -> Any:
        """Combines one number or ndarray from each member, all of one type, into a new one. Also a barrier."""
        given = np.asarray(value)
        if given.dtype.kind not in "biufc":
            raise TypeError(f"allreduce needs numbers of up to 64 bits, not {given.dtype}")
        action = choice("op", op, OPS)
        counts = given.dtype == bool and OPS[action] == "sum"
        dtype, known = element_type(np.int64 if counts else given.dtype.newbyteorder("="))
        result = np.array(given, dtype, order="C")
        self._handle.allreduce(known, result, result.ndim == 0, action)
        return result[()] if result.ndim == 0 else result

    def broadcast(self, value: T, root: int = 0) -> T:
        """Returns a copy of the root's value, which is pickled, on every member. Also a barrier."""
        mine = pickle.dumps(value, 5) if self.rank == root else b""
        return cast(T, pickle.loads(self._handle.broadcast(mine, root)))

    def array(self, name: str, shape: int | Sequence[int], dtype: DTypeLike = "float64", *,
              block: int | Sequence[int] | None = None,
              home: Literal["blocked", "cyclic", "first", "tiled"] = "blocked",
              cuts: Sequence[Sequence[int]] | None = None) -> Array:
        """Creates an array of zeros with 1 to 4 dimensions. A name in use is rebound.

        `block` is the shape of what domains copy, with 0 for an extent that Plenum chooses. `home` says where blocks
        live, or `cuts` lists the inner edges of the ranks' shares along each dimension.
        """
        extents = _extents("shape", shape)
        if not 1 <= len(extents) <= 4:
            raise ValueError(f"an array has 1 to 4 dimensions, not {len(extents)}")
        blocks = [0] * len(extents) if block is None else _extents("block", block)
        edges = [[]] * len(extents) if cuts is None else [_extents("cuts", each) for each in cuts]
        if len(blocks) != len(extents) or len(edges) != len(extents):
            raise ValueError(f"block and cuts need an entry for each of the array's {len(extents)} dimensions")
        dtype, known = element_type(dtype)
        policy = choice("home", home, ("blocked", "cyclic", "first", "tiled"))
        handle = self._handle.array(checked_name(name), known, extents, blocks, policy, edges if any(edges) else [])
        return Array(handle, name, dtype)

    def variable(self, name: str, initial: Any = 0, dtype: DTypeLike = None) -> Variable:
        """Creates a variable with rank 0's initial value.

        By default a number keeps NumPy's type for it, such as int64 for 0 and float64 for 0.0. Anything else is
        pickled, as is every value with dtype=object.
        """
        if dtype is None:
            is_number = isinstance(initial, (int, float, complex, np.number, np.bool_))
            dtype = np.asarray(initial).dtype if is_number else object
        codec = Codec(dtype)
        mine = codec.encode(initial) if self.leads else b""
        return Variable(self._handle.variable(checked_name(name), codec.type, mine), name, codec)

    def mutex(self, name: str) -> Mutex:
        """Creates a mutex."""
        return Mutex(self._handle.mutex(checked_name(name)))

    def __repr__(self) -> str:
        return f"<plenum.Group of {self.size}, at rank {self.rank}>"


def handle_of(group: Group) -> _core.Group:
    if not isinstance(group, Group):
        raise TypeError(f"expected a Group, such as runtime.world, not {type(group).__name__}")
    return group._handle


def checked_name(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a name is a str, not {type(name).__name__}")
    name.encode()
    return name


def _extents(what: str, given: Any) -> list[int]:
    extents = [operator.index(extent) for extent in (given if np.iterable(given) else [given])]
    if not all(0 <= extent < 2**63 for extent in extents):
        raise ValueError(f"{what} cannot have a negative number, or one past 63 bits: {given}")
    return extents
