"""The hand-in check: run the saved notebook as a grader does, and compare it with the kernel."""

from collections.abc import Container, Iterator, Set
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from neuronkit.notebook.answer_comparison import Difference, compare_answers
from neuronkit.notebook.call_log import list_uncalled_functions
from neuronkit.notebook.cell_locations import rewrite_locations
from neuronkit.notebook.deprecations import get_deprecations
from neuronkit.notebook.feedback import (
    Feedback,
    FeedbackItem,
    format_names,
    get_status,
    run_public_cases,
)
from neuronkit.notebook.handout import find_handout_directory, load_lab_metadata
from neuronkit.notebook.import_check import check_imports, find_imports
from neuronkit.notebook.kernel_history import KernelHistory, parse_cells
from neuronkit.notebook.local_supervisor import LocalSupervisor
from neuronkit.notebook.saved_notebook import (
    NotebookNotFoundError,
    SavedNotebook,
    load_saved_notebook,
)
from neuronkit.notebook.unrun_code import explain_unrun_answers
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
        check = _HandInCheck(lab, namespace, saved)
        feedback = check.run()
        if feedback.status != "passed" and check.slow_lines:
            # As in the grader, an answer may need a statement that was left out for its time.
            feedback = _HandInCheck(lab, namespace, saved).run(check.slow_lines)
        return feedback
    except LimitExceededError as error:
        advice = f"It {error}. Remove or shorten the cells that no answer needs."
        return Feedback("failed", f"{saved.name} would get no score", (FeedbackItem(advice),))


