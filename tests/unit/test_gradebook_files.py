"""Matching people, and the store's schema."""

import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st

from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.database import Database
from autograder.gradebook.matching import StudentIndex
from autograder.intake.people import Person

WORDS = st.sampled_from(["", "a", "b", "ab", "b a"])
PERSON = st.builds(Person, name=WORDS, sid=WORDS, email=WORDS, alias=WORDS)


@given(PERSON, st.lists(PERSON, max_size=5))
def test_a_match_ignores_order_and_contradicts_no_identifier(person, students):
    def match_person(items):
        index = StudentIndex()
        for student_id, student in items:
            index.add_person(student_id, str(student_id), student)
        return index.match_person(person).student_id

    items = list(enumerate(students, 1))
    student_id = match_person(items)
    assert student_id == match_person(items[::-1])
    for kind in ("sid", "email"):
        holder_ids = {
            i for i, other in items if getattr(other, kind) == getattr(person, kind) != ""
        }
        assert not (student_id and holder_ids) or student_id in holder_ids


def test_the_migrations_create_the_schema(tmp_path):
    with Database(tmp_path / "a.sqlite") as database:
        database.migrate_schema()
        assert database.get_revision() == schema.REVISION
        with database.transaction() as session:
            context = MigrationContext.configure(session.connection())
            assert compare_metadata(context, schema.Base.metadata) == []


def test_alembic_is_imported_only_for_another_revision(tmp_path):
    script = (
        "import pathlib, sys; from autograder.gradebook.database import Database\n"
        "Database.open(pathlib.Path(sys.argv[1])); sys.exit('alembic' in sys.modules)"
    )
    path = tmp_path / "a.sqlite"
    with Database.open(path, create=True) as database:
        subprocess.run([sys.executable, "-c", script, path], check=True)
        with database.transaction() as session:
            session.connection().exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="revision 9999, from a newer neuronlab"):
        Database.open(path)
