"""Back up a course's database, and carry its rubrics over to the next term."""

import os
from pathlib import Path

from sqlalchemy import select

from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.directory import DATABASE_NAME, GRADES_NAME
from autograder.gradebook.labs import ensure_lab
from autograder.services.directories import copy_directory, migrate_directory, open_database

SQLITE_HEADER = b"SQLite format 3\0"


def write_backup(directory: Path, path: Path) -> Path:
    """Copy the database of `directory` to `path`, and return the database's own path."""
    with open_database(directory) as database:
        if path.exists():
            with path.open("rb") as file:
                is_backup = file.read(len(SQLITE_HEADER)) in (SQLITE_HEADER, b"")
            if not is_backup or path.samefile(database.path):
                raise UserError(f"{path} exists, and is not an earlier backup. Use another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial_path = path.with_name(f".{path.name}.{os.getpid()}.partial")
        try:
            database.copy_to(partial_path)
            partial_path.replace(path)
        finally:
            partial_path.unlink(missing_ok=True)
        return database.path


def copy_rubrics(source_course_root: Path, destination_course_root: Path) -> int:
    """Give a new course the rubrics of another, which is not changed. Returns how many."""
    with copy_directory(source_course_root / GRADES_NAME) as source_directory:
        migrate_directory(source_directory)
        if not (source_directory / DATABASE_NAME).exists():
            return 0
        statement = select(schema.Lab.name, schema.Question, schema.Rubric)
        statement = statement.select_from(schema.Rubric).join(schema.Question).join(schema.Lab)
        with open_database(source_directory) as source, source.transaction(write=False) as session:
            # A rubric that was copied earlier has an inactive question until its lab is graded.
            found = session.execute(
                statement.where(schema.Question.is_active | schema.Lab.info.is_(None))
            )
            rubrics = [
                (name, question, rubric, list(rubric.items)) for name, question, rubric in found
            ]
    if not rubrics:
        return 0
    with (
        open_database(destination_course_root / GRADES_NAME, create=True) as database,
        database.transaction() as session,
    ):
        for lab_name, question, rubric, items in rubrics:
            lab_id = ensure_lab(session, lab_name).id
            copy = schema.Question(lab_id=lab_id, name=question.name, signature=question.signature)
            session.add(copy)
            session.flush()
            copied_items = [
                schema.RubricItem(position=item.position, text=item.text, points=item.points)
                for item in items
            ]
            values = {"base_points": rubric.base_points, "author": rubric.author, "version": 1}
            session.add(schema.Rubric(question_id=copy.id, items=copied_items, **values))
    return len(rubrics)
