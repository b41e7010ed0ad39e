"""The demo, and one-line errors for a wrong command or a wrong course.toml."""

import os

import pytest

from support import Grades, replace_in_file, run_neuronlab


def test_the_demo_grades_a_generated_class(lab1, tmp_path):
    (tmp_path / "dist").symlink_to(lab1.course / "dist")
    output = run_neuronlab("demo", "--out", tmp_path, cwd=lab1.course).stdout
    grades = Grades(tmp_path / "grades")
    assert (grades.get_score("sample-solved"), grades.get_score("sample-blank")) == (lab1.total, 0)
    assert len(grades.get_failed_questions("sample-endless-loop")) == 1
    assert all(name.split()[0] in output for name in grades.rows)  # the table wraps long keys
    assert output.splitlines()[-1].split()[:2] == ["neuronlab", "review"]
    assert "generated sample" in (tmp_path / "generated-class/sample-0001.ipynb").read_text()


def test_a_terminal_without_a_names_script_still_gets_the_summary(small, tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    grades = small.grade(tmp_path, {"学生.ipynb": small.solved}, env=environment)
    assert grades.get_score("学生") == 2
    assert "1 of 1 students graded" in grades.stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("grade lab1 . --out g", "No lab 'lab1'. Did you mean lab1_neuron?"),
        ("grade lab1_neuron nowhere --out g", "'nowhere' does not exist"),
        ("grade lab1_neuron", "grades/lab1_neuron holds no submissions to regrade"),
        ("grade lab1_neuron --student ada", "--student needs the PATH"),
        ("override . ada --points 1 --reason x", ". is not a grades directory"),
        ("extend . ada --due 2027-02-01T10:00Z", "Missing option '--reason'"),
        ("grade lab1_neuron . --out g", "There are no submissions"),
        ("grade lab1_neuron . --out g --jobs 0", "'--jobs'"),
        ("grade lab1_neuron . --out g --contaner", "No such option"),
        ("build lab1_neuron --photos .", "--photos has no use in lab1_neuron"),
        ("init /", "already exists"),
        ("grde", "No such command"),
    ],
)
def test_a_wrong_command_gets_one_line(tmp_path, command, cause):
    process = run_neuronlab(*command.split(), cwd=tmp_path, code=None)
    assert process.returncode
    (line,) = process.stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("call_seconds = 2", "call_secs = 2", "unknown field `call_secs`"),
        ("call_seconds = 2", "call_seconds = -1", "limits.call_seconds"),
        ("call_seconds = 2", "call_seconds = 2,5", "line "),
        ('= "after_published"', '= "later"', "visibility"),
        ("[labs.lab2_xor]", "[labs.lab2_xor]\npoints = 4", "points"),
        ("[labs.lab2_xor]", '[labs."../x"]', "the lab name '../x'"),
        ("[labs.lab6_scaling]", "[labs.lab6_scaling]\npoints = { center = 1 }", "`center`"),
    ],
)
def test_a_mistake_in_course_toml_gets_one_line(small, old, new, cause):
    replace_in_file(small.course / "assignments/course.toml", old, new)
    (line,) = run_neuronlab("build", small.lab, cwd=small.course, code=1).stderr.splitlines()
    assert "course.toml" in line
    assert cause in line
