"""Run the real commands, and create the notebooks that they grade."""

import csv
import io
import json
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

from autograder.catalogue import Answer
from autograder.course.samples import encode_notebook, insert_answers, load_catalogue
from autograder.gradebook.directory import get_directory_name

REPOSITORY = Path(__file__).resolve().parents[2]
NEURONLAB = (sys.executable, "-m", "autograder")
LABS = tuple(tomllib.loads((REPOSITORY / "assignments/course.toml").read_text())["labs"])
FAST_LABS = tuple(lab for lab in LABS if lab != "lab5_photos")


def run_command(*command, code=0, **options):
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if code is not None:
        assert process.returncode == code, process.stdout + process.stderr
    return process


def run_neuronlab(*args, **options):
    return run_command(*NEURONLAB, *args, **options)


def replace_in_file(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def write_files(directory, files):
    """Notebooks given as dicts are saved as JSON."""
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(encode_content(content))
    return directory


def encode_content(content):
    if isinstance(content, dict):
        return encode_notebook(content)
    return content.encode() if isinstance(content, str) else content


def create_zip(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, encode_content(content))
    return data.getvalue()


def create_code_cell(source):
    defaults = {"metadata": {}, "outputs": [], "execution_count": None}
    return {"cell_type": "code", "source": source, **defaults}


def insert_cells(notebook, first=(), last=()):
    cells = [*map(create_code_cell, first), *notebook["cells"], *map(create_code_cell, last)]
    return notebook | {"cells": [cell | {"id": f"c{i}"} for i, cell in enumerate(cells)]}


def map_cells(notebook, transform):
    """A copy in which each cell is replaced by `transform(cell, source)`, or dropped for None."""
    cells = (transform(cell, "".join(cell["source"])) for cell in notebook["cells"])
    return notebook | {"cells": [cell for cell in cells if cell]}


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@dataclass
class Grades:
    directory: Path
    stdout: str = ""

    def __post_init__(self):
        self.rows = {row["student"]: row for row in read_csv(self.directory / "grades.csv")}

    def get_score(self, student):
        assert self.rows[student]["status"] == "graded", self.rows[student]
        return float(self.rows[student]["score"])

    def read_file(self, student, name):
        return (self.directory / "students" / get_directory_name(student) / name).read_text()

    def read_results(self, student):
        return json.loads(self.read_file(student, "results.json"))

    def get_failed_questions(self, student):
        """The questions that did not get full marks."""
        tests = [test for test in self.read_results(student)["tests"] if "score" in test]
        return {test["name"] for test in tests if test["score"] < test["max_score"]}


def get_visible_text(results, *visibilities):
    """All the text that a student can read in a results.json."""
    tests = [test for test in results.get("tests", []) if test["visibility"] in visibilities]
    return "\n".join([results["output"], *(f"{test['name']}\n{test['output']}" for test in tests)])


class Release:
    """A built lab in a course directory."""

    def __init__(self, course, lab):
        self.course, self.lab = course, lab
        self.directory = course / "dist" / lab
        self.bundle, self.handout = (
            self.directory / "gradescope.zip",
            self.directory / "student.zip",
        )
        self.solved = json.loads((self.directory / "solved.ipynb").read_bytes())
        with zipfile.ZipFile(self.handout) as handout:
            self.blank = json.loads(handout.read(f"{lab}/{lab}.ipynb"))
        with zipfile.ZipFile(self.bundle) as bundle:
            self.info = json.loads(bundle.read("lab.json"))
        self.total = round(sum(self.info["points"].values()), 5)
        self.catalogue = load_catalogue(course, lab)
        self.mistakes = [answer for answer in self.catalogue if not answer.right]

    def replace_answer(self, question, code):
        return insert_answers(self.solved, [Answer("", question, code, False, "", 0)])

    def unzip_handout(self, directory):
        with zipfile.ZipFile(self.handout) as handout:
            handout.extractall(directory)
        return directory / self.lab

    def grade_paths(self, paths, out, *options, **run_options):
        command = ("grade", self.lab, *paths, "--out", out, *options)
        return Grades(out, run_neuronlab(*command, cwd=self.course, **run_options).stdout)

    def grade(self, directory, files, *options, **run_options):
        uploads = write_files(directory / "uploads", files)
        return self.grade_paths([uploads], directory / "grades", *options, **run_options)

    def grade_with_otter(self, directory, notebook):
        """Each question's score under `otter run`."""
        write_files(directory, {"submission.ipynb": notebook})
        otter = Path(sys.executable).with_name("otter")
        run_command(
            otter, "run", "-a", self.bundle, "-o", directory, directory / "submission.ipynb"
        )
        tests = json.loads((directory / "results.json").read_text())["tests"]
        return {test["name"]: test["score"] for test in tests if "score" in test}
