"""The frozen records that pass between intake, the judge and the reports."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Status = Literal["graded", "unreadable", "wrong_lab", "ambiguous", "limit_exceeded", "grader_error"]
CaseStatus = Literal[
    "passed", "failed", "not_attempted", "error", "timeout", "crashed", "not_run", "grader_error"
]
# Gradescope's "hidden" is excluded: a test with that visibility hides the student's total.
Visibility = Literal["after_published", "after_due_date", "visible"]
PositiveLimit = Annotated[float, Meta(gt=0, le=1_000_000)]


def sum_points(points: Iterable[float]) -> float:
    """The total of unrounded `points`, rounded once, so that three thirds of 100 give 100."""
    return round(math.fsum(points), 5)


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    statement_seconds: PositiveLimit = 5
    notebook_seconds: PositiveLimit = 60
    call_seconds: PositiveLimit = 2
    memory_mb: PositiveLimit = 400
    disk_mb: PositiveLimit = 100
    platform_seconds: PositiveLimit = 600


class Usage(Struct, frozen=True):
    """A notebook's peak use of each limit, in the units of `Limits`."""

    statement_seconds: float = 0
    notebook_seconds: float = 0
    call_seconds: float = 0  # excludes requests that set their own `seconds`
    memory_mb: float = 0
    disk_mb: float = 0


class LabInfo(Struct, frozen=True):
    """A bundle's `lab.json`. No field is secret."""

    name: str
    title: str
    points: dict[str, float]  # by question, in the notebook's order; unrounded
    answers: dict[str, list[str]]  # the names that each lab of the course asks for
    blank_code: str
    limits: Limits
    visibility: Visibility
    question_answers: dict[str, list[str]] = {}  # the names that each question asks for
    manual_questions: list[str] = []  # keys of `points` that a person marks; they have no tests
    requirements: list[str] = []  # pip requirements that the lab needs beyond the grader's own
    preload_modules: list[str] = []  # imported once, before runners are forked
    case_points: dict[str, dict[str, float]] = {}  # by question and case
    all_or_nothing: list[str] = []  # questions that score only when every case passes
    # By manual question: its prompt, or "" if it has none, then its other cells in the handout.
    manual_blocks: dict[str, list[str]] = {}
    manual_contexts: dict[str, str] = {}  # by manual question: the text cell above it
    student_files: list[str] = []  # otter's `student_files`: paths uploaded with the notebook
    cell_prelude: str = ""  # code that runs before each cell: otter's intercell seeding
    stock_questions: list[str] = []  # questions with stock otter tests
    weak_questions: list[str] = []  # those of them with a test that is decided in the runner

    @property
    def max_score(self) -> float:
        return sum_points(self.points.values())


class Cell(Struct, frozen=True):
    number: int  # from the top of the notebook, text cells included
    source: str


class Image(Struct, frozen=True):
    media_type: Literal["image/png", "image/jpeg", "image/svg+xml"]
    content: bytes


class ManualAnswer(Struct, frozen=True):
    """What the student wrote and plotted for one manual question. It never reaches a runner."""

    text: str
    images: list[Image] = []


class Submission(Struct, frozen=True):
    filename: str
    cells: list[Cell]
    helpers: dict[str, str] = {}  # the student's own modules, by relative path
    notes: list[str] = []
    manual_answers: dict[str, ManualAnswer] = {}  # by question
    files: dict[str, bytes] = {}  # `LabInfo.student_files`, by relative path


class Job(Struct, frozen=True):
    key: str
    submission: Submission
    deadline: float | None = None  # on the monotonic clock; later, the status is `limit_exceeded`
    only: list[str] | None = None  # for the build: the questions whose tests run; None means all
    # Which versions of the notebook run. "needed" and "all" give equal scores, but "all" takes no
    # shortcut. "first" is for the build's own notebooks: only to the end, without slow statements.
    versions: Literal["needed", "all", "first"] = "needed"
    record: bool = False  # fill `CaseResult.outputs` and `Result.usage`, for the build
    # For the build: by question, the mistakes' outputs that replace those of the bundle.
    recorded_outputs: dict[str, Any] = {}


class CellProblem(Struct, frozen=True):
    cell: int
    line: int
    text: str

    def __str__(self) -> str:
        return f"Cell {self.cell}, line {self.line}: " + self.text.replace("\n", "\n    ")


class CaseResult(Struct, frozen=True, omit_defaults=True):
    name: str
    title: str
    hidden: bool
    points: float
    status: CaseStatus
    feedback: str = ""  # may be shown to the student
    detail: str = ""  # for the instructor only: it may quote hidden inputs
    mistake: str = ""
    hint: str = ""
    outputs: list[Any] | None = None


class QuestionResult(Struct, frozen=True):
    name: str
    score: float
    max_score: float
    cases: list[CaseResult]
    behaviour: str = ""  # a digest of the cases' statuses and wrong outputs; "" if all passed
    # The cases that earned `score`. `cases` may hold the public cases of another version.
    passed_cases: list[str] = []
    alternatives: list[QuestionResult] = []  # other versions, which other points may favour


class Result(Struct, frozen=True, omit_defaults=True):
    status: Status
    reason: str = ""  # why there is no score; may be shown to the student
    detail: str = ""  # for the instructor only
    filename: str = ""
    notes: list[str] = []
    problems: list[CellProblem] = []
    questions: list[QuestionResult] = []
    typed_id: str = ""
    flags: list[str] = []  # for the instructor only; they never change a score
    usage: Usage | None = None  # set when `Job.record` is true

    @property
    def score(self) -> float:
        return sum_points(question.score for question in self.questions)

    @property
    def cases(self) -> list[CaseResult]:
        return [case for question in self.questions for case in question.cases]


def create_grader_error(detail: str) -> Result:
    reason = "The grader failed. This is not your fault, and not your grade: tell your instructor."
    return Result("grader_error", reason, detail)
