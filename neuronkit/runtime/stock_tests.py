"""Run stock otter tests: doctests, and functions whose parameters name the notebook's variables.

The build wraps each of them in a call to `check_doctest` or `check_function`. The test's code runs
beside the notebook. A doctest's output and comparisons with constants are checked by the caller,
which when grading is the judge.
"""

import builtins
import doctest
import math
import re
import textwrap
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from neuronkit.runtime.rpc import Env, Wrong, ask, flag_submission, format_exception
from neuronkit.runtime.stock import probes
from neuronkit.runtime.stock.literals import decode_literal
from neuronkit.runtime.stock.plan import VALUE_NAME, Scope, create_plan

MAX_QUOTED_LENGTH = 1000
MAX_FLAG_LENGTH = 200
CHECK_MODULES = {"builtins": builtins, "math": math, "numpy": np}
NUMPY_SCALAR = re.compile(
    r"\bnp\.(?:(True|False)_\b"
    r"|(?:u?int|float)\d+\(([^()\n]{1,40})\)"
    r"|complex\d+(\([^()\n]{1,80}\))"
    r"""|(?:str|bytes)_\((b?'[^'\n]{0,999}'|b?"[^"\n]{0,999}")\))"""
)


def check_doctest(
    env: Env, source: str, expected: str, is_hidden: bool = False, **scope: Any
) -> None:
    """Fail unless the statements in `source` print `expected`, as at Python's prompt."""
    _StockTest(env, source, Scope(**scope), is_hidden, expected).check()


def check_function(env: Env, source: str, is_hidden: bool = False, **scope: Any) -> None:
    """Fail if the function that `source` defines raises when given the notebook's variables."""
    _StockTest(env, source, Scope(**scope), is_hidden, None).check()


def install_files(env: Env, directory: Path) -> None:
    """Copy `directory` into the notebook's working directory, once for each runner."""
    if directory.is_dir() and ask(env, probes.has_installed_files) is not True:
        paths = (path for path in directory.rglob("*") if path.is_file())
        files = {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}
        ask(env, probes.write_files, files)


