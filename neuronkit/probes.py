"""General probes: functions that run in the notebook's process and take its namespace first."""

import dis
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from types import FunctionType
from typing import Any

import numpy as np

from neuronkit.runtime.rpc import Namespace
from neuronkit.runtime.serialization import NotAttemptedError, SerializationError, serialize_value
from neuronkit.runtime.tables import convert_pandas_table, is_pandas_table

__all__ = [
    "NotAttemptedError",
    "SerializationError",
    "function_of",
    "is_unanswered",
    "load_parameters",
    "require_method",
    "serialize_value",
    "value_of",
]

SCALAR_TYPES = (int, float, str, date)
MAX_EMPTY_BYTECODE_SIZE = 15


@dataclass(frozen=True)
class Own:
    """An argument that is replaced by the student's function or class `name`.

    `Own(name)(*args)` is replaced by the result of that call, such as an instance of the class.
    """

    name: str
    args: tuple[Any, ...] | None = None

    def __call__(self, *args: Any) -> "Own":
        return Own(self.name, args)

    def __repr__(self) -> str:
        return self.name + ("" if self.args is None else f"({', '.join(map(repr, self.args))})")


def _empty_function() -> None: ...


def is_unanswered(value: Any) -> bool:
    """Whether `value` is the handout's `...`, or a function with nothing else in its body."""
    if not isinstance(value, FunctionType):
        return value is ...
    if len(value.__code__.co_code) > MAX_EMPTY_BYTECODE_SIZE:  # disassembling is slow
        return False
    return _list_operations(value) == _list_operations(_empty_function)


def _list_operations(function: Callable[..., Any]) -> list[tuple[str, Any]]:
    return [
        (instruction.opname, None if instruction.argval is ... else instruction.argval)
        for instruction in dis.get_instructions(function)
        if instruction.opname != "NOP"
    ]


def value_of(namespace: Namespace, name: str) -> Any:
    """The student's variable `name`. Raises `NotAttemptedError` if it is missing or `...`."""
    if name not in namespace:
        raise NotAttemptedError(f"`{name}` is not defined. Run the cell that defines it")
    value = namespace[name]
    if is_unanswered(value):
        raise NotAttemptedError(f"`{name}` still has its `...`")
    return value


def function_of(namespace: Namespace, name: str) -> Callable[..., Any]:
    """Like `value_of`, and raises `SerializationError` if the value is not callable."""
    function: Callable[..., Any] = value_of(namespace, name)
    if not callable(function):
        raise SerializationError(
            f"`{name}` should be a function, but it is a {type(function).__name__}"
        )
    return function


def require_method(answer_class: Any, method: str) -> None:
    """Raise `NotAttemptedError` if `method` of `answer_class` still has its empty body."""
    if is_unanswered(getattr(answer_class, method, None)):
        raise NotAttemptedError(f"`{answer_class.__name__}.{method}` still has its `...`")


def load_parameters(module: Any, arrays: Sequence[Any]) -> list[Any] | None:
    """Copy `arrays` into the parameters of the `nn.Module`, and return those in the same order.

    Arrays and parameters are paired by shape, and in order where shapes are equal. If they cannot
    be paired, nothing is copied and the result is None.
    """
    import torch

    unused = list(module.parameters())
    shapes = [tuple(parameter.shape) for parameter in unused]
    if sorted(shapes) != sorted(tuple(np.shape(array)) for array in arrays):
        return None
    parameters = []
    for array in arrays:
        index = [tuple(parameter.shape) for parameter in unused].index(tuple(np.shape(array)))
        parameters.append(unused.pop(index))
        with torch.no_grad():
            parameters[-1].copy_(torch.tensor(serialize_value(array)))
    return parameters


def call_function(
    namespace: Namespace, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    """Call the function `name`. `changed` is whether it modified an argument."""
    function = function_of(namespace, name)
    args, kwargs = resolve_arguments(namespace, args, kwargs)
    original_state = _capture_state((args, kwargs))
    result = function(*args, **kwargs)
    return {"result": result, "changed": _capture_state((args, kwargs)) != original_state}


def _capture_state(value: Any) -> Any:
    """A value that is equal to an earlier one unless the data in `value` has changed since."""
    if isinstance(value, SCALAR_TYPES):
        return value  # a list compares by identity first, so an untouched NaN is equal too
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, list | tuple):
        return [_capture_state(item) for item in value]
    if isinstance(value, dict):
        return {key: _capture_state(item) for key, item in value.items()}
    if isinstance(value, set):
        return frozenset(value)
    if is_pandas_table(value):
        return _capture_state(convert_pandas_table(value))
    if hasattr(value, "detach"):
        return _capture_state(serialize_value(value))
    return None


def resolve_arguments(
    namespace: Namespace, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Replace each `Own`, also inside lists and tuples."""

    def resolve(value: Any) -> Any:
        if isinstance(value, Own):
            function = function_of(namespace, value.name)
            return function if value.args is None else function(*resolve(value.args))
        return type(value)(map(resolve, value)) if type(value) in (list, tuple) else value

    return resolve(args), {key: resolve(value) for key, value in kwargs.items()}
