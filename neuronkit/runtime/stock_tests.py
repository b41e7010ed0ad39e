"""Run stock otter tests: doctests, and functions whose parameters name the notebook's variables.

The build wraps each of them in a call to `check_doctest` or `check_function`. The test's code runs
beside the notebook. A doctest's expected output stays with the caller, which compares it.
"""

import ast
import doctest
import importlib
import inspect
import io
import re
import sys
import textwrap
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from neuronkit.runtime.rpc import Env, Namespace, Wrong, ask, format_exception

TEST_FILENAME = "<test>"
MAX_OUTPUT_LENGTH = 400_000
MAX_QUOTED_LENGTH = 1000
NUMPY_SCALAR = re.compile(
    r"\bnp\.(?:(True|False)_\b"
    r"|(?:u?int|float)\d+\(([^()\n]{1,40})\)"
    r"|complex\d+(\([^()\n]{1,80}\))"
    r"""|(?:str|bytes)_\((b?'[^'\n]{0,999}'|b?"[^"\n]{0,999}")\))"""
)

_installed_files: set[str] = set()  # in a runner


@dataclass(frozen=True)
class TestCode:
    """Not a bare string, which as a probe's first argument would be taken for an answer's name."""

    source: str


def check_doctest(env: Env, source: str, expected: str) -> None:
    """Fail unless the statements in `source` print `expected`, as at Python's prompt."""
    actual = _run_test(env, run_doctest, source)
    expected, actual = _normalize_output(expected), _normalize_output(actual)
    if not doctest.OutputChecker().check_output(expected, actual, 0):
        raise Wrong(
            f"{_quote('Test', source)}{_quote('Expected', expected)}{_quote('Got', actual)}".strip()
        )


def check_function(env: Env, source: str) -> None:
    """Fail if the function that `source` defines raises when given the notebook's variables."""
    _run_test(env, run_function, source)


def install_files(env: Env, directory: Path) -> None:
    """Copy `directory` into the notebook's working directory, once for each runner."""
    if directory.is_dir() and ask(env, has_installed_files) is not True:
        paths = (path for path in directory.rglob("*") if path.is_file())
        files = {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}
        ask(env, write_files, files)


def _run_test(env: Env, probe: Callable[..., object], source: str) -> str:
    try:
        reply = ask(env, probe, TestCode(source))
    except Wrong as wrong:
        raise Wrong(f"{wrong}\n{_quote('Test', source)}".strip(), kind=wrong.kind) from None
    match reply:
        case [str(output), ""]:
            return output
        case [str(), str(failure)]:
            raise Wrong(f"{_quote('Test', source)}{failure[:MAX_QUOTED_LENGTH]}")
    raise Wrong("The notebook interfered with the test.")


def _normalize_output(text: str) -> str:
    """NumPy 2 prints `np.True_` and `np.float64(0.5)` where NumPy 1 printed plain values."""
    text = NUMPY_SCALAR.sub(lambda match: match[match.lastindex or 0], text)
    return text if text.endswith("\n") or not text else f"{text}\n"


def _quote(label: str, text: str) -> str:
    shortened = text[:MAX_QUOTED_LENGTH] + ("..." if len(text) > MAX_QUOTED_LENGTH else "")
    return f"{label}:\n{textwrap.indent(shortened.rstrip() or '(nothing)', '    ')}\n"


# The probes, which run beside the notebook.


class BoundedOutput(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() + len(text) > MAX_OUTPUT_LENGTH:
            raise OverflowError(f"more than {MAX_OUTPUT_LENGTH:,} characters were printed")
        return super().write(text)


def run_doctest(namespace: Namespace, code: TestCode) -> tuple[str, str]:
    """The output of `code`, and a description of the assertion that failed, if one did."""
    test_globals = dict(namespace)  # as in `doctest`, assignments do not outlive the test
    output = BoundedOutput()
    original_hook, sys.displayhook = sys.displayhook, sys.__displayhook__
    try:
        with redirect_stdout(output):
            for statement in ast.parse(code.source).body:
                exec(compile(ast.Interactive([statement]), TEST_FILENAME, "single"), test_globals)
    except AssertionError as error:
        return "", _describe_assertion(error, code.source)
    finally:
        sys.displayhook = original_hook
    return output.getvalue(), ""


def run_function(namespace: Namespace, code: TestCode) -> tuple[str, str]:
    """Like otter, passes None for a parameter that the notebook does not define."""
    test_globals: Namespace = {}
    exec(compile(code.source, TEST_FILENAME, "exec"), test_globals)
    function = next(filter(inspect.isfunction, test_globals.values()))
    names = inspect.signature(function).parameters
    try:
        function(**{name: namespace if name == "env" else namespace.get(name) for name in names})
    except AssertionError as error:
        return "", _describe_assertion(error, code.source)
    return "", ""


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


def _describe_assertion(error: AssertionError, source: str) -> str:
    line_numbers = [
        line_number
        for frame, line_number in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == TEST_FILENAME
    ]
    line = source.split("\n")[line_numbers[-1] - 1].strip()
    location = "" if line == source else _quote("Failed at", line)
    return f"{location}{format_exception(error)}"
