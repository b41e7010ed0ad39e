"""Probes that inspect a student's function: the names, parameters and libraries that it uses."""

import builtins
import dis
import functools
import inspect
import sys
from collections.abc import Callable, Collection, Iterator
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from neuronkit.probes import function_of
from neuronkit.runtime.rpc import Namespace, Request, handle_request
from neuronkit.runtime.solutions import STUB_FILENAME

MONITORING_TOOL_ID = 4
MAX_CONTAINER_SIZE = 100
TRANSPARENT_MODULES = ("numpy", "math")
REFLECTIVE_BUILTINS = ("getattr", "eval", "exec", "globals", "locals", "vars", "__import__")
DATA_TYPES = (type(None), bool, int, float, str, np.ndarray, np.generic)


def inspect_function(namespace: Namespace, name: str) -> dict[str, Any]:
    """The globals that function `name` reads, and the indexes of parameters that it never reads."""
    function = namespace.get(name)
    if not isinstance(function, FunctionType):
        return {"globals": [], "unused_parameters": []}
    code = function.__code__
    loaded: dict[bool, set[str]] = {True: set(), False: set()}  # by whether the name is global
    for instruction in _iterate_instructions(code):
        if "LOAD" in instruction.opname and "CONST" not in instruction.opname:
            names = instruction.argval
            loaded["GLOBAL" in instruction.opname].update(
                names if isinstance(names, tuple) else [names]
            )
    parameters = code.co_varnames[: code.co_argcount]
    return {
        "globals": sorted(loaded[True]),
        "unused_parameters": [
            index for index, parameter in enumerate(parameters) if parameter not in loaded[False]
        ],
    }


def _iterate_instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """The instructions of `code` and of the functions nested in it."""
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iterate_instructions(constant)


def _unwrap_callable(value: Any) -> Any:
    """The function inside `functools.partial`, `np.vectorize` and decorators."""
    if isinstance(value, functools.partial):
        return _unwrap_callable(value.func)
    if isinstance(value, np.vectorize):
        return _unwrap_callable(value.pyfunc)
    return inspect.unwrap(value) if isinstance(value, FunctionType) else value


def _get_dotted_name(value: Any) -> str:
    owner = getattr(value, "__objclass__", None) or type(getattr(value, "__self__", value))
    module = getattr(value, "__module__", None) or owner.__module__
    return f"{module}.{getattr(value, '__name__', type(value).__name__)}"


class _BytecodeScan:
    """Collects the dotted names that a function and the student's functions under it refer to."""

    def __init__(self, namespace: Namespace, excluded: Collection[str]) -> None:
        self.names: set[str] = set()
        self.is_complete = True  # False once the code can reach a callable that is not in `names`
        self._namespace = namespace
        self._excluded = excluded
        self._visited: set[int] = set()

    def visit_value(self, value: Any) -> None:
        if isinstance(value, DATA_TYPES) or id(value) in self._visited:
            return
        self._visited.add(id(value))
        value = _unwrap_callable(value)
        if isinstance(value, FunctionType) and value.__globals__ is self._namespace:
            self._scan_function(value)
        elif isinstance(value, list | tuple | dict) and len(value) <= MAX_CONTAINER_SIZE:
            for item in value.values() if isinstance(value, dict) else value:
                self.visit_value(item)
        else:
            name = value.__name__ if isinstance(value, ModuleType) else _get_dotted_name(value)
            self.names.add(name)
            module, _, attribute = name.partition(".")
            is_plain_builtin = module == "builtins" and attribute not in REFLECTIVE_BUILTINS
            is_transparent = module in TRANSPARENT_MODULES or is_plain_builtin
            self.is_complete &= callable(value) and is_transparent

    def _scan_function(self, function: FunctionType) -> None:
        self.visit_value(function.__defaults__)
        self.visit_value(function.__kwdefaults__)
        self.is_complete &= not function.__closure__
        module = ""  # the dotted name of the module on top of the stack, if there is one
        for instruction in _iterate_instructions(function.__code__):
            operation, name = instruction.opname, instruction.argval
            if module and operation in ("LOAD_ATTR", "IMPORT_FROM"):
                self.names.add(module := f"{module}.{name}")
            else:
                self.is_complete &= not module or "." in module  # a module was used as a value
                module = ""
            if operation == "LOAD_GLOBAL" and name not in self._excluded:
                value = self._namespace.get(name, vars(builtins).get(name))
                if isinstance(value, ModuleType):
                    module = value.__name__
                else:
                    self.visit_value(value)
            elif operation == "IMPORT_NAME":
                module, self.is_complete = name, False
            elif operation == "LOAD_ATTR" and name.startswith("_"):
                self.is_complete = False
            if module:
                self.names.add(module)
                self.is_complete &= module.partition(".")[0] in TRANSPARENT_MODULES


def scan_library_names(namespace: Namespace, name: str, helpers: Collection[str]) -> dict[str, Any]:
    """The dotted names, such as `numpy.tanh`, in function `name`, outside the `helpers`.

    `is_complete` is whether the bytecode shows every callable that the function can reach.
    """
    scan = _BytecodeScan(namespace, helpers)
    scan.visit_value(function_of(namespace, name))
    return {"names": sorted(scan.names), "is_complete": scan.is_complete}


def observe_library_calls(
    namespace: Namespace, name: str, helpers: Collection[str], request: Request
) -> list[str]:
    """Run `request`, and return the dotted names of what the student's code called.

    Calls of and inside the `helpers`, and calls of the request's own arguments, are excluded.
    """
    allowed = [*map(namespace.get, helpers), *_find_callables([request.args, dict(request.swap)])]
    allowed_ids = {id(value) for value in allowed}
    helper_codes = {value.__code__ for value in allowed if isinstance(value, FunctionType)}
    called: dict[int, Callable[..., Any]] = {}

    def record_call(code: CodeType, offset: int, function: Any, first_argument: Any) -> object:
        frame: FrameType | None = sys._getframe(1)
        if not _is_student_code(code):
            return sys.monitoring.DISABLE
        while frame and frame.f_code not in helper_codes:
            frame = frame.f_back
        if frame is None:
            # `map(math.tanh, z)` calls its first argument from C, where no event is raised.
            for value in (function, first_argument):
                if callable(value) and id(value) not in allowed_ids:
                    called[id(value)] = value
        return None

    sys.monitoring.use_tool_id(MONITORING_TOOL_ID, "neuronkit")
    try:
        sys.monitoring.register_callback(
            MONITORING_TOOL_ID, sys.monitoring.events.CALL, record_call
        )
        sys.monitoring.set_events(MONITORING_TOOL_ID, sys.monitoring.events.CALL)
        handle_request(namespace, request)
    finally:
        sys.monitoring.set_events(MONITORING_TOOL_ID, 0)
        sys.monitoring.free_tool_id(MONITORING_TOOL_ID)
    functions = map(_unwrap_callable, [function_of(namespace, name), *called.values()])
    return sorted({_get_dotted_name(item) for item in functions if id(item) not in allowed_ids})


@functools.cache
def _get_library_prefixes() -> tuple[str, ...]:
    """Where code that the student did not write comes from."""
    package_directory = __file__[: __file__.rindex("runtime")]
    site_directory = np.__path__[0].removesuffix("numpy")
    stdlib_directory = inspect.__file__.removesuffix("inspect.py")
    return (package_directory, site_directory, stdlib_directory, "<frozen", STUB_FILENAME)


def _is_student_code(code: CodeType) -> bool:
    return not code.co_filename.startswith(_get_library_prefixes())


def _find_callables(value: Any) -> Iterator[Any]:
    if callable(value):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _find_callables(item)
