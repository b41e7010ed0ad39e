"""One lab of a course's database, and the queries that pages and exports need."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Session

from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.database import Database
from autograder.gradebook.flags import MAX_LISTED_KEY_COUNT, create_shared_id_flag
from autograder.gradebook.inputs import load_inputs
from autograder.gradebook.labs import load_settings
from autograder.gradebook.records import Attempt, GradebookSettings, Row, StudentDetail
from autograder.gradebook.registry import normalize_key
from autograder.gradebook.results import load_results, load_submissions
from autograder.gradebook.rows import ROW_DECODER, load_history
from autograder.gradebook.students import get_student
from autograder.models import Result, Submission


@dataclass(frozen=True)
class Gradebook:
    """Each method is one transaction, or joins the one that is open in this thread."""

    database: Database
    lab_id: int
    lab_name: str
    directory: Path  # of the lab's exports

    def transaction(self, *, write: bool = True) -> AbstractContextManager[Session]:
        return self.database.transaction(write=write)

    def get_settings(self) -> GradebookSettings:
        with self.transaction(write=False) as session:
            return load_settings(session)[self.lab_id]

    def _select_rows(self, *conditions: ColumnElement[bool]) -> list[Row]:
        statement = select(schema.Grade.row).where(schema.Grade.lab_id == self.lab_id, *conditions)
        with self.transaction(write=False) as session:
            rows = list(map(ROW_DECODER.decode, session.scalars(statement)))
        return sorted(rows, key=lambda row: normalize_key(row.key))

    def list_rows(self) -> list[Row]:
        """Every student's row, in order of key."""
        return _add_shared_id_flags(self._select_rows())

    def find_row(self, student_id: int) -> Row | None:
        with self.transaction(write=False):
            rows = self._select_rows(schema.Grade.student_id == student_id)
            if rows and rows[0].typed_id:
                rows = _add_shared_id_flags(
                    self._select_rows(schema.Grade.typed_id == rows[0].typed_id)
                )
        return next((row for row in rows if row.student.id == student_id), None)

    def get_row(self, key: str) -> Row:
        """`key` is a value of the `student` column, or a student id, email or username."""
        with self.transaction(write=False) as session:
            student = get_student(session, key)
            if not (row := self.find_row(student.id)):
                raise UserError(f"{student.key!r} has no row in {self.lab_name}.")
        return row

    def get_detail(self, key: str) -> StudentDetail:
        with self.transaction(write=False):
            return self.list_details([self.get_row(key)])[0]

    def list_details(self, rows: Collection[Row]) -> list[StudentDetail]:
        students = [row.student for row in rows]
        attempts = [row.attempt for row in rows if row.attempt]
        with self.transaction(write=False) as session:
            settings = self.get_settings()
            inputs = load_inputs(session, students, {self.lab_id: settings})
            history = load_history(session, students, [self.lab_id])
            submissions = load_submissions(session, attempts, settings.question_ids)
            results = self.get_results(attempts)
        return [
            StudentDetail(
                settings,
                row,
                item.attempts,
                item.summaries,
                item.decisions,
                history[row.student.id, self.lab_id],
                submissions.get(row.attempt.id) if row.attempt else None,
                results.get(row.attempt.id) if row.attempt else None,
            )
            for row in rows
            for item in [inputs[row.student.id, self.lab_id]]
        ]

    def get_submission(self, attempt: Attempt | None) -> Submission | None:
        """None if `attempt` was rejected, or was stored without its code."""
        with self.transaction(write=False) as session:
            question_ids = self.get_settings().question_ids
            submissions = load_submissions(session, filter(None, [attempt]), question_ids)
        return next(iter(submissions.values()), None)

    def get_results(self, attempts: Iterable[Attempt]) -> dict[int, Result]:
        """By attempt id. An attempt that is not graded yet has none."""
        with self.transaction(write=False) as session:
            return load_results(session, {attempt.id for attempt in attempts})

    def get_cached[T](self, name: str, value_type: type[T]) -> T | None:
        statement = select(schema.LabCache.data).filter_by(lab_id=self.lab_id, name=name)
        with self.transaction(write=False) as session:
            data = session.scalar(statement)
        return None if data is None else msgspec.json.decode(data, type=value_type)

    def set_cached(self, name: str, value: object) -> None:
        """Store `value`, which is anything that msgspec encodes, under `name`."""
        values = {"lab_id": self.lab_id, "name": name, "data": msgspec.json.encode(value)}
        statement = insert(schema.LabCache).values(values)
        with self.transaction() as session:
            session.execute(statement.on_conflict_do_update(set_={"data": statement.excluded.data}))


def list_gradebooks(database: Database) -> list[Gradebook]:
    """The labs that have been graded, in order of name."""
    statement = select(schema.Lab.id, schema.Lab.name, schema.Lab.directory).order_by(
        schema.Lab.name
    )
    with database.transaction(write=False) as session:
        return [
            Gradebook(database, lab_id, name, database.path.parent / directory)
            for lab_id, name, directory in session.execute(statement)
            if directory
        ]


def _add_shared_id_flags(rows: list[Row]) -> list[Row]:
    """Flag the rows whose notebooks have one typed id. It is the only flag that is not stored."""
    first_keys: dict[str, dict[int, str]] = defaultdict(dict)  # by typed id, then attempt id
    for row in rows:
        if (
            row.typed_id
            and row.attempt
            and len(first_keys[row.typed_id]) < MAX_LISTED_KEY_COUNT + 2
        ):
            first_keys[row.typed_id].setdefault(row.attempt.id, row.key)

    def add_flag(row: Row) -> Row:
        if not (row.attempt and len(keys := first_keys.get(row.typed_id, {})) > 1):
            return row
        other_keys = [key for attempt_id, key in keys.items() if attempt_id != row.attempt.id]
        flag = create_shared_id_flag(row.typed_id, other_keys)
        return replace(row, flags=[*row.flags, flag], digest=row.digest + flag.text)

    return list(map(add_flag, rows))
