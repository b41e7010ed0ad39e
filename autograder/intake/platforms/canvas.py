"""Canvas: *Download Submissions*, the gradebook's CSV, and *Re-Upload Submissions*."""

import math
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.errors import UserError
from autograder.intake.people import Person
from autograder.intake.platforms.download import Download, Entries
from autograder.intake.platforms.grades import format_grade, format_number, get_maximum
from autograder.intake.platforms.numbers import parse_points
from autograder.intake.platforms.spreadsheet import Table, normalize_column_name
from autograder.intake.platforms.worksheet import (
    create_worksheet,
    parse_maximum,
    read_entries,
    select_grade_column,
)
from autograder.intake.records import Assignment, PlatformGrade, Upload, Worksheet
from autograder.models import LabInfo

IDS_PATTERN = re.compile(
    r"(?<=_)(?=(?P<user>[1-9]\d{0,19})_"
    r"(?:(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)|(?:text|link)\.html$))"
)
ANONYMOUS_PATTERN = re.compile(
    r"(?P<late>LATE_)?anon_(?P<user>[^_]+)_"
    r"(?:(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)|(?:text|link)\.html)"
)
GROUP_WORD_PATTERN = re.compile(r"(?:team|group|grp|pair|table|section)s?$", re.IGNORECASE)
DATE_PATTERN = re.compile(r"20\d\d_(?:1[0-2]|[1-9])_[0-3]?\d(?!\d)")
RESUBMISSION_SUFFIX_PATTERN = re.compile(r"-\d+(?=\.py$)")
ASSIGNMENT_COLUMN_PATTERN = re.compile(r"(?P<title>.+) \(\d+\)")
IDENTITY_COLUMNS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]


@dataclass(frozen=True)
class _FileName:
    """One reading of `NAME[_LATE]_USERID_ATTACHMENTID_FILE`."""

    name: str
    is_late: bool
    user_id: str
    attachment_id: int  # 0 for a text entry or a link
    original_name: str


def read_download(entries: Entries) -> Download:
    file_names = _parse_file_names(
        [name for name, files in entries.items() if len(files[0].name.parts) == 1]
    )
    by_user = defaultdict(list)
    for entry_name, file_name in file_names.items():
        by_user[file_name.user_id].append((entry_name, file_name))
    attachment_ids = [item.attachment_id for item in file_names.values() if item.attachment_id]
    # Students' own names, such as `ada_1_2_final.ipynb`, fit the pattern too. Their numbers
    # repeat between students, or are too small to be ids.
    if (
        len(entries) - len(file_names) > len(by_user)
        or len(set(attachment_ids)) < len(attachment_ids)
        or any(len({item.name for _, item in items}) > 1 for items in by_user.values())
        or (len(by_user) == 1 and all(map(_has_small_ids, file_names.values())))
    ):
        return Download()
    uploads = []
    for user_id, items in by_user.items():
        # Feedback goes back under the name of the student's notebook, if there is one.
        entry_name, main = max(items, key=lambda item: item[0].lower().endswith(".ipynb"))
        files = [
            entries[name][0].with_name(RESUBMISSION_SUFFIX_PATTERN.sub("", item.original_name))
            for name, item in items
        ]
        if ANONYMOUS_PATTERN.fullmatch(entry_name):
            person = Person(alias=f"{main.name}_{user_id}")
        else:
            person = Person(main.name, canvas_id=user_id)
        uploads.append(
            Upload(
                entry_name,
                "canvas",
                [person],
                files,
                is_marked_late=any(item.is_late for _, item in items),
                sequence=max(item.attachment_id for _, item in items),
                download_name=entry_name if main.attachment_id else "",
            )
        )
    return Download(uploads, set(file_names))


def _has_small_ids(file_name: _FileName) -> bool:
    is_small = len(file_name.user_id) == 1 or 0 < file_name.attachment_id < 10
    return is_small and not file_name.is_late


