"""The hand-in check: run the saved notebook as a grader does, and compare it with the kernel."""

import ast
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from importlib.machinery import PathFinder
from pathlib import Path

from neuronkit.notebook.answer_comparison import Difference, compare_answers
from neuronkit.notebook.deprecations import get_deprecations
from neuronkit.notebook.feedback import Feedback, FeedbackItem, get_status, run_public_cases
from neuronkit.notebook.handout import find_handout_directory, load_lab_metadata
from neuronkit.notebook.kernel_history import KernelHistory, ParsedCell, parse_cells
from neuronkit.notebook.local_supervisor import LocalSupervisor
from neuronkit.notebook.saved_notebook import (
    NotebookNotFoundError,
    SavedNotebook,
    load_saved_notebook,
)
from neuronkit.runtime.check_log import Cutoff, find_changes_since_checks
from neuronkit.runtime.commands import LoadCommand, LoadReport
from neuronkit.runtime.dependencies import find_dependencies
from neuronkit.runtime.libraries import find_slow_modules
from neuronkit.runtime.remote_notebook import LimitExceededError, RemoteNotebook
from neuronkit.runtime.rpc import Namespace, Wrong, ask
from neuronkit.runtime.supervision import RunnerLimits
from neuronkit.variants import MISSING_ID_MESSAGE, student_id

ORDER_ADVICE = "Were cells run out of order, or deleted? Restart the kernel and run all cells."


def rehearse(lab: str, namespace: Namespace, notebook: str | None) -> Feedback:
    """Check the saved notebook, which `notebook` names if it cannot be found otherwise."""
    try:
        saved = load_saved_notebook(lab, namespace, notebook)
    except NotebookNotFoundError as error:
        headline, advice = error.args
        return Feedback("failed", headline, (FeedbackItem(advice),))
    try:
        return _HandInCheck(lab, namespace, saved).run()
    except LimitExceededError as error:
        advice = f"It {error}. Remove or shorten the cells that no answer needs."
        return Feedback("failed", f"{saved.name} would get no score", (FeedbackItem(advice),))


