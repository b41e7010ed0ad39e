"""General probes: functions that run in the notebook's process and take its namespace first."""

import dis
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np

from neuronkit.runtime.rpc import Namespace
from neuronkit.runtime.serialization import NotAttemptedError, SerializationError

MAX_EMPTY_BYTECODE_SIZE = 15


@dataclass(frozen=True)
class Own:
    """An argument that is replaced by the student's function `name`, such as their `sigmoid`."""

    name: str

    def __repr__(self) -> str:
        return self.name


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


def call_function(
    namespace: Namespace, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    """Call the function `name`. `changed` is whether it modified or replaced an array in `args`."""
    function = function_of(namespace, name)
    args = _resolve_references(namespace, args)
    originals = [array.copy() for array in _find_arrays(args)]
    result = function(*args, **kwargs)
    arrays = list(_find_arrays(args))
    changed = len(arrays) != len(originals) or any(
        old.shape != new.shape or old.tobytes() != new.tobytes()
        for old, new in zip(originals, arrays, strict=True)
    )
    return {"result": result, "changed": changed}


def _find_arrays(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _find_arrays(part)


def _resolve_references(namespace: Namespace, value: Any) -> Any:
    if isinstance(value, Own):
        return function_of(namespace, value.name)
    if isinstance(value, list | tuple):
        return type(value)(_resolve_references(namespace, part) for part in value)
    return value
