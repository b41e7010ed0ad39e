"""Grade the mutants of a built lab's right answers, and report those that earn full marks."""

import ast
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from autograder.backends.selection import Backend
from autograder.build.manifest import BUNDLE_NAME, SOLVED_NAME
from autograder.build.mutation.differential import Comparison, ComparisonBatch
from autograder.build.mutation.operators import generate_mutants
from autograder.catalogue import Answer
from autograder.course.samples import (
    ANSWERS_KEY,
    Notebook,
    encode_notebook,
    get_code_sources,
    insert_answers,
    load_catalogue,
)
from autograder.errors import UserError
from autograder.intake.parsing import read_notebook
from autograder.judge.bundle import Bundle
from autograder.models import Job, LabInfo, Submission
from neuronkit.notebook.figure_proxy import GRADING_FLAG

MAX_EVIDENCE_LENGTH = 400


@dataclass(frozen=True)
class MutationReport:
    mutant_count: int
    equivalent_count: int  # earned full marks, and behaved like the original on every input tried
    accepted_count: int  # earned full marks, differ, and are listed in ACCEPTED_MUTANTS
    survivors: dict[str, str]  # mutant id -> an input on which it differs from its original

    def format_summary(self) -> str:
        caught = self.mutant_count - self.equivalent_count - self.accepted_count
        lines = [
            f"{self.mutant_count} mutants: {caught - len(self.survivors)} lose marks, "
            f"{self.equivalent_count} behave like their original, {self.accepted_count} are in "
            f"ACCEPTED_MUTANTS, {len(self.survivors)} behave differently and earn full marks."
        ]
        lines += [f"  {name}\n      {evidence}" for name, evidence in self.survivors.items()]
        return "\n".join(lines)


def find_surviving_mutants(backend: Backend, lab: str, release: Path) -> MutationReport:
    """Mutate the worked solutions and alternatives of `lab`, as built in `release`."""
    bundle = Bundle(release / BUNDLE_NAME)
    solved = json.loads((release / SOLVED_NAME).read_bytes())
    course = backend.course
    alternatives = [answer for answer in load_catalogue(course.root, lab) if answer.right]
    mutants = [
        (original, replace(original, name=f"{original.name}: {mutant.change}", code=mutant.code))
        for original in [*_list_worked_solutions(solved, bundle.lab), *alternatives]
        if original.question not in course.settings.labs[lab].slow
        and bundle.lab.points[original.question]
        for mutant in generate_mutants(original.code)
    ]
    jobs = (_create_job(str(index), solved, mutant) for index, (_, mutant) in enumerate(mutants))
    indexes = sorted(
        int(key)
        for key, result in backend.grade(bundle, jobs, [release])
        # A mutant that raises while it loads leaves the worked solution in place.
        if result.status == "graded"
        and not result.problems
        and result.score >= result.questions[0].max_score
    )
    undetected = [mutants[index] for index in indexes]
    comparisons = [Comparison(old.question, old.code, new.code) for old, new in undetected]
    differences = _run_comparisons(release, ComparisonBatch(get_code_sources(solved), comparisons))
    different = [
        (f"{mutant.question}/{mutant.name}", evidence[:MAX_EVIDENCE_LENGTH])
        for (_, mutant), evidence in zip(undetected, differences, strict=True)
        if evidence
    ]
    patterns = _read_accepted_patterns(course.root, lab)
    survivors = [item for item in different if not any(p.fullmatch(item[0]) for p in patterns)]
    return MutationReport(
        mutant_count=len(mutants),
        equivalent_count=len(undetected) - len(different),
        accepted_count=len(different) - len(survivors),
        survivors=dict(survivors),
    )


def _list_worked_solutions(solved: Notebook, lab: LabInfo) -> Iterator[Answer]:
    """For each question, the cells since the previous question that define one of its answers."""
    pending: list[ast.Module] = []
    for cell in solved["cells"]:
        if cell["cell_type"] != "code":
            continue
        with suppress(SyntaxError):  # a cell with an IPython magic
            pending.append(ast.parse("".join(cell["source"])))
        if question := cell["metadata"].get(ANSWERS_KEY):
            names = set(lab.question_answers.get(question, []))
            trees = [tree for tree in pending if names & set(_list_defined_names(tree))]
            yield Answer("solution", question, "\n".join(map(ast.unparse, trees)), True, "", 0)
            pending = []


def _list_defined_names(tree: ast.Module) -> Iterator[str]:
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign):
            targets = (node for target in statement.targets for node in ast.walk(target))
            yield from (node.id for node in targets if isinstance(node, ast.Name))


def _create_job(key: str, solved: Notebook, mutant: Answer) -> Job:
    code_only = solved | {"cells": [c for c in solved["cells"] if c["cell_type"] == "code"]}
    document = read_notebook("mutant.ipynb", encode_notebook(insert_answers(code_only, [mutant])))
    return Job(
        key, Submission(document.name, document.cells), only=[mutant.question], versions="first"
    )


def _run_comparisons(release: Path, batch: ComparisonBatch) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="neuronlab-mutants-") as directory:
        shutil.unpack_archive(release / BUNDLE_NAME, directory)
        files = Path(directory, "files")
        process = subprocess.run(
            [sys.executable, "-m", "autograder.build.mutation.differential"],
            input=msgspec.json.encode(batch),
            cwd=files,
            env=os.environ | {"PYTHONPATH": str(files), GRADING_FLAG: "1", "OMP_NUM_THREADS": "1"},
            capture_output=True,
            check=False,
        )
    if process.returncode:
        raise UserError(
            f"Comparing mutants failed:\n{process.stderr[-2000:].decode(errors='replace')}"
        )
    return msgspec.json.decode(process.stdout, type=list[str])


def _read_accepted_patterns(course_root: Path, lab: str) -> list[re.Pattern[str]]:
    """The keys of the catalogue's `ACCEPTED_MUTANTS`: ids, in which `...` matches any text."""
    path = course_root / "solutions/mistakes" / f"{lab}.py"
    accepted = runpy.run_path(str(path)).get("ACCEPTED_MUTANTS", {}) if path.is_file() else {}
    return [re.compile(".*".join(map(re.escape, key.split("...")))) for key in accepted]
