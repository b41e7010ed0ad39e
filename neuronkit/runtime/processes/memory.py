"""What an emulated process does not share with its parent."""

import io
import mmap
import pickle
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import CellType, CodeType, FunctionType, GeneratorType, ModuleType
from typing import Any

import numpy as np


class Shared:
    """A base class for objects that all processes share, such as queues."""


SHARED_TYPES = (
    *(Shared, type, FunctionType, ModuleType, GeneratorType, io.IOBase, mmap.mmap, np.memmap),
    *(type(threading.Lock()), type(threading.RLock())),
)
SHARED_MODULES = frozenset(
    f"multiprocessing.{name}"
    for name in ("context", "process", "shared_memory", "sharedctypes", "synchronize")
)
SHARED_STORAGE_ATTRIBUTE = "is_shared_by_processes"  # set by a tensor's `share_memory_`


def get_namespace() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def copy_value[T](value: T, global_names: set[str] | None = None) -> T:
    """Copy `value` as if it were sent to another process. What cannot be pickled is shared.

    The global names that its functions and classes mention are added to `global_names`.
    """
    stream = io.BytesIO()
    buffers: list[pickle.PickleBuffer] = []
    pickler = _Pickler(stream, protocol=5, buffer_callback=buffers.append)
    pickler.references, pickler.global_names = [], set() if global_names is None else global_names
    try:
        pickler.dump(value)
        stream.seek(0)
        unpickler = _Unpickler(stream, buffers=[bytearray(buffer.raw()) for buffer in buffers])
        unpickler.references = pickler.references
        copy: T = unpickler.load()
    except MemoryError:
        raise
    except Exception:
        return value
    return copy


def _get_reference(index: int) -> Any:
    """A name for pickles to refer to. `_Unpickler` substitutes its own function."""


class _Unpickler(pickle.Unpickler):
    references: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        is_reference = (module, name) == (__name__, _get_reference.__name__)
        return self.references.__getitem__ if is_reference else super().find_class(module, name)


class _Pickler(pickle.Pickler):
    references: list[Any]
    global_names: set[str]

    def reducer_override(self, value: Any) -> Any:
        if value is _get_reference:
            return NotImplemented
        functions = list(_find_notebook_functions(value))
        for function in functions:
            self.global_names.update(_find_names(function.__code__))
        if isinstance(value, FunctionType) and value in functions and value.__closure__:
            return self._reduce_closure(value)
        if not functions and not _is_shared(value):
            return NotImplemented
        self.references.append(value)
        return _get_reference, (len(self.references) - 1,)

    def _reduce_closure(self, function: FunctionType) -> Any:
        cells = enumerate(function.__closure__ or ())
        contents = {index: cell.cell_contents for index, cell in cells if cell != CellType()}
        copy = FunctionType(
            function.__code__,
            function.__globals__,
            function.__name__,
            function.__defaults__,
            tuple(CellType() for _ in function.__code__.co_freevars),
            function.__kwdefaults__,
        )
        vars(copy).update(vars(function))
        self.references.append(copy)
        return _get_reference, (len(self.references) - 1,), contents, None, None, _fill_cells


def _fill_cells(function: Any, contents: dict[int, Any]) -> None:
    for index, value in contents.items():
        function.__closure__[index].cell_contents = value


def _find_notebook_functions(value: object) -> Iterator[FunctionType]:
    """`value` if it is one of the notebook's functions, or its methods if it is a class."""
    members: list[Any] = [value]
    if isinstance(value, type) and value.__module__ == "__main__":
        members = [member for base in value.__mro__ for member in vars(base).values()]
    for member in members:
        function = member.__func__ if isinstance(member, staticmethod | classmethod) else member
        if isinstance(function, FunctionType) and function.__globals__ is get_namespace():
            yield function


def _find_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _find_names(constant)


def _is_shared(value: Any) -> bool:
    if isinstance(value, SHARED_TYPES) or type(value).__module__ in SHARED_MODULES:
        return True
    if isinstance(value, np.ndarray):  # a view of shared memory
        return value.base is not None and _is_shared(value.base)
    if isinstance(value, memoryview):
        return _is_shared(value.obj)
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return not value.is_sparse and hasattr(value.untyped_storage(), SHARED_STORAGE_ATTRIBUTE)
    # The global generators are swapped in place. `_wrapper` marks a RawValue or a RawArray.
    generators = (vars(random)["_inst"], vars(np.random.mtrand)["_rand"])
    return any(value is item for item in generators) or "_wrapper" in getattr(value, "__dict__", ())


class ProcessState:
    """The globals and generators of one emulated process, which start as the caller's."""

    def __init__(self, process: Any, *, is_forked: bool = True) -> None:
        """`process` is its `current_process()`. Only a fork inherits NumPy's and PyTorch's seed."""
        self._process = process
        self._stdout: Any = io.StringIO()  # a child's output is not part of a doctest's
        self._globals = dict(get_namespace())
        self._copied_names: set[str] = set()
        generator = random.Random()  # `libraries` seeds it
        self._python_state = generator.getstate()
        self._numpy_state: Any = np.random.get_state(legacy=False)
        self._torch_state = (torch := sys.modules.get("torch")) and torch.get_rng_state()
        if not is_forked:
            seed = generator.getrandbits(32)
            self._numpy_state = np.random.RandomState(seed).get_state(legacy=False)
            self._torch_state = torch and torch.Generator("cpu").manual_seed(seed).get_state()

    def copy_globals(self, names: set[str]) -> None:
        """Give this inactive process its own copy of `names`, and of the globals that they use."""
        while pending := sorted(names - self._copied_names):
            self._copied_names.update(pending)
            for name in filter(self._globals.__contains__, pending):
                self._globals[name] = copy_value(self._globals[name], names)

    @contextmanager
    def activate(self) -> Iterator[None]:
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        namespace = get_namespace()
        incoming, self._globals = self._globals, dict(namespace)
        namespace.update(incoming)
        for name in namespace.keys() - incoming.keys():
            del namespace[name]
        sys.stdout, self._stdout = self._stdout, sys.stdout
        module = vars(sys.modules["multiprocessing.process"])
        module["_current_process"], self._process = self._process, module["_current_process"]
        python_state, self._python_state = self._python_state, random.getstate()
        random.setstate(python_state)
        numpy_state, self._numpy_state = self._numpy_state, np.random.get_state(legacy=False)
        if (key := numpy_state["state"].get("key")) is not None:
            numpy_state["state"]["key"] = key.tolist()  # NumPy reads a list several times as fast
        np.random.set_state(numpy_state)
        if self._torch_state is not None:
            torch = sys.modules["torch"]
            torch_state, self._torch_state = self._torch_state, torch.get_rng_state()
            torch.set_rng_state(torch_state)
