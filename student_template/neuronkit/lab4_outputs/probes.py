"""The probe that runs a student's PyTorch head."""

from typing import Any

import numpy as np
import torch
from torch import nn

from neuronkit.checks import Namespace
from neuronkit.probes import function_of, load_parameters

FORM_HINTS = {
    "is_none": "`make_head` returns nothing for this task. Check the spelling of the task's name, "
    "and that its branch has a `return`.",
    "is_not_callable": "`make_head` should return three things that can be called: layer, loss, "
    "predict. For a `predict` that changes nothing, use `nn.Identity()`.",
    "has_class": "`make_head` returns a class where an object is needed. `nn.MSELoss` is a class, "
    "and `nn.MSELoss()` is a loss: each module needs its brackets.",
    "has_no_module": "The first thing that `make_head` returns should be the layer, a torch "
    "module.",
}


def find_form_fault(head: Any) -> str:
    """The key in `FORM_HINTS` for a result of `make_head`, or "" if it has the right form."""
    if head is None or head is ...:
        return "is_none"
    if not isinstance(head, tuple | list) or len(head) != 3 or not all(map(callable, head)):
        return "is_not_callable"
    if any(isinstance(part, type) for part in head):
        return "has_class"
    return "" if isinstance(head[0], nn.Module) else "has_no_module"


def run_head(
    namespace: Namespace, name: str, task: str, weights: Any, h: np.ndarray, y: Any = None
) -> dict[str, Any]:
    """Load `weights` into the head. Return its predictions for `h`, or its loss against `y`."""
    output_size, feature_count = weights[0].shape
    head = function_of(namespace, name)(task, feature_count, output_size)
    if fault := find_form_fault(head):
        return {fault: True}
    layer, loss, predict = head
    if not (parameters := load_parameters(layer, weights)):
        return {"has_other_parameters": True}
    dtype = parameters[0].dtype
    outputs = layer(torch.tensor(h, dtype=dtype))
    if y is None:
        return {"predictions": predict(outputs)}
    value = loss(outputs, torch.tensor(y, dtype=dtype if y.dtype.kind == "f" else torch.long))
    return {"loss": value, "has_no_gradient": not getattr(value, "requires_grad", False)}
