"""The frozen records that a gradebook stores and returns.

Field names are part of the stored format: renaming one needs a migration.
"""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from autograder.gradebook.people import Person
from autograder.models import LabInfo, Result, Status, Submission

FORMAT_1_DIGEST_PREFIX = "format-1:"  # of a submission that was migrated without its code
MIGRATED_BUILD = "migrated"  # `GradebookSettings.build` until the first run after a migration

Platform = Literal["plain", "gradescope", "canvas", "moodle", "brightspace", "blackboard"]
Origin = Platform | Literal["roster", "worksheet", "instructor"]
RowStatus = Status | Literal["missing", "excused", "incomplete", "pending"]
FlagKind = Literal[
    "no_score",  # the upload was rejected, or the grader failed
    "result",  # a note or a staff-only flag of the automatic result
    "identity",  # `related_key` may be the same person
    "student_id",  # the id typed in the notebook is shared, or is not the platform's
    "attempt",  # another attempt may be the one that should count
    "late",  # marked late, with no time to compute a penalty from
    "decision",  # the submission or the points changed under a decision
    "export",  # the score is not in the platform's gradebook file
]


class Policy(Struct, frozen=True):
    """The settings from `course.toml` that apply after automatic grading."""

    due: datetime | None = None
    percent_per_day: float | None = None  # None: no late penalty
    grace_minutes: float = 0
    timezone: str = ""
    weight: float = 1
    platform_points: float | None = None


class GradebookSettings(Struct, frozen=True):
    """The state of the course at the last completed grading run."""

    lab: LabInfo
    build: str  # the digest of the build that the current results come from
    policy: Policy = Policy()
    course_root: str = ""  # empty for the packaged course


class Identity(Struct, frozen=True, omit_defaults=True):
    """One source's name for a person or a group. Several identities can be one student."""

    token: str  # unique: the platform's id, or the path of a plain upload
    origin: Origin
    name: str  # the preferred key
    label: str  # distinguishes identities with the same `name`
    person: Person = Person()
    container: str = ""  # for a plain upload, the directory or zip that was listed
    is_listed: bool = True  # present in the latest roster, or in the latest list of `container`
    other_tokens: list[str] = []  # paths to which a plain upload was moved or copied
    key: str = ""  # `name`, made unique
    run: int = 0  # equal for identities that one command added
    id: int = 0


class Attempt(Struct, frozen=True, omit_defaults=True):
    """One upload by one identity."""

    source: str  # the path under which it was found
    platform: Platform = "plain"
    submitted_at: datetime | None = None  # the platform's; with no offset, in `Policy.timezone`
    is_marked_late: bool = False
    sequence: int = 0  # Canvas's attachment id, which increases with time
    download_name: str = ""  # its name in the download, which a feedback archive repeats
    is_isolated: bool = False  # not from a class download, so a student may have chosen its name
    group: list[Person] = []
    fingerprint: str = ""  # the digest of the uploaded files
    submission_digest: str = ""  # empty if the upload was rejected
    rejection: Result | None = None
    extracted_names: list[str] = []  # the manual questions and data files that were looked for
    added_at: datetime | None = None  # equal for attempts that one command added
    identity_id: int = 0
    id: int = 0


class Override(Struct, frozen=True, tag="override"):
    """Sets the points of `question`, or of the total. On a manual question it is the mark."""

    points: float
    question: str | None = None


class Comment(Struct, frozen=True, tag="comment"):
    text: str
    question: str | None = None


class Extension(Struct, frozen=True, tag="extension"):
    due: datetime


class Excusal(Struct, frozen=True, tag="excusal"):
    pass


class AttemptChoice(Struct, frozen=True, tag="attempt_choice"):
    attempt_id: int


class Merge(Struct, frozen=True, tag="merge"):
    """Joins the student to the one with `Student.id == target_id`, whose key remains."""

    target_id: int