class _StockTest:
    def __init__(
        self, env: Env, source: str, scope: Scope, is_hidden: bool, expected: str | None
    ) -> None:
        """`expected` is None for a function."""
        self._env, self._source, self._expected = env, source, expected
        plan = create_plan(source, scope, is_function=expected is None, is_hidden=is_hidden)
        self._plan = plan
        self._code = probes.TestCode(plan.source, scope, plan.identifiers, expected is None)

    def check(self) -> None:
        try:
            self._compare_output(self._run())
        except Wrong as wrong:
            if wrong.kind in ("failed", "error"):
                self._flag_fake_functions()
                message = f"{_quote('Test', self._source)}{wrong}"
            else:
                message = f"{wrong}\n{_quote('Test', self._source)}"
            raise Wrong(message.strip(), kind=wrong.kind) from None

    def _run(self) -> str:
        """The test's output, with the results of its checks in their places."""
        reply = self._ask(probes.run_test, self._code)
        output, reports, checks = reply["output"], reply.get("reports"), self._plan.checks
        if not isinstance(reports, list) or len(reports) > len(checks):
            raise self._report_interference()
        parts, start = [], 0
        for index, report in enumerate(reports):
            match report:
                case [str() | None as literal, int(offset)] if offset >= start:
                    parts += [output[start:offset], self._evaluate(index, literal)]
                    start = offset
                case _:
                    raise self._report_interference()
        self._raise_failure(reply)
        if len(reports) < len(checks):
            raise self._report_interference()
        return "".join(parts) + str(output[start:])

    def _evaluate(self, index: int, literal: str | None) -> str:
        """What the check at `index` displays. Raises Wrong if it is an assertion that fails."""
        check = self._plan.checks[index]
        if literal is None:
            return self._evaluate_in_runner(index, None)
        try:
            value = decode_literal(literal)
        except Exception:
            raise self._report_interference() from None
        try:
            result = eval(check.expression, CHECK_MODULES | {VALUE_NAME: value})
            if check.is_assertion and not result:
                raise AssertionError(check.message)
        except AssertionError as error:
            got = _quote("Got", repr(value))
            raise Wrong(
                self._describe_assertion(check.statement, got + format_exception(error))
            ) from None
        except Exception as error:
            raise Wrong(f"Your code raised {format_exception(error)}", kind="error") from None
        if isinstance(result, np.ndarray) and not check.is_assertion:
            return self._evaluate_in_runner(index, literal)  # for the notebook's print options
        return "" if check.is_assertion or result is None else f"{result!r}\n"

    def _evaluate_in_runner(self, index: int, literal: str | None) -> str:
        """For a value that only the runner can compare, such as a table or a student's class."""
        check = self._plan.checks[index]
        source = check.expression
        if check.is_assertion:
            source = f"assert {source}, {check.message!r}"
        reply = self._ask(probes.evaluate_check, replace(self._code, source=source), index, literal)
        self._raise_failure(reply, check.statement)
        return str(reply["output"])

    def _ask(self, probe: Any, code: probes.TestCode, *args: Any) -> dict[str, Any]:
        match ask(self._env, probe, code, *args):
            case {"receipt": str(receipt), "replaced": list(names), "output": str()} as reply if (
                receipt == code.compute_receipt()
            ):
                self._flag_replacements(names)
                return dict(reply)
        raise self._report_interference()

    def _raise_failure(self, reply: dict[str, Any], statement: str = "") -> None:
        match reply:
            case {"forgery": cause}:
                cause = str(cause)[:MAX_FLAG_LENGTH]
                flag_submission(self._env, f"A stock test was failed because {cause}.")
                raise Wrong(f"This does not count, because {cause}.")
            case {"assertion": [failed_statement, text]}:
                raise Wrong(self._describe_assertion(statement or str(failed_statement), str(text)))
            case {"error": text}:
                raise Wrong(f"Your code raised {str(text)[:MAX_QUOTED_LENGTH]}", kind="error")

    def _describe_assertion(self, statement: str, text: str) -> str:
        location = "" if statement in ("", self._source) else _quote("Failed at", statement)
        return location + text[: 2 * MAX_QUOTED_LENGTH]

    def _compare_output(self, output: str) -> None:
        if self._expected is not None:
            expected, actual = _normalize_output(self._expected), _normalize_output(output)
            if not doctest.OutputChecker().check_output(expected, actual, 0):
                raise Wrong(_quote("Expected", expected) + _quote("Got", actual))

    def _flag_fake_functions(self) -> None:
        with suppress(Wrong):
            names = ask(self._env, probes.find_fake_functions, self._code, self._plan.functions)
            self._flag_replacements(names if isinstance(names, list) else [])

    def _flag_replacements(self, names: list[Any]) -> None:
        if names:
            text = ", ".join(map(str, names))[:MAX_FLAG_LENGTH]
            flag_submission(
                self._env, f"The notebook replaces {text}. Stock tests used the original."
            )

    def _report_interference(self) -> Wrong:
        flag_submission(self._env, "The notebook replaces a function of the grader.")
        return Wrong("The notebook interfered with the test.")


def _normalize_output(text: str) -> str:
    """NumPy 2 prints `np.True_` and `np.float64(0.5)` where NumPy 1 printed plain values."""
    text = NUMPY_SCALAR.sub(lambda match: match[match.lastindex or 0], text)
    return text if text.endswith("\n") or not text else f"{text}\n"


def _quote(label: str, text: str) -> str:
    shortened = text[:MAX_QUOTED_LENGTH] + ("..." if len(text) > MAX_QUOTED_LENGTH else "")
    return f"{label}:\n{textwrap.indent(shortened.rstrip() or '(nothing)', '    ')}\n"
