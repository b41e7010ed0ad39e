"""Round and format points."""

DECIMAL_COUNT = 5


def round_points(points: float) -> float:
    return round(points, DECIMAL_COUNT) + 0.0  # adding 0.0 turns -0.0 into 0.0


def format_score(points: float | None) -> str:
    return "" if points is None else f"{points:.{DECIMAL_COUNT}f}".rstrip("0").rstrip(".")