class ScoreEdit(Struct, frozen=True, tag="score_edit"):
    """A score typed into `grades.csv`. It is flagged, and changes nothing, until overridden."""

    points: float
    question: str | None = None


Action = Override | Comment | Extension | Excusal | AttemptChoice | Merge | ScoreEdit


class Decision(Struct, frozen=True, omit_defaults=True):
    action: Action
    reason: str
    author: str
    created_at: datetime
    identity_id: int
    tag: str = ""  # lets a caller find its own decisions, such as "rule:12"
    attempt_id: int | None = None  # the attempt that counted; for a choice, the newest one
    max_points: float | None = None  # what an override was out of
    undone_at: datetime | None = None
    undone_by: str = ""
    id: int = 0


class WorksheetEntry(Struct, frozen=True, omit_defaults=True):
    """One student's row in a gradebook that a platform exported."""

    person: Person
    row_index: int
    identifier: str  # the value by which the platform's import finds the row
    maximum: float | None = None
    grade: str = ""  # in a stored worksheet, empty if it was this gradebook's own export
    submitted_at: datetime | None = None
    is_marked_late: bool = False


class Worksheet(Struct, frozen=True):
    platform: Platform
    header: list[str]
    rows: list[list[str]]
    grade_column: int
    entries: list[WorksheetEntry]


class ExportState(Struct, frozen=True):
    """What was last written to the grades directory.

    While a file is being replaced, its list holds both versions, so that a crash at that moment
    does not make it look edited.
    """

    file_digests: dict[str, list[str]] = {}
    scores: list[dict[str, dict[str, float | None]]] = []  # by key, then question; "" is the total
    platform_grades: dict[str, list[float]] = {}  # every grade ever exported, by the platform's id
    page_digests: dict[str, str] = {}  # by the student's directory name
    last_decision_id: int = 0


class Flag(Struct, frozen=True, omit_defaults=True):
    """Something that an instructor should check. A flag never changes a score."""

    kind: FlagKind
    text: str
    related_key: str = ""


class Student(Struct, frozen=True, omit_defaults=True):
    """The identities that are one person."""

    id: int  # the id of the identity that gives the key
    key: str  # the `student` column
    person: Person
    identity_ids: list[int]  # the student's own, then those of their groups
    former_keys: list[str] = []
    group: list[Person] = []
    worksheet_entry: WorksheetEntry | None = None
    flags: list[Flag] = []


class Mistake(Struct, frozen=True, array_like=True):
    question: str
    name: str  # empty for a hint that does not come from the catalogue
    hint: str


class ResultSummary(Struct, frozen=True, omit_defaults=True):
    """The part of a `Result` that class-wide pages need."""

    status: Status
    digest: str  # of the whole result
    question_scores: dict[str, float] = {}
    mistakes: list[Mistake] = []
    typed_id: str = ""
    flags: list[Flag] = []


class Row(Struct, frozen=True, omit_defaults=True):
    """One student's grade: `score = automatic_score + adjustment - late_penalty`."""

    student: Student
    status: RowStatus
    score: float | None = None  # set exactly when `status` is "graded"
    automatic_score: float | None = None
    adjustment: float = 0  # from marks and overrides
    late_penalty: float = 0
    late_percent: float = 0
    late_days: int = 0
    is_late: bool = False
    due: datetime | None = None  # after any extension
    question_scores: dict[str, float] = {}  # after marks and overrides
    unmarked_questions: list[str] = []
    attempt: Attempt | None = None  # the one that counts
    attempt_count: int = 0
    decision_ids: list[int] = []  # those in effect: not undone, and not superseded
    result_digest: str = ""
    mistakes: list[Mistake] = []
    typed_id: str = ""
    flags: list[Flag] = []

    @property
    def key(self) -> str:
        return self.student.key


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
    submission: Submission | None  # of `row.attempt`; None if rejected, or migrated without code
    result: Result | None  # of `row.attempt`

    @property
    def effective_decisions(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.id in self.row.decision_ids]
