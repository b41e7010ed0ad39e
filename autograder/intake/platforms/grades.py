"""Decide the grade that an export gives one student, or why it gives none."""

from collections.abc import Iterable

from autograder.intake.platforms.numbers import parse_points
from autograder.intake.records import Assignment, PlatformGrade, Worksheet, WorksheetEntry

DECIMAL_COUNT = 2
EXCUSED_GRADE = "EX"


def format_number(number: float) -> str:
    return f"{round(number, DECIMAL_COUNT) + 0.0:.{DECIMAL_COUNT}f}".rstrip("0").rstrip(".")


def normalize_grade(text: str) -> str:
    """Equal for all spellings of a grade: "16,20" gives "16.2"."""
    number = parse_points(text)
    return text.strip().upper() if number is None else format_number(number)


def get_maximum(assignment: Assignment, entry: WorksheetEntry | None) -> float:
    """The worksheet's maximum grade, else `platform_points`, else the lab's own points."""
    return (entry and entry.maximum) or assignment.platform_points or assignment.max_score


def _scale_score(grade: PlatformGrade, assignment: Assignment) -> str:
    if grade.score is None:
        return ""
    return format_number(
        grade.score / (assignment.max_score or 1) * get_maximum(assignment, grade.entry)
    )


def _decide_grade(grade: PlatformGrade, assignment: Assignment) -> tuple[str, str]:
    """The grade to import, and a flag if that is not the student's scaled score."""
    entry, flag = grade.entry, ""
    if grade.is_excused:
        return EXCUSED_GRADE if (entry or grade).person.canvas_id else "", flag
    if not (text := _scale_score(grade, assignment)) or not entry:
        return text, flag
    if entry.is_reopened:
        return "", flag  # `entry.flags` gives the reason
    maximum = get_maximum(assignment, entry)
    if entry.person.moodle_id and float(text) > maximum:
        flag = f"Moodle accepts no grade above {maximum:g}, so {text} is exported as {maximum:g}."
        text = format_number(maximum)
    if normalize_grade(entry.grade) not in ("", text, *grade.replaceable_grades):
        return "", (
            f"The worksheet has the grade {entry.grade}, entered by hand or by the platform, which "
            f"is kept instead of {text}. Override the score, or grade with --replace-grades."
        )
    return text, flag


def format_grade(grade: PlatformGrade, assignment: Assignment) -> str:
    """The student's grade cell, or "" if an import must leave their grade unchanged."""
    return _decide_grade(grade, assignment)[0]


def describe_omission(grade: PlatformGrade, assignment: Assignment) -> str:
    """Why the export does not hold the student's score, or "" if it does or they have none."""
    return _decide_grade(grade, assignment)[1]


def list_written_grades(
    grades: Iterable[PlatformGrade], assignment: Assignment
) -> list[tuple[str, str]]:
    """The identifier and grade of each student that an export grades."""
    written_grades = (
        (
            grade.entry.identifier if grade.entry else grade.person.canvas_id,
            format_grade(grade, assignment),
        )
        for grade in grades
    )
    return list(filter(all, written_grades))


def fill_worksheet(
    worksheet: Worksheet, grades: Iterable[PlatformGrade], assignment: Assignment
) -> list[list[str]]:
    """The header, and a row for each student who gets a grade. An empty cell could erase one."""
    table = [list(worksheet.header)]
    for grade in grades:
        if grade.entry and (text := format_grade(grade, assignment)):
            table.append(list(grade.entry.cells))
            table[-1][worksheet.grade_column] = text
    return table
