"""Turn the results of a build's own notebooks into errors that name a line and a fix."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.build.imports import find_global_names, find_imports
from autograder.build.locations import (
    describe_cell_problem,
    describe_test_error,
    find_advice,
    translate_positions,
)
from autograder.build.master import Master, MasterCell, MasterQuestion, is_stock_test
from autograder.build.otter_assign import AssignOutput
from autograder.catalogue import Answer
from autograder.course.samples import format_catalogue_error
from autograder.errors import format_suggestion
from autograder.models import CaseResult, QuestionResult, Result

SOLVED, BLANK = "the solution", "the blank notebook"
MAX_QUOTED_LENGTH = 600
NO_SAVED_OUTPUT = "Expected:\n    (nothing)"
SAVED_OUTPUT_ADVICE = (
    "A doctest's expected output is its cell's saved output. Run the master and save it as "
    ".ipynb, or write the test with `assert`."
)
STOCK_TEST_ADVICE = (
    "This test imports nothing from `neuronkit`, so it ran as a stock otter test. Import its "
    "checks inside it."
)
UNDEFINED_NAME = re.compile(r"NameError: name '(\w+)' is not defined")
Errors = dict[str, list[str]]  # by the name of the trial that has them


def format_import_statement(module: str) -> str:
    return f"from {module} import *"


@dataclass(frozen=True)
class Verdicts:
    master: Master
    assigned: AssignOutput
    answers: list[Answer]
    suspect_modules: list[str]

    def find_notebook_errors(self, results: dict[str, Result]) -> Errors:
        """Of the solved and the blank notebook, and of the handout's modules."""
        if errors := self._find_grader_errors(results):
            return errors
        errors = {
            SOLVED: [*self._describe_failed_cases(results[SOLVED])],
            BLANK: [
                *self._describe_blank_marks(results[BLANK], is_stock=False),
                *self._describe_provided_answers(results[BLANK]),
            ],
        }
        if not self.master.is_stock:
            errors[SOLVED][:0] = self._describe_cell_errors(results, SOLVED)
        if self._has_only_own_tests and not errors[SOLVED]:
            errors[BLANK] += self._describe_cell_errors(results, BLANK)
        for statement in map(format_import_statement, self.suspect_modules):
            errors[statement] = [*self._describe_handout_answers(results, statement)]
        return {name: lines for name, lines in errors.items() if lines}

    def find_answer_errors(self, results: dict[str, Result]) -> Errors:
        return self._find_grader_errors(results) or {
            answer.name: lines
            for answer in self.answers
            if answer.name in results and (lines := [*self._check(answer, results)])
        }

    def find_warnings(self, results: dict[str, Result]) -> Iterator[str]:
        """Suspect catalogue entries, and errors that are usual in a stock master and harmless."""
        yield from self._describe_undefined_names(results)
        if self.master.is_stock:
            yield from self._describe_cell_errors(results, SOLVED)
        elif not (self._has_only_own_tests or results[SOLVED].problems):
            yield from self._describe_cell_errors(results, BLANK)
        yield from self._describe_blank_marks(results[BLANK], is_stock=True)

    def _describe_undefined_names(self, results: dict[str, Result]) -> Iterator[str]:
        """A mistake with a typo fails its cases too, but no student's answer would match it."""
        for answer in self.answers:
            cases = results[answer.name].cases if answer.name in results else []
            match = UNDEFINED_NAME.search("\n".join(case.detail + case.feedback for case in cases))
            if not match or answer.right or match[1] not in re.findall(r"\w+", answer.code):
                continue
            if match[1] not in re.findall(r"\w+", answer.hint):
                text = (
                    f"fails because `{match[1]}` is not defined. Correct its body, or, if that is "
                    f"the mistake, name `{match[1]}` in its hint"
                )
                yield format_catalogue_error(self.master.path.stem, answer, text)

    @property
    def _has_only_own_tests(self) -> bool:
        """Otherwise later cells may well fail until earlier ones are answered, as with otter."""
        return not any(q.is_stock or q.is_manual for q in self.master.questions)

    def _find_grader_errors(self, results: dict[str, Result]) -> Errors:
        """Only those of the first notebook that has no score, since the others repeat them."""
        for name in [SOLVED, BLANK, *sorted(results)]:
            if (result := results[name]).status == "graded":
                continue
            subject = name if name in (SOLVED, BLANK) else f"`{name}`"
            lines = [
                describe_test_error(self._find_test(question, case), subject, case.detail)
                for question in result.questions
                for case in question.cases
                if case.status == "grader_error"
            ]
            cause = result.detail or result.reason
            return {name: lines or [f"{self.master.path.name}: {subject} has no score:\n{cause}"]}
        return {}

    def _describe_cell_errors(self, results: dict[str, Result], name: str) -> Iterator[str]:
        notebook = self.assigned.solved if name == SOLVED else self.assigned.blank
        advice = (
            "" if name == SOLVED else " while its answers are `...`, as a student first sees it"
        )
        for problem in results[name].problems:
            text = f"{name} does not run cleanly{advice}:"
            yield describe_cell_problem(self.master, notebook, problem, text)

    def _describe_failed_cases(self, result: Result) -> Iterator[str]:
        for question in result.questions:
            for case in _list_failed_cases(question):
                cell = self._find_test(question, case)
                text = f"{SOLVED} fails {_quote_case(question, case)}"
                advice = find_advice(text) or "Correct the solution or this test."
                if NO_SAVED_OUTPUT in case.detail + case.feedback:
                    advice = SAVED_OUTPUT_ADVICE
                elif (
                    "NameError" in text and is_stock_test(cell.source) and not self.master.is_stock
                ):
                    advice = STOCK_TEST_ADVICE
                text = translate_positions(self.master, self.assigned.solved, text)
                yield _format_test_error(cell, f"{text}\n    {advice}")

    def _describe_blank_marks(self, result: Result, *, is_stock: bool) -> Iterator[str]:
        for question in result.questions:
            if question.score and self.master.get_question(question.name).is_stock == is_stock:
                case = next(c for c in question.cases if c.points and c.status == "passed")
                yield _format_test_error(
                    self._find_test(question, case),
                    f"{BLANK} earns marks in `{question.name}`, {case.name}. Make this test check "
                    "an answer that `# SOLUTION` hides",
                )

    def _describe_provided_answers(self, blank: Result) -> Iterator[str]:
        """A stock question that a blank notebook passes whole, by code in the question itself."""
        for result in blank.questions:
            question = self.master.get_question(result.name)
            if not question.is_stock or not 0 < result.score == result.max_score:
                continue
            test_words = {w for t in question.tests for w in re.findall(r"\w+", t.cell.source)}
            answer_names = (
                test_words & {*question.bound_names} if question.solutions else test_words
            )
            for cell in question.provided_code:
                imported = {name.partition(".")[0] for name in find_imports(cell.source)}
                names = answer_names.intersection(find_global_names(cell.source)) - imported
                if names and "..." not in cell.source:
                    yield cell.format_error(
                        f"students get this cell, whose `{min(names)}` passes every test of "
                        f"`{question.name}`. Move it into a solution block, and mark its answer"
                    )

    def _describe_handout_answers(self, results: dict[str, Result], name: str) -> Iterator[str]:
        for question, blank in zip(results[name].questions, results[BLANK].questions, strict=True):
            if question.score > blank.score:
                yield self.master.get_question(question.name).begin.format_error(
                    f"`{name}` earns marks in `{question.name}`, so the handout holds a working "
                    "answer. Delete that function, or move it to solutions/reference/. Hidden "
                    "cases get working versions of earlier answers from the solution"
                )

    def _check(self, answer: Answer, results: dict[str, Result]) -> Iterator[str]:
        result = results[answer.name]
        texts = [
            *(self._check_alternative if answer.right else self._check_mistake)(answer, result)
        ]
        known_problems = {problem.text for problem in results[SOLVED].problems}
        causes = [problem.text for problem in result.problems if problem.text not in known_problems]
        if causes and (texts or answer.right):
            cause = causes[0].replace("\n", "\n    ")
            texts = [f"raises an error while it is defined. Correct its body:\n    {cause}"]
        for text in texts:
            yield format_catalogue_error(self.master.path.stem, answer, text)

    def _check_alternative(self, _: Answer, result: Result) -> Iterator[str]:
        for question in result.questions:
            for case in _list_failed_cases(question)[:1]:
                yield (
                    f"is right, but fails {_quote_case(question, case)}\n"
                    "    Make that test accept it, or mark it as a @mistake."
                )

    def _check_mistake(self, mistake: Answer, result: Result) -> Iterator[str]:
        names = [answer.name for answer in self.answers if not answer.right]
        for question in result.questions:
            failed_cases = _list_failed_cases(question)
            scored_failures = [case for case in failed_cases if case.points]
            diagnosed = {case.mistake: case for case in question.cases if case.mistake}
            if question.name != mistake.question:
                if scored_failures:
                    yield (
                        f"also loses marks in {_quote_case(question, scored_failures[0])}\n    A "
                        "mistake must cost once. Make that test independent of this answer: ask "
                        "for a function, which gets working versions of earlier ones, or give a "
                        "`Variable` a `follow_through`."
                    )
            elif not (scored_failures if question.max_score else failed_cases):
                advice = _advise_on_uncaught(mistake, self.master.get_question(question.name))
                yield f"is not caught: it loses no marks in `{question.name}`. {advice}"
            elif unknown := min(diagnosed.keys() - names, default=None):
                cell = self._find_test(question, diagnosed[unknown])
                text = f"`{unknown}` is not in the catalogue.{format_suggestion(unknown, names)}"
                yield f"gets no hint:\n{cell.format_error(text, cell.find_line(unknown))}"
            elif not diagnosed:
                yield (
                    "must get its own hint and no other, but gets none. If another mistake gives "
                    "the same outputs, add a case that tells them apart. Otherwise name it in the "
                    "test, with `mistakes=` or `Wrong(..., mistake=)`"
                )
            elif diagnosed.keys() != {mistake.name}:
                actual = ", ".join(f"`{name}`" for name in sorted(diagnosed))
                yield (
                    f"must get its own hint and no other, but gets {actual}. Add a case that "
                    "tells them apart, or delete one of them"
                )

    def _find_test(self, question: QuestionResult, case: CaseResult) -> MasterCell:
        names = [source.name for source in self.assigned.cases[question.name]]
        return self.master.get_question(question.name).tests[names.index(case.name)].cell


