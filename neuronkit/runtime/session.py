"""The runner's side of the commands: load a notebook, then answer requests about it.

The grader and the hand-in check both use this, so a failing line has the same effect in each.
"""

import ast
import functools
import linecache
import pickle
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from types import FrameType

from neuronkit.runtime import cell_parser, libraries
from neuronkit.runtime.cell_parser import InvalidBlock
from neuronkit.runtime.check_log import CHECK_LOG, CutoffReached
from neuronkit.runtime.commands import (
    MAX_CELL_ERROR_COUNT,
    AskCommand,
    CellError,
    LastCheck,
    LoadCommand,
    LoadReport,
    Progress,
    Step,
)
from neuronkit.runtime.dependencies import find_bound_names, is_grader_call
from neuronkit.runtime.interpreter import Interpreter
from neuronkit.runtime.processes.patches import emulate_processes
from neuronkit.runtime.rpc import (
    Reply,
    format_error_location,
    format_exception,
    handle_request,
)

MAX_WHOLE_CELL_LENGTH = 100_000  # a longer cell is parsed by block, which bounds the tree's memory
MAX_QUOTED_LENGTH = 120
# The `column` of steps that are not statements.
PARSE_CELL, PARSE_BLOCK, START_CELL, END_CELL = -1, -2, -3, -4
REQUEST_CELL = -1  # the `cell` of a request's step
REFUSAL_PHRASES = ("Operation not permitted", "Permission denied", "name resolution", "urlopen")
REFUSAL_MESSAGE = "The grader allows no processes, no network and no files but the notebook's own."


class CpuTimeoutError(BaseException):
    """Not an Exception, so that a student's `except Exception` does not catch it."""


