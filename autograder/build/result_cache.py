"""Reuse the results of a build's own notebooks, for each question whose inputs are unchanged.

No student's score comes from here.
"""

import ast
import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import msgspec

from autograder.build.cases import CaseSource
from autograder.build.imports import find_global_names
from autograder.build.master import Master
from autograder.catalogue import Answer
from autograder.course.magics import mask_magics
from autograder.course.samples import Notebook, get_code_sources, insert_answers
from autograder.intake.parsing import read_notebook
from autograder.models import Job, LabInfo, Result, Submission
from autograder.storage import compute_digest, write_atomically

GradeJobs = Callable[[list[Job]], dict[str, Result]]


@dataclass(frozen=True)
class Trial:
    """One notebook that a build grades."""

    name: str
    notebook: Notebook
    questions: list[str]
    files: dict[str, bytes]  # handed in with the notebook
    answer: Answer | None = None  # a catalogue entry, which is inserted into `notebook`
    record: bool = False
    versions: Literal["needed", "first"] = "first"  # see Job
    recorded_outputs: dict[str, Any] = field(default_factory=dict)  # see Job

    def create_job(self, questions: list[str] | None = None) -> Job:
        notebook = insert_answers(self.notebook, [self.answer]) if self.answer else self.notebook
        cells = read_notebook("sample.ipynb", msgspec.json.encode(notebook)).cells
        submission = Submission("sample.ipynb", cells, files=self.files)
        only = self.questions if questions is None else questions
        return Job(
            self.name,
            submission,
            only=only,
            versions=self.versions,
            record=self.record,
            recorded_outputs=self.recorded_outputs,
        )


