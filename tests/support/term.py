"""Several labs for the real commands, with nothing built and no notebook run."""

import contextlib
from pathlib import Path

import msgspec
from click.testing import CliRunner

from autograder.backends.selection import Backend
from autograder.build.manifest import BUNDLE_NAME
from autograder.cli import main
from autograder.models import CaseResult, LabInfo, Limits, QuestionResult, Result
from support import Grades, create_zip, read_csv, write_files
from support.gradebook import create_gradescope_export, read_content

FUNCTION_NAMES = ("first", "second")
PROMPT = "Explain why the two functions agree."
ROSTER = "name,sid\nAda Lovel,s1\nBob Stone,s2\nCy Young,s3\nDi Marsh,s4\n"


def create_answers(first=1, second=1, essay="By symmetry.", note=""):
    """A notebook. A function is right if its value is among the lab's `accepted` ones."""
    sources = [f"def first(): return {first}", f"def second(): return {second}", f"# {note}"]
    texts = [f"<!-- BEGIN QUESTION -->\n\n{PROMPT}", essay, "<!-- END QUESTION -->"]
    cells = [{"cell_type": "code", "source": source, "outputs": []} for source in sources]
    return {"cells": cells + [{"cell_type": "markdown", "source": text} for text in texts]}


FULL, HALF, ZERO = create_answers(), create_answers(second=0), create_answers(0, 0)


def grade_jobs(backend, bundle, jobs, secrets):
    accepted = dict(bundle.read_files(("tests/",)))["tests/accepted"].decode().split()
    for job in jobs:
        sources, questions = {cell.source for cell in job.submission.cells}, []
        for name, (function,) in bundle.lab.question_answers.items():
            is_passed = any(f"def {function}(): return {value}" in sources for value in accepted)
            case = CaseResult("case", "", False, 0, "passed" if is_passed else "failed")
            behaviour = "" if is_passed else "wrong"
            questions.append(QuestionResult(name, 0, 0, [case], behaviour, ["case"] * is_passed))
        yield job.key, Result("graded", questions=questions)


def compute_result_key(backend, bundle):
    return repr([list(bundle.read_files(("tests/",))), bundle.lab.question_answers])


def replace_engine(monkeypatch):
    monkeypatch.setattr(Backend, "grade", grade_jobs)
    monkeypatch.setattr(Backend, "compute_result_key", compute_result_key)
    monkeypatch.setattr("autograder.cli.grade.build_if_stale", lambda *arguments: None)


class TermCourse:
    """The labs `a`, `b` and `c`, each with two questions of 50 points."""

    def __init__(self, root):
        self.root = root
        self.configure()
        for lab in "abc":
            self.build(lab)

    def configure(self, settings="", **lab_settings):
        tables = "".join(f"\n[labs.{lab}]\n{lab_settings.get(lab, '')}" for lab in "abc")
        self.write("assignments/course.toml", settings + tables)

    def build(self, lab, points=None, accepted="1", prompt=PROMPT):
        """A third question in `points` is a manual one."""
        points = points or {"q1": 50, "q2": 50}
        automatic_names, manual_names = [*points][:2], [*points][2:]
        info = LabInfo(
            *(lab, f"Lab {lab}", points, {lab: list(FUNCTION_NAMES)}, "", Limits(), "visible"),
            question_answers={q: [FUNCTION_NAMES[i]] for i, q in enumerate(automatic_names)},
            manual_questions=manual_names,
            manual_blocks={name: [prompt] for name in manual_names},
            case_points={name: {"case": points[name]} for name in automatic_names},
        )
        files = {"lab.json": msgspec.json.encode(info), "tests/accepted": accepted}
        self.write(f"dist/{lab}/{BUNDLE_NAME}", create_zip(files))

    def write(self, name, content):
        write_files(self.root, {name: content})
        return name

    def run(self, *arguments, code=0, stdin=None):
        with contextlib.chdir(self.root):
            arguments = list(map(str, arguments))
            result = CliRunner().invoke(main, arguments, stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.stderr if code else result.stdout

    def set_roster(self, text=ROSTER, *options, code=0):
        return self.run("roster", self.write("roster.csv", text), *options, code=code)

    def grade(self, lab, *arguments):
        return self.read_grades(lab, self.run("grade", lab, *arguments))

    def submit(self, lab, name, notebook, time=None, *options):
        """Grade one file, at a path of its own."""
        count = len(list(self.root.glob("in/*")))
        path = self.write(f"in/{count}/{name}.ipynb", notebook)
        return self.grade(lab, path, *["--submitted-at", time] * bool(time), *options)

    def submit_to_gradescope(self, lab, *submissions):
        path = f"export{len(list(self.root.glob('export*')))}.zip"
        return self.grade(lab, self.write(path, create_zip(create_gradescope_export(submissions))))

    def decide(self, command, lab, *arguments):
        options = [] if command in ("undo", "comment", "rename") else ["--reason", "A test"]
        return self.read_grades(lab, self.run(command, f"grades/{lab}", *arguments, *options))

    def read_grades(self, lab, stdout=""):
        return Grades(self.root / "grades" / lab, stdout)

    def read_feedback(self, lab, key):
        return " ".join(self.read_grades(lab).read_file(key, "feedback.html").split())

    def read_term(self, column="total"):
        self.run("gradebook", *sorted(self.root.glob("grades/[!.]*")), "--out", "term.csv")
        return {row["student"]: row[column] for row in read_csv(self.root / "term.csv")}

    def read_files(self):
        paths = filter(Path.is_file, self.root.glob("grades/**/*"))
        return {path: read_content(path) for path in paths if path.suffix != ".lock"}
