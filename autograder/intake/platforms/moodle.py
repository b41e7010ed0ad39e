"""Moodle: *Download all submissions*, the grading worksheet, and the zip of feedback files."""

import re
from collections import defaultdict
from datetime import datetime

from msgspec.structs import replace
lazy import dateutil.parser

from autograder.errors import UserError
from autograder.intake.people import Person, compact_name, normalize_group_name, split_name
from autograder.intake.platforms.download import Download, Entries, strip_entry_name
from autograder.intake.platforms.grades import fill_worksheet, format_grade, normalize_grade
from autograder.intake.platforms.spreadsheet import Table, normalize_column_name
from autograder.intake.platforms.worksheet import create_worksheet, parse_maximum, read_entries
from autograder.intake.records import Assignment, PlatformGrade, Upload, Worksheet, WorksheetEntry

# The id is a participant's or a group's. Students in no group are "Default group", with no id.
ENTRY_PATTERN = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)"
)
ANONYMOUS_NAME_PATTERN = re.compile(r"Participant[ _\d]*")
DEFAULT_GROUP_NAME = "Default group"
GRADE_TIME_COLUMN_NAME = "last modified grade"
# An import also reads `Feedback comments`, and would replace those, so that column is left out.
IMPORT_COLUMN_NAMES = ("identifier", "full name", "maximum grade", GRADE_TIME_COLUMN_NAME)
# A month's name, or ISO 8601. A spreadsheet's 01/02/2027 could be either of two days.
UNAMBIGUOUS_TIME_PATTERN = re.compile(r".*(?:[A-Za-z]{3}.*\d{4}|\d{4}-\d\d-\d\d).*\d:\d\d.*")
EXTENSION_PATTERN = re.compile(r"Extension granted until: *(.*?)(?: +- |[ -]*$)", re.IGNORECASE)
IMPORT_INSTRUCTIONS = (
    "Moodle skips a grade that changed after its worksheet was downloaded. Before each import, "
    "download the worksheet again and give it to `neuronlab grade LAB --worksheet FILE`. Upload "
    "moodle.csv with 'Allow updating records that have been modified more recently' off, and only "
    "then the feedback zip."
)


def read_download(entries: Entries) -> Download:
    uploads: dict[tuple[str, str], Upload] = {}
    entry_names = set()
    for entry_name, files in entries.items():
        if match := ENTRY_PATTERN.fullmatch(entry_name[:1000]):
            name, moodle_id = match["name"], match["id"] or ""
            is_anonymous = moodle_id and ANONYMOUS_NAME_PATTERN.fullmatch(name)
            person = Person("" if is_anonymous else name, moodle_id=moodle_id)
            # Moodle ignores a feedback file whose name has no id, or has "_" before the id.
            download_name = f"{name.replace('_', ' ')}_{moodle_id}_assignsubmission_file"
            upload = uploads.setdefault(
                (compact_name(name), moodle_id),
                Upload(entry_name, "moodle", [person], download_name=moodle_id and download_name),
            )
            upload.files.extend(strip_entry_name(files, match["file"]))
            entry_names.add(entry_name)
    return Download(list(uploads.values()), entry_names)


def is_gradebook_header(column_names: list[str]) -> bool:
    other_names = {"maximum grade", "scale", "last modified submission"}
    return "identifier" in column_names and not other_names.isdisjoint(column_names)


def read_worksheet(table: Table) -> Worksheet:
    grade_column, maximum_column = table.find_column("grade"), table.find_column("maximum grade")
    if grade_column is None or maximum_column is None:
        cause = "by a scale" if "scale" in table.column_names else "with no points"
        raise UserError(
            f"{table.path} has no 'Maximum grade' column, so the assignment is graded {cause}. In "
            "its Moodle settings, set Grade > Type to Point, then download the worksheet again."
        )
    entries = {
        row_index: _add_submission_state(
            replace(entry, maximum=parse_maximum(table, row_index, entry.cells[maximum_column])),
            table,
            row_index,
        )
        for row_index, entry in read_entries(table, grade_column, lambda p: p.moodle_id).items()
    }
    return create_worksheet("moodle", table, grade_column, IMPORT_COLUMN_NAMES, entries.values())