class ResultCache:
    def __init__(
        self,
        path: Path,
        shared_key: str,
        master: Master,
        cases: Mapping[str, list[CaseSource]],
        info: LabInfo,
        slow: list[str],
    ) -> None:
        """`shared_key` covers all inputs other than the notebook and the tests."""
        self._path, self._shared_key, self._info, self._slow = path, shared_key, info, slow
        self._compute_cells_digest = functools.cache(self._digest_reached_cells)
        self._case_digests = {q: compute_digest([msgspec.json.encode(cases[q])]) for q in cases}
        self._tests = {q.name: [test.cell.source for test in q.tests] for q in master.questions}
        code_cells = [c for c in master.cells if c.node.cell_type == "code" and c.block != "TESTS"]
        self._cells = [cell.source for cell in code_cells]
        self._supplied_cells = {cell.source for cell in code_cells if cell.block != "SOLUTION"}
        self._results: dict[str, Result] = {}  # each has one question
        with suppress(FileNotFoundError, msgspec.DecodeError):  # JSON would lose an output's NaN
            self._results = msgspec.msgpack.decode(path.read_bytes(), type=dict[str, Result])
        # For this build: by a trial's name and `record`, then by question.
        self._keys: dict[tuple[str, bool], dict[str, str]] = {}
        self.graded_count = 0
        self.partly_reused_names: set[str] = set()

    def grade(self, grade_jobs: GradeJobs, trials: list[Trial]) -> dict[str, Result]:
        """By name, each trial's result. Only the questions without a stored one are graded."""
        for trial in trials:
            keys = {question: self._compute_key(trial, question) for question in trial.questions}
            self._keys[trial.name, trial.record] = keys
            if {*trial.questions} - {*self._list_missing(trial), *self._slow}:
                self.partly_reused_names.add(trial.name)
        self._grade_in_groups(grade_jobs, trials)
        pending = [trial for trial in trials if self._list_missing(trial) or not trial.questions]
        self.graded_count += len(pending)
        results = grade_jobs([trial.create_job(self._list_missing(trial)) for trial in pending])
        for trial in trials:
            if (result := results.get(trial.name)) and result.status != "graded":
                continue
            if result:
                self._store(trial, result)
            parts = [self._results[key] for key in self._keys[trial.name, trial.record].values()]
            questions = [part.questions[0] for part in parts]
            results[trial.name] = msgspec.structs.replace(result or parts[0], questions=questions)
        return results

    def _grade_in_groups(self, grade_jobs: GradeJobs, trials: list[Trial]) -> None:
        """Check entries against other, edited questions, with one of each question in a notebook.

        Only a result that clears all of a group's entries is stored. The rest are graded singly.
        """
        groups: defaultdict[object, list[tuple[Trial, Answer]]] = defaultdict(list)
        counts: Counter[object] = Counter()
        for trial in trials:
            missing, answer = tuple(self._list_missing(trial)), trial.answer
            if answer and missing and answer.question not in missing:
                kind = (missing, answer.right)
                counts[kind, answer.question] += 1
                groups[kind, counts[kind, answer.question]].append((trial, answer))
        jobs = []
        for group in groups.values():
            notebook = insert_answers(group[0][0].notebook, [answer for _, answer in group])
            trial = replace(group[0][0], notebook=notebook, answer=None)
            jobs.append(trial.create_job(self._list_missing(trial)))
        self.graded_count += len(jobs)
        results = grade_jobs(jobs)
        for job, group in zip(jobs, groups.values(), strict=True):
            result, is_right = results[job.key], group[0][1].right
            failures = [c for c in result.cases if c.status != "passed" and (is_right or c.points)]
            if result.status == "graded" and not (failures or result.problems):
                for trial, _ in group:
                    self._store(trial, result)

    def _list_missing(self, trial: Trial) -> list[str]:
        keys = self._keys[trial.name, trial.record]
        return [question for question, key in keys.items() if key not in self._results]

    def _store(self, trial: Trial, result: Result) -> None:
        for question in result.questions:
            key = self._keys[trial.name, trial.record][question.name]
            self._results[key] = msgspec.structs.replace(result, questions=[question])

    def discard(self, trial_names: Iterable[str]) -> None:
        for name, record in itertools.product(trial_names, (False, True)):
            self.partly_reused_names.discard(name)
            for key in self._keys.pop((name, record), {}).values():
                self._results.pop(key, None)

    def save(self, *, keeps_unused: bool) -> None:
        used_keys = {key for keys in self._keys.values() for key in keys.values()}
        kept = {
            key: item for key, item in self._results.items() if keeps_unused or key in used_keys
        }
        write_atomically(self._path, msgspec.msgpack.encode(kept))

    def _compute_key(self, trial: Trial, question: str) -> str:
        """Covers what the result of `question` in `trial` depends on.

        A catalogue entry's result depends on the question's tests, the supplied cells, and the
        solutions whose names those tests or the entry reach. Other trials, and labs with stock
        tests, which may share state, depend on the whole notebook and on every test.
        """
        answer, inputs = trial.answer, [self._shared_key, question, str(trial.record)]
        inputs.append(str(question in self._info.all_or_nothing))
        inputs += [str(bool(points)) for points in self._info.case_points[question].values()]
        if answer:
            inputs += [answer.name, answer.question, answer.code]
        inputs.append(repr(trial.recorded_outputs.get(question)))
        if answer and not self._info.stock_questions:
            names = {*self._info.question_answers[question], *_find_used_names(answer.code)}
            names.update(*map(_find_used_names, self._tests[question]))
            inputs += [*self._tests[question], self._compute_cells_digest(frozenset(names))]
        else:
            tested = [question] if question in self._slow else trial.questions
            inputs += [
                *(self._case_digests[name] for name in tested),
                *get_code_sources(trial.notebook),
            ]
        return compute_digest([msgspec.msgpack.encode([inputs, trial.files])])

    def _digest_reached_cells(self, names: frozenset[str]) -> str:
        """Of the supplied cells, and of the cells that define `names` or what those use."""
        reached_cells: set[str] = set()
        while new_cells := {c for c in self._cells if names & _find_bound_names(c)} - reached_cells:
            reached_cells |= new_cells
            names = names.union(*map(_find_used_names, new_cells))
        relevant_cells = reached_cells | self._supplied_cells
        return compute_digest(["\0".join(cell for cell in self._cells if cell in relevant_cells)])


@functools.cache
def _find_bound_names(source: str) -> frozenset[str]:
    return frozenset(find_global_names(source))


@functools.cache
def _find_used_names(source: str) -> frozenset[str]:
    """Includes strings, by which tests name answers."""
    names = set()
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(mask_magics(source))):
            if isinstance(node, ast.Name):
                names.add(node.id)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                names.add(node.value)
    return frozenset(names)
