"""Convert between the records of `autograder.intake` and those that the gradebook stores."""

from pathlib import PurePosixPath

from msgspec import structs

from autograder.gradebook.people import Person
from autograder.gradebook.records import (
    Attempt,
    GradebookSettings,
    Identity,
    Row,
    Worksheet,
    WorksheetEntry,
)
from autograder.intake import people, records
from autograder.intake.platforms import dispatch


def _convert_person(person: people.Person, groups: list[str] | None = None) -> Person:
    return Person(**structs.asdict(person) | {"groups": groups or []})


def create_identity(
    platform: records.Platform, person: people.Person, source: str = ""
) -> Identity:
    path, key, person = (
        PurePosixPath(source),
        people.get_default_key(person),
        _convert_person(person),
    )
    if platform == "plain":
        label = f"{path.parent.name}/{path.name}"
        return Identity(f"path:{path}", platform, key, label, person, str(path.parent))
    token = {
        "canvas": person.canvas_id or key,
        "moodle": f"{person.moodle_id}:{people.compact_name(person.name)}",
        "brightspace": person.brightspace_id,
        "gradescope": person.email.casefold() or key,
    }.get(platform, key)
    label = path.name if platform == "gradescope" else platform.capitalize()
    return Identity(f"{platform}:{token}", platform, key, label, person)


def list_identities(upload: records.Upload) -> list[Identity]:
    return [create_identity(upload.platform, person, upload.source) for person in upload.people]


def create_attempt(upload: records.Upload) -> Attempt:
    fields = structs.asdict(upload)
    del fields["people"], fields["files"]
    group = list(map(_convert_person, upload.people)) if len(upload.people) > 1 else []
    return Attempt(**fields, group=group)


def convert_roster(entries: list[records.RosterEntry], lab_name: str) -> dict[str, Person]:
    return {
        people.get_default_key(entry.person): _convert_person(
            entry.person, entry.get_groups(lab_name)
        )
        for entry in entries
        if entry.role == "student"
    }


def convert_worksheet(worksheet: records.Worksheet) -> Worksheet:
    entries = [
        WorksheetEntry(
            _convert_person(entry.person, [entry.group] if entry.group else []),
            index,
            entry.identifier,
            entry.maximum,
            entry.grade,
            entry.submitted_at,
            entry.is_marked_late,
        )
        for index, entry in enumerate(worksheet.entries)
    ]
    rows = [entry.cells for entry in worksheet.entries]
    return Worksheet(worksheet.platform, worksheet.header, rows, worksheet.grade_column, entries)


def convert_rows(
    worksheet: Worksheet | None, rows: list[Row], settings: GradebookSettings
) -> tuple[list[records.PlatformGrade], records.Assignment]:
    grades = []
    for row in rows:
        entry = None
        if stored := row.student.worksheet_entry:
            cells = worksheet.rows[stored.row_index] if worksheet and worksheet.rows else []
            entry = records.WorksheetEntry(
                stored.person, stored.identifier, cells, stored.maximum, stored.grade
            )
        grades.append(
            records.PlatformGrade(row.student.person, entry, row.score, row.status == "excused")
        )
    lab, policy = settings.lab, settings.policy
    return grades, records.Assignment(
        lab.title, lab.max_score, policy.platform_points, policy.timezone
    )


def create_gradebooks(
    worksheet: Worksheet | None, rows: list[Row], settings: GradebookSettings
) -> dict[str, list[list[str]]]:
    layout = worksheet and records.Worksheet(
        worksheet.platform, worksheet.header, worksheet.grade_column
    )
    return dispatch.create_gradebooks(layout, *convert_rows(worksheet, rows, settings))
