"""Options as text, which is how the libraries take them."""

from __future__ import annotations

import os
from typing import Mapping, Union

from ._errors import UsageError

Options = Union[str, Mapping[str, object], None]


def options_text(options: Options) -> bytes:
    if options is None or isinstance(options, str):
        return os.fsencode(options or "")
    if not isinstance(options, Mapping):
        raise TypeError(f"options are a dict, or text such as 'key=value, key=value', not {type(options).__name__}")
    return os.fsencode(", ".join(f"{key}={_quoted(value)}" for key, value in options.items() if value is not None))


def _quoted(value: object) -> str:
    text = os.fsdecode(value) if isinstance(value, (bytes, os.PathLike)) else str(value)
    for quote in "'\"":
        if quote not in text:
            return quote + text + quote
    raise UsageError(f"an option's value cannot have both kinds of quote: {text}")
