"""The frozen records that the gradebook returns. `schema.py` explains the fields they share."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from autograder.course.config import TermPolicy
from autograder.gradebook.points import round_points
from autograder.gradebook.schema import DecisionKind, StudentStatus
from autograder.intake.people import Person
from autograder.intake.records import Assignment, Platform, WorksheetEntry
from autograder.models import LabInfo, Result, Status, Submission, sum_points

REGRADE_CAUSE = "regrade"
ROSTER_STATUSES = ("enrolled", "dropped")
MARK_KINDS = ("mark", "rubric_mark")
POINTS_KINDS = ("override", *MARK_KINDS)
OWNERSHIP_KINDS = ("merge", "assignment")

RowStatus = Status | Literal["missing", "excused", "incomplete", "pending", "dropped"]
FlagKind = Literal[
    "no_score",  # the upload was rejected, or the grader failed
    "result",  # a note or a staff-only flag of the automatic result
    "identity",  # `related_key` may be the same person
    "student_id",  # the id typed in the notebook is shared, or is not the platform's
    "attempt",  # another attempt may be the one that should count
    "late",  # lateness cannot be computed, or the time is outside the lab's dates
    "decision",  # the answer or the points changed under a decision
    "rename",  # a decision is about a question that the lab no longer has
    "export",  # the score is not in the platform's gradebook file
]


class Policy(Struct, frozen=True):
    """The settings from `course.toml` that apply to one lab after automatic grading."""

    timezone: str = ""
    counted_attempt: str = "latest"
    percent_per_day: float = 0
    grace_minutes: float = 0
    slip_days: int = 0
    opens: datetime | None = None
    due: datetime | None = None
    closes: datetime | None = None
    weight: float = 1
    platform_points: float | None = None
    extra_credit: list[str] = []


class GradebookSettings(Struct, frozen=True):
    """One lab, as of the last completed grading run."""

    lab_id: int
    lab: LabInfo
    policy: Policy
    question_ids: dict[str, int]
    term: TermPolicy
    course_root: str = ""  # empty for the packaged course

    @property
    def max_score(self) -> float:
        """Unlike `lab.max_score`, this leaves out extra credit."""
        points = (p for name, p in self.lab.points.items() if name not in self.policy.extra_credit)
        return sum_points(points)

    @property
    def depends_on_other_labs(self) -> bool:
        """Whether a student's row can change with their rows in other labs."""
        return bool(self.policy.slip_days or self.term.drop_lowest or self.term.letters)

    @property
    def assignment(self) -> Assignment:
        policy = self.policy
        return Assignment(self.lab.title, self.max_score, policy.platform_points, policy.timezone)

    def get_max_points(self, question: str | None) -> float:
        return round_points(self.lab.points[question]) if question else self.max_score


class Student(Struct, frozen=True, omit_defaults=True):
    """A student, combined with those who were merged into them."""

    id: int
    key: str
    person: Person
    status: StudentStatus = "enrolled"
    role: str = "student"
    section: str = ""
    conflict: str = ""
    merged_ids: list[int] = []

    @property
    def member_ids(self) -> list[int]:
        return [self.id, *self.merged_ids]

    @property
    def is_in_term(self) -> bool:
        return self.role == "student" and self.status in ("enrolled", "unlisted")

    @property
    def is_exported(self) -> bool:
        """Whether a platform's file may hold their grade, under the platform's own id for them."""
        return self.role == "student" and self.status != "dropped" and not self.conflict


class Attempt(Struct, frozen=True, omit_defaults=True):
    id: int
    source: str
    fingerprint: str
    added_at: datetime
    platform: Platform = "plain"
    uploaders: list[Person] = []
    submitted_at: datetime | None = None
    is_marked_late: bool = False
    sequence: int = 0
    download_name: str = ""
    is_isolated: bool = False
    is_source_missing: bool = False
    content_digest: str = ""
    submission_digest: str | None = None
    extracted_questions: dict[str, int] = {}
    extracted_files: list[str] = []
    owner_count: int = 1


