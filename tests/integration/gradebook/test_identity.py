"""Whose upload is whose, over several runs and with a roster."""

import os
import shutil

import msgspec
import pytest
from msgspec.structs import replace

from autograder.gradebook import schema
from autograder.gradebook.directory import write_manifest
from autograder.services.directories import open_gradebook
from support import create_zip, read_csv
from support.gradebook import (
    LAB,
    NOTEBOOKS,
    TRUNCATED_NOTEBOOK,
    create_gradescope_export,
    get_flags,
    get_scores,
)

CANVAS_CLASS = {"ada_101_9001_a.ipynb": NOTEBOOKS[10], "bob_102_9002_a.ipynb": NOTEBOOKS[6]}
CANVAS_ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (77)
    Points Possible,,,,,50.00
"Sample, Ada",101,001,ada,A,
"Sample, Bob",102,002,bob,A,
"Sample, Søren",103,003,soren,B,
"Student, Test",999,,f00d,A,
"""


@pytest.mark.parametrize("second_score", [4, 10])
def test_equal_names_stay_apart_until_student_joins_them(instructor, second_score):
    instructor.grade(instructor.write("a/wei.ipynb", NOTEBOOKS[10]))
    grades = instructor.grade(instructor.write("b/wei.ipynb", NOTEBOOKS[second_score]))
    assert get_scores(grades) == {"wei": 10, "wei (b/wei.ipynb)": second_score}
    assert all("same person" in row["attention"] for row in grades.rows.values())

    grades = instructor.grade("b/wei.ipynb", "--student", "wei")
    assert get_scores(grades) == {"wei": second_score}
    assert [path.name for path in (instructor.out / "students").iterdir()] == ["wei"]
    assert get_scores(instructor.grade("a", "b")) == {"wei": second_score}
    assert len(instructor.decide("undo", 1).rows) == 2


def test_student_separates_two_people_with_one_file_name(instructor):
    instructor.grade(instructor.write("a/quiz.ipynb", NOTEBOOKS[10]), "--student", "ada")
    grades = instructor.grade(instructor.write("b/quiz.ipynb", NOTEBOOKS[4]), "--student", "bob")
    assert (get_scores(grades), get_flags(grades)) == ({"ada": 10, "bob": 4}, {})
    instructor.write("class", CANVAS_CLASS)
    assert "holds a class" in instructor.run("grade", LAB, "class", "--student", "ada", code=1)


def test_a_section_graded_again_is_counted_once(instructor):
    instructor.grade(instructor.write("secA", {"wei.ipynb": NOTEBOOKS[10]}))
    instructor.write("secB", {"wei.ipynb": NOTEBOOKS[4]})
    grades = instructor.grade("secA", "secB", "secA/wei.ipynb")
    assert get_scores(grades) == {"wei": 10, "wei (secB/wei.ipynb)": 4}
    assert grades.rows["wei"]["attempt_count"] == "1"


def test_a_moved_or_zipped_class_is_the_same_students(instructor):
    files = {f"s{score}.ipynb": notebook for score, notebook in NOTEBOOKS.items()}
    expected = get_scores(instructor.grade(instructor.write("first", files)))
    (instructor.directory / "first").rename(instructor.directory / "second")
    assert get_scores(instructor.grade("second/s4.ipynb")) == expected
    assert get_scores(instructor.grade("second")) == expected
    instructor.write("class.zip", files | {"s0.ipynb": NOTEBOOKS[10]})
    grades = instructor.grade("class.zip")
    assert (get_scores(grades), get_flags(grades)) == (expected | {"s0": 10}, {})


def test_a_result_outlives_its_upload_but_is_flagged(instructor):
    instructor.grade(instructor.write("in", {"lab (1).ipynb": NOTEBOOKS[10]}))
    shutil.rmtree(instructor.directory / "in")
    grades = instructor.grade(instructor.write("in", {"a.ipynb": NOTEBOOKS[10]}))
    assert get_scores(grades) == {"a": 10, "lab (1)": 10}
    assert get_flags(grades) == {
        "lab (1)": "This upload has gone or been renamed since it was graded."
    }


def test_a_students_zip_cannot_silently_replace_another_grade(instructor):
    instructor.grade(instructor.write("submissions.zip", CANVAS_CLASS))
    grades = instructor.grade(instructor.write("eve.zip", {"bob_102_1_a.ipynb": NOTEBOOKS[4]}))
    assert get_scores(grades) == {"ada_101": 10, "bob_102": 6, "eve": 4}
    grades = instructor.grade(instructor.write("eva.zip", {"bob_102_9900_a.ipynb": NOTEBOOKS[10]}))
    assert "eva.zip" in get_flags(grades)["bob_102"]


def test_one_canvas_file_by_itself_is_that_student(instructor):
    instructor.grade(instructor.write("submissions.zip", CANVAS_CLASS))
    grades = instructor.grade(instructor.write("ivy_LATE_130_9600_quiz.ipynb", NOTEBOOKS[4]))
    assert grades.rows["ivy_130"]["late"] == "late"
    assert instructor.read_canvas_grades() == {"101": "10", "102": "6", "130": "4"}


def test_the_latest_gradable_attempt_counts_in_any_order_of_grading(instructor):
    resubmissions = {
        "ada_101_9100_a.ipynb": TRUNCATED_NOTEBOOK,
        "bob_102_9101_a.ipynb": NOTEBOOKS[4],
    }
    instructor.grade(instructor.write("second.zip", resubmissions))
    grades = instructor.grade(instructor.write("first.zip", CANVAS_CLASS))
    assert get_scores(grades) == {"ada_101": 10, "bob_102": 4}
    assert "The latest cannot be graded" in get_flags(grades)["ada_101"]
    assert get_flags(grades)["bob_102"] == "Attempt 2 of 2 counts; attempt 1 scores 6."
    assert "latest could not be graded" in grades.read_file("ada_101", "feedback.html")


def test_a_file_that_changes_back_is_a_new_attempt(instructor):
    for score in (10, 4, 10, 10):
        grades = instructor.grade(instructor.write("in", {"a.ipynb": NOTEBOOKS[score]}))
        assert grades.get_score("a") == score
    assert grades.rows["a"]["attempt_count"] == "3"


@pytest.mark.parametrize("name", ["in", "in.zip"])
def test_every_entry_is_a_row_or_is_named_as_ignored(instructor, name):
    files = {
        "venv-user/pyvenv.cfg": "",
        "venv-user/quiz.ipynb": NOTEBOOKS[10],
        "only-clutter/.DS_Store": "",
        ".dotted.ipynb": NOTEBOOKS[6],
        ".dotted-directory/quiz.ipynb": NOTEBOOKS[4],
        "nested.zip": create_zip({"quiz.ipynb": NOTEBOOKS[10], ".old/quiz.ipynb": NOTEBOOKS[0]}),
        ".DS_Store": "",
        ".gitkeep": "",
    }
    instructor.write(name, files | ({"empty/inner/": ""} if name == "in.zip" else {}))
    if name == "in":
        (instructor.directory / "in/empty/inner").mkdir(parents=True)
    grades = instructor.grade(name)
    assert get_scores(grades) == {
        "venv-user": 10,
        "only-clutter": "unreadable",
        "empty": "unreadable",
        ".dotted": 6,
        ".dotted-directory": 4,
        "nested": 10,
    }
    (ignored_line,) = [line for line in grades.stdout.splitlines() if line.startswith("Ignored")]
    assert f"{name}/.DS_Store, " in ignored_line
    assert ignored_line.endswith(f"{name}/.gitkeep")


def test_names_that_are_not_utf8_stay_distinct(instructor):
    files = {
        os.fsdecode(b"s\xf8ren.ipynb"): NOTEBOOKS[10],
        os.fsdecode(b"s\xf6ren.ipynb"): NOTEBOOKS[4],
    }
    instructor.write("in", files)
    for _ in range(2):
        assert sorted(get_scores(instructor.grade("in")).values()) == [4, 10]


def test_a_zip_of_one_students_copies_is_one_row(instructor):
    files = {"work/quiz.ipynb": NOTEBOOKS[10], "work/quiz-Copy1.ipynb": NOTEBOOKS[10]}
    files |= {"work/quiz_final.ipynb": NOTEBOOKS[10], "work/mine.ipynb": NOTEBOOKS[10]}
    assert get_scores(instructor.grade(instructor.write("ada.zip", files))) == {"ada": 10}


@pytest.mark.parametrize("is_roster_first", [True, False])
def test_a_roster_lists_everyone_under_one_key(instructor, is_roster_first):
    steps = [
        ["--roster", instructor.write("roster.csv", CANVAS_ROSTER)],
        [instructor.write("class", CANVAS_CLASS | {"eve_200_9003_a.ipynb": NOTEBOOKS[4]})],
    ]
    for arguments in steps if is_roster_first else steps[::-1]:
        grades = instructor.grade(*arguments)
    assert get_scores(grades) == {"001": 10, "002": 6, "003": "missing", "eve_200": 4}
    assert get_flags(grades) == {"eve_200": "Not on the roster."}
    assert "No submission (1): 003" in grades.stdout
    assert instructor.read_canvas_grades() == {"101": "10", "102": "6", "200": "4"}
    assert instructor.decide("override", "bob_102", "--points", 7).get_score("002") == 7
    error = instructor.run("grade", LAB, "roster.csv", "--student", "sorren", code=1)
    assert "No student 'sorren'. Nearest: '003'" in error


def test_a_file_named_by_a_name_alone_does_not_replace_a_roster_students_grade(instructor):
    instructor.write("roster.csv", CANVAS_ROSTER)
    instructor.grade(instructor.write("class", CANVAS_CLASS), "--roster", "roster.csv")
    instructor.write("mail", {"Bob Sample.ipynb": NOTEBOOKS[0], "soren.ipynb": NOTEBOOKS[4]})
    grades = instructor.grade("mail")
    assert get_scores(grades) == {"001": 10, "002": 6, "003": 4, "Bob Sample": 0}
    assert "May be the same person as Bob Sample" in get_flags(grades)["002"]
    grades = instructor.decide("merge", "Bob Sample", "--into", "002")
    assert get_scores(grades) == {"001": 10, "002": 0, "003": 4}


def test_every_member_of_a_canvas_group_gets_its_grade(instructor):
    roster = (
        "name,canvas_user_id,user_id,group_name\n"
        "Sample A,103,a,Team 1\nSample B,104,b,Team 1\nSample C,105,c,Team 2\nSample D,106,d,\n"
    )
    files = {"team_1_103_9003_a.ipynb": NOTEBOOKS[10], "team_2_105_9004_a.ipynb": NOTEBOOKS[4]}
    instructor.grade(instructor.write("class.zip", files))
    assert instructor.read_canvas_grades() == {"103": "10", "105": "4"}
    instructor.grade("--roster", instructor.write("groups.csv", roster))
    grades = instructor.decide("override", "b", "--points", 8)
    assert get_scores(grades) == {"a": 10, "b": 8, "c": 4, "d": "missing"}
    assert instructor.read_canvas_grades() == {"103": "10", "104": "8", "105": "4"}


def test_the_term_joins_a_student_across_platforms(instructor):
    instructor.write("roster.csv", CANVAS_ROSTER)
    instructor.grade(instructor.write("class", CANVAS_CLASS), "--roster", "roster.csv")
    instructor.decide("excuse", "003")
    # A second lab is this one under another name.
    other = instructor.directory / "other"
    time = "2027-02-01 11:00:00.000000000 Z"
    export = create_gradescope_export([("001 003", time, NOTEBOOKS[4]), ("004", time, b"")])
    instructor.run("grade", LAB, instructor.write("export", export), "--out", other)
    assert "Two of these" in instructor.run(
        "gradebook", instructor.out, other, "--out", "t", code=1
    )
    rename_lab(other, "exam", weight=3)

    instructor.run("gradebook", instructor.out, other, "--out", "term.csv")
    rows = read_csv(instructor.directory / "term.csv")
    assert [list(row.values())[:4] for row in rows] == [
        ["001", "10", "4", "55"],
        ["002", "6", "", "15"],
        ["003", "", "4", "40"],
        ["004", "", "", ""],
    ]
    assert "exam: unreadable" in rows[3]["notes"]
    error = instructor.run("gradebook", other, "--out", "roster.csv", code=1)
    assert "is not a term gradebook" in error
    instructor.configure(lab_settings="weight = 2")
    assert "quiz 2, exam 3" in instructor.run(
        "gradebook", instructor.out, other, "--out", "term.csv"
    )
    instructor.enable_late_policy()
    assert "have changed" in instructor.run(
        "gradebook", instructor.out, "--out", "term.csv", code=1
    )


def rename_lab(directory, name, weight):
    with open_gradebook(directory) as gradebook, gradebook.transaction() as session:
        info = msgspec.json.encode(replace(gradebook.get_settings().lab, name=name))
        lab = session.get_one(schema.Lab, gradebook.lab_id)
        lab.name, lab.info, lab.weight = name, info, weight
    write_manifest(directory, name)
