"""Functions of the reference that hidden cases send to a runner as source code."""

import functools
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from neuronkit.runtime.solutions import STUB_FILENAME


@dataclass(frozen=True, repr=False)
class Stub:
    """A function that is pickled by its source, so the receiver needs no module that holds it."""

    name: str
    source: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _compile_function(self.name, self.source)(*args, **kwargs)

    def __repr__(self) -> str:
        return self.name

    @property
    def __name__(self) -> str:
        return self.name


def stub(function: Callable[..., Any]) -> Stub:
    """Decorate a function in `solutions/reference/` for use as `swap=` or as an argument.

    The only global that `function` may use is `np`. It imports anything else in its body.
    """
    source = textwrap.dedent(inspect.getsource(function))
    return Stub(function.__name__, source[source.index("def ") :])


@functools.cache
def _compile_function(name: str, source: str) -> Callable[..., Any]:
    namespace: dict[str, Any] = {"np": np}
    # Annotations may name types that only the defining module imports.
    exec(compile(f"from __future__ import annotations\n{source}", STUB_FILENAME, "exec"), namespace)
    function: Callable[..., Any] = namespace[name]
    return function
