"""Format values for failure messages."""

from typing import Any

import numpy as np

MAX_FORMATTED_ELEMENTS = 60  # numbers in a message


def format_value(value: Any) -> str:
    """A value as a student would type it, cut to a few lines."""
    if isinstance(value, np.ndarray):
        if value.size > MAX_FORMATTED_ELEMENTS:
            return f"an array of shape {value.shape}"
        return format_value(value.tolist())
    if isinstance(value, list | tuple):
        inside = ", ".join(map(format_value, value[:MAX_FORMATTED_ELEMENTS]))[:600]
        return f"[{inside}]" if isinstance(value, list) else f"({inside})"
    if isinstance(value, float):
        return f"{value:.6g}"
    return str(getattr(value, "__name__", None) or repr(value))[:200]
