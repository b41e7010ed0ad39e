"""What the platforms' exported gradebooks have in common."""

import difflib
import re
from collections.abc import Callable, Iterator

from autograder.errors import UserError
from autograder.gradebook.people import Person, split_name
from autograder.gradebook.points import (
    format_score,
    has_conflicting_grade,
    parse_points,
    scale_score,
)
from autograder.gradebook.records import GradebookSettings, Row, Worksheet, WorksheetEntry
from autograder.intake.platforms.roster import read_people
from autograder.intake.platforms.spreadsheet import Table
from autograder.models import LabInfo

NO_GRADE_PATTERN = re.compile(r"-?|n/a|needs grading.*|in progress.*", re.IGNORECASE)
AMBIGUOUS_NUMBER_PATTERN = re.compile(r"\d,\d{3}")  # one thousand, or one with three decimals


def select_grade_column(
    table: Table, titles: dict[int, str], lab: LabInfo, requested_title: str | None
) -> int:
    """The index in `titles` of `requested_title`, or else of the one that is named after `lab`."""
    expected = [requested_title] if requested_title else [lab.title, lab.name]
    expected_words = [split_name(re.sub(r"(?<=\D)(?=\d)", " ", title)) for title in expected]
    exact_indexes, prefix_indexes = [], []
    for index, title in titles.items():
        words = split_name(re.sub(r"(?<=\D)(?=\d)", " ", title))
        if words in expected_words or requested_title == table.header[index]:
            exact_indexes.append(index)
        elif len(words) > 1 and any(other[: len(words)] == words for other in expected_words):
            prefix_indexes.append(index)  # "Lab 1" for "Lab 1: one neuron"
    indexes = exact_indexes or ([] if requested_title else prefix_indexes)
    if len(indexes) == 1:
        return indexes[0]
    nearest = [table.header[index] for index in indexes] or difflib.get_close_matches(
        expected[0], titles.values(), n=5, cutoff=0
    )
    raise UserError(
        f"{table.path} has {len(indexes) or 'no'} grade columns for {expected[0]!r}. Name one "
        f"with --column. Nearest: {', '.join(map(repr, nearest)) or 'none'}."
    )


def parse_maximum(table: Table, row_index: int, text: str) -> float:
    maximum = parse_points(text)
    if maximum is None or maximum <= 0 or AMBIGUOUS_NUMBER_PATTERN.fullmatch(text.strip()):
        raise table.create_error(
            row_index, f"the maximum grade {text.strip()!r} should be a number like 100.00."
        )
    return maximum


def read_entries(
    table: Table, grade_column: int, get_identifier: Callable[[Person], str], maximum: float | None
) -> list[WorksheetEntry]:
    """An entry for each row of `table` that has an identifier."""
    entries: dict[str, WorksheetEntry] = {}
    for row_index, person in read_people(table):
        if not (identifier := get_identifier(person)):
            continue
        row = table.rows[row_index]
        if identifier in entries:
            label = f"Participant {identifier}" if person.moodle_id else identifier
            raise table.create_error(row_index, f"{label} is listed twice.")
        grade = "" if NO_GRADE_PATTERN.fullmatch(row[grade_column].strip()) else row[grade_column]
        entries[identifier] = WorksheetEntry(person, row_index, identifier, maximum, grade.strip())
    return list(entries.values())


def generate_grades(
    rows: list[Row], settings: GradebookSettings
) -> Iterator[tuple[Row, WorksheetEntry | None, str]]:
    """The scaled grade of each student who has a score and no other grade entered by hand."""
    for row in rows:
        entry = row.student.worksheet_entry
        if row.score is not None:
            scaled_score = scale_score(row.score, settings, entry)
            if not has_conflicting_grade(entry, scaled_score):
                yield row, entry, format_score(scaled_score)


def fill_columns(
    worksheet: Worksheet, columns: list[int], rows: list[Row], settings: GradebookSettings
) -> list[list[str]]:
    """`columns` and the grade column, for only the students who get a grade.

    Importing the result changes no other assignment, and erases no grade with an empty cell.
    """
    table = [[worksheet.header[index] for index in (*columns, worksheet.grade_column)]]
    for _, entry, grade in generate_grades(rows, settings):
        if entry:
            table.append([*(worksheet.rows[entry.row_index][index] for index in columns), grade])
    return table
