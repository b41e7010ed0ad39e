"""A small lab, and an instructor who runs the gradebook's commands on it in this process."""

import contextlib
import csv
import io
import shutil
import sqlite3

import msgspec
from click.testing import CliRunner

from autograder.backends.selection import Backend
from autograder.cli import main
from autograder.services.directories import open_gradebook
from support import Grades, create_zip, insert_cells, read_csv, write_files

LAB = "quiz"
DUE = "2027-02-01T12:00:00Z"
LATE_POLICY = "[late]\npercent_per_day = 10\ngrace_minutes = 15\n"
QUESTION_TEMPLATE = """
```otter
# BEGIN QUESTION
name: {name}
points: {points}
```

Write `{name}(x)`.

```otter
# BEGIN SOLUTION
```

```python
def {name}(x):
    return {solution}  # SOLUTION
```

```otter
# END SOLUTION
```

```otter
# BEGIN TESTS
```

```python
def test_example(env):
    "It is right on an example."
    from neuronkit.checks import expect

    expect(env, "{name}", 3, gives={factor} * 3)
```

```python
# HIDDEN
def test_another_input(env):
    "It is right on another input."
    from neuronkit.checks import expect

    expect(env, "{name}", {hidden_input}, gives={factor} * {hidden_input})
```

```otter
# END TESTS
```

```otter
# END QUESTION
```
"""
MANUAL_QUESTION = """
```otter
# BEGIN QUESTION
name: essay
manual: true
points: 5
```

Explain why.

```otter
# BEGIN SOLUTION
```

Because of symmetry.

```otter
# END SOLUTION
```

```otter
# END QUESTION
```
"""
# By name: the lab's settings, the hidden input of `negate`, and text to add to the master.
LAB_VERSIONS = {
    "original": ("", 4711, ""),
    "reweighted": ("points = { double = 14 }\n", 4711, ""),
    "fixed": ("", -4711, ""),
    "manual": ("", 4711, MANUAL_QUESTION),
}


def write_lab(course, version):
    settings, hidden_input, suffix = LAB_VERSIONS[version]
    questions = [
        {"name": "double", "points": 4, "solution": "x + x", "factor": 2, "hidden_input": 8123},
        {"name": "negate", "points": 6, "solution": "0 - x", "factor": -1},
    ]
    master = "# Quiz 1: signs\n" + "".join(
        QUESTION_TEMPLATE.format(**{"hidden_input": hidden_input} | question)
        for question in questions
    )
    config = f"[labs.{LAB}]\n{settings}"
    write_files(course / "assignments", {f"{LAB}.md": master + suffix, "course.toml": config})


def create_notebook(double="x * 2", negate="-x", comment=""):
    sources = [f"def double(x):\n    return {double}", f"def negate(x):\n    return {negate}"]
    return insert_cells({"cells": []}, [*sources, f"# A generated sample. {comment}"])


# By their score on the original lab.
NOTEBOOKS = {
    10: create_notebook(),
    6: create_notebook(double="x * 20"),
    4: create_notebook(negate="x + 100"),
    0: create_notebook(double="x * 20", negate="x + 100"),
}
POSITIVE_ONLY_NOTEBOOK = create_notebook(negate="-abs(x)")  # the fixed test catches it
TRUNCATED_NOTEBOOK = b'{"cells": [{"cell_type": "code", "sou'


