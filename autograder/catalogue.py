"""Decorators for a lab's catalogue of wrong answers and of differently written right ones.

The decorated function is never called. Its body is notebook code, which the build appends to the
question's answer cell in a copy of the solved notebook.
"""

import ast
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass

Body = Callable[[], None]


@dataclass(frozen=True)
class Answer:
    name: str
    question: str
    code: str
    right: bool
    hint: str
    line: int


def mistake(question: str) -> Callable[[Body], Answer]:
    """A plausible wrong answer. The function's name is its id, and the docstring its hint."""
    return lambda body: _create_answer(body, question, right=False)


def alternative(question: str) -> Callable[[Body], Answer]:
    """A right answer, written differently from the worked solution."""
    return lambda body: _create_answer(body, question, right=True)


def _create_answer(body: Body, question: str, *, right: bool) -> Answer:
    source = textwrap.dedent(inspect.getsource(body))
    function = ast.parse(source).body[0]
    assert isinstance(function, ast.FunctionDef)
    hint = " ".join((ast.get_docstring(function) or "").split())
    code = "\n".join(map(ast.unparse, function.body[1:] if hint else function.body))
    return Answer(body.__name__, question, code, right, hint, body.__code__.co_firstlineno)