def _format_names(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


class _HandInCheck:
    def __init__(self, lab: str, namespace: Namespace, saved: SavedNotebook) -> None:
        self._lab = lab
        self._namespace = namespace
        self._saved = saved
        metadata = self._metadata = load_lab_metadata(lab)
        self._parsed_cells = parse_cells(saved.cells.values())
        self._history = KernelHistory(self._parsed_cells)
        limits = RunnerLimits(**metadata["limits"])
        command = LoadCommand(saved.cells, metadata["question_answers"], metadata["cell_prelude"])
        modules = [*metadata["preload_modules"], *find_slow_modules(command.get_source())]
        handout = find_handout_directory(lab)
        start_runner = partial(LocalSupervisor, limits, modules, handout, metadata["files"])
        self._notebook = RemoteNotebook(start_runner, command, limits)

    def run(self) -> Feedback:
        required_modules, optional_modules = _find_imports(self._parsed_cells)
        with closing(self._notebook):
            report = self._notebook.load()
            lost, rebound, unsaved_answers = self._compare_with_kernel()
            if unsaved_answers:
                return self._report_unsaved(unsaved_answers)
            problems = [
                *map(_explain_lost_value, lost),
                *self._check_student_id(),
                *_list_errors(report),
                *self._check_imports(required_modules),
                *self._check_questions(report, {difference.answer for difference in lost}),
                *self._check_deprecations(),
            ]
        if self._notebook.exceeded_limit:
            raise LimitExceededError(self._notebook.exceeded_limit)
        notes = [
            *map(_explain_rebound_value, rebound),
            *_list_commands(report),
            *self._check_imports(optional_modules),
        ]
        if problems:
            headline = f"{self._saved.name} can be handed in, but look at this first"
            return Feedback("failed", headline, (*problems, *notes))
        headline = f"{self._saved.name} runs cleanly and passes every public check. Hand it in."
        return Feedback("passed", headline, tuple(notes))

    def _get_answer_names(self, question: str) -> list[str]:
        return list(self._metadata["question_answers"].get(question, []))

    def _compare_with_kernel(self) -> tuple[list[Difference], list[Difference], list[str]]:
        """The values that a grader misses, those with two versions, and the unsaved answers."""
        lost, rebound, suspects = [], [], []
        for question in self._metadata["questions"]:
            names = self._get_answer_names(question)
            comparison = compare_answers(question, names, self._namespace, self._notebook)
            lost += comparison.lost
            rebound += comparison.rebound
            suspects += [item.answer for item in comparison.lost] + comparison.opaque_answers
        unsaved_answers = [
            name
            for name in dict.fromkeys(suspects)
            if self._history.is_unsaved(name, find_dependencies(self._namespace, [name]))
        ]
        return lost, rebound, unsaved_answers

    def _report_unsaved(self, answers: list[str]) -> Feedback:
        saved_at = self._saved.saved_at
        advice = (
            f"What you last ran for {_format_names(answers)} is not in the file"
            f"{saved_at and f', which was last saved at {saved_at}'}. Save the notebook and try "
            "again. If you edited or deleted that cell afterwards, first run the one that you mean."
        )
        return Feedback("failed", f"{self._saved.name} has unsaved work", (FeedbackItem(advice),))

    def _check_student_id(self) -> Iterator[FeedbackItem]:
        if "student_id" not in self._metadata["answers"]:
            return
        try:
            typed_id = student_id(self._notebook.create_view())
        except Wrong:
            yield FeedbackItem(
                "Your id is missing, so your own questions would earn nothing. "
                + MISSING_ID_MESSAGE
            )
            return
        old_id, answers = self._history.find_answers_for_old_id(self._metadata["answers"])
        if answers:
            yield FeedbackItem(
                f"`student_id` changed from {old_id!r} to {typed_id!r} after you typed "
                f"{_format_names(answers)}. Your id picks your numbers, so redo the answers that "
                "depend on them. Then restart the kernel and run all cells, which clears this."
            )

    def _check_imports(self, packages: set[str]) -> Iterator[FeedbackItem]:
        available = {*self._metadata["packages"], *sys.stdlib_module_names}
        available |= {Path(name).parts[0].removesuffix(".py") for name in self._metadata["files"]}
        for package in sorted(packages - available):
            if self._is_written_by_notebook(f"{package}.py"):
                continue
            if _is_beside_notebook(package):
                yield FeedbackItem(
                    f"Hand in your module `{package}` together with the notebook, which imports it."
                )
            else:
                yield FeedbackItem(
                    f"The grader does not have `{package}`. No answer may depend on it."
                )

    def _is_written_by_notebook(self, filename: str) -> bool:
        return any(
            filename in source and "write" in source for source in self._saved.cells.values()
        )

    def _check_questions(
        self, report: LoadReport, lost_answers: set[str]
    ) -> Iterator[FeedbackItem]:
        changes = ask(self._notebook.create_view(), find_changes_since_checks)
        unfinished: dict[str, list[str]] = {"failed": [], "not_attempted": []}
        for question in self._metadata["questions"]:
            outcomes = run_public_cases(self._lab, question, self._notebook.create_view(question))
            status = get_status(outcomes)
            if status == "passed" or not lost_answers.isdisjoint(self._get_answer_names(question)):
                continue
            if question in changes and self._passes_at_check(question, report):
                continue
            failure = next(outcome for outcome in outcomes if outcome.status != "passed")
            if any(outcome.status in ("timeout", "crashed") for outcome in outcomes):
                # Running this answer in the kernel could hang it.
                yield FeedbackItem(f"`{question}` exceeds a limit of the grader:", failure.message)
            elif get_status(run_public_cases(self._lab, question, self._namespace)) == "passed":
                yield FeedbackItem(
                    f"`{question}` passes here, but not when the saved notebook runs from the top. "
                    f"{ORDER_ADVICE}",
                    failure.message,
                )
            else:
                unfinished[status].append(question)
        if unfinished["failed"]:
            yield FeedbackItem(
                f"Public checks still fail in: {_format_names(unfinished['failed'])}."
            )
        if unfinished["not_attempted"]:
            yield FeedbackItem(f"Not attempted: {_format_names(unfinished['not_attempted'])}.")

    def _passes_at_check(self, question: str, report: LoadReport) -> bool:
        """Whether the public cases pass in a new run that is cut off at the question's check."""
        cutoff = Cutoff(question, report.checks[question].check_count)
        command = replace(self._notebook.command, cutoff=cutoff)
        questions = self._metadata["questions"]
        skipped_calls = {k: v for k, v in self._notebook.fatal_replies.items() if k != question}
        with closing(replace(self._notebook, command=command, skipped_calls=skipped_calls)) as run:
            run.load(allow_slow=True)
            for name in questions[: questions.index(question) + 1]:
                outcomes = run_public_cases(self._lab, name, run.create_view(name))
        return get_status(outcomes) == "passed"

    def _check_deprecations(self) -> Iterator[FeedbackItem]:
        with suppress(Wrong):
            for location, detail in ask(self._notebook.create_view(), get_deprecations).items():
                yield FeedbackItem(
                    f"{location} uses something deprecated. The grader's libraries may be newer "
                    "than yours, and raise an error there:",
                    detail,
                )


def _find_imports(cells: list[ParsedCell]) -> tuple[set[str], set[str]]:
    """The top-level packages that `cells` require, and those imported only within a `try`."""
    packages: dict[bool, set[str]] = {False: set(), True: set()}
    pending: list[tuple[ast.AST, bool]] = [(node, False) for cell in cells for node in cell]
    while pending:
        node, is_optional = pending.pop()
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = (getattr(node, "module", None) or alias.name for alias in node.names)
            packages[is_optional].update(module.partition(".")[0] for module in modules)
        is_optional |= isinstance(node, ast.Try)
        pending += [(child, is_optional) for child in ast.iter_child_nodes(node)]
    return packages[False], packages[True] - packages[False]


def _is_beside_notebook(package: str) -> bool:
    return PathFinder.find_spec(package, [str(Path.cwd())]) is not None


def _explain_lost_value(difference: Difference) -> FeedbackItem:
    subject = f"`{difference.name}`"
    if difference.name != difference.answer:
        subject += f", which `{difference.answer}` uses,"
    here = difference.expected.get("text")
    there = (difference.actual or {}).get("text", "not defined, or of another type,")
    if here:
        finding = f"is {here} here, but {there}"
    else:
        finding = "has other code" if difference.actual else f"is {there}"
    return FeedbackItem(
        f"{subject} {finding} when the saved notebook runs from the top. {ORDER_ADVICE}"
    )


def _explain_rebound_value(difference: Difference) -> FeedbackItem:
    assert difference.actual
    return FeedbackItem(
        f"Note: `{difference.name}` is {difference.expected['text']} at its check, but "
        f"{difference.actual['text']} at the end of the notebook. The better one counts, and your "
        "instructor sees both. Delete the one that you do not mean."
    )


def _list_errors(report: LoadReport) -> Iterator[FeedbackItem]:
    for error in report.errors:
        yield FeedbackItem(f"Cell {error.cell}, line {error.line} fails:", error.text)


def _list_commands(report: LoadReport) -> Iterator[FeedbackItem]:
    if report.skipped_commands:
        yield FeedbackItem(
            "Note: the grader starts no processes, so these commands do nothing there:",
            "\n".join(report.skipped_commands),
        )
