"""Read the people in a CSV file from any of the platforms, or in a plain one."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from autograder.errors import UserError
from autograder.identifiers import normalize_identifier
from autograder.intake.files import sanitize_name
from autograder.intake.people import (
    Person,
    combine_people,
    compact_name,
    get_default_key,
)
from autograder.intake.platforms.spreadsheet import Table, normalize_column_name, read_table
from autograder.intake.records import Role, RosterEntry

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
    "group": ("group", "group name", "team", "team name"),
    "groups": ("groups",),
    "role": ("role", "roles"),
    "section": ("section", "sections", "section name"),
}  # fmt: skip
CANVAS_COLUMN_NAMES = COLUMN_NAMES | {
    "name": ("student",),
    "canvas_id": ("id",),
    "sid": ("sis user id",),
    "alias": (),
}
KEY_FIELDS = ("name", "last_name", "sid", "email", "username", "canvas_id", "alias")
ID_FIELDS = ("sid", "username", "canvas_id", "alias")
ROLE_NAMES: dict[Role, tuple[str, ...]] = {
    "student": ("", "student", "learner", "participant", "auditor", "audit"),
    "ta": (
        "ta", "teaching assistant", "assistant", "reader", "tutor", "grader", "marker", "staff",
        "non editing teacher",
    ),
    "instructor": ("instructor", "teacher", "editingteacher", "lecturer", "professor", "manager"),
    "observer": ("observer", "designer", "guest", "course builder", "course creator"),
}  # fmt: skip
# Rows that are not people: Canvas's own, and those that people add below a table.
NON_PERSON_PATTERN = re.compile(
    r"points possible|student,? test|test student|(?:grand |sub ?)?totals?\b.*|average|mean|count",
    re.IGNORECASE,
)
SCIENTIFIC_NOTATION_PATTERN = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
SPREADSHEET_ERROR_PATTERN = re.compile(r"#N/A|#[A-Z/0]+[!?]")
# An integer that was saved as a number: 1042.0, or with thousands separators.
FORMATTED_INTEGER_PATTERN = re.compile(r"(\d+|[1-9]\d{0,2}(?:[ ,.]\d{3})+)(?:[.,]0{1,2})?")
PARTICIPANT_PATTERN = re.compile(r"\D*(\d+)")
LAB_GROUP_COLUMN_PATTERN = re.compile(r"(?:group|team) (?:for )?(.+)|(.+) (?:group|team)")

type GroupMembers = dict[tuple[str, str], set[str]]  # keys, by lab ("" for all) and group name


def is_canvas_header(column_names: list[str]) -> bool:
    """Canvas names a student in one column, or in two if the export splits names."""
    has_name = "student" in column_names or {"lastname", "firstname"} <= set(column_names)
    has_canvas_column = any(name.startswith("sis ") or name == "section" for name in column_names)
    return has_name and has_canvas_column and "id" in column_names


def read_people(table: Table) -> Iterator[tuple[int, Person]]:
    """Each person of `table`, with the index of their row."""
    column_names = CANVAS_COLUMN_NAMES if is_canvas_header(table.column_names) else COLUMN_NAMES
    columns = {field: table.find_column(*names) for field, names in column_names.items()}
    for row_index, row in enumerate(table.rows):
        cells = {
            field: "" if index is None else _clean_cell(row[index])
            for field, index in columns.items()
        }
        name = cells["name"] or f"{cells['first_name']} {cells['last_name']}".strip()
        first_cell = next(filter(None, map(str.strip, row)))
        if NON_PERSON_PATTERN.fullmatch(first_cell) or (
            cells["canvas_id"] and NON_PERSON_PATTERN.fullmatch(name)
        ):
            continue
        for field in ID_FIELDS:
            if SPREADSHEET_ERROR_PATTERN.fullmatch(cells[field]):
                raise table.create_error(
                    row_index, f"the id {cells[field]!r} is a formula's error."
                )
            if SCIENTIFIC_NOTATION_PATTERN.fullmatch(cells[field]):
                raise table.create_error(
                    row_index,
                    f"a spreadsheet has rounded the id {cells[field]!r}. Download the file again, "
                    "and use it without opening it.",
                )
        participant = PARTICIPANT_PATTERN.fullmatch(cells["moodle_id"])
        person = Person(
            name=name,
            sid=cells["sid"].removeprefix("#"),  # Brightspace prefixes ids with "#"
            email=cells["email"],
            username=cells["username"].removeprefix("#"),
            canvas_id=cells["canvas_id"],
            moodle_id=participant[1] if participant else "",
            alias=cells["alias"],
        )
        if any(map(str.isalnum, get_default_key(person))):
            yield row_index, person


def _clean_cell(cell: str) -> str:
    """Undo the forms in which programs save an id: '007, ="007", 1042.0 and 1,042."""
    text = " ".join(cell.split())
    if match := re.fullmatch(r"""="(.*)"|'([\d=+@-].*)""", text):
        text = match[1] or match[2] or ""
    if match := FORMATTED_INTEGER_PATTERN.fullmatch(text):
        text = re.sub(r"\D", "", match[1])
    return sanitize_name(text)


