"""What the platforms' exported gradebooks have in common."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable

from msgspec.structs import replace

from autograder.errors import UserError
from autograder.intake.people import Person, split_name
from autograder.intake.platforms.numbers import parse_points
from autograder.intake.platforms.roster import read_people
from autograder.intake.platforms.spreadsheet import Table
from autograder.intake.records import Platform, Worksheet, WorksheetEntry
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
    table: Table,
    grade_column: int,
    get_identifier: Callable[[Person], str],
    maximum: float | None = None,
) -> dict[int, WorksheetEntry]:
    """An entry for each row of `table` that has an identifier, by the row's index."""
    entries, identifiers = {}, set()
    for row_index, person in read_people(table):
        if not (identifier := get_identifier(person)):
            continue
        if identifier in identifiers:
            label = f"Participant {identifier}" if person.moodle_id else identifier
            raise table.create_error(row_index, f"{label} is listed twice.")
        identifiers.add(identifier)
        row = table.rows[row_index]
        grade = row[grade_column].strip()
        grade = "" if NO_GRADE_PATTERN.fullmatch(grade) else grade
        entries[row_index] = WorksheetEntry(person, identifier, row, maximum, grade)
    return entries


def create_worksheet(
    platform: Platform,
    table: Table,
    grade_column: int,
    column_names: Collection[str],
    entries: Iterable[WorksheetEntry],
) -> Worksheet:
    """Keeps only `column_names` and `grade_column`, so that an import changes nothing else."""
    columns = [
        index
        for index, name in enumerate(table.column_names)
        if index == grade_column or name in column_names
    ]
    return Worksheet(
        platform,
        [table.header[index] for index in columns],
        columns.index(grade_column),
        [replace(entry, cells=[entry.cells[index] for index in columns]) for entry in entries],
    )
