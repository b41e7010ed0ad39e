"""The tables of `gradebook.sqlite`. Those named `cached_*` can be computed again."""

from datetime import UTC, datetime
from typing import Any, ClassVar, Literal

from sqlalchemy import (
    JSON,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    MetaData,
    String,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

REVISION = "0002"  # the newest revision in migrations/versions

# "unlisted": known from uploads, in a course with no roster. "unassigned": the holder of uploads
# that name no student of the roster.
StudentStatus = Literal["enrolled", "dropped", "unlisted", "unassigned"]
DecisionKind = Literal[
    "override",  # `points` for `question`, or for the total
    "mark",  # `points` for a manual `question`, for every owner of `attempt`
    "rubric_mark",  # likewise, from the rubric: `rubric_items`, plus `points`
    "comment",  # `text`, on `question` or on the lab
    "extension",  # `due`
    "excusal",
    "dismissal",  # the excusal of an upload that is nobody's; it does not follow a merge
    "choice",  # `attempt` counts
    "merge",  # `student` is `target_student`
    "assignment",  # `attempt` is `target_student`'s, and no longer `student`'s
    "kept_score",  # `kept_scores`, and at most `points` percent of penalty, if that scores higher
    "score_edit",  # `points` were typed into grades.csv; it is flagged, and changes nothing
]


class UtcDateTime(TypeDecorator[datetime]):
    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class PlatformDateTime(TypeDecorator[datetime]):
    """ISO 8601 text. A time with no UTC offset stays so: it is in the course's timezone."""

    impl = String
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> str | None:
        return value.isoformat() if value else None

    def process_result_value(self, value: str | None, dialect: Dialect) -> datetime | None:
        return datetime.fromisoformat(value) if value else None


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        datetime: UtcDateTime,
        StudentStatus: Text,
        DecisionKind: Text,
        list[str]: JSON,
        list[dict[str, str]]: JSON,
        dict[str, int]: JSON,
        dict[str, float]: JSON,
    }


def _create_reference(table: str, *, primary_key: bool = False, index: bool = True) -> Mapped[Any]:
    """A foreign key to `table.id`. Deleting that row deletes this one."""
    key = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return mapped_column(key, primary_key=primary_key, index=index)


def _create_weak_reference(table: str) -> Mapped[Any]:
    """A foreign key to `table.id` that becomes NULL when that row is deleted."""
    return mapped_column(ForeignKey(f"{table}.id", ondelete="SET NULL"), index=True)


# The course and its labs, as of the last completed grading run


class Course(Base):
    """One row, with the id 1."""

    __tablename__ = "course"

    id: Mapped[int] = mapped_column(primary_key=True)
    root: Mapped[str] = mapped_column(default="")  # empty for the packaged course
    timezone: Mapped[str] = mapped_column(default="")
    counted_attempt: Mapped[str] = mapped_column(default="latest")
    percent_per_day: Mapped[float] = mapped_column(default=0)
    grace_minutes: Mapped[float] = mapped_column(default=0)
    slip_days: Mapped[int] = mapped_column(default=0)
    drop_lowest: Mapped[int] = mapped_column(default=0)
    letters: Mapped[dict[str, float]] = mapped_column(default=dict)


class Lab(Base):
    __tablename__ = "labs"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    directory: Mapped[str | None]  # of its exports, relative to the database's: "." or `name`
    info: Mapped[bytes | None]  # the bundle's `LabInfo` as JSON; None before the first run
    opens: Mapped[datetime | None]
    due: Mapped[datetime | None]
    closes: Mapped[datetime | None]
    weight: Mapped[float] = mapped_column(default=1)
    platform_points: Mapped[float | None]
    extra_credit: Mapped[list[str]] = mapped_column(default=list)  # question names
    last_decision_number: Mapped[int] = mapped_column(default=0)
    revision: Mapped[int] = mapped_column(default=1)  # increases when its exports would change
    exported_revision: Mapped[int] = mapped_column(default=0)


