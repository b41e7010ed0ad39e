"""One lab as format 2 stored it. Format 1 is read into the same records.

The field names are those of the stored JSON, so they never change.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from autograder.intake import people, records
from autograder.models import LabInfo, Result, Submission


class Policy(Struct, frozen=True):
    due: datetime | None = None
    percent_per_day: float | None = None
    grace_minutes: float = 0
    timezone: str = ""
    weight: float = 1
    platform_points: float | None = None


class Settings(Struct, frozen=True):
    lab: LabInfo
    build: str = ""
    policy: Policy = Policy()
    course_root: str = ""


class Identity(Struct, frozen=True):
    """One source's name for a person or a group. Several identities can be one student."""

    id: int
    token: str  # "path:PATH" for a plain upload
    origin: str  # a platform, "roster", "worksheet" or "instructor"
    key: str
    name: str = ""
    label: str = ""
    person: people.Person = people.Person()
    is_listed: bool = True
    other_tokens: list[str] = []


class Attempt(Struct, frozen=True):
    """Each member of a Gradescope group has a copy."""

    id: int
    identity_id: int
    source: str
    added_at: datetime
    platform: str = "plain"
    submitted_at: datetime | None = None
    is_marked_late: bool = False
    sequence: int = 0
    download_name: str = ""
    is_isolated: bool = False
    group: list[people.Person] = []
    fingerprint: str = ""
    submission_digest: str = ""
    rejection: Result | None = None
    extracted_names: list[str] = []


class Action(Struct, frozen=True):
    type: str  # override, comment, extension, excusal, attempt_choice, merge or score_edit
    question: str | None = None
    points: float | None = None
    text: str = ""
    due: datetime | None = None
    attempt_id: int | None = None
    target_id: int | None = None  # an identity's


class Decision(Struct, frozen=True):
    id: int
    identity_id: int
    action: Action
    reason: str
    author: str
    created_at: datetime
    tag: str = ""  # "marking", "rule:ID" or ""
    attempt_id: int | None = None  # the one that counted; for a choice, the newest one
    max_points: float | None = None
    undone_at: datetime | None = None
    undone_by: str = ""


class WorksheetEntry(Struct, frozen=True):
    person: people.Person
    identifier: str


class Student(Struct, frozen=True):
    id: int  # of the identity that gives the key
    key: str
    person: people.Person
    identity_ids: list[int]  # the student's own, then those of their groups
    former_keys: list[str] = []
    worksheet_entry: WorksheetEntry | None = None


class Row(Struct, frozen=True):
    student: Student
    score: float | None = None
    late_percent: float = 0
    question_scores: dict[str, float] = {}
    attempt: Attempt | None = None


class ScoreRecord(Struct, frozen=True):
    recorded_at: datetime
    cause: str
    status: str
    score: float | None
    question_scores: dict[str, float]


class HistoryEntry(Struct, frozen=True):
    identity_id: int
    record: ScoreRecord


class RubricItem(Struct, frozen=True):
    id: int
    text: str
    points: float


class Rubric(Struct, frozen=True):
    base_points: float = 0
    items: list[RubricItem] = []
    author: str = ""
    version: int = 0


class Mark(Struct, frozen=True):
    item_ids: list[int]
    adjustment: float
    comment: str


class GroupRule(Struct, frozen=True):
    id: int
    question: str
    behaviour: str
    code_digest: str | None
    comment: str
    points: float | None
    author: str
    is_removed: bool = False


class ExportState(Struct, frozen=True):
    file_digests: dict[str, list[str]] = {}
    scores: list[dict[str, dict[str, float | None]]] = []
    platform_grades: dict[str, list[float]] = {}
    page_digests: dict[str, str] = {}
    last_decision_id: int = 0


@dataclass(frozen=True)
class Lab:
    directory: Path
    digest: str  # of the stored data; it shows whether an interrupted migration has imported it
    settings: Settings
    identities: dict[int, Identity]
    attempts: list[Attempt]
    rows: list[Row]
    export_state: ExportState
    # By submission digest. These are large, so they are read when they are needed.
    read_results: Callable[[], Iterable[tuple[str, Result]]]
    read_submissions: Callable[[], Iterable[tuple[str, bytes]]] = tuple
    worksheet: records.Worksheet | None = None
    groups: dict[int, list[str]] = field(default_factory=dict)  # by the roster's identity id
    decisions: list[Decision] = field(default_factory=list)
    history: list[HistoryEntry] = field(default_factory=list)
    rubrics: dict[str, Rubric] = field(default_factory=dict)  # by question
    marks: dict[str, dict[int, Mark]] = field(default_factory=dict)  # by question and identity id
    rules: list[GroupRule] = field(default_factory=list)
    solution: Submission | None = None

    @property
    def name(self) -> str:
        return self.settings.lab.name

    @property
    def has_roster(self) -> bool:
        return any(identity.origin == "roster" for identity in self.identities.values())
