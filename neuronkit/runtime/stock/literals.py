"""Send a value to the judge with its exact types, so that it compares as it would in the runner."""

import json
from typing import Any

import numpy as np

MAX_ITEM_COUNT = 5000
MAX_TEXT_LENGTH = 100_000
MAX_PADDED_LENGTH = 1_000_000  # NumPy would pad every item to the longest string
SCALAR_TYPES = frozenset({type(None), bool, int, float, str})
CONTAINER_TYPES: dict[str, Any] = {
    kind.__name__: kind for kind in (list, tuple, set, frozenset, dict)
}
DTYPE_NAMES = frozenset(np.dtype(code).name for code in "?bhiqBHIQefd")


def encode_literal(value: object) -> str | None:
    """None unless `value` is small, and made only of built-in types and NumPy's numbers."""
    item_count = max_length = 0

    def encode(item: Any) -> Any:
        nonlocal item_count, max_length
        kind = type(item)
        is_numpy = kind is np.ndarray or (issubclass(kind, np.generic) and kind is item.dtype.type)
        item_count += item.size if is_numpy else 1
        max_length = max(max_length, len(item) if kind is str else 0)
        if item_count > MAX_ITEM_COUNT or item_count * max_length > MAX_PADDED_LENGTH:
            raise ValueError(f"{item_count} items of up to {max_length} characters")
        if kind in SCALAR_TYPES and item == item:  # `np.nan in items` depends on identity
            return item
        if CONTAINER_TYPES.get(kind.__name__) is kind:
            return [kind.__name__, list(map(encode, item.items() if kind is dict else item))]
        if is_numpy and item.size and item.dtype.name in DTYPE_NAMES:
            return [item.dtype.name, item.tolist()]
        raise ValueError(f"{kind} has no literal")

    try:
        text = json.dumps(encode(value))
    except (ValueError, RecursionError):
        return None
    return text if len(text) <= MAX_TEXT_LENGTH else None


def decode_literal(text: str) -> Any:
    """The inverse of `encode_literal`. `text` is untrusted: an exception means a forgery."""

    def decode(item: Any) -> Any:
        if type(item) in SCALAR_TYPES:
            return item
        name, content = item
        if name in DTYPE_NAMES:
            return np.array(content, name)[()]
        return CONTAINER_TYPES[name](map(decode, content))

    if len(text) > MAX_TEXT_LENGTH or encode_literal(value := decode(json.loads(text))) is None:
        raise ValueError(f"a literal of {len(text)} characters is out of bounds")
    return value
