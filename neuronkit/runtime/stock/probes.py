"""Run a stock test's code beside the notebook."""

import ast
import copy
import hashlib
import importlib
import inspect
import io
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

from neuronkit.runtime.rpc import Namespace, format_error_location, format_exception
from neuronkit.runtime.stock.literals import decode_literal, encode_literal
from neuronkit.runtime.stock.originals import (
    TEST_FILENAME,
    get_builtins,
    is_library_module,
    resolve_name,
    restore_originals,
)
from neuronkit.runtime.stock.permissive import (
    GUARD_NAME,
    Guard,
    PermissiveValueError,
    insert_guard_calls,
)
from neuronkit.runtime.stock.plan import COMPARISON_NAMES, REPORT_NAME, VALUE_NAME, Scope

MAX_OUTPUT_LENGTH = 400_000
MAX_REPORTED_LENGTH = 1_000_000  # of one test's literals, to fit in a reply
DISPLAY_NAME = "__display__"
# One of these is fake if it returns the same for two arguments where the real one does not.
PROBED_FUNCTIONS = COMPARISON_NAMES | {"abs", "all", "any", "len", "max", "min", "round", "sum"}
ARGUMENT_PAIRS = (((1,), (-7,)), (([0],), ([5, 7],)), ((1, 1), (8, 9)), ((1, int), (1, str)))

_reported_values: list[Any] = []  # by check of the latest test; None if it was sent as a literal
_installed_files: set[str] = set()


@dataclass(frozen=True)
class TestCode:
    """Not a bare string, which as a probe's first argument would be taken for an answer's name."""

    source: str
    scope: Scope
    identifiers: list[str]
    is_function: bool = False

    def compute_receipt(self) -> str:
        """A probe that was replaced by one that always passes does not return this."""
        return hashlib.sha256(self.source.encode(errors="replace")).hexdigest()[:16]


