"""A class as each platform hands it over, and the gradebooks and feedback that go back."""

import json
import subprocess
import sys
import zipfile

import nbformat
import pytest

from autograder.course.samples import insert_answers
from support import get_visible_text, read_csv, write_files
from support.gradebook import (
    LAB,
    NOTEBOOKS,
    TRUNCATED_NOTEBOOK,
    create_notebook,
    encode_table,
    get_flags,
    get_scores,
)

GRADESCOPE_METADATA = """\
---
submission_1:
  :submitters:
  - :name: Sample One
    :sid: 0012345
    :email: one@example.edu
  :created_at: 2027-01-04 10:00:00.000000000 Z
  :history: []
submission_2:
  :submitters:
  - :name: 例 学生
    :sid: '007'
    :email: two@example.edu
  - :name: Sample One
    :sid:
    :email: three@example.edu
submission_3:
  :submitters:
  - :name: "=cmd()"
    :sid: "../<script>x"
"""
MOODLE_HEADER = [
    *("Identifier", "Full name", "Status", "Grade", "Maximum Grade"),
    *("Last modified (submission)", "Last modified (grade)", "Feedback comments"),
]
MOODLE_CLASS = {
    "Sample Zoë_11_assignsubmission_file/lab.ipynb": NOTEBOOKS[10],
    "Sample Zoë_12_assignsubmission_file_/lab.ipynb": NOTEBOOKS[4],
    "Sample Extra_14_assignsubmission_file_lab.ipynb": NOTEBOOKS[6],
}


def create_moodle_worksheet(grades=("", "")):
    on_time, late = "Monday, 1 February 2027, 12:59 PM", "Wednesday, 3 February 2027, 9:00 AM"
    late_status = "Submitted for grading - 2 days late"
    return encode_table(
        [
            MOODLE_HEADER,
            [
                "Participant 11",
                "Sample Zoë",
                "Submitted",
                grades[0],
                "100.000",
                on_time,
                "-",
                "A, b",
            ],
            ["Participant 12", "Sample Zoë", late_status, grades[1], "100.000", late, "-", ""],
            ["Participant 13", "=cmd()", "No submission", "", "100.000", "-", "-", "-"],
        ]
    )


def read_moodle_grades(instructor):
    return list(instructor.read_column("moodle.csv", "Identifier", "Grade").values())


@pytest.mark.parametrize("name", ["export", "export.zip"])
def test_a_gradescope_export_keeps_names_as_text(instructor, name):
    markup = create_notebook(negate="int('<script>alert(1)</script>')")
    files = {
        "assignment_9_export/submission_metadata.yml": GRADESCOPE_METADATA,
        "assignment_9_export/submission_1/a.ipynb": NOTEBOOKS[10],
        "assignment_9_export/submission_2/a.ipynb": NOTEBOOKS[6],
        "assignment_9_export/submission_3/<img src=x>.ipynb": markup,
    }
    grades = instructor.grade(instructor.write(name, files))
    assert get_scores(grades) == {
        "0012345": 10,
        "007": 6,
        "three@example.edu": 6,
        "../<script>x": 4,
    }
    assert grades.rows["007"]["name"] == "例 学生"
    assert (instructor.out / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")  # for Excel
    assert grades.rows["../<script>x"]["name"] == "'=cmd()"
    assert len(list((instructor.out / "students").iterdir())) == 4
    report = (instructor.out / "report.html").read_text()
    page = grades.read_file("../<script>x", "feedback.html")
    assert "&lt;script&gt;x" in report
    assert "&lt;script&gt;alert" in page
    assert not any(text in report + page for text in ("<script>x", "<script>alert", "<img"))


def test_a_damaged_export_stops_the_run_before_anything_is_written(instructor):
    instructor.write("in", {"submission_metadata.yml": "a: [", "submission_1/a": ""})
    assert "submission_metadata.yml is damaged" in instructor.run("grade", LAB, "in", code=1)
    assert not instructor.out.exists()


def test_typed_ids_are_checked_against_the_platform_and_each_other(release, tmp_path):
    lab2 = release("lab2_xor")
    typed_ids = {1: "12345", 2: "007", 3: "12345"}
    files = {
        f"submission_{number}/a.ipynb": insert_answers(lab2.solved, [], typed_id)
        for number, typed_id in typed_ids.items()
    }
    grades = lab2.grade(tmp_path, files | {"submission_metadata.yml": GRADESCOPE_METADATA})
    assert get_flags(grades).keys() == {"0012345", "../<script>x"}
    assert get_flags(grades)["0012345"] == "The id '12345' is also used by ../<script>x."
    assert grades.get_score("../<script>x") == lab2.total
    staff_output = grades.read_results("../<script>x")["extra_data"]["staff_output"]
    assert "student_id is '12345', but the platform has" in staff_output


def test_canvas_gets_scaled_scores_and_no_empty_cell(instructor):
    files = {
        "samplezoë_101_9001_lab.ipynb": NOTEBOOKS[10],
        "samplezoë_101_9002_notes.pdf": b"%PDF",
        "samplezoë_LATE_102_9003_lab_2_1.ipynb": NOTEBOOKS[0],
        "de_la_sample_103_9004_lab.pdf": b"%PDF",
        "eve_104_9005_x_7_assignsubmission_file_.ipynb": NOTEBOOKS[4],
    }
    instructor.configure(lab_settings="platform_points = 100")
    grades = instructor.grade(instructor.write("submissions.zip", files))
    assert [key for key, row in grades.rows.items() if row["late"]] == ["samplezoë_102"]
    assert (instructor.out / "canvas.csv").read_text("utf-8-sig").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1: signs",
        "Points Possible,,,,,100",
        "eve,104,,,,40",
        "samplezoë,101,,,,100",
        "samplezoë,102,,,,0",
    ]


