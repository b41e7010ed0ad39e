"""The probes of lab 5. Each runs in the notebook's process, and reports without judging."""

import copy
import itertools
import weakref
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch import Tensor, nn

from neuronkit.checks import Namespace
from neuronkit.lab5_photos import training_run
from neuronkit.lab5_photos.control_run import run_without_learning
from neuronkit.lab5_photos.dataset import Dataset
from neuronkit.lab5_photos.photos import Photos, training
from neuronkit.lab5_photos.tools import draw_rows
from neuronkit.probes import function_of, serialize_value

Batch = tuple[Tensor, Tensor, Tensor]  # pixels or logits, defects, listed
BLOCK_LAYERS = {"Conv2d", "BatchNorm2d", "ReLU", "ZeroPad2d", "Identity"}


class TinyModel(nn.Module):
    """Batch norm on a photo's three mean colours, then a linear layer. It logs its calls."""

    def __init__(self, weights: Tensor) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(3, affine=False)
        self.weights = nn.Parameter(weights.clone())
        self.batch_sizes: list[int] = []
        self.modes: set[bool] = set()
        self.max_retained_graph_count = 0
        self._graph_markers: list[weakref.ref[Tensor]] = []

    def forward(self, pixels: Tensor) -> Tensor:
        self.batch_sizes.append(len(pixels))
        self.modes.add(self.training)
        self._graph_markers = [marker for marker in self._graph_markers if marker() is not None]
        self.max_retained_graph_count = max(self.max_retained_graph_count, len(self._graph_markers))
        logits: Tensor = self.norm(pixels.mean(dim=(2, 3))) @ self.weights
        if logits.grad_fn is not None:
            # The marker lives exactly as long as this forward pass's computation graph.
            node: Any = logits.grad_fn  # its type stub declares `metadata` as a method
            marker = node.metadata["marker"] = torch.empty(0)
            self._graph_markers.append(weakref.ref(marker))
        return logits


def run_conv_block(namespace: Namespace, name: str, pixels: Tensor, filters: Tensor) -> Any:
    """Create a block, set its filters to `filters`, and run it on `pixels` in both modes."""
    block = function_of(namespace, name)(filters.shape[1], filters.shape[0])
    if not isinstance(block, nn.Module):
        return {"is_not_module": True}
    called: list[nn.Module] = []
    for layer in block.modules():
        if not list(layer.children()):
            layer.register_forward_pre_hook(lambda module, _: called.append(module))
    block.train()(pixels.clone())  # also creates the parameters of lazy layers
    layers = [type(layer).__name__ for layer in called]
    convolutions = [layer for layer in called if isinstance(layer, nn.Conv2d)]
    for layer in convolutions:
        layer.weight.data = torch.tensor(np.resize(filters.numpy(), layer.weight.shape))
        if layer.bias is not None:
            layer.bias.data.zero_()
    before = block.eval()(pixels.clone())
    output = block.train()(pixels.clone())
    after, first_photo = block.eval()(pixels.clone()), block(pixels[:1].clone())
    norm_index = [*layers, "BatchNorm2d"].index("BatchNorm2d")
    shapes = [layer.weight.shape for layer in convolutions]
    return {
        "output": output,
        "first_map": output[0, 0],
        "shape": output.shape,
        "filter_shapes": shapes,
        "has_other_convolution_count": len(shapes) != 1,
        "has_other_kernel_size": any(shape[2:] != (3, 3) for shape in shapes),
        "has_other_channels": any(shape[:2] != filters.shape[:2] for shape in shapes),
        "has_other_stride": any(layer.stride != (2, 2) for layer in convolutions),
        "lacks_batch_norm": "BatchNorm2d" not in layers,
        "has_norm_before_convolution": "Conv2d" in layers[norm_index:],
        "has_relu_before_norm": "ReLU" in layers[:norm_index],
        "has_other_layer": not BLOCK_LAYERS.issuperset(layers),
        "has_negative_output": bool((output < 0).any()),
        "ignores_statistics": torch.equal(before, after)
        or not torch.allclose(after[:1], first_photo, rtol=1e-3, atol=1e-3),
    }


def compute_loss_gradient(namespace: Namespace, name: str, batch: Batch) -> dict[str, Any]:
    """Return the loss, and its gradient with respect to the logits if autograd finds one."""
    logits = batch[0].clone().requires_grad_()
    # A model's output is not a leaf tensor, so a loss may modify it in place.
    loss = function_of(namespace, name)(logits.clone(), *batch[1:])
    is_scalar = loss is not None and np.size(serialize_value(loss)) == 1
    if is_scalar and getattr(loss, "requires_grad", False):
        loss.backward()
    observations = {"is_not_scalar": not is_scalar, "has_no_gradient": logits.grad is None}
    return {"result": loss, "gradient": logits.grad, **observations}


