"""Rosters, worksheets and download names as users bring them, and the store's schema."""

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
from autograder.intake.discovery import find_uploads
from autograder.intake.platforms.dispatch import read_worksheet
from autograder.intake.platforms.roster import get_roster_key, read_roster
from autograder.models import LabInfo, Limits
from support import write_files
from support.gradebook import encode_table

LAB = LabInfo("quiz", "Quiz 1", {"a": 1}, {"quiz": []}, "", Limits(), "visible")
ROSTER = [
    ["First Name", "Last Name", "SID", "Email", "Role"],
    ["Søren", "Sample, Jr", "007", "soren@example.edu", "Student"],
    ["Zoë", "Sample", "", "zoe@example.edu", "Student"],
    ["Staff", "Sample", "", "staff@example.edu", "TA"],
]
WORKSHEET = [
    ["Identifier", "Full name", "Status", "Grade", "Maximum Grade"],
    ["Participant 11", "Søren Sample, Jr", "Submitted for grading", "", "50.00"],
    ["Participant 12", "Zoë Sample", "Submitted for grading - 2 days late", "", "50.00"],
]
SAVE_FUNCTIONS = {
    "utf-8 with a BOM": lambda rows: encode_table(rows).encode("utf-8-sig"),
    "European Excel": lambda rows: encode_table(rows, ";").replace("0.00", "0,00").encode("cp1252"),
    "Unicode text": lambda rows: encode_table(rows, "\t").encode("utf-16"),
    "separator line": lambda rows: "sep=;\r\n" + encode_table(rows, ";"),
    "title and total": lambda rows: encode_table([["Quiz 1"], [], *rows, [""] * 5, ["Total", 3]]),
    "old Mac": lambda rows: encode_table(rows).replace("\r\n", "\r").replace("50.00", "50"),
    "reordered and padded": lambda rows: encode_table(
        [f" {c} " for c in row[::-1]] for row in rows
    ),
    "ids kept as text": lambda rows: encode_table(rows).replace("007", '"=""007"""'),
}


def save_file(directory, content):
    return write_files(directory, {"a.csv": content}) / "a.csv"


@pytest.mark.parametrize("name", SAVE_FUNCTIONS)
def test_files_that_a_spreadsheet_saved_give_the_same_result(tmp_path, name):
    assert read_roster([save_file(tmp_path, SAVE_FUNCTIONS[name](ROSTER))]) == [
        Person("Søren Sample, Jr", "007", "soren@example.edu"),
        Person("Zoë Sample", "", "zoe@example.edu"),
    ]
    entries = read_worksheet(save_file(tmp_path, SAVE_FUNCTIONS[name](WORKSHEET)), LAB).entries
    assert [(e.identifier, e.person.name, e.maximum, e.is_marked_late) for e in entries] == [
        ("11", "Søren Sample, Jr", 50, False),
        ("12", "Zoë Sample", 50, True),
    ]


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("name\r\nИван Zoë\r\n", ["Иван Zoë"]),
        ("student\nada\nbob\n", ["ada", "bob"]),
        ('name\n"Sample, Ada"\n', ["Sample, Ada"]),
        ("Name,SID,Email\nA,1,a@example.edu\nA,1,a@example.edu\n", ["1"]),
        ("First name,Last name,ID number,Email address\nA,B,,a@example.edu\n", ["a@example.edu"]),
        ("Student,ID,Section\n,,\n  Points Possible,,\nA,5,X\n", ["A_5"]),
        ("OrgDefinedId,Username,End-of-Line Indicator\n#01,#ada,#\n", ["01"]),
    ],
)
def test_each_kind_of_roster_gives_keys(tmp_path, content, keys):
    assert list(map(get_roster_key, read_roster([save_file(tmp_path, content)]))) == keys


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,sid\nA,1.23457E+11\n", r"line 2: a spreadsheet has rounded the id '1.23457E\+11'"),
        ("name,sid\nA,1\nB,01\n", "line 3: '01' is listed twice"),
        ("name,sid\nSample, Ada,1\n", "line 2: this row has more than the header's 2 cells"),
        ("Vorname,Matrikel\nA,1\n", "no header row"),
        ("name,sid\n", "lists no students"),
        (b"PK\3\4", "a workbook"),
    ],
)
def test_an_unclear_roster_is_refused(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        read_roster([save_file(tmp_path, content)])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Maximum Grade", "Bestwertung", "language set to English"),
        ("50.00", '"1,000"', "line 2: the maximum grade '1,000'"),
        ("12", "11", "line 3: Participant 11 is listed twice"),
    ],
)
def test_an_unclear_worksheet_is_refused(tmp_path, old, new, cause):
    with pytest.raises(UserError, match=cause):
        read_worksheet(save_file(tmp_path, encode_table(WORKSHEET).replace(old, new)), LAB)


@pytest.mark.parametrize(
    "names",
    [
        {"LATE_anon_aB3x_71_lab.ipynb": "anon_aB3x", "two_6_text.html": "two_6"},
        {"anon_aB3x_71_2_lab.ipynb": "anon_aB3x"},
        {"team_1_103_9003_a.ipynb": "team_1_103", "team_2_104_9004_a.ipynb": "team_2_104"},
        {"owls_12_103_9003_a.ipynb": "owls_12_103"},
        {"lab_1_2_owls_LATE_103_9003_a.ipynb": "lab_1_2_owls_103", "a_104_9004_a.py": "a_104"},
        {"a_101_9001_20271234_a.ipynb": "a_101", "b_102_9002_2_a.ipynb": "b_102"},
        {"eve_5_9005_LATE_102_9500_a.ipynb": "eve_5", "bob_102_9002_a.ipynb": "bob_102"},
        {"Team_1_14_assignsubmission_file_a.ipynb": "Team_1_14"},
        {"lab_1_20271234_final.ipynb": "lab_1_20271234_final"},
        {"a_2027_10_14.ipynb": "a_2027_10_14"},
        {"a_1_2_final.ipynb": "a_1_2_final", "b_1_2_final.ipynb": "b_1_2_final"},
    ],
)
def test_file_names_give_the_right_students(tmp_path, names):
    uploads = find_uploads([write_files(tmp_path, dict.fromkeys(names, b""))]).uploads
    actual = {u.attempt.source.rpartition("/")[2]: u.identities[0].name for u in uploads}
    assert actual == names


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
