"""The probe that runs a student's PyTorch head."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn

from neuronkit.checks import Namespace
from neuronkit.probes import function_of
from neuronkit.runtime.serialization import SerializationError

Head = tuple[nn.Module, Callable[..., Any], Callable[..., Any]]
FORM_HINTS = {
    "nothing": "`make_head` returns nothing for this task. Check the spelling of the task's name, "
    "and that its branch has a `return`.",
    "not_callable": "`make_head` should return three things that can be called: layer, loss, "
    "predict. For a `predict` that changes nothing, use `nn.Identity()`.",
    "class": "`make_head` returns a class where an object is needed. `nn.MSELoss` is a class, and "
    "`nn.MSELoss()` is a loss: each module needs its brackets.",
    "not_module": "The first thing that `make_head` returns should be the layer, a torch module.",
}


class HeadFormError(SerializationError):
    """`make_head` returned something other than (layer, loss, predict)."""

    def __init__(self, problem: str) -> None:
        super().__init__(FORM_HINTS[problem])
        self.problem = problem


def build_head(make_head: Callable[..., Any], task: str, features: int, width: int) -> Head:
    """Return `make_head(task, features, width)`, or raise `HeadFormError`."""
    parts = make_head(task, features, width)
    if parts is None or parts is ...:
        raise HeadFormError("nothing")
    if not isinstance(parts, tuple | list) or len(parts) != 3 or not all(map(callable, parts)):
        raise HeadFormError("not_callable")
    if any(isinstance(part, type) for part in parts):
        raise HeadFormError("class")
    layer, loss, predict = parts
    if not isinstance(layer, nn.Module):
        raise HeadFormError("not_module")
    return layer, loss, predict


def run_head(
    namespace: Namespace,
    name: str,
    task: str,
    weights: tuple[np.ndarray, np.ndarray],
    h: np.ndarray,
    y: np.ndarray | None,
) -> dict[str, Any]:
    """Load `weights` into the head, and return its predictions for `h` and its loss against `y`.

    The reply holds only `problem` or `parameter_shapes` if the head cannot take the weights.
    """
    output_size, feature_count = weights[0].shape
    try:
        layer, loss, predict = build_head(
            function_of(namespace, name), task, feature_count, output_size
        )
    except HeadFormError as error:
        return {"problem": error.problem}
    parameters = list(layer.parameters())
    shapes = [tuple(parameter.shape) for parameter in parameters]
    if shapes != [array.shape for array in weights]:
        return {"parameter_shapes": shapes}
    with torch.no_grad():
        for parameter, values in zip(parameters, weights, strict=True):
            parameter.copy_(torch.tensor(values))
    dtype = parameters[0].dtype
    outputs = layer(torch.tensor(h, dtype=dtype))
    if y is None:
        return {"predictions": predict(outputs)}
    loss_value = loss(outputs, torch.tensor(y, dtype=dtype if y.dtype.kind == "f" else torch.long))
    return {
        "predictions": predict(outputs),
        "loss": loss_value,
        "has_gradient": getattr(loss_value, "requires_grad", False),
    }