class Question(Base):
    """Keeps its id through a rename. Points and order are in `Lab.info`."""

    __tablename__ = "questions"

    id: Mapped[int] = mapped_column(primary_key=True)
    lab_id: Mapped[int] = _create_reference("labs")
    name: Mapped[str]  # unique among a lab's active questions
    signature: Mapped[str] = mapped_column(default="")  # see `questions.compute_signatures`
    is_active: Mapped[bool] = mapped_column(default=False)  # part of the current build


# People


class Student(Base):
    """A person, or the holder of unassigned uploads. A merge changes only the two id columns."""

    __tablename__ = "students"

    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(unique=True)  # the `student` column of the exports
    name: Mapped[str] = mapped_column(default="")
    section: Mapped[str] = mapped_column(default="")
    role: Mapped[str] = mapped_column(default="student")
    status: Mapped[StudentStatus] = mapped_column(index=True)
    conflict: Mapped[str] = mapped_column(default="")  # why its identifiers name no one student
    merged_into_id: Mapped[int | None] = _create_weak_reference("students")
    # The end of the chain of `merged_into_id`. Both are NULL for a student who is not merged.
    canonical_id: Mapped[int | None] = _create_weak_reference("students")

    identifiers: Mapped[list[Identifier]] = relationship(
        cascade="all, delete-orphan", passive_deletes=True, order_by="Identifier.id"
    )


class Identifier(Base):
    """Of one student's identifiers of a kind, the one with the highest id is current."""

    __tablename__ = "identifiers"

    id: Mapped[int] = mapped_column(primary_key=True)
    student_id: Mapped[int] = _create_reference("students")
    # A field of `Person`; "key"; or "account", which `accounts.get_account` defines.
    kind: Mapped[str]
    value: Mapped[str]
    normalized_value: Mapped[str] = mapped_column(index=True)
    lab_id: Mapped[int | None] = _create_reference("labs")  # set if it holds in one lab only


class GroupMember(Base):
    """Who shares a group's future uploads. Stored attempts have their own `AttemptOwner` rows."""

    __tablename__ = "group_members"

    id: Mapped[int] = mapped_column(primary_key=True)
    lab_name: Mapped[str | None]  # None: for any lab that has no groups of its own
    group_name: Mapped[str]
    student_id: Mapped[int] = _create_reference("students")


# Attempts


class Submission(Base):
    __tablename__ = "submissions"

    digest: Mapped[str] = mapped_column(primary_key=True)  # of the uncompressed data
    data: Mapped[bytes]  # `models.Submission`, by `database.compress_record`


