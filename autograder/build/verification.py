"""Check a build with the real grader: right answers pass, and each mistake gets its own hint."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from autograder.build.master import Master, MasterQuestion
from autograder.build.otter_assign import AssignOutput
from autograder.catalogue import Answer
from autograder.course.samples import Notebook, encode_notebook, insert_answers
from autograder.intake.parsing import read_notebook
from autograder.models import CaseResult, Cell, Job, QuestionResult, Result, Submission

Grade = Callable[[list[Job]], dict[str, Result]]
SOLVED, BLANK = "the solution", "the blank notebook"
MAX_QUOTED_LENGTH = 600
NO_SAVED_OUTPUT = "Expected:\n    (nothing)"


@dataclass
class Verification:
    master: Master
    assigned: AssignOutput
    catalogue: list[Answer]
    slow: list[str]
    student_files: dict[str, bytes] = field(default_factory=dict)  # handed in with the solution
    suspect_modules: list[str] = field(default_factory=list)  # they may hold working answers

    def find_catalogue_errors(self) -> Iterator[str]:
        questions = {q.name for q in self.master.questions if q.tests and q.solutions}
        for answer in self.catalogue:
            if answer.question not in questions:
                yield self._format_error(
                    answer, f"is for `{answer.question}`, which is not a question with tests"
                )
            if not (answer.right or answer.hint):
                yield self._format_error(answer, "needs its hint as a docstring")
        for name in set(self.slow) - self.assigned.cases.keys():
            yield f"course.toml lists `{name}` as slow, which is not in {self.master.path.name}"

    def record_mistakes(self, grade: Grade) -> dict[str, Any]:
        """Every hint, and what each mistake returns in the cases that it fails."""
        mistakes = [answer for answer in self.catalogue if not answer.right]
        recordable = [mistake for mistake in mistakes if mistake.question not in self.slow]
        results = grade([self.create_job(m, [m.question], record=True) for m in recordable])
        recorded: dict[str, Any] = {}
        for mistake in recordable:
            for case in results[mistake.name].cases:
                if case.outputs:
                    cases = recorded.setdefault(mistake.question, {})
                    cases.setdefault(case.name, {})[mistake.name] = case.outputs
        return {"hints": {mistake.name: mistake.hint for mistake in mistakes}, "recorded": recorded}

    def run_jobs(self, grade: Grade) -> dict[str, Result]:
        fast_questions = [name for name in self.assigned.cases if name not in self.slow]
        blank = _create_submission(self.assigned.blank, {})
        jobs = [self.create_solved_job(), Job(BLANK, blank, versions="first")]
        for module in self.suspect_modules:
            import_cell = Cell(blank.cells[-1].number + 1, f"from {module} import *")
            submission = msgspec.structs.replace(blank, cells=[*blank.cells, import_cell])
            jobs.append(Job(import_cell.source, submission, versions="first"))
        jobs += [self.create_job(a, [*fast_questions, a.question]) for a in self.catalogue]
        return grade(jobs)

    def create_solved_job(self, *, record: bool = False) -> Job:
        submission = _create_submission(self.assigned.solved, self.student_files)
        return Job(SOLVED, submission, record=record)

    def create_job(self, answer: Answer, only: list[str], *, record: bool = False) -> Job:
        """Grades the questions in `only` of the solved notebook, with `answer` inserted."""
        notebook = insert_answers(self.assigned.solved, [answer])
        submission = _create_submission(notebook, self.student_files)
        return Job(answer.name, submission, only=only, versions="first", record=record)

    def find_errors(self, results: dict[str, Result]) -> Iterator[str]:
        for key, result in results.items():
            if result.status != "graded":
                yield f"{self.master.path.name}: the grader failed on {key}:\n{result.detail}"
                return
        if not self.master.is_stock:
            yield from self._describe_cell_errors(results, SOLVED)
        # In otter's handouts, later cells may well fail until the earlier ones are answered.
        if not any(question.is_stock or question.is_manual for question in self.master.questions):
            yield from self._describe_cell_errors(results, BLANK)
        for source, question in self._pair_questions(results[SOLVED]):
            for case in _list_failed_cases(question):
                yield source.begin.format_error(f"{SOLVED} fails {_quote_case(question, case)}")
                if NO_SAVED_OUTPUT in case.detail + case.feedback:
                    yield (
                        "A doctest's expected output is its cell's saved output. Run the master "
                        "and save it as .ipynb, or write the test with `assert`."
                    )
        yield from self._describe_blank_marks(results, is_stock=False)
        yield from self._describe_handout_answers(results)
        if not any(map(_list_failed_cases, results[SOLVED].questions)):
            for answer in self.catalogue:
                check = _check_alternative if answer.right else _check_mistake
                for text in check(answer, results[answer.name]):
                    yield self._format_error(answer, text)

    def find_warnings(self, results: dict[str, Result]) -> Iterator[str]:
        """What is an error in a neuronkit lab, but is usual in a stock master and leaks nothing."""
        if self.master.is_stock:
            yield from self._describe_cell_errors(results, SOLVED)
        yield from self._describe_blank_marks(results, is_stock=True)

    def _describe_cell_errors(self, results: dict[str, Result], key: str) -> Iterator[str]:
        for problem in results[key].problems:
            yield f"{self.master.path.name}: {key} does not run cleanly. {problem}"

    def _describe_blank_marks(self, results: dict[str, Result], *, is_stock: bool) -> Iterator[str]:
        for source, question in self._pair_questions(results[BLANK]):
            if question.score and source.is_stock == is_stock:
                case = next(c for c in question.cases if c.points and c.status == "passed")
                text = f"{BLANK} earns marks in `{question.name}`, {case.name}"
                yield source.begin.format_error(text)

    def _describe_handout_answers(self, results: dict[str, Result]) -> Iterator[str]:
        blank_scores = {question.name: question.score for question in results[BLANK].questions}
        for module in self.suspect_modules:
            for source, question in self._pair_questions(results[f"from {module} import *"]):
                if question.score > blank_scores[question.name]:
                    yield source.begin.format_error(
                        f"`from {module} import *` earns marks in `{question.name}`, so the "
                        "handout holds a working answer. Move that function to "
                        "solutions/reference/, and decorate it with `@stub` if a test needs it"
                    )

    def _pair_questions(self, result: Result) -> Iterator[tuple[MasterQuestion, QuestionResult]]:
        sources = {question.name: question for question in self.master.questions if question.tests}
        return ((sources[q.name], q) for q in result.questions if q.name in sources)

    def _format_error(self, answer: Answer, text: str) -> str:
        return f"mistakes/{self.master.path.stem}.py:{answer.line}: `{answer.name}` {text}"


def select_public_catalogue(
    catalogue: dict[str, Any], results: dict[str, Result], public_text: str
) -> dict[str, Any]:
    """The outputs and hints that public cases can use. The rest stays with the grader."""
    public_cases = {
        question.name: {case.name for case in question.cases if not case.hidden}
        for question in results[SOLVED].questions
    }
    recorded = {}
    for question, cases in catalogue["recorded"].items():
        if selected := {case: cases[case] for case in cases if case in public_cases[question]}:
            recorded[question] = selected
    names = {
        case.mistake for result in results.values() for case in result.cases if not case.hidden
    }
    names |= {name for cases in recorded.values() for outputs in cases.values() for name in outputs}
    hints = {
        name: hint
        for name, hint in catalogue["hints"].items()
        if name in names or f'"{name}"' in public_text or f"'{name}'" in public_text
    }
    return {"hints": hints, "recorded": recorded}


def _create_submission(notebook: Notebook, files: dict[str, bytes]) -> Submission:
    cells = read_notebook("sample.ipynb", encode_notebook(notebook)).cells
    return Submission("sample.ipynb", cells, files=files)


def _list_failed_cases(question: QuestionResult) -> list[CaseResult]:
    return [case for case in question.cases if case.status != "passed"]


def _quote_case(question: QuestionResult, case: CaseResult) -> str:
    message = (case.detail or case.feedback)[:MAX_QUOTED_LENGTH].replace("\n", "\n    ")
    return f"`{question.name}`, {case.name}:\n    {message}"


def _check_alternative(_: Answer, result: Result) -> Iterator[str]:
    for question in result.questions:
        for case in _list_failed_cases(question)[:1]:
            yield f"is right, but fails {_quote_case(question, case)}"


def _check_mistake(mistake: Answer, result: Result) -> Iterator[str]:
    for question in result.questions:
        failed_cases = _list_failed_cases(question)
        scored_failures = [case for case in failed_cases if case.points]
        diagnosed = {case.mistake for case in question.cases} - {""}
        if question.name != mistake.question:
            if scored_failures:
                yield f"also loses marks in {_quote_case(question, scored_failures[0])}"
        elif not (scored_failures if question.max_score else failed_cases):
            yield f"is not caught: it loses no marks in `{question.name}`"
        elif diagnosed != {mistake.name}:
            actual = ", ".join(f"`{name}`" for name in sorted(diagnosed)) or "none"
            yield (
                f"must get its own hint and no other, but gets {actual}. If another mistake gives "
                "the same outputs, add a case that tells them apart"
            )
