"""The gradebook of one lab: its students, submissions, results and decisions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace
from sqlalchemy import Table, select

from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.database import Database, compress_record, decompress_record
from autograder.gradebook.directory import (
    DATABASE_NAME,
    FORMAT,
    check_directory,
    write_manifest,
)
from autograder.gradebook.flags import add_class_flags, create_row_flags
from autograder.gradebook.identities import normalize_key, resolve_students
from autograder.gradebook.records import (
    Action,
    Attempt,
    AttemptChoice,
    Decision,
    ExportState,
    GradebookSettings,
    Identity,
    Merge,
    Override,
    Platform,
    ResultSummary,
    Row,
    ScoreRecord,
    Student,
    StudentDetail,
    Worksheet,
)
from autograder.gradebook.scoring import (
    compute_score,
    get_slot,
    select_attempt,
    select_effective_decisions,
    sort_attempts,
    summarize_result,
)
from autograder.gradebook.times import get_current_time
from autograder.gradebook.validation import (
    create_unknown_student_error,
    find_row,
    validate_decision,
    validate_text,
)
from autograder.models import Result, Submission
lazy from autograder.gradebook.format1 import migrate_format_1

_ROW_DECODER = msgspec.json.Decoder(Row)


class Gradebook(Database):
    """Safe to share between threads and processes. Each method is one transaction."""

    def __init__(self, directory: Path) -> None:
        super().__init__(directory / DATABASE_NAME)
        self.directory = directory

    @classmethod
    def open(cls, directory: Path, initial_settings: GradebookSettings | None = None) -> Self:
        """Open `directory`, and migrate it if an earlier release wrote it.

        With `initial_settings`, create the gradebook if there is none.
        """
        manifest = check_directory(
            directory, initial_settings.lab.name if initial_settings else None
        )
        gradebook = cls(directory)
        directory.mkdir(parents=True, exist_ok=True)
        if gradebook.get_revision() != schema.REVISION:
            with gradebook.transaction():
                if gradebook.get_revision():
                    gradebook.migrate_schema()
                elif manifest and manifest.format == 1:
                    gradebook.create_schema()
                    migrate_format_1(gradebook, directory)
                elif initial_settings and not manifest:
                    gradebook.create_schema()
                    gradebook.set_settings(initial_settings)
                else:
                    raise UserError(f"{gradebook.path} is empty. Restore it from a backup.")
        if not manifest or manifest.format != FORMAT:
            write_manifest(directory, gradebook.get_settings().lab.name)
        return gradebook

    def get_settings(self) -> GradebookSettings:
        settings = self.get_document("settings", GradebookSettings)
        assert settings
        return settings

    def set_settings(self, settings: GradebookSettings) -> None:
        """Call `refresh_rows` in the same transaction."""
        self.set_document("settings", settings)

    def get_worksheet(self) -> Worksheet | None:
        return self.get_document("worksheet", Worksheet)

    def set_worksheet(self, worksheet: Worksheet) -> None:
        self.set_document("worksheet", worksheet)
        self.set_document("worksheet_platform", worksheet.platform)

    def get_export_state(self) -> ExportState:
        return self.get_document("export_state", ExportState) or ExportState()

    def set_export_state(self, state: ExportState) -> None:
        self.set_document("export_state", state)

    # Students

    def list_rows(self) -> list[Row]:
        """Every student's row, in order of key."""
        with self.transaction(write=False):
            rows = self.load_records(schema.student_rows, Row)
            platform = self.get_document("worksheet_platform", Platform)  # type: ignore[arg-type]
        rows.sort(key=lambda row: normalize_key(row.key))
        return add_class_flags(rows, platform)

    def get_row(self, key: str) -> Row:
        """`key` is a value of the `student` column, or a student id, email or username."""
        rows = self.list_rows()
        if not (row := find_row(rows, key)):
            raise create_unknown_student_error(rows, key)
        return row

    def get_detail(self, key: str) -> StudentDetail:
        with self.transaction(write=False):
            row = self.get_row(key)
            return replace(self.list_details([row.key])[0], row=row)

    def list_details(self, keys: Iterable[str]) -> list[StudentDetail]:
        """Unknown `keys` are skipped. The rows lack the flags that depend on other students."""
        with self.transaction(write=False):
            settings, rows = self.get_settings(), self._load_rows(keys)
            students = [row.student for row in rows]
            attempts = self._load_by_student(schema.attempts, Attempt, students)
            decisions = self._load_by_student(schema.decisions, Decision, students)
            history = self._load_by_student(schema.score_history, _HistoryEntry, students)
            summaries = self._load_summaries(attempts.values(), settings.build)
            digests = {row.attempt.submission_digest for row in rows if row.attempt}
            submissions, results = self.get_submissions(digests), self.get_results(digests)
        details = []
        for row in rows:
            student_id, attempt = row.student.id, row.attempt
            own_attempts = sort_attempts(attempts[student_id])
            detail = StudentDetail(
                settings,
                row,
                own_attempts,
                {a.id: summaries[a.id] for a in own_attempts if a.id in summaries},
                decisions[student_id],
                [entry.record for entry in history[student_id]],
                submissions.get(attempt.submission_digest) if attempt else None,
                (attempt.rejection or results.get(attempt.submission_digest)) if attempt else None,
            )
            details.append(detail)
        return details

    def _load_rows(self, keys: Iterable[str]) -> list[Row]:
        table = schema.student_rows
        # A key from the command line may hold surrogates, which SQLite cannot bind.
        valid_keys = (key.encode(errors="replace").decode() for key in keys)
        found = self.select_in(select(table.c.data), table.c.key, valid_keys)
        return [_ROW_DECODER.decode(data) for (data,) in found]

    def _load_by_student[T: (Attempt, Decision, _HistoryEntry)](
        self, table: Table, record_type: type[T], students: list[Student]
    ) -> dict[int, list[T]]:
        student_ids = defaultdict(list)
        for student in students:
            for identity_id in student.identity_ids:
                student_ids[identity_id].append(student.id)
        records: dict[int, list[T]] = {student.id: [] for student in students}
        for record in self.load_records(table, record_type, student_ids):
            for student_id in student_ids[record.identity_id]:
                records[student_id].append(record)
        return records

    def refresh_rows(self, cause: str, students: list[Student] | None = None) -> None:
        """Recompute the rows of `students`, or of everyone, and record changed scores."""
        table = schema.student_rows
        with self.transaction() as connection:
            selected_ids = None if students is None else [student.id for student in students]
            stored = self.select_in(select(table.c.id, table.c.data), table.c.id, selected_ids)
            old_rows = {row_id: _ROW_DECODER.decode(data) for row_id, data in stored}
            rows = self._compute_rows(self.resolve_students() if students is None else students)
            for row_id in old_rows.keys() - {row.student.id for row in rows}:
                connection.execute(table.delete().where(table.c.id == row_id))
            changed_rows = [row for row in rows if row != old_rows.get(row.student.id)]
            values = [
                {"id": row.student.id, "key": row.key, "data": msgspec.json.encode(row)}
                for row in changed_rows
            ]
            self.save_values(table, values)
            now, entry_ids = get_current_time(), self.generate_ids(schema.score_history)
            entries = [
                _HistoryEntry(
                    next(entry_ids),
                    row.student.id,
                    ScoreRecord(now, cause, row.status, row.score, row.question_scores),
                )
                for row in changed_rows
                if not has_equal_scores(row, old_rows.get(row.student.id))
            ]
            self.save_records(schema.score_history, entries)

    def resolve_students(self) -> list[Student]:
        """The students according to the stored identities, which may be newer than the rows."""
        with self.transaction(write=False) as connection:
            decisions = [decision for decision in self.list_decisions() if not decision.undone_at]
            used_ids = set(connection.scalars(select(schema.attempts.c.identity_id)))
            identities = self.load_records(schema.identities, Identity)
            worksheet = self.get_worksheet()
        merges = {
            decision.identity_id: decision.action.target_id
            for decision in decisions
            if isinstance(decision.action, Merge)
        }
        used_ids.update(decision.identity_id for decision in decisions)
        return resolve_students(identities, merges, worksheet, used_ids)

    def _compute_rows(self, students: list[Student]) -> list[Row]:
        settings = self.get_settings()
        attempts_by_student = self._load_by_student(schema.attempts, Attempt, students)
        decisions_by_student = self._load_by_student(schema.decisions, Decision, students)
        summaries = self._load_summaries(attempts_by_student.values(), settings.build)
        rows = []
        for student in students:
            attempts = sort_attempts(attempts_by_student[student.id])
            decisions = select_effective_decisions(decisions_by_student[student.id])
            attempt = select_attempt(attempts, summaries, decisions)
            row = compute_score(student, attempt, summaries, decisions, settings)
            row = replace(
                row,
                attempt_count=len(attempts),
                decision_ids=[decision.id for decision in decisions],
                flags=create_row_flags(row, attempts, summaries, decisions, settings),
            )
            rows.append(row)
        return rows

    # Submissions and results

    def get_submissions(self, digests: Iterable[str]) -> dict[str, Submission]:
        table = schema.submissions
        found = self.select_in(select(table.c.digest, table.c.data), table.c.digest, digests)
        return {digest: decompress_record(data, Submission) for digest, data in found}

    def save_submissions(self, submissions: Mapping[str, Submission]) -> None:
        """`submissions` is keyed by digest. Those that are already stored are skipped."""
        column = schema.submissions.c.digest
        stored = {digest for (digest,) in self.select_in(select(column), column, submissions)}
        values = [
            {"digest": digest, "data": compress_record(submission)}
            for digest, submission in submissions.items()
            if digest not in stored
        ]
        self.save_values(schema.submissions, values)

    def get_results(self, digests: Iterable[str], build: str | None = None) -> dict[str, Result]:
        """The results of these submissions under `build`, by default the current one."""
        table = schema.results
        with self.transaction(write=False):
            statement = select(table.c.submission_digest, table.c.data).where(
                table.c.build == (build or self.get_settings().build)
            )
            found = self.select_in(statement, table.c.submission_digest, digests)
        return {digest: decompress_record(data, Result) for digest, data in found}

    def get_summaries(
        self, build: str, digests: Iterable[str] | None = None
    ) -> dict[str, ResultSummary]:
        table = schema.results
        statement = select(table.c.submission_digest, table.c.summary).where(table.c.build == build)
        found = self.select_in(statement, table.c.submission_digest, digests)
        decoder = msgspec.json.Decoder(ResultSummary)
        return {digest: decoder.decode(summary) for digest, summary in found}

    def _load_summaries(
        self, attempt_lists: Iterable[list[Attempt]], build: str
    ) -> dict[int, ResultSummary]:
        attempts = [attempt for attempt_list in attempt_lists for attempt in attempt_list]
        by_digest = self.get_summaries(build, {attempt.submission_digest for attempt in attempts})
        return {
            a.id: summarize_result(a.rejection) if a.rejection else by_digest[a.submission_digest]
            for a in attempts
            if a.rejection or a.submission_digest in by_digest
        }

    def save_results(self, build: str, results: Mapping[str, Result]) -> None:
        """`results` is keyed by submission digest. Rows change only on `refresh_rows`."""
        values = [
            {
                "build": build,
                "submission_digest": digest,
                "summary": msgspec.json.encode(summarize_result(result)),
                "data": compress_record(result),
            }
            for digest, result in results.items()
        ]
        self.save_values(schema.results, values)

    def delete_results(self, kept_builds: list[str]) -> None:
        with self.transaction() as connection:
            table = schema.results
            connection.execute(table.delete().where(table.c.build.not_in(kept_builds)))

    # Decisions

    def list_decisions(self) -> list[Decision]:
        """All decisions, oldest first, including those that are undone or superseded."""
        return self.load_records(schema.decisions, Decision)

    def get_last_decision_id(self) -> int:
        return next(self.generate_ids(schema.decisions)) - 1

    def add_decisions(
        self, requests: Iterable[tuple[str, Action]], *, author: str, reason: str, tag: str = ""
    ) -> list[Decision]:
        """Apply each action to the student with that key. Returns the decisions that are new.

        Raises `UserError`, and stores nothing, if any request is invalid.
        """
        requests = list(requests)
        validate_text("author", author)
        with self.transaction() as connection:
            rows = {row.key: row for row in self._load_rows({key for key, _ in requests})}
            rows |= {key: self.get_row(key) for key, _ in requests if key not in rows}
            students = list({row.student.id: row.student for row in rows.values()}.values())
            attempts = self._load_by_student(schema.attempts, Attempt, students)
            existing = self._load_by_student(schema.decisions, Decision, students)
            student_ids = set(connection.scalars(select(schema.student_rows.c.id)))
            lab, now = self.get_settings().lab, get_current_time()
            decision_ids, added = self.generate_ids(schema.decisions), []
            for key, action in requests:
                row, student_id = rows[key], rows[key].student.id
                validate_decision(action, reason, row, attempts[student_id], lab, student_ids)
                decision = Decision(action, reason, author, now, student_id, tag)
                if isinstance(action, AttemptChoice):
                    decision = replace(decision, attempt_id=attempts[student_id][-1].id)
                elif isinstance(action, Override):
                    decision = replace(
                        decision,
                        attempt_id=row.attempt.id if row.attempt else None,
                        max_points=lab.points.get(action.question or "", lab.max_score),
                    )
                if not _is_repeated(decision, existing[student_id]):
                    added.append(replace(decision, id=next(decision_ids)))
                    existing[student_id].append(added[-1])
            self._save_decisions(added, students, "decision")
        return added

    def undo_decisions(self, decision_ids: Iterable[int], *, author: str) -> list[Decision]:
        """Mark decisions as undone. Returns those that were not undone already."""
        validate_text("author", author)
        with self.transaction():
            decisions = {decision.id: decision for decision in self.list_decisions()}
            now, undone = get_current_time(), []
            for decision_id in dict.fromkeys(decision_ids):
                if decision_id not in decisions:
                    valid_range = f"1 to {len(decisions)}" if decisions else "none"
                    raise UserError(f"No decision {decision_id}. This lab's are: {valid_range}.")
                if not decisions[decision_id].undone_at:
                    undone.append(replace(decisions[decision_id], undone_at=now, undone_by=author))
            identity_ids = {decision.identity_id for decision in undone}
            students = [
                row.student
                for row in self.load_records(schema.student_rows, Row)
                if identity_ids.intersection(row.student.identity_ids)
            ]
            self._save_decisions(undone, students, "undo of decision")
        return undone

    def _save_decisions(
        self, decisions: list[Decision], students: list[Student], cause: str
    ) -> None:
        if not decisions:
            return
        self.save_records(schema.decisions, decisions)
        number = f" {decisions[0].id}" if len(decisions) == 1 else ""
        author = decisions[0].undone_by or decisions[0].author
        has_merge = any(isinstance(decision.action, Merge) for decision in decisions)
        self.refresh_rows(f"{cause}{number} by {author}", None if has_merge else students)


class _HistoryEntry(msgspec.Struct, frozen=True):
    id: int
    identity_id: int
    record: ScoreRecord


def has_equal_scores(row: Row, other: Row | None) -> bool:
    return other is not None and (
        (row.status, row.score, row.question_scores)
        == (other.status, other.score, other.question_scores)
    )


def _is_repeated(decision: Decision, existing: list[Decision]) -> bool:
    slot = get_slot(decision.action, decision.identity_id)
    return any(
        get_slot(other.action, other.identity_id) == slot
        and replace(decision, id=other.id, created_at=other.created_at, author=other.author)
        == replace(other, identity_id=decision.identity_id)
        for other in select_effective_decisions(existing)
    )