class Attempt(Base):
    """One upload. A group's is one attempt with several owners."""

    __tablename__ = "attempts"
    __table_args__ = (Index(None, "lab_id", "platform"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    lab_id: Mapped[int] = _create_reference("labs", index=False)
    source: Mapped[str]  # the path under which it was found
    platform: Mapped[str] = mapped_column(default="plain")
    uploaders: Mapped[list[dict[str, str]]] = mapped_column(default=list)  # `Upload.people`
    submitted_at: Mapped[datetime | None] = mapped_column(PlatformDateTime)
    is_marked_late: Mapped[bool] = mapped_column(default=False)
    sequence: Mapped[int] = mapped_column(default=0)  # Canvas's attachment id
    download_name: Mapped[str] = mapped_column(default="")  # a feedback archive repeats it
    is_isolated: Mapped[bool] = mapped_column(default=False)  # a student may have chosen its name
    is_group: Mapped[bool] = mapped_column(default=False)  # its owners came from a named group
    is_source_missing: Mapped[bool] = mapped_column(default=False)
    fingerprint: Mapped[str]  # the digest of the uploaded files
    content_digest: Mapped[str] = mapped_column(default="")  # equal for copies under any file name
    submission_digest: Mapped[str | None] = mapped_column(
        ForeignKey("submissions.digest"), index=True
    )
    # With no submission: why the upload was rejected, or a result whose code was never stored.
    fixed_result: Mapped[bytes | None] = mapped_column(deferred=True)
    # What was looked for in the upload: manual questions, with their ids, and data files.
    extracted_questions: Mapped[dict[str, int]] = mapped_column(default=dict)
    extracted_files: Mapped[list[str]] = mapped_column(default=list)
    added_at: Mapped[datetime]  # equal for attempts that one command added

    owners: Mapped[list[AttemptOwner]] = relationship(
        cascade="all, delete-orphan", passive_deletes=True
    )


class AttemptOwner(Base):
    __tablename__ = "attempt_owners"

    id: Mapped[int] = mapped_column(primary_key=True)
    attempt_id: Mapped[int] = _create_reference("attempts")
    student_id: Mapped[int] = _create_reference("students")


# What people decide


class Decision(Base):
    """Never changed, except to record that it was undone. `DecisionKind` explains the columns."""

    __tablename__ = "decisions"
    __table_args__ = (UniqueConstraint("lab_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    lab_id: Mapped[int] = _create_reference("labs", index=False)
    number: Mapped[int]  # what `history` shows and `undo` takes
    kind: Mapped[DecisionKind]
    # None for a mark, and for the assignment of an upload that had no earlier owner.
    student_id: Mapped[int | None] = _create_reference("students")
    target_student_id: Mapped[int | None] = _create_reference("students")
    attempt_id: Mapped[int | None] = _create_weak_reference("attempts")  # by default, the counted
    question_id: Mapped[int | None] = _create_reference("questions")
    rule_id: Mapped[int | None] = _create_reference("rules")  # it then holds for `attempt` only
    points: Mapped[float | None]
    due: Mapped[datetime | None]
    text: Mapped[str] = mapped_column(default="")
    # What its author saw: the maximum, the points without it, and the student's newest attempt.
    max_points: Mapped[float | None]
    baseline_points: Mapped[float | None]
    newest_attempt_id: Mapped[int | None] = _create_weak_reference("attempts")
    reason: Mapped[str] = mapped_column(default="")  # for a mark, the comment
    author: Mapped[str]
    created_at: Mapped[datetime]
    undone_at: Mapped[datetime | None]
    undone_by: Mapped[str] = mapped_column(default="")

    rubric_items: Mapped[list[RubricItem]] = relationship(secondary="mark_items")
    kept_scores: Mapped[list[KeptScore]] = relationship(
        cascade="all, delete-orphan", passive_deletes=True
    )


class KeptScore(Base):
    """A question's automatic score before a regrade with `--keep-higher`."""

    __tablename__ = "kept_scores"

    decision_id: Mapped[int] = _create_reference("decisions", primary_key=True, index=False)
    question_id: Mapped[int] = _create_reference("questions", primary_key=True)
    points: Mapped[float]


class Rubric(Base):
    __tablename__ = "rubrics"

    id: Mapped[int] = mapped_column(primary_key=True)
    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"), unique=True)
    base_points: Mapped[float] = mapped_column(default=0)  # the mark with no item selected
    author: Mapped[str] = mapped_column(default="")
    version: Mapped[int] = mapped_column(default=0)

    items: Mapped[list[RubricItem]] = relationship(
        cascade="all, delete-orphan", order_by="RubricItem.position"
    )


class RubricItem(Base):
    __tablename__ = "rubric_items"

    id: Mapped[int] = mapped_column(primary_key=True)
    rubric_id: Mapped[int] = _create_reference("rubrics")
    position: Mapped[int]
    text: Mapped[str]
    points: Mapped[float]  # negative for a deduction


class MarkItem(Base):
    __tablename__ = "mark_items"

    decision_id: Mapped[int] = _create_reference("decisions", primary_key=True, index=False)
    rubric_item_id: Mapped[int] = _create_reference("rubric_items", primary_key=True)


class Rule(Base):
    """Gives a comment or points to every answer in a group, by a `Decision` for each."""

    __tablename__ = "rules"

    id: Mapped[int] = mapped_column(primary_key=True)
    question_id: Mapped[int] = _create_reference("questions")
    behaviour: Mapped[str]
    code_digest: Mapped[str | None]  # None: every variant of the code
    comment: Mapped[str]
    points: Mapped[float | None]  # None: the score is unchanged
    author: Mapped[str]
    is_removed: Mapped[bool] = mapped_column(default=False)


class ScoreChange(Base):
    """An entry of a student's score history."""

    __tablename__ = "score_changes"

    id: Mapped[int] = mapped_column(primary_key=True)
    lab_id: Mapped[int] = _create_reference("labs", index=False)
    student_id: Mapped[int] = _create_reference("students")
    recorded_at: Mapped[datetime]
    cause: Mapped[str]  # `records.REGRADE_CAUSE` is reported to the student
    status: Mapped[str]
    score: Mapped[float | None]
    question_scores: Mapped[dict[str, float]]


# A platform's gradebook


class Worksheet(Base):
    __tablename__ = "worksheets"

    lab_id: Mapped[int] = _create_reference("labs", primary_key=True, index=False)
    platform: Mapped[str]
    header: Mapped[list[str]]
    grade_column: Mapped[int]


class WorksheetRow(Base):
    __tablename__ = "worksheet_rows"

    id: Mapped[int] = mapped_column(primary_key=True)
    lab_id: Mapped[int] = _create_reference("labs")
    student_id: Mapped[int | None] = _create_reference("students")
    entry: Mapped[bytes]  # `intake.records.WorksheetEntry` as JSON


class ReplaceableGrade(Base):
    """A grade on the platform that an export may replace, usually because it wrote it."""

    __tablename__ = "replaceable_grades"

    lab_id: Mapped[int] = _create_reference("labs", primary_key=True, index=False)
    identifier: Mapped[str] = mapped_column(primary_key=True)
    grade: Mapped[str] = mapped_column(primary_key=True)


# Caches


class CachedResult(Base):
    """What the grader returned. A run adds these as they finish, so that it can resume."""

    __tablename__ = "cached_results"

    lab_id: Mapped[int] = _create_reference("labs", primary_key=True, index=False)
    result_key: Mapped[str] = mapped_column(primary_key=True)
    submission_digest: Mapped[str] = mapped_column(
        ForeignKey("submissions.digest", ondelete="CASCADE"), primary_key=True, index=True
    )
    status: Mapped[str]
    data: Mapped[bytes]  # `models.Result`, by `database.compress_record`


class AttemptResult(Base):
    """An attempt's result under the lab's current build. Write it by `results.save_results`."""

    __tablename__ = "cached_attempt_results"

    attempt_id: Mapped[int] = _create_reference("attempts", primary_key=True, index=False)
    version: Mapped[str]  # a digest of the result key, the points and the submission
    summary: Mapped[bytes]  # `records.ResultSummary` as JSON
    data: Mapped[bytes]  # `models.Result`, by `database.compress_record`


class Grade(Base):
    """One student's row in one lab. `rows.refresh_rows` writes it with each change."""

    __tablename__ = "cached_grades"
    __table_args__ = (
        Index(None, "lab_id", "typed_id"),
        Index(None, "lab_id", "student_id", "status", "score", "is_flagged"),  # for the term
    )

    student_id: Mapped[int] = _create_reference("students", primary_key=True, index=False)
    lab_id: Mapped[int] = _create_reference("labs", primary_key=True, index=False)
    attempt_id: Mapped[int | None] = _create_weak_reference("attempts")  # the one that counts
    status: Mapped[str]
    score: Mapped[float | None]
    is_flagged: Mapped[bool]
    typed_id: Mapped[str]
    row: Mapped[bytes]  # `records.Row` as JSON


class PossibleDuplicate(Base):
    """Two students who may be one person. Each pair is stored in both orders."""

    __tablename__ = "cached_possible_duplicates"

    student_id: Mapped[int] = _create_reference("students", primary_key=True, index=False)
    other_id: Mapped[int] = _create_reference("students", primary_key=True)


class Answer(Base):
    """What grouping needs to know about an attempt's answer to one question."""

    __tablename__ = "cached_answers"

    attempt_id: Mapped[int] = _create_reference("attempts", primary_key=True, index=False)
    question_id: Mapped[int] = _create_reference("questions", primary_key=True)
    behaviour: Mapped[str]
    code_digest: Mapped[str]
    score: Mapped[float]
    hint: Mapped[str]


class LabCache(Base):
    """A value about a whole lab, such as its similar pairs or what was last exported."""

    __tablename__ = "cached_lab_values"

    lab_id: Mapped[int] = _create_reference("labs", primary_key=True, index=False)
    name: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[bytes]  # JSON
