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


def mistake(question: str, *, methods_of: str = "") -> Callable[[Body], Answer]:
    """A plausible wrong answer. The function's name is its id, and the docstring its hint.

    With `methods_of`, the body's functions replace those methods of the solution's class.
    """
    return _create_decorator(question, methods_of, right=False)


def alternative(question: str, *, methods_of: str = "") -> Callable[[Body], Answer]:
    """A right answer, written differently from the worked solution."""
    return _create_decorator(question, methods_of, right=True)


def _create_decorator(question: str, class_name: str, *, right: bool) -> Callable[[Body], Answer]:
    if not isinstance(question, str):
        raise TypeError('the decorator takes the name of a question, as in @mistake("centre")')

    def create_answer(body: Body) -> Answer:
        function = ast.parse(textwrap.dedent(inspect.getsource(body))).body[0]
        assert isinstance(function, ast.FunctionDef)
        if function.args.args:
            raise TypeError(
                f"`{function.name}` must take no parameters. Define the answer inside its body"
            )
        hint = " ".join((ast.get_docstring(function) or "").split())
        statements = function.body[1:] if hint else function.body
        if class_name:
            statements = _create_method_assignments(class_name, statements)
        code = "\n".join(map(ast.unparse, statements))
        return Answer(body.__name__, question, code, right, hint, body.__code__.co_firstlineno)

    return create_answer


def _create_method_assignments(class_name: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    """Code that sets each function of `statements` as a method of the class `class_name`."""
    methods = [node for node in statements if isinstance(node, ast.FunctionDef)]
    if not (methods and class_name.isidentifier()):
        raise TypeError(
            f"methods_of={class_name!r} takes a class's name, and a body that defines a method"
        )
    for method in methods:
        for node in ast.walk(method):
            match node, [*method.args.posonlyargs, *method.args.args]:
                case ast.Call(ast.Name("super"), []) as call, [instance, *_]:
                    call.args = [ast.Name(class_name), ast.Name(instance.arg)]
    # In a class body the methods shadow no global. This name mangles `__x` as the class does.
    holder = f"_{class_name}"
    assignments = (f"{class_name}.{m.name} = {holder}.__dict__[{m.name!r}]" for m in methods)
    return [
        *(node for node in statements if node not in methods),
        ast.ClassDef(holder, body=[*methods]),
        *ast.parse("\n".join(assignments)).body,
    ]
