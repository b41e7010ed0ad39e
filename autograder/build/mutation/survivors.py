"""Grade the mutants of a lab's right answers, and report those that earn full marks."""

import ast
import os
import re
import runpy
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from autograder.backends.process import SERVICE_ENVIRONMENT
from autograder.backends.selection import Backend
from autograder.build.bundle import EMPTY_CATALOGUE
from autograder.build.files import write_files
from autograder.build.mutation.differential import Comparison, ComparisonBatch
from autograder.build.mutation.operators import generate_mutants
from autograder.build.staging import StagedLab, stage_lab
from autograder.build.verdicts import SOLVED
from autograder.catalogue import Answer
from autograder.course.magics import mask_magics
from autograder.course.samples import ANSWERS_KEY, CATALOGUE_PATH, Notebook, get_code_sources
from autograder.errors import UserError
from autograder.judge.bundle import WORKDIR_PREFIX
from autograder.models import LabInfo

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


def find_surviving_mutants(
    backend: Backend, lab: str, dist: Path, data_source: Path | None, question: str | None
) -> MutationReport:
    """Mutate the worked solutions and alternatives of `lab`, or of its `question` alone."""
    with stage_lab(backend, lab, dist, data_source, warn=lambda _: None) as staged:
        verification, info = staged.verification, staged.contents.info
        solved = verification.assigned.solved
        alternatives = [answer for answer in verification.answers if answer.right]
        mutants = [
            (answer, replace(answer, name=f"{answer.name}: {mutant.change}", code=mutant.code))
            for answer in [*_list_worked_solutions(solved, info), *alternatives]
            if question in (None, answer.question)
            and answer.question in info.case_points.keys() - verification.slow
            and info.points[answer.question]
            for mutant in generate_mutants(answer.code)
        ]
        trials = (
            verification.create_answer_trial(replace(mutant, name=str(index)), [mutant.question])
            for index, (_, mutant) in enumerate(mutants)
        )
        solved_job = verification.create_solved_trial([]).create_job()
        with staged.start_grader() as grade_jobs:
            results = grade_jobs([solved_job, *(t.create_job() for t in trials)])
        undetected = [
            pair
            for index, pair in enumerate(mutants)
            # A mutant that raises while it loads leaves the worked solution in place.
            if (result := results[str(index)]).status == "graded"
            and len(result.problems) <= len(results[SOLVED].problems)
            and result.questions[0].score >= result.questions[0].max_score
        ]
        comparisons = [Comparison(old.question, old.code, new.code) for old, new in undetected]
        cells = [f"{info.cell_prelude}\n{source}" for source in get_code_sources(solved)]
        differences = _run_comparisons(staged, ComparisonBatch(cells, comparisons))
    different = [
        (f"{mutant.question}/{mutant.name}", evidence[:MAX_EVIDENCE_LENGTH])
        for (_, mutant), evidence in zip(undetected, differences, strict=True)
        if evidence
    ]
    patterns = _read_accepted_patterns(backend.course.root, lab)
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
        with suppress(SyntaxError):  # a cell magic
            pending.append(ast.parse(mask_magics("".join(cell["source"]))))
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


def _run_comparisons(staged: StagedLab, batch: ComparisonBatch) -> list[str]:
    """In the layout of a bundle, with the notebook's files in the working directory."""
    root = staged.directory / "mutation"
    write_files(staged.contents.collect_files(EMPTY_CATALOGUE), root)
    (working_directory := root / WORKDIR_PREFIX).mkdir(exist_ok=True)
    write_files(staged.verification.student_files, working_directory)
    import_path = os.pathsep.join(map(str, [root / "files", working_directory]))
    process = subprocess.run(
        [sys.executable, "-m", "autograder.build.mutation.differential", root / "tests"],
        input=msgspec.json.encode(batch),
        cwd=working_directory,
        env=os.environ | SERVICE_ENVIRONMENT | {"PYTHONPATH": import_path},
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
    path = course_root / CATALOGUE_PATH.format(lab)
    accepted = runpy.run_path(str(path)).get("ACCEPTED_MUTANTS", {}) if path.is_file() else {}
    return [re.compile(".*".join(map(re.escape, key.split("...")))) for key in accepted]