def _add_submission_state(entry: WorksheetEntry, table: Table, row_index: int) -> WorksheetEntry:
    def get_cell(column_name: str) -> str:
        return table.get_cell(row_index, column_name)

    status, flags = get_cell("status"), []
    is_reopened = status.casefold().startswith("reopened")
    if is_reopened:
        flags.append("Moodle has reopened this submission, so its score is not in moodle.csv.")
    if status.casefold().startswith("draft"):
        flags.append("Moodle has this as a draft, which was not submitted.")
    if get_cell("group").casefold() == DEFAULT_GROUP_NAME.casefold():
        flags.append(
            f"In Moodle's {DEFAULT_GROUP_NAME}, where all students without a group share one "
            "upload and get no feedback file. Check whose work it is."
        )
    if get_cell("grade can be changed").casefold() == "no":
        flags.append("The grade is locked or overridden in Moodle's gradebook: an import skips it.")
    extension = EXTENSION_PATTERN.search(status[:1000])
    due_text = extension[1] if extension else get_cell("due date")
    if not (due := _parse_time(due_text)) and due_text.strip("-"):
        flags.append(f"Moodle's due date {due_text!r} is not readable, and is not applied.")
    return replace(
        entry,
        group=get_cell("group"),
        # A reopened submission has the time at which it was reopened.
        submitted_at=None if is_reopened else _parse_time(get_cell("last modified submission")),
        due=due,
        is_marked_late=not is_reopened and "late" in split_name(status),
        is_reopened=is_reopened,
        flags=flags,
    )


def _parse_time(text: str) -> datetime | None:
    """None if the time is missing or ambiguous."""
    try:
        is_unambiguous = UNAMBIGUOUS_TIME_PATTERN.fullmatch(text[:100])
        return dateutil.parser.parse(text) if is_unambiguous else None
    except ValueError, OverflowError:
        return None


class ParticipantIndex:
    """Finds the rows of a worksheet that an upload of the same assignment is from."""

    def __init__(self, worksheet: Worksheet) -> None:
        self._participants = {entry.identifier: entry for entry in worksheet.entries}
        groups = defaultdict(list)
        for entry in worksheet.entries:
            if entry.group:
                groups[entry.group].append(entry)
        self._groups: dict[str, list[list[WorksheetEntry]]] = defaultdict(list)
        for group, members in groups.items():
            # Before version 4.1, Moodle names a team's directory GROUP-MEMBER.
            names = {group, *(group + member.person.name for member in members)}
            for name in set(map(normalize_group_name, names)):
                self._groups[name].append(members)

    def find_entries(self, person: Person) -> list[WorksheetEntry]:
        """The participant, or every member of the group. Empty unless exactly one matches."""
        if groups := self._groups.get(normalize_group_name(person.name)):
            return groups[0] if len(groups) == 1 else []
        # Each assignment numbers its participants, and groups have numbers of their own, so an
        # equal number proves nothing without an equal name.
        entry = self._participants.get(person.moodle_id)
        if entry and not entry.group and _have_equal_names(person, entry.person):
            return [entry]
        return []


def _have_equal_names(first: Person, second: Person) -> bool:
    """Anonymous marking omits the name, and a site may add names in only one of the two files."""
    left, right = (set(map(compact_name, p.name.split())) - {""} for p in (first, second))
    return left <= right or right <= left or compact_name(first.name) == compact_name(second.name)


def create_gradebook(
    worksheet: Worksheet, grades: list[PlatformGrade], assignment: Assignment
) -> list[list[str]]:
    """Only the rows whose grade differs from the worksheet's, so that a forced import is safe."""
    changed_grades = [
        grade
        for grade in grades
        if grade.entry and format_grade(grade, assignment) != normalize_grade(grade.entry.grade)
    ]
    header, *rows = fill_worksheet(worksheet, changed_grades, assignment)
    for column, title in enumerate(header):
        if normalize_column_name(title) == GRADE_TIME_COLUMN_NAME:
            # Moodle writes this time in the teacher's zone, and reads it in the server's.
            for row in rows:
                if (time := _parse_time(row[column])) and not time.tzinfo:
                    row[column] = f"{row[column]} {assignment.timezone}".strip()
    return [header, *rows]
