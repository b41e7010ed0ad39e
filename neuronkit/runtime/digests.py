"""Digests of a notebook's values, which are equal for equal values in different processes."""

import dis
import hashlib
import pickle
from collections.abc import Buffer
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

from neuronkit.runtime.dependencies import is_notebook_code, is_tool_object

# These vary with the line layout, and with the other statements that were compiled together.
LAYOUT_OPNAMES = frozenset({"NOP", "PUSH_NULL", "EXTENDED_ARG"})
# These hold line numbers, or caches that cannot be pickled.
IGNORED_CLASS_ATTRIBUTES = frozenset(
    {"__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "__annotate_func__"}
    | {"__annotations_cache__", "__dataclass_fields__", "__dataclass_params__", "_abc_impl"}
)


def compute_value_digest(value: Any) -> str:
    """A digest of `value`, or "" if it cannot be pickled. Globals that it reads are excluded."""
    sink = _HashSink()
    try:
        _DigestPickler(sink, protocol=5).dump(value)
    except Exception:
        return ""
    return sink.hash.hexdigest()


def describe_code(code: CodeType) -> str:
    """The instructions of `code`, without file names, line numbers and jump offsets."""
    parts = [str((code.co_varnames, code.co_argcount, code.co_kwonlyargcount))]
    for instruction in dis.get_instructions(code):
        argument = instruction.argval
        if isinstance(argument, CodeType):
            argument = describe_code(argument)
        elif isinstance(argument, frozenset):
            argument = sorted(map(repr, argument))
        elif instruction.opcode in dis.hasjump:
            argument = None
        if instruction.opname not in LAYOUT_OPNAMES:
            parts.append(f"{instruction.opname} {argument!r}")
    return "\n".join(parts)


class _HashSink:
    def __init__(self) -> None:
        self.hash = hashlib.blake2b(digest_size=12)

    def write(self, data: Buffer) -> None:
        self.hash.update(data.raw() if isinstance(data, pickle.PickleBuffer) else data)


class _DigestPickler(pickle.Pickler):
    """Its output is only hashed. It is never loaded."""

    def reducer_override(self, value: Any) -> Any:
        state: Any
        if isinstance(value, ModuleType):
            state = value.__name__
        elif isinstance(value, FunctionType):
            state = _get_function_state(value)
        elif is_notebook_code(value):
            attributes = vars(value).items()
            kept = [item for item in attributes if item[0] not in IGNORED_CLASS_ATTRIBUTES]
            state = (value.__name__, value.__bases__, kept)
        elif isinstance(value, staticmethod | classmethod):
            state = value.__func__
        elif isinstance(value, property):
            state = (value.fget, value.fset)
        elif is_tool_object(value):
            state = type(value).__name__
        elif type(value).__module__.startswith("torch") and hasattr(type(value), "detach"):
            state = value.detach().cpu().numpy()  # a tensor's own pickle holds its address
        else:
            return NotImplemented
        return dict, (), (state,)  # state, unlike arguments, may refer back to `value`


def _get_function_state(function: FunctionType) -> Any:
    closure = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the cell is empty
            closure.append(cell.cell_contents)
    if not is_notebook_code(function):
        return function.__module__, function.__qualname__, closure
    return describe_code(function.__code__), function.__defaults__, function.__kwdefaults__, closure
