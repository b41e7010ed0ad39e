"""Matching people, and the store's schema."""

import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.database import Database
from autograder.gradebook.people import Person, PersonIndex
from autograder.gradebook.records import GradebookSettings, Row, Student
from autograder.gradebook.store import Gradebook
from autograder.gradebook.term import compute_term
from autograder.models import LabInfo, Limits

LAB = LabInfo("quiz", "Quiz 1", {"a": 1}, {"quiz": []}, "", Limits(), "visible")

WORDS = st.sampled_from(["", "a", "b", "ab", "b a"])
PEOPLE = st.lists(st.builds(Person, name=WORDS, sid=WORDS, email=WORDS, alias=WORDS), max_size=5)


@given(PEOPLE, PEOPLE)
def test_matches_are_one_to_one_and_independent_of_order(people, targets):
    matches = PersonIndex(dict(enumerate(targets))).match_people(dict(enumerate(people)))
    assert len(set(matches.values())) == len(matches)
    reversed_index = PersonIndex(dict(list(enumerate(targets))[::-1]))
    assert reversed_index.match_people(dict(list(enumerate(people))[::-1])) == matches


def test_the_term_does_not_guess_between_namesakes():
    def create_lab(name, people):
        rows = [Row(Student(0, key, person, []), "graded", 1) for key, person in people.items()]
        return GradebookSettings(replace(LAB, name=name), "build"), rows

    wei, roster = Person("Wei Sample"), {"s1": Person("Li Sample"), "s2": Person("Li Sample")}
    first = create_lab("a", roster | {"Wei_1": wei, "Wei_2": wei, "Ada_3": Person("Ada")})
    second = create_lab("b", roster | {"Wei_7": wei, "Wei_8": wei, "Ada_9": Person("Ada")})
    term_rows = compute_term([first, second])
    assert [row.key for row in term_rows if row.total == 100] == ["Ada_3", "s1", "s2"]
    assert sum("May be the same person" in " ".join(row.notes) for row in term_rows) == 4


def test_the_migrations_create_the_schema(tmp_path):
    with Database(tmp_path / "a.sqlite") as database:
        database.migrate_schema()
        assert database.get_revision() == schema.REVISION
        with database.transaction() as connection:
            assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_alembic_is_imported_only_for_another_revision(tmp_path):
    script = (
        "import pathlib, sys; from autograder.gradebook.store import Gradebook\n"
        "Gradebook.open(pathlib.Path(sys.argv[1])); sys.exit('alembic' in sys.modules)"
    )
    with Gradebook.open(tmp_path, GradebookSettings(LAB, "build")) as gradebook:
        subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
        with gradebook.transaction() as connection:
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="revision 9999, from a newer neuronlab"):
        Gradebook.open(tmp_path)