def test_a_canvas_worksheet_gives_the_column_and_its_points(instructor):
    worksheet = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (77),Quiz 10 (78),Final Score\n"
        "    Points Possible,,,,,50.00,20.00,(read only)\n"
        "A,101,,,,,3,\nB,102,,,,12.50,,\nC,103,,,,,,\n"
    )
    files = {f"s_{n}_9{n}_a.ipynb": NOTEBOOKS[6] for n in (101, 102, 103)}
    instructor.grade(instructor.write("in", files), "--worksheet", instructor.write("w", worksheet))
    grades = instructor.decide("excuse", "s_103")
    assert list(read_csv(instructor.out / "canvas.csv")[0])[-1] == "Quiz 1 (77)"
    assert instructor.read_canvas_grades() == {"101": "30", "103": "EX"}
    assert "12.50, entered by hand" in get_flags(grades)["s_102"]
    instructor.grade("--replace-grades")
    assert instructor.read_canvas_grades() == {"101": "30", "102": "30", "103": "EX"}
    error = instructor.run("grade", LAB, "--worksheet", "w", "--column", "Quz 10", code=1)
    assert "'Quz 10'. Name one with --column. Nearest: 'Quiz 10'" in error


def test_moodles_worksheet_is_filled_in_and_kept_current(instructor):
    instructor.write("sheet.csv", create_moodle_worksheet())
    grades = instructor.grade(instructor.write("in.zip", MOODLE_CLASS), "--worksheet", "sheet.csv")
    assert (instructor.out / "moodle.csv").read_text("utf-8-sig").splitlines() == [
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)",
        "Participant 11,Sample Zoë,100,100.000,-",
        "Participant 12,Sample Zoë,40,100.000,-",
    ]
    assert get_flags(grades) == {"Sample Extra_14": "Not in the Moodle worksheet."}
    assert grades.rows["Sample Zoë_12"]["late"] == "late"

    instructor.enable_late_policy()
    instructor.grade()
    assert read_moodle_grades(instructor) == ["100", "32"]


def test_a_grade_entered_by_hand_is_kept_but_our_own_export_is_replaced(instructor):
    instructor.write("sheet.csv", create_moodle_worksheet())
    instructor.grade(instructor.write("in.zip", MOODLE_CLASS), "--worksheet", "sheet.csv")
    instructor.decide("override", "Sample Zoë_11", "--points", 9)
    instructor.write("sheet.csv", create_moodle_worksheet(["100.00", "55.00"]))
    grades = instructor.grade("--worksheet", "sheet.csv")
    assert read_moodle_grades(instructor) == ["90"]
    assert "55.00, entered by hand" in get_flags(grades)["Sample Zoë_12"]
    grades = instructor.decide("override", "Sample Zoë_12", "--points", 5.5)
    assert "Sample Zoë_12" not in get_flags(grades)