class _HandInCheck:
    def __init__(self, lab: str, namespace: Namespace, saved: SavedNotebook) -> None:
        self._lab = lab
        self._namespace = namespace
        self._saved = saved
        metadata = self._metadata = load_lab_metadata(lab)
        self._parsed_cells = parse_cells(saved.cells.values())
        provided_cells = metadata.get("provided_cells", {})
        # By the number of each unchanged cell of the handout, its lines that fail in the solution.
        self._provided_cells = {
            number: provided_cells[source.strip()]
            for number, source in saved.cells.items()
            if source.strip() in provided_cells
        }
        self._history = KernelHistory(self._parsed_cells)
        limits = RunnerLimits(**metadata["limits"])
        command = LoadCommand(saved.cells, metadata["question_answers"], metadata["cell_prelude"])
        modules = [*metadata["preload_modules"], *find_slow_modules(command.get_source())]
        handout = find_handout_directory(lab)
        start_runner = partial(LocalSupervisor, limits, modules, handout, metadata["files"])
        self._notebook = RemoteNotebook(start_runner, command, limits)
        # The cell and line of each statement that exceeds `statement_seconds` and costs no marks.
        self.slow_lines: Set[tuple[int, int]] = frozenset()
        self._passed_questions: list[str] = []  # at the end of the notebook

    def run(self, slow_lines: Set[tuple[int, int]] = frozenset()) -> Feedback:
        """Given the `slow_lines` of an earlier run, statements may use the notebook's budget."""
        with closing(self._notebook):
            report = self._notebook.load(allow_slow=bool(slow_lines))
            skipped_lines = {(step.cell, step.line) for step in self._notebook.slow_steps}
            self.slow_lines = slow_lines - skipped_lines if slow_lines else skipped_lines
            feedback = self._create_feedback(report)
        if self._notebook.exceeded_limit:
            raise LimitExceededError(self._notebook.exceeded_limit)
        items = [rewrite_locations(item, self._saved, self._history) for item in feedback.items]
        return replace(feedback, items=tuple(items))

    def _create_feedback(self, report: LoadReport) -> Feedback:
        lost, rebound, missing_code_times = self._compare_with_kernel()
        saved_at = self._saved.saved_at
        if unsaved := [name for name, time in missing_code_times.items() if time > saved_at]:
            return self._report_unsaved(unsaved, lost)
        lost_answers = {difference.answer for difference in lost}
        required_modules, optional_modules = find_imports(self._parsed_cells)
        problems = [
            *(FeedbackItem(f"{_describe_lost_value(item)} {ORDER_ADVICE}") for item in lost),
            *(_explain_missing_code(name) for name in missing_code_times.keys() - lost_answers),
            *self._check_student_id(),
            *self._list_errors(report),
            *check_imports(required_modules, self._metadata, self._saved.cells.values()),
            *self._check_questions(report, lost_answers),
            *self._check_deprecations(),
        ]
        unrun_answers = self._list_unrun_answers()
        unrun_problems, unrun_notes = explain_unrun_answers(
            unrun_answers, self._namespace, self._parsed_cells
        )
        notes = [
            *map(_explain_rebound_value, rebound),
            *self._list_slow_lines(),
            *_list_commands(report),
            *check_imports(optional_modules, self._metadata, self._saved.cells.values()),
            *unrun_notes,
        ]
        if problems or unrun_problems:
            headline = f"{self._saved.name} can be handed in, but look at this first"
            return Feedback("failed", headline, (*problems, *unrun_problems, *notes))
        verdict = "passes" if unrun_answers else "runs cleanly and passes"
        headline = f"{self._saved.name} {verdict} every public check. Hand it in."
        return Feedback("passed", headline, tuple(notes))

    def _get_answer_names(self, question: str) -> list[str]:
        return list(self._metadata["question_answers"].get(question, []))

    def _compare_with_kernel(self) -> tuple[list[Difference], list[Difference], dict[str, float]]:
        """The values that a grader misses, and those with two versions.

        Also, for each answer that the kernel got from code that the file lacks, when that ran.
        """
        lost, rebound, suspects = [], [], []
        for question in self._metadata["questions"]:
            names = self._get_answer_names(question)
            comparison = compare_answers(question, names, self._namespace, self._notebook)
            lost += comparison.lost
            rebound += comparison.rebound
            suspects += [item.answer for item in comparison.lost] + comparison.opaque_answers
        missing_code_times = {}
        for name in suspects:
            dependencies = find_dependencies(self._namespace, [name])
            if (time := self._history.find_missing_code_time(name, dependencies)) is not None:
                missing_code_times[name] = time
        return lost, rebound, missing_code_times

    def _report_unsaved(self, answers: list[str], lost: list[Difference]) -> Feedback:
        saved_at = datetime.fromtimestamp(self._saved.saved_at)
        texts = [
            f"What you last ran for {format_names(answers)} is not in the file, which was last "
            f"saved at {saved_at:%H:%M:%S on %d %B}. Save the notebook and try again.",
            *(
                _describe_lost_value(item)
                for item in lost
                if item.answer in answers and "text" in item.expected
            ),
        ]
        headline = f"{self._saved.name} has unsaved work"
        return Feedback("failed", headline, tuple(map(FeedbackItem, texts)))

    def _list_errors(self, report: LoadReport) -> Iterator[FeedbackItem]:
        """Without the errors that the handout's own cells also raise in the solution."""
        for error in report.errors:
            is_expected = error.line in self._provided_cells.get(error.cell, ())
            if not is_expected and (error.cell, error.line) not in self.slow_lines:
                yield FeedbackItem(f"Cell {error.cell}, line {error.line} fails:", error.text)

    def _list_slow_lines(self) -> Iterator[FeedbackItem]:
        seconds = self._notebook.limits.statement_seconds
        for cell, line in sorted(self.slow_lines):
            yield FeedbackItem(
                f"Note: cell {cell}, line {line} takes more than {seconds:g} CPU seconds. The "
                "grader runs it only if you would lose marks without it."
            )

    def _list_unrun_answers(self) -> list[str]:
        names = [name for q in self._passed_questions for name in self._get_answer_names(q)]
        answers = [name for name in dict.fromkeys(names) if name in self._metadata["answers"]]
        with suppress(Wrong):
            return list(ask(self._notebook.create_view(), list_uncalled_functions, answers))
        return []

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
                f"{format_names(answers)}. Your id picks your numbers, so redo the answers that "
                "depend on them. Then restart the kernel and run all cells, which clears this."
            )

    def _check_questions(
        self, report: LoadReport, lost_answers: set[str]
    ) -> Iterator[FeedbackItem]:
        changes: Container[str] = report.checks
        with suppress(Wrong):
            changes = ask(self._notebook.create_view(), find_changes_since_checks)
        unfinished: dict[str, list[str]] = {"failed": [], "not_attempted": []}
        for question in self._metadata["questions"]:
            outcomes = run_public_cases(self._lab, question, self._notebook.create_view(question))
            status = get_status(outcomes)
            if status == "passed":
                self._passed_questions.append(question)
                continue
            if not lost_answers.isdisjoint(self._get_answer_names(question)):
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
                f"Public checks still fail in: {format_names(unfinished['failed'])}."
            )
        if unfinished["not_attempted"]:
            yield FeedbackItem(f"Not attempted: {format_names(unfinished['not_attempted'])}.")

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
            deprecations = ask(self._notebook.create_view(), get_deprecations)
            for cell, line, detail in deprecations:
                if cell not in self._provided_cells:
                    yield FeedbackItem(
                        f"Cell {cell}, line {line} uses something deprecated. The grader's "
                        "libraries may be newer than yours, and raise an error there:",
                        detail,
                    )


def _describe_lost_value(difference: Difference) -> str:
    subject = f"`{difference.name}`"
    if difference.name != difference.answer:
        subject += f", which `{difference.answer}` uses,"
    here = difference.expected.get("text")
    there = (difference.actual or {}).get("text", "not defined, or of another type,")
    if here:
        finding = f"is {here} here, but {there}"
    else:
        finding = "has other code" if difference.actual else f"is {there}"
    return f"{subject} {finding} when the saved notebook runs from the top."


def _explain_missing_code(answer: str) -> FeedbackItem:
    return FeedbackItem(f"What you last ran for `{answer}` is in no saved cell. {ORDER_ADVICE}")


def _explain_rebound_value(difference: Difference) -> FeedbackItem:
    assert difference.actual
    return FeedbackItem(
        f"Note: `{difference.name}` is {difference.expected['text']} at its check, but "
        f"{difference.actual['text']} at the end of the notebook. The better one counts, and your "
        "instructor sees both. Delete the one that you do not mean."
    )


def _list_commands(report: LoadReport) -> Iterator[FeedbackItem]:
    if report.skipped_commands:
        yield FeedbackItem(
            "Note: the grader starts no processes, so these commands do nothing there:",
            "\n".join(report.skipped_commands),
        )
