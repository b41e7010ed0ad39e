"""Read a number as a platform, a spreadsheet or a person writes it."""

import re

NUMBER_PATTERN = re.compile(r"-?(?:\d+(?:[.,]\d*)?|[.,]\d+)")


def parse_points(text: str) -> float | None:
    """A number with a decimal point or a decimal comma, or None for any other `text`."""
    text = text.strip()
    return float(text.replace(",", ".")) if NUMBER_PATTERN.fullmatch(text) else None