def test_moodles_extensions_apply_and_a_reopened_score_is_withheld(instructor):
    extension = "Submitted - Extension granted until: Thursday, 4 February 2027, 1:00 PM -  - "
    worksheet = create_moodle_worksheet().replace("Submitted for grading - 2 days late", "STATUS")
    instructor.enable_late_policy()
    instructor.write("sheet.csv", worksheet.replace("STATUS", f'"{extension}"'))
    grades = instructor.grade(instructor.write("in.zip", MOODLE_CLASS), "--worksheet", "sheet.csv")
    assert read_moodle_grades(instructor) == ["100", "40"]
    assert "download the worksheet again" in " ".join(grades.stdout.split())
    instructor.write("sheet.csv", worksheet.replace("STATUS", "Reopened - 9 days late"))
    grades = instructor.grade("--worksheet", "sheet.csv")
    assert read_moodle_grades(instructor) == ["100"]
    assert "has reopened" in get_flags(grades)["Sample Zoë_12"]


def test_the_worksheet_of_another_assignment_is_refused(instructor):
    instructor.write(
        "sheet.csv", create_moodle_worksheet().replace("Participant 1", "Participant 9")
    )
    instructor.write("in.zip", MOODLE_CLASS)
    error = instructor.run("grade", LAB, "in.zip", "--worksheet", "sheet.csv", code=1)
    assert "None of these submissions is in the worksheet" in error


@pytest.mark.parametrize("is_worksheet_later", [False, True])
def test_a_moodle_group_id_is_not_read_as_a_participant_id(instructor, is_worksheet_later):
    members = {1: "Team B", 2: "Team A", 3: "Team A", 4: "Team C", 5: "Default group"}
    rows = [[f"Participant {n}", f"Sample {n} A", group, "", "10"] for n, group in members.items()]
    header = ["Identifier", "Full name", "Group", "Grade", "Maximum Grade"]
    instructor.write("sheet.csv", encode_table([header, *rows]))
    files = {
        "Team A_1_assignsubmission_file/lab.ipynb": NOTEBOOKS[10],
        "Team B_2_assignsubmission_file/lab.ipynb": NOTEBOOKS[4],
        "Former A_4_assignsubmission_file/lab.ipynb": NOTEBOOKS[10],
        "Default group_assignsubmission_file/lab.ipynb": NOTEBOOKS[6],
    }
    instructor.write("in.zip", files)
    if is_worksheet_later:
        instructor.grade("in.zip")
    grades = instructor.grade(*[] if is_worksheet_later else ["in.zip"], "--worksheet", "sheet.csv")
    assert read_moodle_grades(instructor) == ["4", "10", "10", "6"]
    assert get_flags(grades).keys() == {"Former A_4", "Sample 5 A_5"}

    instructor.decide("override", "Sample 2 A_2", "--points", 1, reason="Private matter")
    instructor.run("feedback", instructor.out)
    with zipfile.ZipFile(instructor.out / "moodle-feedback.zip") as archive:
        page = archive.read("Team A_1_assignsubmission_file/feedback.html").decode()
    assert "10 of 10" in page
    assert "Private matter" not in page


def test_a_brightspace_download_and_gradebook(instructor):
    files = {
        "index.html": "<html>",
        "10001-500001 - Ada Sample - Feb 1, 2027 922 AM/lab.ipynb": NOTEBOOKS[4],
        "10001-500001 - Ada Sample - Feb 1, 2027 1259 PM/lab.ipynb": NOTEBOOKS[10],
        "10002-500001 - Søren Sample-Two - Feb 1, 2027 1022 PM - lab.ipynb": NOTEBOOKS[10],
    }
    column = "Quiz 1 Points Grade <Numeric MaxPoints:20 Weight:5>"
    worksheet = (
        f"OrgDefinedId,Last Name,First Name,{column},Other Points Grade,End-of-Line Indicator\n"
        "#01,Sample,Ada,,3,#\n#02,Sample-Two,Søren,,,#\n#03,Sample,Absent,,,#\n"
    )
    instructor.enable_late_policy()
    grades = instructor.grade(instructor.write("in.zip", files))
    assert get_scores(grades) == {"Ada Sample_10001": 10, "Søren Sample-Two_10002": 9}
    assert "For brightspace.csv, add --worksheet" in grades.stdout
    instructor.grade("--worksheet", instructor.write("sheet.csv", worksheet))
    assert (instructor.out / "brightspace.csv").read_text().splitlines() == [
        f"OrgDefinedId,{column},End-of-Line Indicator",
        "#01,20,#",
        "#02,18,#",
    ]