def read_roster(paths: Sequence[Path], lab_names: Collection[str] = ()) -> list[RosterEntry]:
    """The people in all of `paths`. One who is listed twice, as in two sections, is one."""
    key_column_names = {name for field in KEY_FIELDS for name in COLUMN_NAMES[field]}
    entries: dict[str, RosterEntry] = {}
    groups_by_path: dict[Path, GroupMembers] = {}
    for path in paths:
        table = read_table(path, lambda names: not key_column_names.isdisjoint(names))
        if not table:
            raise UserError(
                f"{path} has no header row with a column named student, name, sid, email or "
                "username. Export it with the platform's language set to English, or add one."
            )
        table_entries = _read_entries(table, lab_names)
        if not table_entries:
            raise UserError(f"{path} lists no students.")
        for row_index, entry in table_entries.items():
            person, key = entry.person, get_default_key(entry.person)
            if other := entries.get(normalize_identifier(key)):
                is_same = (other.person.name, other.person.email) == (person.name, person.email)
                if key == person.name or not is_same:
                    raise table.create_error(
                        row_index, f"{key!r} is listed twice. Give each student an id of their own."
                    )
                entry = _combine_entries(other, entry)
            entries[normalize_identifier(key)] = entry
        groups_by_path[path] = _collect_group_members(table_entries.values())
    _validate_group_names(groups_by_path)
    if paths and not any(entry.role == "student" for entry in entries.values()):
        raise UserError(f"{', '.join(map(str, paths))} lists no students, only staff.")
    return list(entries.values())


def _collect_group_members(entries: Iterable[RosterEntry]) -> GroupMembers:
    members: GroupMembers = defaultdict(set)
    for entry in entries:
        for lab, group in entry.list_memberships():
            members[lab, group].add(normalize_identifier(get_default_key(entry.person)))
    return members


def _validate_group_names(groups_by_path: dict[Path, GroupMembers]) -> None:
    """Each section's file may have its own "Team 1", whose upload must not count for the other."""
    for (path, groups), (other_path, others) in itertools.combinations(groups_by_path.items(), 2):
        for lab, group in sorted(groups.keys() & others.keys()):
            if groups[lab, group].isdisjoint(others[lab, group]):
                raise UserError(
                    f"{path} and {other_path} each have a group {group!r}, with different members. "
                    "If they are two groups, rename one. Otherwise list its members in one file."
                )


def _combine_entries(first: RosterEntry, second: RosterEntry) -> RosterEntry:
    return RosterEntry(
        combine_people([first.person, second.person]),
        min(first.role, second.role, key=list(ROLE_NAMES).index),
        first.section or second.section,
        list(dict.fromkeys(first.groups + second.groups)),
        {
            lab: first.lab_groups.get(lab) or second.lab_groups.get(lab, "")
            for lab in first.lab_groups | second.lab_groups
        },
    )


def _read_entries(table: Table, lab_names: Collection[str]) -> dict[int, RosterEntry]:
    people = _remove_row_numbers(table, dict(read_people(table)))
    lab_columns = _find_lab_group_columns(table, lab_names)
    entries = {}
    for row_index, person in people.items():
        group, groups, role, section = (
            _clean_cell(table.get_cell(row_index, *COLUMN_NAMES[field]))
            for field in ("group", "groups", "role", "section")
        )
        entries[row_index] = RosterEntry(
            person,
            _parse_role(table, row_index, role),
            section,
            list(filter(None, map(str.strip, [group, *groups.split(",")]))),
            {lab: _clean_cell(table.rows[row_index][index]) for lab, index in lab_columns.items()},
        )
    return entries


def _remove_row_numbers(table: Table, people: dict[int, Person]) -> dict[int, Person]:
    """An `ID` column that counts from 0 or 1 changes when a row is inserted, so it is no id."""
    row_numbers = {table.get_cell(row_index, "id") for row_index in people}
    row_numbers = {normalize_identifier(_clean_cell(cell)) for cell in row_numbers}
    if not any(row_numbers == set(map(str, range(n, n + len(people)))) for n in (0, 1)):
        return people
    if is_canvas_header(table.column_names):
        # A plain roster may have the columns Student, ID and Section too.
        is_export = any(name.startswith("sis ") for name in table.column_names)
        field = "" if is_export else "canvas_id"
    else:
        is_sid = table.find_column(*COLUMN_NAMES["sid"]) == table.find_column("id")
        field = "sid" if is_sid else ""
    if not field:
        return people
    renumbered = {index: replace(person, **{field: ""}) for index, person in people.items()}
    for row_index, person in renumbered.items():
        if not get_default_key(person):
            raise table.create_error(
                row_index,
                "the ID column holds row numbers, and this row has no name, email or username. "
                "If they are student ids, rename the column to sid.",
            )
    return renumbered


def _parse_role(table: Table, row_index: int, text: str) -> Role:
    """With several roles, one who is a student is graded."""
    names = {normalize_column_name(part).removesuffix("enrollment") for part in text.split(",")}
    for role, role_names in ROLE_NAMES.items():
        if not names.isdisjoint(role_names):
            return role
    if any(name.endswith(" student") for name in names):
        return "student"
    raise table.create_error(
        row_index, f"unknown role {text!r}. Use one of {', '.join(ROLE_NAMES)}."
    )


def _find_lab_group_columns(table: Table, lab_names: Collection[str]) -> dict[str, int]:
    """The index of each column such as "lab1_neuron group" or "Team Lab 1", by lab."""
    columns = {}
    for index, column_name in enumerate(table.column_names):
        if not (match := LAB_GROUP_COLUMN_PATTERN.fullmatch(column_name[:200])):
            continue
        label = compact_name(match[1] or match[2])
        labs = [lab for lab in lab_names if label == compact_name(lab)] or [
            lab for lab in lab_names if label == compact_name(lab.partition("_")[0])
        ]
        if len(labs) == 1:
            columns[labs[0]] = index
        elif labs or re.match(r"lab\d", label):
            raise UserError(
                f"{table.path}: the column {table.header[index]!r} does not name exactly one lab. "
                f"Write 'group LAB', where LAB is one of {', '.join(lab_names)}."
            )
    return columns
