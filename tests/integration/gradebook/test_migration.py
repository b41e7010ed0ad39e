"""Grades directories that earlier releases wrote. Their own exports are the expected values."""

import html
import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from autograder.gradebook.migrations import lab_import, legacy
from autograder.services import mark
from autograder.services.directories import open_gradebook, open_gradebooks
from autograder.services.export import write_exports
from autograder.storage import compute_digest
from support import REPOSITORY, Grades, insert_cells, read_csv, write_files
from support.courses import invoke_neuronlab
from support.gradebook import LAB, NOTEBOOKS, get_flags, get_scores

FIXTURES = REPOSITORY / "tests/fixtures"
FORMAT_1_LAB = "lab6_scaling"


@pytest.fixture
def sample(tmp_path):
    shutil.unpack_archive(FIXTURES / "grades-format-2.zip", tmp_path / "sample")
    return tmp_path / "sample"


def write_format_1(directory, name="grades-format-1.json"):
    return Grades(write_files(directory, json.loads((FIXTURES / name).read_bytes())))


def migrate_directory(directory):
    with open_gradebook(directory) as gradebook:
        assert write_exports(gradebook) == []
    return Grades(directory)


def list_sentences(grades, key):
    """The sentences and headings of a student's feedback page."""
    body = grades.read_file(key, "feedback.html").partition("<body>")[2]
    text = html.unescape(re.sub(r"<[^>]*>", "\n", body))
    return {" ".join(part.split()) for part in re.split(r"\n|(?<=\.) ", text)}


def assert_equal_rows(grades, old_rows):
    for key, old_row in old_rows.items():
        columns = old_row.keys() - {"attention"}
        assert {name: grades.rows[key][name] for name in columns} == {
            name: old_row[name] for name in columns
        }
    new_keys = grades.rows.keys() - old_rows.keys()
    assert {grades.rows[key]["status"] for key in new_keys} <= {"missing"}


@pytest.mark.parametrize("name", ["grades", "unrostered", "converted"])
def test_format_2_gives_the_same_scores_and_feedback(sample, name):
    old_grades = [Grades(path) for path in (sample / name).iterdir()]
    databases = [(old.directory / "gradebook.sqlite").read_bytes() for old in old_grades]
    pages = [{key: list_sentences(old, key) for key in old.rows} for old in old_grades]
    for old, database, old_pages in zip(old_grades, databases, pages, strict=True):
        grades = migrate_directory(old.directory)
        assert_equal_rows(grades, old.rows)
        for key, sentences in old_pages.items():
            assert sentences - list_sentences(grades, key) == set()
        assert (old.directory / "originals/gradebook.sqlite").read_bytes() == database
        assert (old.directory / "gradebook.sqlite").exists() == (name != "grades")


@pytest.mark.parametrize(
    ("name", "is_moved"), [("grades", False), ("unrostered", False), ("unrostered", True)]
)
def test_format_2_gives_the_same_term(sample, name, is_moved):
    directory = sample / name
    if is_moved:  # so that the labs share one database
        shutil.rmtree(sample / "grades")
        directory = directory.rename(sample / "grades")
    out = sample / "term.csv"
    invoke_neuronlab("gradebook", directory / "quiz", directory / "report", "--out", out)
    columns = ("student", "quiz", "report", "total", "name", "sid", "email")
    actual, expected = (
        [[row[column] for column in columns] for row in read_csv(path)]
        for path in (out, sample / f"expected/{name}.csv")
    )
    assert actual == expected


def test_migrated_decisions_can_be_undone_by_their_numbers(sample):
    out = sample / "grades/quiz"
    with closing(sqlite3.connect(out / "gradebook.sqlite")) as connection:
        decisions = [
            json.loads(data) for (data,) in connection.execute("SELECT data FROM decisions")
        ]
    numbers = {decision["reason"]: decision["id"] for decision in decisions}
    reasons = ("Right apart from a typo", "The second upload was a draft", "Illness")
    invoke_neuronlab("undo", out, *(numbers[reason] for reason in (*reasons, "Emailed by s09")))
    expected = {"s04": 7, "s02": 4, "s06": 8, "s09": "missing", "homework": 3}
    assert expected.items() <= get_scores(Grades(out)).items()
    history = invoke_neuronlab("history", out, "s05").stdout
    assert "Entered by mistake" in history
    assert "Unclear names" in history


def test_the_next_roster_finds_the_migrated_students(sample):
    out = sample / "grades/quiz"
    old_scores = get_scores(Grades(out))
    invoke_neuronlab("roster", "uploads/roster2.csv", cwd=sample)
    assert get_scores(Grades(out)) == old_scores | {"s14": "dropped"}
    assert get_flags(Grades(out))["undecided"].endswith("Not on the roster.")


def test_migrated_marks_follow_their_rubric(sample):
    with open_gradebook(sample / "grades/report") as gradebook:
        rubric = mark.get_rubric(gradebook, "essay")
        mark.save_rubric(gradebook, "essay", replace(rubric, base_points=0))
        points = {row.key: row.question_scores.get("essay") for row in gradebook.list_rows()}
        entries = mark.list_marking_entries(gradebook, "essay")
    expected = {"s01": 4, "s02": 4, "s03": 1, "s05": 1, "s04": 4.5, "s06": 2.5, "s09": None}
    assert expected.items() <= points.items()
    assert {entry.row.key for entry in entries if not entry.is_marked} == {"s07", "s08", "s09"}


def test_a_migrated_worksheet_and_a_pending_edit_are_kept(sample):
    grades = migrate_directory(sample / "grades/report")
    exported = {
        row["Identifier"]: row["Grade"] for row in read_csv(grades.directory / "moodle.csv")
    }
    assert list(exported.values()) == ["30", "30", "14.4", "29", "14.4", "28"]
    assert "11.00, entered by hand" in get_flags(grades)["s06"]
    assert "--points 14" in get_flags(grades)["s02"]