@pytest.mark.parametrize("has_receipts", [True, False])
def test_a_blackboard_download_and_gradebook(instructor, has_receipts):
    ada = "Quiz_1_2_a_sample_attempt_2027-02-01-12-00-00"
    bob = "Quiz_1_2_bob_attempt_2027-02-03-12-00-00"
    files = {f"{ada}_my_lab.ipynb": NOTEBOOKS[10], f"{bob}_lab.ipynb": NOTEBOOKS[10]}
    if has_receipts:
        files |= {f"{ada}.txt": "Name: Ada Sample (a_sample)\r\n", f"{bob}.txt": "Name: B (bob)"}
    column = "Quiz 1 [Total Pts: 100 Score] |1344236"
    rows = [["Last Name", "Username", "Last Access", column]]
    rows += [["Sample", name, "", "Needs Grading"] for name in ("a_sample", "bob", "absent")]
    instructor.write("sheet.xls", encode_table(rows, "\t").encode("utf-16"))
    instructor.configure("[late]\npercent_per_day = 10", "due = 2027-02-01T12:00:00Z")
    grades = instructor.grade(instructor.write("in.zip", files), "--worksheet", "sheet.xls")
    assert get_scores(grades) == {"a_sample": 10, "bob": 10}
    assert "no `timezone`" in get_flags(grades)["bob"]
    instructor.enable_late_policy()
    instructor.grade()
    assert instructor.read_column("blackboard.csv", "Username", column) == {
        "a_sample": "100",
        "bob": "80",
    }


def test_canvas_feedback_has_the_names_and_types_of_the_students_files(instructor):
    script = "def double(x):\n    return x * 20\n"
    files = {"ada_LATE_101_9001_a.ipynb": NOTEBOOKS[4], "bob_102_9002_quiz-1.py": script}
    instructor.grade(instructor.write("in", files))
    instructor.run("feedback", instructor.out)
    with zipfile.ZipFile(instructor.out / "canvas-feedback.zip") as archive:
        assert archive.namelist() == list(files)
        notebook_text, script_text = (archive.read(name).decode() for name in files)
    nbformat.validate(notebook := nbformat.reads(notebook_text, 4))
    assert "Your score 4 of 10" in notebook.cells[0].outputs[0].data["text/plain"]
    assert "#     return x * 20" in script_text
    assert "4711" not in notebook_text  # the hidden input
    instructor.decide("override", "ada_101", "--points", 5)
    assert not (instructor.out / "canvas-feedback.zip").exists()


def run_on_gradescope(root, notebook, previous_results=None):
    previous = [{"submission_time": "2027-01-01T09:00:00-08:00", "score": 1}]
    previous.append({"submission_time": "2027-01-02T09:00:00-08:00", "results": previous_results})
    metadata = json.dumps({"users": [], "previous_submissions": previous})
    write_files(root, {"submission/a.ipynb": notebook, "submission_metadata.json": metadata})
    command = [sys.executable, "-X", "importtime", "-m", "autograder.gradescope", root]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "sqlalchemy" not in process.stderr
    return json.loads((root / "results/results.json").read_text()), process.stdout


def test_gradescope_keeps_the_previous_score_if_the_service_cannot_start(get_quiz_course, tmp_path):
    dist = get_quiz_course("manual") / "dist" / LAB
    with zipfile.ZipFile(dist / "gradescope.zip") as bundle:
        bundle.extractall(tmp_path / "source")
    run_on_gradescope(tmp_path, (dist / "solved.ipynb").read_bytes(), {"score": 1.25})
    program = (
        "import runpy, sys; sys.executable = '/missing/python'\n"
        "runpy.run_module('autograder.gradescope', run_name='__main__')"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, check=True)
    results = json.loads((tmp_path / "results/results.json").read_text())
    assert (results["score"], results["extra_data"]["status"]) == (1.25, "grader_error")


def test_gradescope_keeps_the_previous_results_of_an_ungradable_upload(get_quiz_course, tmp_path):
    with zipfile.ZipFile(get_quiz_course("manual") / f"dist/{LAB}/gradescope.zip") as bundle:
        bundle.extractall(tmp_path / "source")
    first, staff_output = run_on_gradescope(tmp_path, NOTEBOOKS[4])
    assert (first["score"], first["extra_data"]["max_score"]) == (4, 10)  # without `essay`
    assert all(test["visibility"] != "hidden" for test in first["tests"])
    assert "4711" in staff_output
    assert "4711" not in json.dumps(first)

    second, _ = run_on_gradescope(tmp_path, TRUNCATED_NOTEBOOK, first)
    third, _ = run_on_gradescope(tmp_path, b"%PDF", second)
    for results, cause in ((second, "cut short"), (third, "a PDF")):
        assert (results["score"], results["tests"]) == (4, first["tests"])
        assert cause in get_visible_text(results)
    assert "cut short" not in third["output"]
    assert run_on_gradescope(tmp_path, b"%PDF")[0]["score"] == 0