class Session:
    def __init__(
        self, interpreter: Interpreter, progress: Progress, after_step: Callable[[], None]
    ) -> None:
        self._interpreter = interpreter
        self._namespace = interpreter.namespace
        self._progress = progress
        self._after_step = after_step
        self._command = LoadCommand({}, {})
        self._is_interruptible = False
        self._errors: list[CellError] = []
        self._definition_errors: dict[str, str] = {}  # by the name that was not defined
        self._checks: dict[str, LastCheck] = {}
        self._final_questions: set[str] = set()  # see `LastCheck.is_final`
        self._request_count = 0

    def handle_interrupt(self, signal_number: int, frame: FrameType | None) -> None:
        """The signal handler. It ignores a signal that arrives after its request has ended."""
        if self._is_interruptible and self._progress.is_interrupt_requested():
            raise CpuTimeoutError

    def _run_step[T](self, step: Step, function: Callable[[], T]) -> T:
        self._progress.set_step(step)
        try:
            self._is_interruptible = True
            return function()
        finally:
            self._is_interruptible = False
            self._after_step()

    def load(self, command: LoadCommand) -> LoadReport:
        self._command = command
        self._interpreter.activate()
        working_directory = _install_files(command)
        emulate_processes()
        libraries.map_gpu_to_cpu(command.get_source())
        libraries.reseed()
        CHECK_LOG.question_answers, CHECK_LOG.cutoff = command.question_answers, command.cutoff
        for number, source in command.cells.items():
            if source and not source.isspace() and not CHECK_LOG.is_cut_off:
                # A cell may have written a module since the directory was last listed.
                sys.path_importer_cache.pop(working_directory, None)
                self._run_cell(number, cell_parser.normalize_newlines(source))
        commands = self._interpreter.skipped_commands[:MAX_CELL_ERROR_COUNT]
        CHECK_LOG.cutoff = None  # a test may call a function that holds a check
        checks = {
            question: replace(check, is_final=question in self._final_questions)
            for question, check in self._checks.items()
        }
        return LoadReport(self._errors, checks, [_shorten(text) for text in commands])

    def _run_cell(self, cell: int, source: str) -> None:
        filename = _get_filename(cell)
        lines = [f"{line}\n" for line in source.split("\n")]
        linecache.cache[filename] = (len(source), None, lines, filename)
        body, capture_arguments = cell_parser.strip_wrapping_magics(source)
        statements, transformed = self._parse_cell(cell, source, body)
        capture = ExitStack()

        def start_cell() -> None:
            self._interpreter.store_input(source, transformed)
            self._run_prelude()
            if self._interpreter.has_event_callbacks:
                self._interpreter.trigger_cell_start(source)
            if capture_arguments is not None:
                capture.enter_context(self._interpreter.capture_cell_output(capture_arguments))

        self._try_step(Step(cell, 1, START_CELL), start_cell)
        for statement, is_last in statements:
            for part in cell_parser.split_imports(statement):
                run = functools.partial(
                    self._interpreter.run_statement, part, filename, is_last=is_last
                )
                self._try_step(Step(cell, part.lineno, part.col_offset), run, part)
            if CHECK_LOG.is_cut_off:
                break
        if capture_arguments is not None:
            capture.close()
        if self._interpreter.has_event_callbacks:
            self._try_step(Step(cell, 1, END_CELL), self._interpreter.trigger_cell_end)

    def _run_prelude(self) -> None:
        if self._command.prelude:
            exec(self._command.prelude, self._namespace)

    def _parse_cell(
        self, cell: int, source: str, body: str
    ) -> tuple[Iterable[tuple[ast.stmt, bool]], str]:
        """The statements of `body`, each with whether it is the last, and the entry for `In`."""
        transformed = source

        def transform(text: str) -> str:
            nonlocal transformed
            transformed = self._interpreter.transform_cell(text)
            return transformed

        def parse() -> list[ast.stmt]:
            text = f"%{body.strip()}" if self._interpreter.is_automagic(body) else body
            statements = cell_parser.parse_block(text, 1, transform)
            if body is not source:
                transform(source)
            return statements

        step = Step(cell, 1, PARSE_CELL)
        is_parsed_whole = len(body) <= MAX_WHOLE_CELL_LENGTH or body.lstrip().startswith("%%")
        if is_parsed_whole and step not in self._command.skipped_steps:
            with suppress(SyntaxError):
                statements = self._run_step(step, parse)
                return [(item, item is statements[-1]) for item in statements], transformed
        return self._parse_by_block(cell, body), source

    def _parse_by_block(self, cell: int, source: str) -> Iterator[tuple[ast.stmt, bool]]:
        def parse(block: str, line: int) -> list[ast.stmt]:
            step = Step(cell, line, PARSE_BLOCK)
            if reason := self._command.skipped_steps.get(step):
                self._add_error(cell, line, reason, cell_parser.find_defined_names(block))
                return []
            transform = self._interpreter.transform_block
            return self._run_step(step, lambda: cell_parser.parse_block(block, line, transform))

        last_line = source.rstrip().count("\n") + 1
        for item in cell_parser.parse_by_block(source, parse):
            if isinstance(item, InvalidBlock):
                self._add_error(
                    cell, item.line, f"SyntaxError: {item.message}", item.names, has_raised=True
                )
            else:
                yield item, (item.end_lineno or 0) >= last_line

    def _try_step(
        self, step: Step, function: Callable[[], object], statement: ast.stmt | None = None
    ) -> None:
        """Run a step of the load, unless it is to be skipped, and record its failure."""
        if reason := self._command.skipped_steps.get(step):
            names = find_bound_names(statement) if statement else ()
            self._add_error(step.cell, step.line, reason, names)
            return
        if statement:
            is_inert = is_grader_call(statement, self._namespace)
        else:
            is_inert = not self._interpreter.has_event_callbacks
        try:
            self._run_step(step, function)
        except CutoffReached:
            pass
        except BaseException as error:
            names = find_bound_names(statement) if statement else ()
            text = format_exception(error)
            if any(phrase in text for phrase in REFUSAL_PHRASES):
                text += f"\n{REFUSAL_MESSAGE}"
            self._add_error(step.cell, _find_error_line(error, step), text, names, has_raised=True)
        self._collect_checks(step.cell, is_inert=is_inert)

    def _collect_checks(self, cell: int, *, is_inert: bool) -> None:
        """Record the checks of the step that has just ended. An inert step changes no state."""
        while CHECK_LOG.recent_questions:
            question = CHECK_LOG.recent_questions.pop()
            if question in self._command.question_answers:
                self._checks[question] = LastCheck(CHECK_LOG.counts[question], cell, False)
                self._final_questions.add(question)
        if not is_inert:
            self._final_questions.clear()

    def _add_error(
        self, cell: int, line: int, text: str, names: Iterable[str], *, has_raised: bool = False
    ) -> None:
        quoted = _shorten(linecache.getline(_get_filename(cell), line))
        text = text.encode(errors="replace").decode()
        if len(self._errors) < MAX_CELL_ERROR_COUNT:
            self._errors.append(CellError(cell, line, f"{quoted}\n{text}".strip()))
        cause = f"Your code raised {text}" if has_raised else text
        for name in names:
            self._definition_errors[name] = f"{cause}\n  at cell {cell}, line {line}: {quoted}"

    def answer(self, command: AskCommand) -> Reply:
        def run_probe() -> Reply:
            self._run_prelude()
            return handle_request(self._namespace, pickle.loads(command.payload))

        self._request_count += 1
        if command.is_reseeded:
            libraries.reseed()
        try:
            reply = self._run_step(Step(REQUEST_CELL, self._request_count, 0), run_probe)
        except CpuTimeoutError as timeout:
            text = f"Your code ran past its limit of {command.seconds:g} CPU seconds."
            location = format_error_location(timeout, self._namespace)
            return Reply(f"{text} Is a loop endless?{location}", "timeout")
        except BaseException as error:
            return Reply(f"Your code raised {format_exception(error)}", "error")
        if reply.failure == "not_attempted":
            for name, message in self._definition_errors.items():
                if f"`{name}`" in reply.value:
                    return Reply(message, "error")
        return reply


def _install_files(command: LoadCommand) -> str:
    """Write the submission's files to the working directory, and make it importable."""
    helpers = {name: text for name, text in command.helpers.items() if not Path(name).exists()}
    files = {name: text.encode(errors="replace") for name, text in helpers.items()}
    for name, content in {**files, **command.files}.items():
        with suppress(OSError):  # a file has the name of a directory
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
    directory = str(Path.cwd())
    sys.path.append(directory)  # last, so that a student's module never replaces a library
    return directory


def _find_error_line(error: BaseException, step: Step) -> int:
    """The innermost line of the step's cell in the traceback of `error`."""
    filename = _get_filename(step.cell)
    if isinstance(error, SyntaxError) and error.filename == filename and error.lineno:
        return error.lineno
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == filename and line]
    return lines[-1] if lines else step.line


def _get_filename(cell: int) -> str:
    return f"<cell {cell}>"


def _shorten(text: str) -> str:
    return text.strip()[:MAX_QUOTED_LENGTH].encode(errors="replace").decode()
