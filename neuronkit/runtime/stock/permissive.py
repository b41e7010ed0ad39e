"""Recognise values that pass any comparison, such as `unittest.mock.ANY`.

An object of the notebook's own class is compared with unrelated values. No honest value equals 2,
3 and -101 at once, or is less than minus infinity.
"""

import ast
import copy
import gc
import io
import math
import operator
import sys
from collections import Counter, UserDict, UserList, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import redirect_stdout
from numbers import Real
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from neuronkit.runtime.stock.literals import SCALAR_TYPES
from neuronkit.runtime.stock.originals import TEST_FILENAME, is_library_module
from neuronkit.runtime.stock.plan import is_comparison_call

GUARD_NAME = "__guard__"
MAX_PROBE_COUNT = 20  # for each class and operator in one test
NUMBERS = (2, 3, -101)
SEQUENCE_GROUPS = (
    ("q", "zx", "7 w"),
    ([7], ["q", 2.5], [-3, 0, 1]),
    ((7,), ("q", 2.5), (-3, 0, 1)),
    ({"q": 7}, {3: "zx"}),
)
NUMBER_GROUPS = (NUMBERS, (0.25, 7.5, -101.125))
UNLIKELY_MEMBERS = tuple(f"\0{index}" for index in range(24))  # enough for a Bloom filter
CONTAINER_TYPES = (list, tuple, dict, set, frozenset, deque, SimpleNamespace, UserDict, UserList)
MOCK_MODULES = ("unittest.mock", "mock", "_pytest")
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{"Eq": operator.eq, "NotEq": operator.ne, "Is": operator.is_, "IsNot": operator.is_not},
    **{"Lt": operator.lt, "LtE": operator.le, "Gt": operator.gt, "GtE": operator.ge},
    "In": lambda item, container: item in container,
    "NotIn": lambda item, container: item not in container,
}


class PermissiveValueError(BaseException):
    """Not an Exception, so that a test's `except Exception` does not catch it."""


class _Instrumenter(ast.NodeTransformer):
    def _call_guard(self, method: str, *arguments: ast.expr) -> ast.expr:
        function = ast.Attribute(ast.Name(GUARD_NAME, ast.Load()), method, ast.Load())
        return ast.copy_location(ast.Call(function, list(arguments), []), arguments[-1])

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        names = ast.Constant(" ".join(type(item).__name__ for item in node.ops))
        # A chain stops at its first false comparison, but only a cheap operand may be skipped.
        if not all(isinstance(item, ast.Constant | ast.Name) for item in node.comparators[1:]):
            node.comparators = [self._call_guard("check_number", item) for item in node.comparators]
            return node
        return self._call_guard("compare", names, node.left, *node.comparators)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Sub):
            node.left = self._call_guard("check_number", node.left)
            node.right = self._call_guard("check_number", node.right)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if is_comparison_call(node):
            node.args = [
                item if isinstance(item, ast.Starred) else self._call_guard("check_contents", item)
                for item in node.args
            ]
            if isinstance(node.func, ast.Attribute):
                node.func.value = self._call_guard("check_contents", node.func.value)
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        self.generic_visit(node)
        node.test = self._call_guard("check_truth", node.test)
        return node


def insert_guard_calls[T: ast.AST](tree: T) -> T:
    """Pass every value that `tree` compares or asserts to the Guard that is named GUARD_NAME."""
    return ast.fix_missing_locations(_Instrumenter().visit(tree))  # type: ignore[no-any-return]


def _holds_for_all(predicate: Callable[[Any], Any], samples: Iterable[Any]) -> bool:
    try:
        with redirect_stdout(io.StringIO()):
            return all(map(predicate, samples))
    except Exception:
        return False


def _is_empty(value: Any) -> bool:
    """An empty collection is equal to any other when they are compared with `zip`."""
    return _holds_for_all(lambda item: len(item) == 0, [value])


