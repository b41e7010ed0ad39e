"""Format values and calls for failure messages."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from neuronkit.runtime.rpc import Wrong
from neuronkit.runtime.tables import Table, convert_pandas_table, is_pandas_table

MAX_FORMATTED_ELEMENTS = 60  # numbers in a message
MAX_FORMATTED_LENGTH = 600


def format_value(value: Any) -> str:
    """A value as a student would type it, cut to a few lines."""
    if is_pandas_table(value):
        value = convert_pandas_table(value)
    if isinstance(value, Table):
        return _format_table(value)
    if isinstance(value, np.ndarray | np.generic):
        if value.size > MAX_FORMATTED_ELEMENTS:
            return f"an array of shape {value.shape}"
        return format_value(value.tolist())
    if isinstance(value, list | tuple):
        inside = ", ".join(map(format_value, value[:MAX_FORMATTED_ELEMENTS]))[:MAX_FORMATTED_LENGTH]
        return f"[{inside}]" if isinstance(value, list) else f"({inside})"
    if isinstance(value, dict):
        return _format_entries([*value], [*value.values()])
    if isinstance(value, float):
        return f"{value:.6g}"
    return str(getattr(value, "__name__", None) or repr(value))[:200]


def _format_entries(keys: Sequence[Any], values: Sequence[Any]) -> str:
    pairs = zip(keys[:MAX_FORMATTED_ELEMENTS], values, strict=False)
    entries = ", ".join(f"{format_value(key)}: {format_value(value)}" for key, value in pairs)
    return f"{{{entries[:MAX_FORMATTED_LENGTH]}}}"


def _format_table(table: Table) -> str:
    index, data = table["index"], table["data"]
    if len(index) * len(data) > MAX_FORMATTED_ELEMENTS:
        return f"a {table.kind} of {len(index)} rows"
    is_default = index == list(range(len(index)))
    values = (
        format_value(data[0]) if table.kind == "Series" else _format_entries(table["columns"], data)
    )
    return f"{table.kind}({values}{'' if is_default else f', index={format_value(index)}'})"


def format_call(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    keywords = (f"{key}={format_value(value)}" for key, value in kwargs.items())
    return f"{name}({', '.join([*map(format_value, args), *keywords])})"


def format_arguments(name: str, arguments: Mapping[str, Any]) -> str:
    """A call, with one argument on each line."""
    lines = (f"  {key} = {format_value(value)}" for key, value in arguments.items())
    return "\n".join([f"{name}, with", *lines])


@contextmanager
def quote_inputs(
    format_inputs: Callable[[], str], error_hints: Mapping[str, str] | None = None
) -> Iterator[None]:
    """Start the message of a failure in this context with `format_inputs()`.

    A failure without a hint gets the first in `error_hints` whose pattern is in its message.
    """
    try:
        yield
    except Wrong as wrong:
        if wrong.kind != "not_attempted":
            for pattern, hint in (error_hints or {}).items():
                if not wrong.hint and re.search(pattern, str(wrong)):
                    wrong.hint = hint
            wrong.args = (f"{format_inputs()}\n{wrong}".lstrip("\n"),)
        raise
