"""Moodle: *Download all submissions*, the grading worksheet, and the zip of feedback files."""

import re
from datetime import datetime

from msgspec.structs import replace
lazy import dateutil.parser

from autograder.gradebook.people import Person, compact_name
from autograder.gradebook.records import Attempt, GradebookSettings, Identity, Row, Worksheet
from autograder.intake.platforms.download import Download, Entries, Upload, strip_entry_name
from autograder.intake.platforms.spreadsheet import Table
from autograder.intake.platforms.worksheet import generate_grades, parse_maximum, read_entries

# The id is a participant's or a group's. Students in no group are "Default group", with no id.
ENTRY_PATTERN = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)"
)
REQUIRED_COLUMN_NAMES = {"identifier", "grade", "maximum grade"}
# A month's name, or ISO 8601. A spreadsheet's 01/02/2027 could be either of two days.
UNAMBIGUOUS_TIME_PATTERN = re.compile(r".*(?:[A-Za-z]{3}.*\d{4}|\d{4}-\d\d-\d\d).*\d:\d\d.*")


def create_identity(person: Person) -> Identity:
    """The token includes the name, because a group's id can equal a participant's."""
    key = f"{person.name}_{person.moodle_id}" if person.moodle_id else person.name
    token = f"moodle:{person.moodle_id}:{compact_name(person.name)}"
    return Identity(token, "moodle", key, "Moodle", person)


def read_download(entries: Entries) -> Download:
    uploads: dict[str, Upload] = {}
    entry_names = set()
    for entry_name, files in entries.items():
        if match := ENTRY_PATTERN.fullmatch(entry_name[:1000]):
            # Anonymous marking replaces each name with "Participant".
            is_anonymous = re.fullmatch(r"Participant[ _\d]*", match["name"])
            identity = create_identity(Person(match["name"], moodle_id=match["id"] or ""))
            if is_anonymous:
                identity = replace(identity, person=replace(identity.person, name=""))
            prefix = "_".join(filter(None, (match["name"].replace("_", " "), match["id"])))
            attempt = Attempt(entry_name, "moodle", download_name=f"{prefix}_assignsubmission_file")
            upload = uploads.setdefault(identity.token, Upload([identity], attempt))
            upload.files.extend(strip_entry_name(files, match["file"]))
            entry_names.add(entry_name)
    return Download(list(uploads.values()), entry_names)


def read_worksheet(table: Table) -> Worksheet:
    grade_column = table.column_names.index("grade")
    maximum_column = table.column_names.index("maximum grade")
    status_column = table.find_column("status")
    time_column = table.find_column("last modified submission")
    entries = []
    rows: list[list[str]] = []
    # Rows that are not participants, such as a total, are dropped: Moodle would reject them.
    for entry in read_entries(table, grade_column, lambda person: person.moodle_id, None):
        row = table.rows[entry.row_index]
        status = "" if status_column is None else row[status_column]
        entries.append(
            replace(
                entry,
                row_index=len(rows),
                maximum=parse_maximum(table, entry.row_index, row[maximum_column]),
                submitted_at=None if time_column is None else _parse_time(row[time_column]),
                is_marked_late=bool(re.search(r"\blate\b", status, re.IGNORECASE)),
            )
        )
        rows.append(row)
    return Worksheet("moodle", table.header, rows, grade_column, entries)


def _parse_time(text: str) -> datetime | None:
    """None if the time is missing or unclear. With a late policy, that row is then flagged."""
    try:
        is_clear = UNAMBIGUOUS_TIME_PATTERN.fullmatch(text[:100])
        return dateutil.parser.parse(text) if is_clear else None
    except ValueError, OverflowError:
        return None


def create_gradebook(
    worksheet: Worksheet, rows: list[Row], settings: GradebookSettings
) -> list[list[str]]:
    """The whole worksheet. A student with no score keeps the cell that Moodle exported."""
    table = [list(row) for row in worksheet.rows]
    for _, entry, grade in generate_grades(rows, settings):
        if entry:
            table[entry.row_index][worksheet.grade_column] = grade
    return [worksheet.header, *table]
