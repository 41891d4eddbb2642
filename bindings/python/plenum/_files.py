"""Arrays and variables in HDF5 files, and snapshots of them."""

from __future__ import annotations

import os
from typing import Mapping, Union

from . import _core
from ._array import Array
from ._group import Group, checked_name, handle_of
from ._variable import Variable

Path = Union[str, bytes, "os.PathLike[str]"]
Datasets = Mapping[str, Union[Array, Variable]]


def save(group: Group, file: Path, datasets: Datasets, *, replace: bool = False) -> None:
    """Collective. Writes arrays and variables to an HDF5 file, which is always the old one or the new, whole.

    What else an existing file holds is kept, unless `replace` is set.
    """
    _core.save(handle_of(group), encoded(file), _handles(datasets), bool(replace))


def load(group: Group, file: Path, datasets: Datasets) -> None:
    """Collective. Fills arrays and variables from datasets of the same shape, or raises and changes none."""
    _core.load(handle_of(group), encoded(file), _handles(datasets))


def saved_shape(group: Group, file: Path, dataset: str) -> tuple[int, ...]:
    """Collective. The shape of a dataset in a file."""
    return tuple(_core.saved_shape(handle_of(group), encoded(file), checked_name(dataset)))


class Checkpoint:
    """Keeps snapshots of some arrays and variables, from which a job that is started again goes on.

    Making it is collective, and fills them from the newest snapshot. A job has one. Without the option `checkpoint` it
    does nothing.
    """

    def __init__(self, world: Group, state: Datasets) -> None:
        self._handle = _core.Checkpoint(handle_of(world), _handles(state))

    @property
    def restored(self) -> bool:
        """Whether there was a snapshot."""
        return self._handle.restored()

    def offer(self) -> None:
        """Collective: the program could go on from here, with these objects alone. Takes a snapshot if one is due."""
        self._handle.offer()


def encoded(path: Path) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError("embedded null byte")
    return name


def _handles(datasets: Datasets) -> dict[str, _core.Array | _core.Variable]:
    if not isinstance(datasets, Mapping) or not all(isinstance(each, (Array, Variable)) for each in datasets.values()):
        raise TypeError("the datasets are a dict from names to Plenum's arrays and variables, such as {'grid': grid}")
    return {checked_name(name): each._handle for name, each in datasets.items()}
