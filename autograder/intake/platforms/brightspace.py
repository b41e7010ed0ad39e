"""Brightspace: an assignment's download, and the gradebook's CSV."""

import re
from contextlib import suppress
from datetime import datetime

from autograder.gradebook.people import Person
from autograder.gradebook.points import parse_points
from autograder.gradebook.records import Attempt, GradebookSettings, Identity, Row, Worksheet
from autograder.intake.platforms.download import Download, Entries, Upload, strip_entry_name
from autograder.intake.platforms.spreadsheet import Table, normalize_column_name
from autograder.intake.platforms.worksheet import fill_columns, read_entries, select_grade_column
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
            user_id, name = match["id"], match["name"]
            person = Person(name, brightspace_id=user_id)
            key = f"{name}_{user_id}"
            identity = Identity(f"brightspace:{user_id}", "brightspace", key, "Brightspace", person)
            attempt = Attempt(entry_name, "brightspace", _parse_time(match))
            attempt_key = match.group("id", "date", "hour", "minute", "period")
            upload = uploads.setdefault(attempt_key, Upload([identity], attempt))
            upload.files.extend(strip_entry_name(files, match["file"] or ""))
            entry_names.add(entry_name)
    return Download(list(uploads.values()), entry_names | ({INDEX_NAME} if uploads else set()))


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
    return Worksheet("brightspace", table.header, table.rows, column, entries)


def create_gradebook(
    worksheet: Worksheet, rows: list[Row], settings: GradebookSettings
) -> list[list[str]]:
    names = map(normalize_column_name, worksheet.header)
    columns = [index for index, name in enumerate(names) if name in IDENTIFIER_COLUMN_NAMES]
    header, *body = fill_columns(worksheet, columns, rows, settings)
    return [[*header, "End-of-Line Indicator"], *([*row, "#"] for row in body)]