def test_a_regrade_after_migration_adds_no_attempt_and_keeps_the_rules(sample, instructor):
    shutil.copytree(sample / "grades/quiz", instructor.out)
    old_grades = Grades(instructor.out)
    instructor.enable_late_policy()
    grades = instructor.grade(sample / "uploads/export1.zip", sample / "uploads/export2.zip")
    assert_equal_rows(grades, old_grades.rows)
    grades = instructor.grade(instructor.write("new/s01.ipynb", NOTEBOOKS[6]))
    assert (grades.get_score("s01"), grades.rows["s01"]["attempt_count"]) == (7, "3")


def test_a_score_that_todays_rules_would_lower_is_kept(sample):
    """Format 2 gave no penalty when a late student also emailed the same notebook."""
    out = sample / "grades/quiz"
    with closing(sqlite3.connect(out / "gradebook.sqlite")) as connection, connection:
        (data,) = connection.execute("SELECT data FROM student_rows WHERE key = 's05'").fetchone()
        row = json.loads(data)
        copy = row["attempt"] | {"id": 99, "platform": "plain", "submitted_at": None}
        values = (copy["identity_id"], json.dumps(copy))
        connection.execute("INSERT INTO attempts VALUES (99, ?, ?)", values)
        row |= {"attempt": copy, "late_percent": 0, "score": 9}
        connection.execute("UPDATE student_rows SET data = ? WHERE key = 's05'", [json.dumps(row)])
    grades = migrate_directory(out)
    assert grades.get_score("s05") == 9
    assert "as it was before the upgrade" in grades.read_file("s05", "feedback.html")


@pytest.mark.parametrize(
    ("module", "step"),
    [(lab_import, "refresh_rows"), (legacy, "_keep_original_files"), (legacy, "write_manifest")],
)
def test_an_interrupted_migration_of_both_formats_resumes(sample, monkeypatch, module, step):
    def raise_disk_full(*_):
        raise OSError("No space left on device")

    directories = [sample / name for name in ("grades/quiz", "grades/report", "unrostered/quiz")]
    old_grades = [write_format_1(sample / "grades" / FORMAT_1_LAB), *map(Grades, directories)]
    with monkeypatch.context() as patch:
        patch.setattr(module, step, raise_disk_full)
        for directory in directories[1:]:
            with pytest.raises(OSError, match="No space"):
                migrate_directory(directory)
    for old in old_grades:
        assert_equal_rows(migrate_directory(old.directory), old.rows)
    with open_gradebooks([sample / "grades"]) as gradebooks:
        assert [gradebook.lab_name for gradebook in gradebooks] == [FORMAT_1_LAB, "quiz", "report"]
    assert len(list(sample.glob("grades/*/originals/students/*/record.json"))) == 3


def test_an_old_directory_never_replaces_newer_grades(sample, instructor):
    instructor.grade(instructor.write("in/ada.ipynb", NOTEBOOKS[10]))
    shutil.copytree(sample / "grades/quiz", instructor.out, dirs_exist_ok=True)
    assert "already has other grades of quiz" in instructor.run("grade", LAB, code=1)
    assert (instructor.out / "gradebook.sqlite").exists()


def test_format_1_keeps_platform_identities_and_needs_no_course(tmp_path):
    old_rows = write_format_1(out := tmp_path / "old", "grades-format-1-platforms.json").rows
    command = ("override", out, "Sample One_11", "--points", 1, "--reason", "A test")
    assert "edited" not in invoke_neuronlab(*command, cwd=tmp_path).stdout
    old_rows["Sample One_11"]["score"] = "1"
    assert_equal_rows(Grades(out), old_rows)
    assert (out / "moodle.csv").read_text().splitlines()[1:] == [
        "Participant 11,Sample One,25,50.00"
    ]
    assert "samplezoë,102,,,,0" in (out / "canvas.csv").read_text()


def test_format_1_is_regraded_from_the_uploads_that_are_still_there(small, tmp_path):
    old_grades = write_format_1(tmp_path / "grades", "grades-format-1-platforms.json")
    source = "def centre(X):\n    return X - X.mean()"
    write_files(tmp_path, {"plain/wei.ipynb": insert_cells({"cells": []}, [source])})
    cells = [{"number": 1, "source": source}]
    submission = {"filename": "wei.ipynb", "cells": cells, "helpers": {}, "notes": []}
    path = tmp_path / "grades/students/wei/record.json"
    record = json.loads(path.read_text().replace("/course/", f"{tmp_path}/"))
    digest = compute_digest([json.dumps(submission, separators=(",", ":"))])
    path.write_text(json.dumps(record | {"submission": digest}))
    grades = small.grade(tmp_path, {"samplezoë_102_9050_lab.ipynb": small.solved})
    assert get_scores(grades) == get_scores(old_grades) | {"wei": 0, "samplezoë_102": 2}
    assert grades.rows["wei"]["attempt_count"] == "1"
    assert "code is not stored" in get_flags(grades)["002"]


def test_format_1_keeps_its_feedback_and_names_a_damaged_record(tmp_path):
    write_format_1(tmp_path)
    (tmp_path / "students/sample-solved/record.json").write_text('{"student": {')
    grades = migrate_directory(tmp_path)
    assert "whole table" in grades.read_file("sample-mistaken", "feedback.html")
    assert "students/sample-solved/record.json is damaged" in get_flags(grades)["sample-solved"]
    assert "grades.csv had 2 points" in get_flags(grades)["sample-solved"]
