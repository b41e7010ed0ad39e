"""Overrides, extensions and other decisions; lateness; regrades."""

import json

import pytest

from support import Grades, replace_in_file
from support.gradebook import (
    LAB,
    NOTEBOOKS,
    POSITIVE_ONLY_NOTEBOOK,
    create_gradescope_export,
    get_flags,
    get_scores,
)


@pytest.fixture
def graded(instructor):
    instructor.write("in", {"ada.ipynb": NOTEBOOKS[10], "bob.ipynb": NOTEBOOKS[4]})
    instructor.grade("in")
    return instructor


def test_an_override_survives_a_regrade_and_can_be_undone(graded):
    graded.decide("override", "bob", "--question", "negate", "--points", "2,5", reason="Half <b>")
    grades = graded.decide("override", "bob", "--question", "negate", "--points", 3)
    assert "bob: 6.5 -> 7 (negate 2.5 -> 3)" in grades.stdout
    graded.use_lab("reweighted")
    row = graded.grade().rows["bob"]
    assert (row["score"], row["automatic_score"], row["adjustment"]) == ("17", "14", "3")

    grades = graded.decide("undo", 2)
    assert grades.get_score("bob") == grades.read_results("bob")["score"] == 16.5
    assert "negate: set to 2.5. Reason: Half &lt;b&gt;" in grades.read_file("bob", "feedback.html")
    assert graded.decide("undo", 1).get_score("bob") == 14
    history = [record.score for record in graded.get_detail("bob").history]
    assert history == [4, 6.5, 7, 17, 16.5, 14]
    assert graded.run("history", graded.out, "bob").count("[undone by") == 2


def test_a_decision_is_flagged_when_its_submission_or_maximum_changes(graded):
    graded.decide("override", "bob", "--points", 5)
    graded.decide("override", "ada", "--question", "double", "--points", 3)
    graded.use_lab("reweighted")
    grades = graded.grade(graded.write("in/bob.ipynb", NOTEBOOKS[10]))
    assert get_scores(grades) == {"ada": 9, "bob": 5}
    assert "before the submission changed" in get_flags(grades)["bob"]
    assert "gave 3 of 4; the maximum is now 14" in get_flags(grades)["ada"]
    assert "bob" not in get_flags(graded.decide("override", "bob", "--points", 5))


def test_the_chosen_attempt_counts_and_a_newer_one_is_flagged(graded):
    graded.grade(graded.write("in/ada.ipynb", NOTEBOOKS[4]))
    grades = graded.decide("choose", "ada", "--attempt", 1, reason="Wrong file")
    assert (grades.get_score("ada"), get_flags(grades)) == (10, {})
    assert "Attempt 1 of 2 counts. Reason: Wrong file" in grades.read_file("ada", "feedback.html")
    grades = graded.grade(graded.write("in/ada.ipynb", NOTEBOOKS[6]))
    assert grades.get_score("ada") == 10
    assert "another has arrived" in get_flags(grades)["ada"]


def test_an_excusal_and_a_comment_show_in_the_feedback(graded):
    graded.decide("comment", "bob", "--question", "negate", "--text", "Check the sign")
    grades = graded.decide("excuse", "bob", reason="Ill")
    assert get_scores(grades)["bob"] == "excused"
    page = grades.read_file("bob", "feedback.html")
    assert "Excused from this lab. Reason: Ill" in page
    assert "Check the sign" in page


def test_feedback_quotes_only_the_answers_that_lost_marks(graded):
    page = Grades(graded.out).read_file("bob", "feedback.html")
    assert "def negate(x):\n    return x + 100" in page
    assert "x * 2" not in page


def test_lateness_comes_from_the_platforms_times(instructor):
    times = {
        "grace": "2027-02-01 04:15:00.000000000 -08:00",
        "one": "2027-02-01 12:15:01.000000000 Z",
        "still-one": "2027-02-02 12:00:00.000000000 Z",
        "two": "2027-02-02 12:00:01.000000000 Z",
        "all": "2027-03-01 00:00:00.000000000 Z",
    }
    export = create_gradescope_export([(key, time, NOTEBOOKS[10]) for key, time in times.items()])
    assert set(get_scores(instructor.grade(instructor.write("in", export))).values()) == {10}
    instructor.enable_late_policy()
    grades = instructor.grade(instructor.write("ivy_LATE_130_9600_a.ipynb", NOTEBOOKS[10]))
    expected = {"grace": 10, "one": 9, "still-one": 9, "two": 8, "all": 0, "ivy_130": 10}
    assert get_scores(grades) == expected
    assert "no late penalty was applied" in get_flags(grades)["ivy_130"]
    assert "two: 10 -> 8 (late penalty 0 -> 2)" in grades.stdout

    assert instructor.decide("override", "two", "--points", 5).get_score("two") == 4
    grades = instructor.decide("extend", "two", "--due", "2027-02-02 12:30", reason="Ill")
    assert grades.get_score("two") == 4.5  # 12:30 in Berlin is 11:30 UTC
    page = grades.read_file("two", "feedback.html")
    assert "Extension until 2027-02-02 12:30 CET. Reason: Ill" in page
    assert "1 day late, which costs 10%" in page