def _advise_on_uncaught(mistake: Answer, question: MasterQuestion) -> str:
    """Names a function of `mistake` that replaces nothing in the solution, if there is one."""
    solution = "\n".join(cell.source for cell in question.solutions)
    defined = re.findall(r"\bdef (\w+)", solution)
    for node in ast.walk(ast.parse(mistake.code)):
        if isinstance(node, ast.FunctionDef) and node.name not in question.bound_names:
            if node.name in defined and node.col_offset == 0:
                return f"To replace the method `{node.name}`, give its class as `methods_of=`"
            if node.name not in defined and (advice := format_suggestion(node.name, defined)):
                return f"The solution has no `{node.name}` to replace.{advice}"
    names = ", ".join(question.bound_names)
    return f"Check that it redefines the answer ({names}), and add a hidden case that it fails"


def _format_test_error(cell: MasterCell, text: str) -> str:
    definition = re.search(r"^def .*", cell.source, re.MULTILINE)
    return cell.format_error(text, cell.find_line(definition[0]) if definition else 1)


def _list_failed_cases(question: QuestionResult) -> list[CaseResult]:
    return [case for case in question.cases if case.status != "passed"]


def _quote_case(question: QuestionResult, case: CaseResult) -> str:
    message = (case.detail or case.feedback)[:MAX_QUOTED_LENGTH].replace("\n", "\n    ")
    return f"`{question.name}`, {case.name}:\n    {message}"
