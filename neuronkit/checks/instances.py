"""Check a class, an `nn.Module` or a function of tensors through a sequence of steps."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from neuronkit.checks.comparison import ATOL, RTOL, Comparison
from neuronkit.checks.expectations import Expected, Raises, normalize_expected
from neuronkit.checks.formatting import format_call, format_value, quote_inputs
from neuronkit.checks.parsing import field
from neuronkit.runtime.compiled_tests import Check, Exchange
from neuronkit.runtime.rpc import (
    Env,
    Request,
    Wrong,
    accept_reply,
    create_request,
    validate_functions,
)
from neuronkit.runtime.scripts import Action, Report, ScriptStep, run_script
from neuronkit.runtime.solutions import Solution

UNCHECKED: Any = object()
SHAPES_HINT = (
    "The module's parameters do not have the expected shapes. Check the sizes of each layer, and "
    "store it as an attribute in `__init__`: a layer in a plain list is not registered."
)
NO_GRADIENT_HINT = (
    "Autograd cannot get from the output to every input and parameter. Leave out `detach`, "
    "`no_grad`, `.item()` and conversions to NumPy."
)


def verify_exception(report: Any, expected: Raises) -> None:
    """`report` is a step's entry in the reply of `run_script`."""
    match report:
        case {"raised": list(names), "text": str(text)}:
            if not any(isinstance(name, str) and name == expected.name for name in names):
                raise Wrong(
                    f"raised    {text[:200]}\nexpected  {expected.name}",
                    hint="The call raises an exception, but not one of the expected type.",
                )
        case _:
            raise Wrong(
                f"raised nothing, but should raise {expected.name}.",
                hint="This input should raise an exception, and the call returned normally.",
            )