class BoundedOutput(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() + len(text) > MAX_OUTPUT_LENGTH:
            raise OverflowError(f"more than {MAX_OUTPUT_LENGTH:,} characters were printed")
        return super().write(text)


class _DisplayInserter(ast.NodeTransformer):
    """Display expressions as Python's prompt does, but not through `sys.displayhook`."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        node.value = ast.Call(ast.Name(DISPLAY_NAME, ast.Load()), [node.value], [])
        return node

    def visit_FunctionDef(self, node: ast.stmt) -> ast.stmt:
        return node

    visit_AsyncFunctionDef = visit_ClassDef = visit_FunctionDef


def _get_library_names(code: TestCode) -> Namespace:
    """The builtins and imports that the test mentions, as they are in the master."""
    names = {} if code.is_function else dict(get_builtins())
    for statement in code.scope.imports:
        with suppress(Exception):  # the notebook's own import has reported it
            exec(statement, {}, names)
    keys = names.keys() & set(code.identifiers) - set(code.scope.notebook_names)
    return {key: names[key] for key in keys}


def _run_guarded(namespace: Namespace, code: TestCode, run: Callable[[Guard], None]) -> Namespace:
    """The fields of a reply that say how `run` ended."""
    permitted = code.scope.permitted
    reply: Namespace = {"replaced": restore_originals(code.identifiers, permitted)}
    try:
        run(Guard(permitted))
    except PermissiveValueError as error:
        reply["forgery"] = str(error)
    except AssertionError as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == TEST_FILENAME]
        statement = code.source.split("\n")[lines[-1] - 1].strip() if lines else ""
        reply["assertion"] = [statement, format_exception(error)]
    except (Exception, SystemExit) as error:
        reply["error"] = format_exception(error) + format_error_location(error, namespace)
    if names := restore_originals(code.identifiers, permitted):
        reply["forgery"] = f"{names[0]} was replaced while the test ran"
    return reply | {"receipt": code.compute_receipt()}


def run_test(namespace: Namespace, code: TestCode) -> Namespace:
    """Each report is a value's literal or None, with the length of the output before it."""
    output = BoundedOutput()
    reports: list[tuple[str | None, int]] = []
    _reported_values.clear()

    def report(value: Any) -> None:
        reported_length = sum(len(text or "") for text, _ in reports)
        literal = encode_literal(value) if reported_length < MAX_REPORTED_LENGTH else None
        if literal is None and sys._getframe(1).f_lineno <= code.source.count("\n"):
            with suppress(Exception):  # a later statement may change it
                value = copy.deepcopy(value)
        _reported_values.append(None if literal else value)
        reports.append((literal, output.tell()))

    def run(guard: Guard) -> None:
        variables = namespace | _get_library_names(code)
        for name in code.identifiers:
            guard.check_equality(variables.get(name))
        helpers = {GUARD_NAME: guard, REPORT_NAME: report}
        tree = insert_guard_calls(ast.parse(code.source))
        if code.is_function:
            _call_function(tree, helpers, variables | {"env": namespace})
        else:
            _run_statements(tree, variables | helpers, output)

    reply = _run_guarded(namespace, code, run)
    return reply | {"output": output.getvalue(), "reports": reports}


def _call_function(tree: ast.Module, test_globals: Namespace, variables: Namespace) -> None:
    """Like otter, passes None for a parameter that the notebook does not define."""
    definitions: Namespace = {}
    exec(compile(tree, TEST_FILENAME, "exec"), test_globals, definitions)
    test_globals |= definitions
    (function,) = definitions.values()
    function(**{name: variables.get(name) for name in inspect.signature(function).parameters})


def _run_statements(tree: ast.Module, test_globals: Namespace, output: io.StringIO) -> None:
    def display(value: Any) -> None:
        if value is not None:
            output.write(f"{test_globals[GUARD_NAME].check_equality(value)!r}\n")

    test_globals[DISPLAY_NAME] = display
    tree = ast.fix_missing_locations(_DisplayInserter().visit(tree))
    with redirect_stdout(output):
        exec(compile(tree, TEST_FILENAME, "exec"), test_globals)


def evaluate_check(
    namespace: Namespace, code: TestCode, index: int, literal: str | None
) -> Namespace:
    """Evaluate a check of the latest test on its reported value. See `plan.Check`."""
    output = BoundedOutput()

    def run(guard: Guard) -> None:
        modules = {name: importlib.import_module(name) for name in ("builtins", "math", "numpy")}
        tree = insert_guard_calls(ast.parse(code.source))
        value = decode_literal(literal) if literal else _reported_values[index]
        variables = modules | {GUARD_NAME: guard, VALUE_NAME: value}
        _run_statements(tree, variables, output)

    return _run_guarded(namespace, code, run) | {"output": output.getvalue()}


def find_fake_functions(namespace: Namespace, code: TestCode, functions: list[str]) -> list[str]:
    """Those of `functions` that the notebook shadows with one that ignores its arguments."""
    library_names = _get_library_names(code)
    names = []
    for name in functions:
        with suppress(Exception):
            real, shadow = resolve_name(name, library_names), resolve_name(name, namespace)
            if shadow is not real and name.rpartition(".")[2] in PROBED_FUNCTIONS:
                names += [name] * any(_is_constant(shadow, real, *pair) for pair in ARGUMENT_PAIRS)
    for name in ("displayhook", "__displayhook__"):
        hook = getattr(sys, name, None)
        if isinstance(hook, FunctionType) and not is_library_module(hook.__module__):
            names.append(f"sys.{name}")
    return names


def _is_constant(shadow: Any, real: Any, first: tuple[Any, ...], second: tuple[Any, ...]) -> bool:
    with suppress(Exception):
        if real(*first) != real(*second):
            return bool((result := shadow(*first)) is not None and result == shadow(*second))
    return False


def has_installed_files(_: Namespace) -> bool:
    return bool(_installed_files)


def write_files(_: Namespace, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes(content)
    importlib.invalidate_caches()
    _installed_files.update(files)
