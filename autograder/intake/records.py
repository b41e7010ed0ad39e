"""What is read from downloads, rosters and worksheets, and what a platform's export is made from.

A time with no UTC offset is in the course's `timezone`.
"""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from msgspec import Struct

from autograder.intake.files import UploadedFile
from autograder.intake.people import Person

Platform = Literal["plain", "gradescope", "canvas", "moodle", "brightspace", "blackboard"]
Role = Literal["student", "ta", "instructor", "observer"]


class Upload(Struct, frozen=True):
    """One attempt by one student or group."""

    source: str  # the path under which it was found
    platform: Platform
    people: list[Person]  # several for a Gradescope group; elsewhere one, who may name a group
    files: list[UploadedFile] = []
    submitted_at: datetime | None = None
    is_marked_late: bool = False
    sequence: int = 0  # Canvas's attachment id, which increases with time
    download_name: str = ""  # the name under which the platform accepts a feedback file
    is_isolated: bool = False  # not from a class download, so a student may have chosen its name


class RosterEntry(Struct, frozen=True):
    person: Person
    role: Role = "student"
    section: str = ""
    groups: list[str] = []  # from a group column that names no lab
    lab_groups: dict[str, str] = {}  # by lab; "" is no group

    def list_memberships(self) -> list[tuple[str, str]]:
        """A student's pairs of lab name ("" for every lab) and group name. Staff have none."""
        pairs = [*(("", group) for group in self.groups), *self.lab_groups.items()]
        return [(lab, group) for lab, group in pairs if group and self.role == "student"]

    def get_groups(self, lab_name: str) -> list[str]:
        if lab_name in self.lab_groups:
            return list(filter(None, [self.lab_groups[lab_name]]))
        return self.groups


class WorksheetEntry(Struct, frozen=True, omit_defaults=True):
    """One student's row in a gradebook that a platform exported."""

    person: Person
    identifier: str  # the value by which the platform's import finds the row
    cells: list[str] = []  # one for each column of `Worksheet.header`
    maximum: float | None = None
    grade: str = ""
    group: str = ""
    submitted_at: datetime | None = None  # of the latest attempt
    due: datetime | None = None  # the student's own, after any extension on the platform
    is_marked_late: bool = False
    is_reopened: bool = False  # a grade would go to a new attempt, which is still empty
    flags: list[str] = []


class Worksheet(Struct, frozen=True):
    """The columns of an exported gradebook that its platform's import needs."""

    platform: Platform
    header: list[str]
    grade_column: int
    entries: list[WorksheetEntry] = []


class Assignment(Struct, frozen=True):
    title: str
    max_score: float
    platform_points: float | None = None
    timezone: str = ""


class PlatformGrade(Struct, frozen=True):
    """One student's final result in one lab."""

    person: Person
    entry: WorksheetEntry | None
    score: float | None
    is_excused: bool = False
    # Values of `entry.grade` that an export may replace, as `normalize_grade` gives them.
    replaceable_grades: Collection[str] = ()
