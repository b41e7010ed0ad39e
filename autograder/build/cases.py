"""Turn each test cell into a function of `env`, the only kind of test that the judge runs."""

import ast
from dataclasses import dataclass

from autograder.build.master import Master, MasterQuestion, MasterTest
from autograder.build.otter_config import OtterConfig
from autograder.build.solutions import extract_solutions, wrap_test
from autograder.build.stock_scope import create_scope
from neuronkit.runtime.stock.plan import create_plan

HIDDEN_FILES_DIRECTORY = "autograder_files"  # in `reference.DATA`
MESSAGE_KEYS = ("success_message", "failure_message")


@dataclass(frozen=True)
class CaseSource:
    name: str
    hidden: bool
    messages: dict[str, str]  # by key in `MESSAGE_KEYS`
    code: str


def compile_cases(
    question: MasterQuestion, config: OtterConfig, master: Master
) -> list[CaseSource]:
    cases = []
    solutions = None if question.is_stock else extract_solutions(master, question)
    for number, test in enumerate(question.tests, 1):
        function = test.statements[0] if not test.is_stock else None
        if isinstance(function, ast.FunctionDef):
            name = function.name
            code = wrap_test(function, solutions if test.config["hidden"] else None)
        else:
            name = f"stock_test_{number}"
            body = [repr(f"{question.name} - {number}"), *_wrap_stock_test(test, config, master)]
            code = "\n    ".join([f"def {name}(env):", *body])
        test_config = test.config
        messages = {key: str(test_config[key]) for key in MESSAGE_KEYS if test_config.get(key)}
        cases.append(CaseSource(name, bool(test_config["hidden"]), messages, code))
    return cases


def is_function_test(test: MasterTest, ok_format: bool | None) -> bool:
    """Where `ok_format` is unset, a lone definition counts too: as a doctest it could not fail."""
    match test.statements:
        case [ast.FunctionDef()]:
            return not ok_format
        case [ast.FunctionDef(), _]:
            return ok_format is False
    return False


def find_weak_questions(master: Master, config: OtterConfig) -> list[str]:
    """The questions with a stock test whose verdict is reached beside the student's code."""

    def is_weak(test: MasterTest) -> bool:
        source, is_function = _get_stock_source(test, config)
        scope = create_scope(master, source)
        is_hidden = bool(test.config["hidden"])
        plan = create_plan(source, scope, is_function=is_function, is_hidden=is_hidden)
        return plan.is_decided_in_runner

    return [q.name for q in master.questions if any(t.is_stock and is_weak(t) for t in q.tests)]


def _get_stock_source(test: MasterTest, config: OtterConfig) -> tuple[str, bool]:
    """The code of `test`, and whether it is a function and not a doctest."""
    is_function = is_function_test(test, config.keys.ok_format)
    return "\n".join(map(ast.unparse, test.statements[: 1 if is_function else None])), is_function


def _wrap_stock_test(test: MasterTest, config: OtterConfig, master: Master) -> list[str]:
    lines = ["from neuronkit.runtime import stock_tests"]
    if test.config["hidden"] and config.autograder_files:
        lines += [
            "from reference import DATA",
            f"stock_tests.install_files(env, DATA / {HIDDEN_FILES_DIRECTORY!r})",
        ]
    source, is_function = _get_stock_source(test, config)
    scope = create_scope(master, source)
    options = {"is_hidden": bool(test.config["hidden"]), **scope._asdict()}
    arguments = [source] if is_function else [source, _get_saved_output(test)]
    texts = [
        *map(repr, arguments),
        *(f"{key}={value!r}" for key, value in options.items() if value),
    ]
    function = "check_function" if is_function else "check_doctest"
    return [*lines, f"stock_tests.{function}(env, {', '.join(texts)})"]


def _get_saved_output(test: MasterTest) -> str:
    """What the cell printed and evaluated to when the master was last run."""
    parts = []
    for output in test.cell.node.get("outputs", []):
        if output["output_type"] == "execute_result":
            parts.append("".join(output["data"].get("text/plain", "")))
        elif output.get("name") == "stdout":
            parts.append("".join(output["text"]))
    return "".join(parts)
