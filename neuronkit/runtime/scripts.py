"""Run a sequence of steps on an object that a student's class or function creates."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from neuronkit.probes import function_of, load_parameters, require_method, resolve_arguments
from neuronkit.runtime.rpc import Namespace, format_exception
from neuronkit.runtime.serialization import NotAttemptedError, serialize_value

Action = Literal["call", "follow", "read", "load", "forward", "backward"]
Report = Literal["nothing", "result", "exception"]


class ScriptStep(NamedTuple):
    action: Action
    name: str  # of the method or the attribute; "" is the object itself
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    report: Report = "nothing"


def run_script(namespace: Namespace, name: str, steps: Sequence[ScriptStep]) -> list[Any]:
    """A dict for each step that ran, starting from the class or function `name`.

    It has the step's "result", the class names of the exception that it "raised", or, if arrays
    did not fit a module, the "shapes" of its parameters, which ends the script.
    """
    script = _Script(namespace, function_of(namespace, name))
    reports: list[dict[str, Any]] = []
    for step in steps:
        try:
            result = script.run_step(step)
        except Exception as error:
            if step.report != "exception" or isinstance(error, NotAttemptedError):
                raise
            names = [kind.__name__ for kind in type(error).__mro__]
            reports.append({"raised": names, "text": format_exception(error)})
            continue
        if step.action == "load" and result is None:
            return [*reports, {"shapes": [item.shape for item in script.target.parameters()]}]
        # A later step may modify the result, so it is copied now.
        reports.append({"result": serialize_value(result)} if step.report == "result" else {})
    return reports


class _Script:
    def __init__(self, namespace: Namespace, target: Any) -> None:
        self.target = target
        self._namespace = namespace
        self._parameters: list[Any] | None = None

    def run_step(self, step: ScriptStep) -> Any:
        args, kwargs = resolve_arguments(self._namespace, step.args, step.kwargs)
        if step.action == "read":
            return getattr(self.target, step.name)
        if step.action == "load":
            require_method(type(self.target), "forward")
            self._parameters = load_parameters(self.target, args)
            return self._parameters
        if step.action in ("forward", "backward"):
            return self._run_module(step.action, args, kwargs)
        if step.report != "nothing":  # otherwise an empty body may be right
            require_method(type(self.target), step.name)
        result = (getattr(self.target, step.name) if step.name else self.target)(*args, **kwargs)
        if step.action == "follow":
            self.target = result
        return result

    def _run_module(self, action: Action, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """For "backward", `args` starts with the upstream gradient."""
        import torch

        require_method(type(self.target), "forward")
        is_module = isinstance(self.target, torch.nn.Module)
        parameters = self._parameters or (list(self.target.parameters()) if is_module else [])
        dtype = parameters[0].dtype if parameters else torch.float32

        def convert_input(value: Any) -> Any:
            if not isinstance(value, np.ndarray | torch.Tensor):
                return value
            tensor = torch.tensor(value) if isinstance(value, np.ndarray) else value.detach()
            if not tensor.is_floating_point():
                return tensor
            return tensor.to(dtype).requires_grad_(action == "backward")

        inputs = [convert_input(value) for value in (args[1:] if action == "backward" else args)]
        # A clone is not a leaf of the graph, so the answer may modify it in place.
        output = self.target(
            *(value.clone() if torch.is_tensor(value) else value for value in inputs),
            **{key: convert_input(value) for key, value in kwargs.items()},
        )
        if action == "forward":
            return output
        leaves = [value for value in inputs if getattr(value, "requires_grad", False)] + parameters
        for leaf in leaves:
            leaf.grad = None
        if getattr(output, "requires_grad", False):
            (output * torch.as_tensor(args[0])).sum().backward()
        return [leaf.grad for leaf in leaves]