def test_a_manual_question_leaves_the_total_incomplete_until_it_is_marked(
    instructor, get_quiz_course
):
    solved = json.loads((get_quiz_course("manual") / f"dist/{LAB}/solved.ipynb").read_text())
    files = {"ada_101_9001_a.ipynb": solved, "bob_102_9002_a.ipynb": solved}
    instructor.grade(instructor.write("in", files))
    instructor.use_lab("manual")
    assert "Grade its upload again" in get_flags(instructor.grade())["ada_101"]
    grades = instructor.grade("in")
    assert (get_flags(grades), grades.rows["ada_101"]["attempt_count"]) == ({}, "1")
    assert get_scores(grades) == {"ada_101": "incomplete", "bob_102": "incomplete"}
    assert instructor.read_canvas_grades() == {}
    assert "not final" in grades.read_file("ada_101", "feedback.html")
    assert "symmetry" in instructor.get_detail("ada_101").submission.manual_answers["essay"].text
    instructor.decide("override", "ada_101", "--question", "essay", "--points", 3)
    assert get_scores(instructor.grade()) == {"ada_101": 13, "bob_102": "incomplete"}
    assert instructor.read_canvas_grades() == {"101": "13"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("override adda --points 1", "No student 'adda'. Nearest: 'ada'"),
        ("override ada --question negat --points 1", "no question 'negat'. Nearest: negate"),
        (
            "override ada --question negate --points 7",
            "7 points is out of range: negate takes 0 to 6",
        ),
        ("override ada --points -1", "-1 points is out of range: the total takes 0 to 10"),
        ("override ada --points nan", "'nan' is not a number"),
        ("extend ada --due 01/02/2027", "'01/02/2027' is not readable. Write it as 2027-02-01T"),
        ("extend ada --due 2027-02-08", "has no time of day. Write, for example, 2027-02-08T23:59"),
        ("extend ada --due 2027-02-08T10:00", "has no UTC offset"),
        ("choose ada --attempt 2", "no attempt 2. Theirs are: 1 to 1"),
        ("merge ada --into bobby", "No student 'bobby'. Nearest: 'bob'"),
    ],
)
def test_a_wrong_command_gets_one_line_and_changes_nothing(graded, arguments, cause):
    command, *rest = arguments.split()
    files = graded.read_files()
    (line,) = graded.run(command, graded.out, *rest, "--reason", "A test", code=1).splitlines()
    assert cause in line
    assert graded.read_files() == files


def test_a_reweighting_rescores_everyone_and_runs_only_new_notebooks(instructor, grader):
    files = {"ada_101_9001_a.ipynb": NOTEBOOKS[10], "bob_102_9002_b.ipynb": NOTEBOOKS[4]}
    instructor.grade(instructor.write("in", files))
    instructor.use_lab("reweighted")
    grader.jobs.clear()
    grades = instructor.grade(instructor.write("ivy_LATE_130_9600_c.ipynb", NOTEBOOKS[6]))
    assert [job.submission.filename for job in grader.jobs] == ["c.ipynb"]
    assert instructor.read_canvas_grades() == {"101": "20", "102": "14", "130": "6"}
    assert "bob_102: 4 -> 14 (double 4 -> 14)" in grades.stdout


def test_a_dry_run_shows_the_changes_and_writes_nothing(graded):
    graded.grade(graded.write("in/eve.ipynb", POSITIVE_ONLY_NOTEBOOK))
    graded.use_lab("fixed")
    files = graded.read_files()
    output = graded.run("grade", LAB, "--dry-run")
    assert "Scores changed (1):\n  eve: 10 -> " in output
    assert graded.read_files() == files
    assert output.partition("Scores")[2].splitlines()[1] in graded.grade().stdout
    graded.run("grade", LAB, "in", "--dry-run", "--out", "new")
    assert not (graded.directory / "new").exists()


def test_a_score_edited_in_grades_csv_is_not_lost(graded):
    path = graded.out / "grades.csv"
    replace_in_file(path, "bob,graded,4,10,4,0", "bob,graded,7,10,4,3")
    replace_in_file(path, "ada,graded,10", "ada,graded,9.5")
    error = graded.run("grade", LAB, code=1)
    assert f"neuronlab override grades/{LAB} bob --question negate --points 3 --reason" in error
    assert f"neuronlab override grades/{LAB} ada --points 9.5 --reason" in error
    assert error.count("neuronlab override") == 2
    edited_text = path.read_text()
    assert "bob,graded,7" in edited_text

    graded.decide("override", "bob", "--question", "negate", "--points", 3)
    assert (graded.out / "grades.edited-1.csv").read_text() == edited_text
    grades = graded.grade()
    assert get_scores(grades) == {"ada": 10, "bob": 7}
    assert list(get_flags(grades)) == ["ada"]
    assert "--points 9.5" in get_flags(grades)["ada"]
    assert not get_flags(graded.decide("override", "ada", "--points", 9.5))


def test_a_file_that_a_spreadsheet_saved_again_is_kept_and_does_not_block(graded):
    path = graded.out / "grades.csv"
    path.write_text(path.read_text().replace(",", ";"), "utf-16")
    grades = graded.grade()
    assert "is now grades.edited-1.csv" in grades.stdout
    assert not get_flags(grades)


def test_deleted_exports_are_written_again(graded):
    files = graded.read_files()
    for name in ("students/bob/feedback.html", "report.html", "grades.csv", "neuronlab.json"):
        (graded.out / name).unlink()
    graded.grade()
    assert graded.read_files() == files


def test_the_course_is_found_from_a_subdirectory(graded):
    output = graded.run("grade", LAB, cwd="in")
    assert f"Course: {graded.directory}" in output
    assert "2 unchanged" in output