class Decision(Struct, frozen=True, omit_defaults=True):
    id: int
    number: int
    kind: DecisionKind
    author: str
    created_at: datetime
    reason: str = ""
    student_id: int | None = None
    attempt_id: int | None = None
    question_id: int | None = None
    question: str | None = None  # its last name, if the lab no longer has it
    rule_id: int | None = None
    rule_code_digest: str | None = None
    points: float | None = None  # of a rubric mark: under the current rubric
    due: datetime | None = None
    text: str = ""
    max_points: float | None = None
    baseline_points: float | None = None
    newest_attempt_id: int | None = None
    kept_scores: dict[str, float] = {}
    undone_at: datetime | None = None
    undone_by: str = ""


class RubricItem(Struct, frozen=True):
    id: int  # 0 for a new item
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
    author: str


class ExportState(Struct, frozen=True):
    """What was last written to a grades directory.

    While a file is being replaced, its list holds both versions, so that a crash at that moment
    does not make it look edited.
    """

    file_digests: dict[str, list[str]] = {}
    scores: list[dict[str, dict[str, float | None]]] = []  # by key, then question; "" is the total
    page_digests: dict[str, str] = {}  # by the student's directory name
    last_decision_number: int = 0


class Flag(Struct, frozen=True, omit_defaults=True):
    """Something that an instructor should check. A flag never changes a score."""

    kind: FlagKind
    text: str
    related_key: str = ""


class Mistake(Struct, frozen=True, array_like=True):
    question: str
    name: str  # empty for a hint that does not come from the catalogue
    hint: str


class ResultSummary(Struct, frozen=True, omit_defaults=True):
    """The part of a `Result` that scoring and class-wide pages need."""

    status: Status
    digest: str  # of the whole result
    question_scores: dict[str, float] = {}
    mistakes: list[Mistake] = []
    typed_id: str = ""
    flags: list[Flag] = []


class Row(Struct, frozen=True, omit_defaults=True):
    """One student's grade in one lab: `score = automatic_score + adjustment - late_penalty`."""

    student: Student
    status: RowStatus
    score: float | None = None  # set exactly when `status` is "graded"
    automatic_score: float | None = None
    adjustment: float = 0  # from marks, overrides and `kept_points`
    kept_points: float = 0  # that a regrade with --keep-higher did not take away
    late_penalty: float = 0
    late_percent: float = 0
    late_days: int = 0  # including those that slip days cover
    slip_days_used: int = 0
    slip_days_left: int = 0  # after this lab
    is_dropped_lab: bool = False  # by `drop_lowest`, among the labs graded so far
    letter: str = ""  # for the term so far; only the row of the last lab has it
    is_late: bool = False
    due: datetime | None = None  # after any extension
    question_scores: dict[str, float] = {}  # after marks and overrides
    unmarked_questions: list[str] = []
    outdated_questions: list[str] = []  # marked, but for another answer
    attempt: Attempt | None = None  # the one that counts
    attempt_count: int = 0
    closed_attempt_ids: list[int] = []  # submitted after `closes`, with no extension
    decision_ids: list[int] = []  # those in effect: not undone, and not superseded
    worksheet_entry: WorksheetEntry | None = None
    mistakes: list[Mistake] = []
    typed_id: str = ""
    flags: list[Flag] = []
    result_digest: str = ""
    digest: str = ""  # of the row and its inputs, so it changes when the student's pages do

    @property
    def key(self) -> str:
        return self.student.key

    @property
    def provisional_score(self) -> float:
        """`score`, or the points so far while a question is unmarked."""
        return round_points((self.automatic_score or 0) + self.adjustment - self.late_penalty)


class RowChange(Struct, frozen=True):
    lab: str
    old_row: Row
    row: Row


class ScoreRecord(Struct, frozen=True):
    """An entry of a student's score history."""

    recorded_at: datetime
    cause: str
    status: RowStatus
    score: float | None
    question_scores: dict[str, float]


class StudentDetail(Struct, frozen=True):
    settings: GradebookSettings
    row: Row
    attempts: list[Attempt]  # oldest first
    attempt_summaries: dict[int, ResultSummary]  # by attempt id; absent while not yet graded
    decisions: list[Decision]  # oldest first, with undone and superseded ones
    history: list[ScoreRecord]  # oldest first
    submission: Submission | None  # of `row.attempt`; None if rejected, or stored without code
    result: Result | None  # of `row.attempt`

    @property
    def effective_decisions(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.id in self.row.decision_ids]


def has_equal_scores(first: Row | ScoreRecord, second: Row | ScoreRecord) -> bool:
    return (first.status, first.score, first.question_scores) == (
        second.status,
        second.score,
        second.question_scores,
    )