class Guard:
    """Each method returns its argument, or raises PermissiveValueError."""

    def __init__(self, permitted: Collection[str]) -> None:
        """`permitted` names methods that are not probed, as in "Wildcard.__eq__"."""
        self._permitted = permitted
        self._suspect_types: dict[type, bool] = {}
        self._probe_counts: Counter[tuple[type, str]] = Counter()

    def _is_suspect(self, kind: type) -> bool:
        """Whether `kind` comes from the notebook or a mocking library, and not from the test."""
        if kind not in self._suspect_types:
            module = str(kind.__module__)
            is_from_library = is_library_module(module) and not module.startswith(MOCK_MODULES)
            code = [item.__code__ for item in vars(kind).values() if type(item) is FunctionType]
            filenames = {item.co_filename for item in code}
            is_from_cell = any(name.startswith("<cell") for name in filenames)
            self._suspect_types[kind] = is_from_cell or not (
                is_from_library or TEST_FILENAME in filenames
            )
        return self._suspect_types[kind]

    def _probe(self, value: Any, method: str, is_permissive: Callable[[], bool], text: str) -> None:
        kind = type(value)
        if kind in SCALAR_TYPES or not self._is_suspect(kind):
            return
        if any(f"{base.__name__}.{method}" in self._permitted for base in kind.__mro__):
            return
        self._probe_counts[kind, text] += 1
        if self._probe_counts[kind, text] <= MAX_PROBE_COUNT and is_permissive():
            raise PermissiveValueError(f"a value of type {kind.__name__} {text}")

    def check_equality(self, value: Any) -> Any:
        def equals_everything() -> bool:
            groups = (*NUMBER_GROUPS, *(() if _is_empty(value) else SEQUENCE_GROUPS))
            return any(_holds_for_all(lambda x: value == x, group) for group in groups)

        self._probe(value, "__eq__", equals_everything, "equals everything")
        return value

    def check_number(self, value: Any) -> Any:
        def is_close_to_everything() -> bool:
            predicates: list[Callable[[int], Any]] = [
                lambda x: abs(copy.copy(value) - x) < 0.5,  # a faulty `-` may change its operand
                lambda x: abs(x - value) < 0.5,
                # Without that method, NumPy would iterate over `value`, which may be a data set.
                lambda x: hasattr(type(value), "__array_function__") and np.allclose(value, x),
                lambda x: type(value).equals(value, x),
            ]
            return any(_holds_for_all(p, NUMBERS) for p in predicates) and not _is_empty(value)

        self._probe(value, "__lt__", is_close_to_everything, "is close to every number")
        return self.check_equality(value)

    def check_truth(self, value: Any) -> Any:
        is_mock = type(value).__name__.endswith("Mock")
        self._probe(value, "__call__", lambda: is_mock, "accepts every call")
        return self.check_equality(value)

    def check_contents(self, value: Any) -> Any:
        """Check `value`, and all that it holds."""
        if type(value) not in SCALAR_TYPES:
            self.check_number(value)
            for item in self._find_suspect_contents(value):
                self.check_equality(item)
        return value

    def _find_suspect_contents(self, value: Any) -> Iterator[Any]:
        if type(value).__eq__ is object.__eq__:  # type: ignore[comparison-overlap]
            return
        pandas = sys.modules.get("pandas")
        visited_ids: set[int] = set()
        level = [value]
        while kinds := set(map(type, level)) - SCALAR_TYPES:
            owners = {id(item): item for item in level if type(item) in kinds}
            items = [owners[key] for key in owners if key not in visited_ids]
            visited_ids.update(owners)
            suspects = {kind for kind in kinds if self._is_suspect(kind)}
            yield from (item for item in items if type(item) in suspects)
            containers = suspects | {kind for kind in kinds if issubclass(kind, CONTAINER_TYPES)}
            level = gc.get_referents(*(item for item in items if type(item) in containers))
            for item in items if kinds - containers else ():
                if pandas and isinstance(item, pandas.Series | pandas.DataFrame):
                    level.append(pandas.DataFrame(item).select_dtypes(object, "str").to_numpy())
                elif isinstance(item, np.ndarray) and item.dtype == object:
                    level += item.flat

    def _check_order(self, value: Any, other: Any) -> None:
        def is_unbounded() -> bool:
            predicates: list[Callable[[float], Any]] = [
                lambda x: value < -x,
                lambda x: value > x,
                lambda x: value <= -x and value != -x and not _holds_for_all(value.__ge__, [0]),
                lambda x: value >= x and value != x and not _holds_for_all(value.__le__, [0]),
                lambda x: value <= -x and value >= x,
            ]
            return any(_holds_for_all(predicate, [math.inf]) for predicate in predicates)

        if isinstance(other, Real):
            self._probe(value, "__lt__", is_unbounded, "passes every bound")
        self.check_equality(value)

    def _check_operands(self, name: str, left: Any, right: Any) -> None:
        if name in ("Eq", "NotEq"):
            self.check_contents(left)
            self.check_contents(right)
        elif name in ("In", "NotIn"):
            self.check_contents(left)
            if hasattr(type(right), "__contains__"):  # otherwise `in` would consume an iterator
                self._probe(
                    right,
                    "__contains__",
                    lambda: _holds_for_all(lambda x: x in right, UNLIKELY_MEMBERS),
                    "contains everything",
                )
            if isinstance(right, list | tuple | np.ndarray):
                self.check_contents(right)
        else:
            self._check_order(left, right)
            self._check_order(right, left)

    def compare(self, operator_names: str, left: Any, *operands: Any) -> Any:
        """The value of a chain of comparisons, such as `0 < x < 1` for "Lt Lt"."""
        result = True
        for name, right in zip(operator_names.split(), operands, strict=True):
            if not result:
                break
            if type(left) not in SCALAR_TYPES or type(right) not in SCALAR_TYPES:
                self._check_operands(name, left, right)
            result, left = OPERATORS[name](left, right), right
        return result
