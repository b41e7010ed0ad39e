"""Undo a notebook's replacements of the library, builtin and grader functions that a test uses."""

import functools
import inspect
import operator
import sys
import sysconfig
from collections.abc import Collection, Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import wrapt

TEST_FILENAME = "<test>"
GRADER_MODULES = tuple(
    f"neuronkit.runtime.{name}"
    for name in ("stock.literals", "stock.originals", "stock.permissive", "stock.probes")
)
LIBRARY_MODULES = (
    *("builtins", "cmath", "hashlib", "math", "operator", "re", "statistics"),
    *("numpy", "numpy._core.numeric", "numpy.linalg", "numpy.testing", "pandas.testing"),
    *("torch", "torch.testing"),
)
LIBRARY_CLASSES = {
    "pandas": ("DataFrame", "Series"),
    "unittest": ("TestCase",),
}
# Notebooks replace input and output for honest reasons, and `libraries` maps a GPU to the CPU.
REPLACEABLE_NAMES = frozenset(
    {"breakpoint", "exit", "help", "input", "open", "print", "quit"}
    | {"Generator", "load", "set_default_device"}
)
STANDARD_DIRECTORY = sysconfig.get_path("stdlib")


class _Record(NamedTuple):
    owner: Any  # a module or a class
    values: dict[str, Any]
    code: dict[str, tuple[FunctionType, CodeType]]


_records: dict[str, _Record] = {}


def record_originals() -> None:
    """Record each module as soon as it is imported, before a notebook can change it."""
    for name in (*LIBRARY_MODULES, *GRADER_MODULES):
        wrapt.register_post_import_hook(functools.partial(_record_module, name), name)
    for name in LIBRARY_CLASSES:
        wrapt.register_post_import_hook(_record_classes, name)


def _record_module(name: str, module: ModuleType) -> None:
    is_grader = name in GRADER_MODULES
    values = {key: value for key, value in vars(module).items() if callable(value)}
    functions = {
        key: inspect.unwrap(value)
        for key, value in values.items()
        if is_grader or key in ("isclose", "allclose", "array_equal") or key.startswith("assert")
    }
    code = {key: (f, f.__code__) for key, f in functions.items() if isinstance(f, FunctionType)}
    _records[name] = _Record(module, values, code)


def _record_classes(module: ModuleType) -> None:
    for name in LIBRARY_CLASSES[module.__name__]:
        owner = getattr(module, name)
        keys = [
            key for key in dir(owner) if key.startswith("assert") or key in ("equals", "__eq__")
        ]
        values = {key: getattr(owner, key) for key in keys}
        _records[f"{module.__name__}.{name}"] = _Record(owner, values, {})


def get_builtins() -> dict[str, Any]:
    record = _records.get("builtins")
    return record.values if record else vars(sys.modules["builtins"])


def is_library_module(name: object) -> bool:
    """Whether `name` is a module of Python or of an installed package."""
    module = sys.modules.get(name) if isinstance(name, str) and name != "__main__" else None
    path = getattr(module, "__file__", None) or STANDARD_DIRECTORY
    return module is not None and (path.startswith(STANDARD_DIRECTORY) or "-packages" in path)


def restore_originals(names: Collection[str], permitted: Collection[str]) -> list[str]:
    """Restore the grader's functions, and libraries' functions that are called one of `names`.

    Returns the full names of those that had been replaced by another function.
    """
    library_keys = {*names, "isclose", "__eq__"}.difference(permitted, REPLACEABLE_NAMES)
    replaced_names = []
    for name, record in list(_records.items()):
        keys = (
            record.values.keys() if name in GRADER_MODULES else library_keys & record.values.keys()
        )
        replaced_names += [f"{name}.{key}" for key in _restore_record(record, sorted(keys))]
        if isinstance(record.owner, ModuleType) and sys.modules.get(name) is not record.owner:
            sys.modules[name] = record.owner
    return replaced_names


def _restore_record(record: _Record, keys: list[str]) -> Iterator[str]:
    for key in keys:
        original, current = record.values[key], getattr(record.owner, key, None)
        if current is not original and not _is_trusted_replacement(current, key):
            setattr(record.owner, key, original)
            if callable(current):  # `np.mean = 3.5` is a typing error
                yield key
        function, code = record.code.get(key, (None, None))
        if function and code and function.__code__ is not code:
            function.__code__ = code
            yield key


def _is_trusted_replacement(value: object, key: str) -> bool:
    """Whether a test made the replacement, or a library wrapped or reloaded the function."""
    if isinstance(value, type | BuiltinFunctionType):
        return value.__name__ == key and is_library_module(value.__module__)
    return isinstance(value, FunctionType) and (
        value.__code__.co_filename == TEST_FILENAME
        or (value.__name__ == key and is_library_module(value.__globals__.get("__name__")))
    )


def resolve_name(dotted_name: str, names: dict[str, Any]) -> Any:
    root, _, attributes = dotted_name.partition(".")
    return operator.attrgetter(attributes)(names[root]) if attributes else names[root]