class Instance(Check):
    """The object `name(*args, **kwargs)` of the student's, and steps that are run on it in order.

    Each method adds a step and returns `self`. A step's `gives` is an expected value, `Raises`, or
    a reference class, on whose instance the same steps are run.
    """

    def __init__(self, name: str, /, *args: Any, **kwargs: Any) -> None:
        self.name = name
        self._steps: list[ScriptStep] = []
        self._expected: list[Any] = []
        self._comparison = Comparison()
        self._swap: Mapping[str, Any] | None = None
        self._error_hints: Mapping[str, str] = {}
        self._start(args, kwargs)

    def _start(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._add_step("follow", "", args, kwargs)

    def call(self, method: str, /, *args: Any, gives: Any = UNCHECKED, **kwargs: Any) -> Self:
        return self._add_step("call", method, args, kwargs, gives)

    def follow(self, method: str, /, *args: Any, **kwargs: Any) -> Self:
        """Call `method`, and run the later steps on the object that it returns."""
        return self._add_step("follow", method, args, kwargs)

    def read(self, attribute: str, *, gives: Any) -> Self:
        return self._add_step("read", attribute, (), {}, gives)

    def load_parameters(self, *arrays: Any) -> Self:
        return self._add_step("load", "", arrays, {})

    def forward(self, *inputs: Any, gives: Any = UNCHECKED, **kwargs: Any) -> Self:
        """Call the module, with arrays as tensors."""
        return self._add_step("forward", "", inputs, kwargs, gives)

    def backward(self, *inputs: Any, gives: Any, upstream: Any = 1.0, **kwargs: Any) -> Self:
        """Compare the gradients of the float `inputs`, and then of the parameters."""
        return self._add_step("backward", "", (upstream, *inputs), kwargs, gives)

    def configure(
        self,
        *,
        rtol: float = RTOL,
        atol: float = ATOL,
        swap: Mapping[str, Any] | None = None,
        error_hints: Mapping[str, str] | None = None,
    ) -> Self:
        validate_functions(swap)
        self._comparison, self._swap = Comparison(rtol, atol), swap
        self._error_hints = error_hints or {}
        return self

    def _add_step(
        self,
        action: Action,
        name: str,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        gives: Any = UNCHECKED,
    ) -> Self:
        validate_functions([args, kwargs])
        is_special = gives is UNCHECKED or isinstance(gives, Raises)
        report: Report = (
            "nothing" if gives is UNCHECKED else "exception" if is_special else "result"
        )
        self._steps.append(copy.deepcopy(ScriptStep(action, name, args, kwargs, report)))
        if not is_special:
            options = gives if isinstance(gives, Expected) else Expected(gives)
            value = self._run_reference(options.value) if callable(options.value) else options.value
            is_gradient_list = action == "backward" and isinstance(value, list)
            gives = normalize_expected(
                replace(options, value=tuple(value) if is_gradient_list else value)
            )
        self._expected.append(gives)
        return self

    def _run_reference(self, reference: Any) -> Any:
        """The result of the latest step, with `reference` in place of the student's class."""
        namespace = {self.name: reference.value if isinstance(reference, Solution) else reference}
        report = run_script(namespace, self.name, copy.deepcopy(self._steps))[-1]
        if "shapes" in report:
            raise ValueError(
                f"The arrays of `load_parameters` do not fit the reference of {self.name}, whose "
                f"parameters have the shapes {[tuple(shape) for shape in report['shapes']]}."
            )
        return report["result"]

    def create_request(self) -> Request:
        if all(step.report == "nothing" and step.action != "load" for step in self._steps):
            raise ValueError(f"Instance({self.name!r}) checks nothing. Add `gives=` to a step.")
        return create_request(run_script, (self.name, self._steps), self._swap)

    def verify_reply(self, env: Env, exchange: Exchange | None) -> None:
        assert exchange
        step_count = len(self._steps)
        with quote_inputs(lambda: "\n".join(self._format_steps(step_count)), self._error_hints):
            reply = accept_reply(*exchange)
            reports = reply if isinstance(reply, list) else []
            for index, step in enumerate(self._steps):
                step_count = index + 1
                report = reports[index] if index < len(reports) else None
                self._verify_step(step, report, self._expected[index])

    def _verify_step(self, step: ScriptStep, report: Any, expected: Any) -> None:
        if step.action == "load" and (not isinstance(report, dict) or report):
            shapes = [list(np.shape(array)) for array in step.args]
            raise Wrong(
                f"The parameters have the shapes {format_value(field(report, 'shapes'))}, but "
                f"should have {shapes}.",
                hint=SHAPES_HINT,
            )
        if step.report == "exception":
            verify_exception(report, expected)
        elif step.report == "result":
            result = field(report, "result")
            try:
                self._comparison.verify(result, expected)
            except Wrong as wrong:
                if step.action == "backward":
                    is_missing = isinstance(result, list) and any(item is None for item in result)
                    subject = "A gradient is wrong."
                    wrong.hint = NO_GRADIENT_HINT if is_missing else f"{subject} {wrong.hint}"
                elif step.name:
                    wrong.hint = f"`{step.name}` is the first step that differs. {wrong.hint}"
                raise

    def _format_steps(self, count: int) -> Iterator[str]:
        target = self.name
        for action, name, args, kwargs, _ in self._steps[:count]:
            subject = f"{target}.{name}" if name else target
            if action == "read":
                yield subject
            elif action == "load":
                yield f"the parameters of {target} are set to {format_value(list(args))}"
            elif action == "backward":
                output = format_call(subject, args[1:], kwargs)
                yield f"the gradients of ({output} * {format_value(args[0])}).sum()"
            else:
                yield ("x = " if action == "follow" else "") + format_call(subject, args, kwargs)
            target = "x" if action == "follow" else target


class Function(Instance):
    """The student's function `name` of tensors, for the steps `forward` and `backward`."""

    def _start(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if args or kwargs:
            raise TypeError("Pass the inputs to `forward` or `backward`, not to `Function`.")