def _parse_file_names(entry_names: list[str]) -> dict[str, _FileName]:
    """A group's NAME may end with numbers, and FILE may start with them, so choose a reading."""
    readings = {name: found for name in entry_names if (found := _list_readings(name))}
    certain = [found[0] for found in readings.values() if len(found) == 1]
    attachment_ids = [reading.attachment_id for reading in certain if reading.attachment_id]
    typical_id = statistics.median(attachment_ids) if attachment_ids else None
    names_by_user = {reading.user_id: reading.name for reading in certain}

    def rank_reading(reading: _FileName) -> tuple[bool, bool, bool]:
        is_unclaimed = names_by_user.get(reading.user_id, reading.name) == reading.name
        # The attachments of one assignment were uploaded within weeks, so their ids are close.
        ratio = (reading.attachment_id or 1) / typical_id if typical_id else 1
        return is_unclaimed, abs(math.log10(ratio)) < 0.5, not _has_group_number(reading)

    # An anonymous name has one reading, and an id that is not a number.
    return {
        name: max(found, key=rank_reading) if len(found) > 1 else found[0]
        for name, found in readings.items()
    }


def _has_group_number(reading: _FileName) -> bool:
    """Whether `user_id` is more likely the end of a group's name, as in `team_1_103_9003_a`."""
    if reading.is_late or not (match := re.match(r"(\d{1,20})_", reading.original_name)):
        return False
    is_increasing = int(reading.user_id) < 100 <= reading.attachment_id < int(match[1])
    return is_increasing or bool(GROUP_WORD_PATTERN.search(reading.name))


def _list_readings(entry_name: str) -> list[_FileName]:
    if match := ANONYMOUS_PATTERN.fullmatch(entry_name):
        prefixes = [("anon_LATE" if match["late"] else "anon", match)]
    else:
        matches = IDS_PATTERN.finditer(entry_name[:1000])
        prefixes = [(entry_name[: match.start() - 1], match) for match in matches]
    return [
        _FileName(
            name=prefix.removesuffix("LATE").removesuffix("_"),
            is_late=prefix.endswith("LATE"),
            user_id=match["user"],
            attachment_id=int(match["attachment"] or 0),
            original_name=match["file"] or entry_name,
        )
        for prefix, match in prefixes
        if not DATE_PATTERN.match(entry_name, match.start("user"))
        and "_assignsubmission_" not in f"{prefix}_{(match['file'] or '')[:17]}"
    ]


def read_worksheet(table: Table, lab: LabInfo, column_title: str | None) -> Worksheet:
    matches = enumerate(map(ASSIGNMENT_COLUMN_PATTERN.fullmatch, table.header))
    titles = {index: match["title"] for index, match in matches if match}
    column = select_grade_column(table, titles, lab, column_title)
    points_rows = (
        index
        for index, row in enumerate(table.rows)
        if "points possible" in map(normalize_column_name, row)
    )
    if (row_index := next(points_rows, None)) is None:
        raise UserError(
            f"{table.path} has no 'Points Possible' row, to which scores are scaled. Export it "
            "again with Canvas's language set to English."
        )
    text, maximum = table.rows[row_index][column], None
    if text.strip() and parse_points(text) != 0:
        maximum = parse_maximum(table, row_index, text)
    entries = read_entries(table, column, lambda person: person.canvas_id, maximum)
    return create_worksheet("canvas", table, column, (), entries.values())


def create_gradebook(
    worksheet: Worksheet | None, grades: list[PlatformGrade], assignment: Assignment
) -> list[list[str]]:
    """Students with no score have no row, because an empty cell erases a grade on import."""
    if worksheet:
        title = worksheet.header[worksheet.grade_column]
        grades = [grade for grade in grades if grade.entry]
    else:  # another platform's worksheet does not set Canvas's points
        title = assignment.title
        grades = [replace(grade, entry=None) for grade in grades]
    maximum = format_number(get_maximum(assignment, grades[0].entry if grades else None))
    table = [[*IDENTITY_COLUMNS, title], ["Points Possible", "", "", "", "", maximum]]
    for grade in grades:
        person = (grade.entry or grade).person
        if person.canvas_id and (text := format_grade(grade, assignment)):
            table.append([person.name, person.canvas_id, "", "", "", text])
    return table
