"""NumPy's types as Plenum's, and the rule for what may be stored in them."""

from __future__ import annotations

import numbers
from typing import Any, Literal, Sequence

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._errors import UsageError

Op = Literal["sum", "min", "max", "bit_and", "bit_or", "bit_xor"]

# These follow the enumerations of <plenum/detail/core.hpp>.
OPS = ("sum", "min", "max", "bit_and", "bit_or", "bit_xor")
PUT, FILL = 6, 7
_SCALARS = ("i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16", "b1")
_PLAIN, _PICKLED = 13, 14

PICKLED = _core.Type(_PICKLED, 0)


def choice(what: str, given: str, names: Sequence[str]) -> int:
    """The position of a name, in any letter case."""
    name = given.strip().lower() if isinstance(given, str) else None
    if name not in names:
        raise UsageError(f"{what} is one of {', '.join(map(repr, names))}, not {given!r}")
    return names.index(name)


def element_type(given: DTypeLike) -> tuple[np.dtype[Any], _core.Type]:
    dtype = np.dtype(given)
    code = f"{dtype.kind}{dtype.itemsize}"
    if code in _SCALARS and dtype.isnative:
        return np.dtype(code), _core.Type(_SCALARS.index(code), dtype.itemsize)
    if dtype.names and dtype.itemsize > 0 and not dtype.hasobject:
        return dtype, _core.Type(_PLAIN, dtype.itemsize)
    raise TypeError(f"Plenum cannot share the type {dtype}; use bool, an integer, float32, float64, complex64, "
                    "complex128, or a structured type without objects")


def cast(value: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The value as an ndarray of this type. A floating-point type may round it, but nothing else may be lost."""
    if dtype.names:
        return _cast_fields(value, dtype)
    given = np.asarray(value)
    if given.dtype == dtype or given.size == 0 or np.can_cast(given.dtype, dtype):
        return given.astype(dtype, copy=False)
    if given.dtype.kind == "O" and all(isinstance(item, numbers.Number) for item in given.flat):
        converted = given.astype(dtype)  # such as integers past 64 bits
        if dtype.kind in "fc":
            return cast(given.astype(complex), dtype)
        return _unless_changed(given, converted)
    if given.dtype.kind not in "biufc":
        raise TypeError(f"cannot store {_sample(given)!r} as {dtype}")
    if given.dtype.kind == "c" and dtype.kind != "c":
        if given.imag.any():
            raise TypeError(f"cannot store {_sample(given[given.imag != 0])} as {dtype} without losing its imaginary "
                            "part")
        given = given.real
    if given.dtype.kind == "f" and dtype.kind in "iu" and isinstance(value, (list, tuple)):
        exact = np.array(value, dtype=object)  # NumPy makes floats of a list that has both huge and other integers
        _check_range(exact, dtype)
        return _unless_changed(exact, exact.astype(dtype))
    if dtype.kind in "iu":
        _check_range(given, dtype)
    with np.errstate(all="ignore"):
        converted = given.astype(dtype)
    if dtype.kind not in "fc":
        return converted if given.dtype.kind != "f" and dtype.kind != "b" else _unless_changed(given, converted)
    overflowed = np.isinf(converted) & np.isfinite(given)
    if overflowed.any():
        raise OverflowError(f"{_sample(given[overflowed])} is out of bounds for {dtype}")
    return converted


def single(value: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """As cast(), for one element, in memory of its own."""
    cell = cast(value, dtype).copy()
    if cell.ndim != 0:
        raise ValueError(f"expected a single {dtype}, not a sequence of shape {cell.shape}")
    return cell


def _sample(values: NDArray[Any]) -> Any:
    return values.flat[0]


def _check_range(given: NDArray[Any], dtype: np.dtype[Any]) -> None:
    limits = np.iinfo(dtype)
    for extreme in (given.min(), given.max()):
        # int() is exact, and raises as NumPy does for NaN and infinity.
        if not limits.min <= int(extreme) <= limits.max:
            raise OverflowError(f"{extreme} is out of bounds for {dtype}")


def _unless_changed(given: NDArray[Any], converted: NDArray[Any]) -> NDArray[Any]:
    changed = converted != given
    if np.any(changed):
        raise TypeError(f"cannot store {_sample(given[changed])} as {converted.dtype} without loss; round or convert "
                        "it first")
    return converted


def _cast_fields(value: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Fields are matched by position, as in NumPy."""
    if getattr(value, "dtype", None) is not None and value.dtype == dtype:
        return np.asarray(value)
    names = dtype.names or ()
    given = np.asarray(value) if hasattr(value, "dtype") else np.array(value, [(name, object) for name in names])
    if given.dtype.names and len(given.dtype.names) != len(names):
        raise TypeError(f"cannot store {given.dtype} as {dtype}")
    result = np.zeros(given.shape, dtype)
    for position, name in enumerate(names):
        field = given[given.dtype.names[position]] if given.dtype.names else given
        wanted = dtype[name].base
        if field.dtype.kind == "O":
            field = field.tolist()
        if wanted.kind in "biufc" or wanted.names:
            result[name] = cast(field, wanted)
        else:
            result[name] = field
            if wanted.kind in "SU":
                _unless_changed(np.asarray(field, wanted.kind), np.asarray(field, wanted))
    return result