def encode_table(rows, delimiter=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(rows)
    return stream.getvalue()


def create_gradescope_export(submissions):
    """`submissions` holds tuples of the submitters' ids, the time, and the notebook."""
    lines, files = [], {}
    for number, (student_ids, time, notebook) in enumerate(submissions, 1):
        files[f"submission_{number}/lab.ipynb"] = notebook
        lines += [f"submission_{number}:", f"  :created_at: {time}", "  :submitters:"]
        for sid in student_ids.split():
            lines += [f"  - :name: Sample {sid}", f"    :sid: {sid}"]
            lines.append(f"    :email: {sid}@example.edu")
    return files | {"submission_metadata.yml": "\n".join(lines)}


class CachingGrader:
    """Runs the real backend once for each distinct notebook and build, and records the jobs."""

    def __init__(self):
        self.jobs = []
        self._grade_uncached = Backend.grade
        self._results = {}

    def grade(self, backend, bundle, jobs, secrets):
        def get_key(job):
            return msgspec.json.encode(
                [bundle.lab, backend.compute_result_key(bundle), job.submission.cells]
            )

        jobs = list(jobs)
        self.jobs += jobs
        new_jobs = {get_key(job): job for job in jobs if get_key(job) not in self._results}
        if new_jobs:
            results = dict(self._grade_uncached(backend, bundle, new_jobs.values(), secrets))
            self._results |= {key: results[job.key] for key, job in new_jobs.items()}
        for job in jobs:
            result = self._results[get_key(job)]
            yield job.key, msgspec.structs.replace(result, filename=job.submission.filename)


class Instructor:
    """Relative paths in its commands are under `directory`, which holds a copy of the course."""

    def __init__(self, directory, get_course):
        self.directory, self.out = directory, directory / "grades" / LAB
        self._get_course = get_course
        self._settings = ("", "")
        self.use_lab("original")

    def use_lab(self, version):
        self._version = version
        shutil.copytree(self._get_course(version), self.directory, dirs_exist_ok=True)
        self.configure(*self._settings)

    def configure(self, course_settings="", lab_settings=""):
        self._settings = (course_settings, lab_settings)
        config = f"{course_settings}\n[labs.{LAB}]\n{LAB_VERSIONS[self._version][0]}{lab_settings}"
        (self.directory / "assignments/course.toml").write_text(config)

    def enable_late_policy(self):
        self.configure(f'timezone = "Europe/Berlin"\n{LATE_POLICY}', f"due = {DUE}\n")

    def write(self, name, files):
        """Write a directory of `files`, or a zip of them, or a file with that content."""
        if name.endswith(".zip"):
            write_files(self.directory, {name: create_zip(files)})
        elif isinstance(files, dict) and "cells" not in files:
            write_files(self.directory / name, files)
        else:
            write_files(self.directory, {name: files})
        return name

    def run(self, *arguments, code=0, cwd=""):
        with contextlib.chdir(self.directory / cwd):
            result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert code in (None, result.exit_code), result.output
        return result.stderr if code else result.stdout

    def grade(self, *arguments):
        return Grades(self.out, self.run("grade", LAB, *arguments))

    def decide(self, command, *arguments, reason="A test"):
        options = [] if command in ("undo", "comment") else ["--reason", reason]
        return Grades(self.out, self.run(command, self.out, *arguments, *options))

    def get_detail(self, student):
        with open_gradebook(self.out) as gradebook:
            return gradebook.get_detail(student)

    def read_column(self, name, key_column, value_column):
        return {row[key_column]: row[value_column] for row in read_csv(self.out / name)}

    def read_canvas_grades(self):
        rows = read_csv(self.out / "canvas.csv")
        return {row["ID"]: list(row.values())[-1] for row in rows if row["ID"]}

    def read_files(self):
        """The content of each file in `grades`, by path from `out`; for the database, its rows."""
        paths = (p for p in self.out.parent.rglob("*") if p.is_file() and p.suffix != ".lock")
        return {p.relative_to(self.out, walk_up=True).as_posix(): read_content(p) for p in paths}


def read_content(path):
    if not path.read_bytes().startswith(b"SQLite"):
        return path.read_bytes()
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return sorted(connection.iterdump())


def get_scores(grades):
    """Each student's score, or their status if they have none."""
    return {
        key: float(row["score"]) if row["score"] else row["status"]
        for key, row in grades.rows.items()
    }


def get_flags(grades):
    return {key: row["attention"] for key, row in grades.rows.items() if row["attention"]}
