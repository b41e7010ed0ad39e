"""Read the people in a CSV file from any of the platforms, or in a plain one."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook.people import Person, combine_people, normalize_identifier
from autograder.intake.files import sanitize_name
from autograder.intake.platforms.spreadsheet import Table, read_table

COLUMN_NAMES = {
    "name": ("full name", "name", "student name"),
    "first_name": ("first name", "firstname", "given name", "forename", "first"),
    "last_name": ("last name", "lastname", "surname", "family name", "last"),
    "sid": (
        "sid", "student id", "studentid", "student number", "id number", "sis user id",
        "orgdefinedid", "org defined id", "user id", "id",
    ),
    "email": ("email", "email address", "e mail", "e mail address"),
    "username": ("username", "user name", "sis login id", "login id", "login"),
    "canvas_id": ("canvas user id", "canvas id"),
    "moodle_id": ("identifier",),
    "alias": ("student",),
    "group": ("group", "group name", "team"),
    "groups": ("groups",),
    "role": ("role",),
}  # fmt: skip
KEY_FIELDS = ("name", "last_name", "sid", "email", "username", "canvas_id", "alias")
STAFF_ROLES = {"instructor", "ta", "reader", "teacher", "tutor", "grader", "observer", "designer"}
# Rows that are not students: Canvas's own, and those that people add below a table.
NON_STUDENT_PATTERN = re.compile(
    r"points possible|student, test|test student|(?:grand |sub ?)?totals?\b.*|average|mean|count",
    re.IGNORECASE,
)
SCIENTIFIC_NOTATION_PATTERN = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
PARTICIPANT_PATTERN = re.compile(r"\D*(\d+)")


def is_canvas_header(column_names: list[str]) -> bool:
    has_canvas_column = any(name.startswith(("sis ", "section")) for name in column_names)
    return has_canvas_column and {"student", "id"} <= set(column_names)


def read_people(table: Table) -> Iterator[tuple[int, Person]]:
    """Each student of `table`, with the index of their row."""
    column_names = COLUMN_NAMES
    if is_canvas_header(table.column_names):
        canvas_columns = {"name": ("student",), "canvas_id": ("id",), "sid": ("sis user id",)}
        column_names = COLUMN_NAMES | canvas_columns | {"alias": ()}
    columns = {field: table.find_column(*names) for field, names in column_names.items()}
    for row_index, row in enumerate(table.rows):
        cells = {
            field: "" if index is None else _clean_cell(row[index])
            for field, index in columns.items()
        }
        first_cell = next(filter(None, map(str.strip, row)))
        if cells["role"].casefold() in STAFF_ROLES or NON_STUDENT_PATTERN.fullmatch(first_cell):
            continue
        for field in ("sid", "username", "canvas_id", "alias"):
            if SCIENTIFIC_NOTATION_PATTERN.fullmatch(cells[field]):
                raise table.create_error(
                    row_index,
                    f"a spreadsheet has rounded the id {cells[field]!r}. Download the file again, "
                    "and use it without opening it.",
                )
        participant = PARTICIPANT_PATTERN.fullmatch(cells["moodle_id"])
        person = Person(
            name=cells["name"] or f"{cells['first_name']} {cells['last_name']}".strip(),
            sid=cells["sid"].removeprefix("#"),  # Brightspace prefixes ids with "#"
            email=cells["email"],
            username=cells["username"].removeprefix("#"),
            canvas_id=cells["canvas_id"],
            moodle_id=participant[1] if participant else "",
            groups=list(
                filter(None, map(str.strip, [cells["group"], *cells["groups"].split(",")]))
            ),
            alias=cells["alias"],
        )
        if any(map(str.isalnum, get_roster_key(person))):
            yield row_index, person


def _clean_cell(cell: str) -> str:
    """Remove the forms in which a spreadsheet keeps a number as text: '007 and ="007"."""
    text = " ".join(cell.split())
    if match := re.fullmatch(r"""="(.*)"|'([\d=+@-].*)""", text):
        text = match[1] or match[2] or ""
    return sanitize_name(text)


def get_roster_key(person: Person) -> str:
    platform_id = person.canvas_id or person.moodle_id
    name = f"{person.name}_{platform_id}" if platform_id else person.name
    return person.alias or person.sid or person.email or person.username or name


def read_roster(paths: list[Path]) -> list[Person]:
    """The students in all of `paths`. One who is listed twice, as in two sections, is one."""
    key_column_names = {name for field in KEY_FIELDS for name in COLUMN_NAMES[field]}
    people: dict[str, Person] = {}
    for path in paths:
        table = read_table(path, lambda names: not key_column_names.isdisjoint(names))
        if not table:
            raise UserError(
                f"{path} has no header row with a column named student, name, sid, email or "
                "username. Export it with the platform's language set to English, or add one."
            )
        entries = list(read_people(table))
        if not entries:
            raise UserError(f"{path} lists no students.")
        for row_index, person in entries:
            key = get_roster_key(person)
            if other := people.get(normalize_identifier(key)):
                if key == person.name or (other.name, other.email) != (person.name, person.email):
                    raise table.create_error(
                        row_index, f"{key!r} is listed twice. Give each student an id of their own."
                    )
                groups = list(dict.fromkeys(other.groups + person.groups))
                person = replace(combine_people([other, person]), groups=groups)
            people[normalize_identifier(key)] = person
    return list(people.values())