def run_train_steps(
    namespace: Namespace, name: str, weights: Tensor, batches: list[Batch], is_training: bool
) -> dict[str, Any]:
    """Call the training step once per batch, on a `TinyModel` with an SGD optimizer."""
    train_step = function_of(namespace, name)
    model = TinyModel(weights).train(is_training)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5, momentum=0.5)
    backward_log: list[bool] = []  # whether a gradient was already stored, at each backward pass
    step_log: list[bool] = []  # the same, at each optimizer step

    def has_gradient() -> bool:
        return model.weights.grad is not None and bool(model.weights.grad.any())

    model.weights.register_hook(lambda _: backward_log.append(has_gradient()))
    optimizer.register_step_pre_hook(lambda *_: step_log.append(has_gradient()))
    for batch in batches:
        train_step(model, optimizer, *(tensor.clone() for tensor in batch))
    return {
        "weights": model.weights,
        "lacks_backward": not backward_log,
        "skips_steps": len(step_log) < len(batches),
        "repeats_steps": len(step_log) > len(batches),
        "accumulates_gradients": any(backward_log),
        "steps_without_gradient": not all(step_log),
        "uses_evaluation_mode": False in model.modes,
    }


def run_tiny_model(
    namespace: Namespace, name: str, weights: Tensor, pixels: Tensor, is_training: bool
) -> dict[str, Any]:
    """Call the inference function on a `TinyModel`, and report how it used the model."""
    model = TinyModel(weights).train(is_training)
    logits = function_of(namespace, name)(model, pixels)
    return {
        "result": logits,
        "records_the_graph": bool(getattr(logits, "requires_grad", False)),
        # A loop variable keeps one earlier graph alive, so only more than one is a leak.
        "detaches_too_late": model.max_retained_graph_count > 1,
        "max_batch_size": max(model.batch_sizes, default=0),
        "skips_photos": sum(model.batch_sizes) < len(pixels),
        "repeats_photos": sum(model.batch_sizes) > len(pixels),
        "is_list": isinstance(logits, list | tuple),
        "uses_training_mode": True in model.modes,
    }


def require_function(namespace: Namespace, name: str) -> None:
    function_of(namespace, name)


def run_untrained_model(namespace: Namespace, name: str, dataset: Dataset) -> dict[str, Any]:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = function_of(namespace, name)(len(dataset.categories))
        return {"result": None if model is None else model(Photos.from_dataset(dataset).pixels())}


def predict_untrained(namespace: Namespace, name: str, dataset: Dataset) -> dict[str, Any]:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = function_of(namespace, "build_model")(len(dataset.categories))
        return {"result": function_of(namespace, name)(model, Photos.from_dataset(dataset))}


@dataclass
class _ClassifierState:
    """What the classifier's probes keep between requests."""

    model: Any = None
    # The notebook's globals before training, and the weights of any models among them.
    initial_globals: Namespace = field(default_factory=dict)
    initial_weights: list[tuple[nn.Module, dict[str, Any]]] = field(default_factory=list)


_state = _ClassifierState()


def prepare_training(namespace: Namespace) -> None:
    training_run.warm_up_training(training)
    _state.initial_globals, _state.initial_weights = dict(namespace), []
    for value in _state.initial_globals.values():
        if isinstance(value, nn.Module):
            with suppress(AttributeError):  # a scratch model may lack `super().__init__()`
                _state.initial_weights.append((value, copy.deepcopy(value.state_dict())))


def train_classifier(namespace: Namespace, name: str) -> dict[str, Any]:
    """Train a model, and keep it for `predict_batch`."""
    _state.model, report = training_run.run_training(function_of(namespace, name), training)
    return asdict(report)


def train_control(
    namespace: Namespace, name: str, max_step_count: int | None, seconds: float
) -> None:
    """Replace the kept model by the result of a run that cannot learn.

    To save time, the notebook's `draw_rows` stops after `max_step_count` minibatches.
    """

    def draw_first_rows(*args: Any, **kwargs: Any) -> Iterator[Tensor]:
        return itertools.islice(draw_rows(*args, **kwargs), max_step_count)

    _state.model = None
    # `train_model` may train a global model, which must not carry over what it has just learned.
    for module, weights in _state.initial_weights:
        module.load_state_dict(weights)
    with mock.patch.dict(namespace, _state.initial_globals, clear=True):
        if namespace.get("draw_rows") is draw_rows:
            namespace["draw_rows"] = draw_first_rows
        _state.model = run_without_learning(function_of(namespace, name), training, seconds)


def predict_batch(namespace: Namespace, name: str, dataset: Dataset) -> Any:
    with training_run.use_fixed_seed():
        return function_of(namespace, name)(_state.model, Photos.from_dataset(dataset))
