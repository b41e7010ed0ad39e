"""Plain data: the only thing that a test ever receives from a student's code."""

import datetime
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from neuronkit.runtime.tables import TABLE_KEY, Table, convert_pandas_table, is_pandas_table

MAX_DEPTH = 16
MAX_ITEM_COUNT = 100_000
NUMERIC_KINDS = "biuf"


class NotAttemptedError(Exception):
    """The answer is missing, or still holds the handout's `...`."""


class SerializationError(Exception):
    """The value is not made of numbers, text, lists, dicts and arrays, or is too large."""


def serialize_value(value: Any) -> Any:
    """Copy `value` into None, bool, int, float, str, list, dict, numeric arrays and `Table`s."""
    return _Serializer().convert(value, 0)


class _Serializer:
    item_count = 0

    def convert(self, value: Any, depth: int) -> Any:
        self.item_count += 1
        if depth > MAX_DEPTH or self.item_count > MAX_ITEM_COUNT:
            raise SerializationError(
                f"the result has over {MAX_ITEM_COUNT:,} items or {MAX_DEPTH} levels of nesting"
            )
        kind = type(value)
        if value is None or kind is bool or kind is float:
            return value
        if kind is dict:  # common, and `isinstance` is slow for an abstract class
            return self._convert_mapping(value, depth)
        if kind is np.ndarray:
            return self._convert_array(value, depth)
        return self._convert_other(value, depth)

    def _convert_other(self, value: Any, depth: int) -> Any:
        if isinstance(value, str):
            return value.encode(errors="replace").decode()
        if isinstance(value, int):
            return int(value) if value.bit_length() < 64 else float(value)
        if isinstance(value, float):
            return float(value)
        if value is ...:
            raise NotAttemptedError("there is still a `...` to replace")
        if is_pandas_table(value):
            value = convert_pandas_table(value)
        if isinstance(value, Table):
            return self._convert_mapping(value, depth)
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat().removesuffix("T00:00:00")
        if isinstance(value, datetime.timedelta):
            return value.total_seconds()
        if hasattr(value, "detach"):
            tensor = value.detach().cpu()
            value = (tensor.float() if str(tensor.dtype) == "torch.bfloat16" else tensor).numpy()
        if hasattr(value, "__array__"):
            return self._convert_array(np.asarray(value), depth)
        if isinstance(value, Mapping):
            return self._convert_mapping(value, depth)
        if isinstance(value, Iterable) and not isinstance(value, bytes):
            items = [self.convert(item, depth + 1) for item in value]
            return sorted(items, key=repr) if isinstance(value, Set) else items
        if hasattr(value, "__float__") and not isinstance(value, complex):
            return float(value)
        raise SerializationError(
            f"found a {type(value).__name__} where numbers or text were expected"
        )

    def _convert_mapping(self, mapping: Mapping[Any, Any], depth: int) -> dict[str, Any]:
        entries = {
            str(key).encode(errors="replace").decode(): self.convert(item, depth + 1)
            for key, item in mapping.items()
        }
        return table if TABLE_KEY in entries and (table := Table(entries)).is_valid else entries

    def _convert_array(self, array: np.ndarray, depth: int) -> Any:
        kind = array.dtype.kind
        if kind in "mM":  # with nanoseconds, `tolist` gives integers
            array = array.astype(f"{kind}8[us]")
        if kind not in NUMERIC_KINDS:
            return self.convert(array.tolist(), depth + 1)
        copy = array.astype(np.float64 if kind == "f" else array.dtype)
        return copy if copy.ndim else self.convert(copy.item(), depth)
