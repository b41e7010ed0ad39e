"""Brightspace: an assignment's download, and the gradebook's CSV."""

import re
from contextlib import suppress
from datetime import datetime

from autograder.intake.people import Person
from autograder.intake.platforms.download import Download, Entries, strip_entry_name
from autograder.intake.platforms.grades import fill_worksheet
from autograder.intake.platforms.numbers import parse_points
from autograder.intake.platforms.spreadsheet import Table
from autograder.intake.platforms.worksheet import (
    create_worksheet,
    read_entries,
    select_grade_column,
)
from autograder.intake.records import Assignment, PlatformGrade, Upload, Worksheet
from autograder.models import LabInfo

# "10001-500001 - Ada Example - Oct 10, 2025 1022 AM": a directory, or a prefix of a file name.
ENTRY_PATTERN = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<date>[^-]*?\d{4}) "
    r"(?P<hour>\d{1,2})[_:]?(?P<minute>\d\d)(?:\s?(?P<period>[AP]M))?(?: - (?P<file>.+))?"
)
INDEX_NAME = "index.html"
GRADE_COLUMN_PATTERN = re.compile(
    r"(?P<title>.+) Points Grade(?: <.*?(?:MaxPoints:(?P<maximum>[\d.,]+).*)?>)?", re.IGNORECASE
)
IDENTIFIER_COLUMN_NAMES = ("orgdefinedid", "username")


def read_download(entries: Entries) -> Download:
    uploads: dict[tuple[str, ...], Upload] = {}
    entry_names = set()
    for entry_name, files in entries.items():
        if match := ENTRY_PATTERN.fullmatch(entry_name[:1000]):
            person = Person(match["name"], brightspace_id=match["id"])
            upload = uploads.setdefault(
                match.group("id", "date", "hour", "minute", "period"),
                Upload(entry_name, "brightspace", [person], submitted_at=_parse_time(match)),
            )
            upload.files.extend(strip_entry_name(files, match["file"] or ""))
            entry_names.add(entry_name)
    ignored_names = [INDEX_NAME] if uploads and INDEX_NAME in entries else []
    return Download(list(uploads.values()), entry_names.union(ignored_names), ignored_names)


def _parse_time(match: re.Match[str]) -> datetime | None:
    time = f"{match['hour']}:{match['minute']}{match['period'] or ''}"
    time_format = "%I:%M%p" if match["period"] else "%H:%M"
    date = re.sub(r"([A-Za-z]{3})[a-z]*\.?", r"\1", match["date"]).replace(",", "")
    for date_format in ("%b %d %Y", "%d %b %Y"):
        with suppress(ValueError):
            return datetime.strptime(f"{date} {time}", f"{date_format} {time_format}")
    return None


def is_gradebook_header(column_names: list[str]) -> bool:
    has_grade_column = any(" points grade" in name for name in column_names)
    return has_grade_column and any(name in column_names for name in IDENTIFIER_COLUMN_NAMES)


def read_worksheet(table: Table, lab: LabInfo, column_title: str | None) -> Worksheet:
    columns = enumerate(map(GRADE_COLUMN_PATTERN.fullmatch, table.header))
    matches = {index: match for index, match in columns if match}
    titles = {index: match["title"] for index, match in matches.items()}
    column = select_grade_column(table, titles, lab, column_title)
    maximum = parse_points(matches[column]["maximum"] or "")
    entries = read_entries(table, column, lambda person: person.sid or person.username, maximum)
    return create_worksheet("brightspace", table, column, IDENTIFIER_COLUMN_NAMES, entries.values())


def create_gradebook(
    worksheet: Worksheet, grades: list[PlatformGrade], assignment: Assignment
) -> list[list[str]]:
    header, *body = fill_worksheet(worksheet, grades, assignment)
    return [[*header, "End-of-Line Indicator"], *([*row, "#"] for row in body)]
