"""Round, scale, parse and format points."""

from autograder.gradebook.records import GradebookSettings, WorksheetEntry
from autograder.intake.platforms.numbers import parse_points as parse_points

DECIMAL_COUNT = 5
PLATFORM_DECIMAL_COUNT = 2


def round_points(points: float) -> float:
    return round(points, DECIMAL_COUNT) + 0.0  # adding 0.0 turns -0.0 into 0.0


def format_score(points: float | None) -> str:
    return "" if points is None else f"{points:.{DECIMAL_COUNT}f}".rstrip("0").rstrip(".")


def get_platform_maximum(settings: GradebookSettings, entry: WorksheetEntry | None) -> float:
    """The assignment's points: the worksheet's, else `platform_points`, else the lab's own."""
    worksheet_maximum = entry.maximum if entry else None
    return worksheet_maximum or settings.policy.platform_points or settings.lab.max_score


def scale_score(score: float, settings: GradebookSettings, entry: WorksheetEntry | None) -> float:
    fraction = score / (settings.lab.max_score or 1)
    return round(fraction * get_platform_maximum(settings, entry), PLATFORM_DECIMAL_COUNT)


def has_conflicting_grade(entry: WorksheetEntry | None, scaled_score: float) -> bool:
    """Whether a person entered a grade on the platform that differs from `scaled_score`."""
    return bool(entry and entry.grade and parse_points(entry.grade) != scaled_score)
