"""Run `train_model` so that it cannot learn. A model that still classifies well was not trained.

The labels are shuffled, and gradients and learning rates are zero. Each model computes one forward
pass per input shape, so the run costs a fraction of real training, however its loop is written.
"""

import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.optimizer import register_optimizer_step_pre_hook

from neuronkit.lab5_photos.photos import Photos
from neuronkit.lab5_photos.training_run import use_fixed_seed
from neuronkit.probes import SerializationError


def run_without_learning(
    train_model: Callable[[Photos], Any], photos: Photos, seconds: float
) -> Any:
    """Fail at the first forward pass after `seconds` of CPU time.

    A timeout would end the runner instead, and the next one would repeat the real training.
    """
    with (
        use_fixed_seed(),
        _reuse_forward_passes(time.process_time() + seconds),
        register_optimizer_step_pre_hook(_zero_learning_rates),
    ):
        return train_model(_shuffle_labels(photos))


def _shuffle_labels(photos: Photos) -> Photos:
    dataset, rows = photos.dataset, np.random.permutation(len(photos))
    shuffled = copy.copy(photos)  # shares the decoded pixels
    shuffled.dataset = replace(dataset, listed=dataset.listed[rows], defects=dataset.defects[rows])
    return shuffled


def _zero_learning_rates(optimizer: torch.optim.Optimizer, *_: Any) -> None:
    for group in optimizer.param_groups:
        group["lr"] = 0.0


@contextmanager
def _reuse_forward_passes(deadline: float) -> Iterator[None]:
    """Make a module that autograd records return its first output again, with zero gradients."""
    call_module = nn.Module.__call__
    outputs: dict[tuple[Any, ...], Tensor] = {}

    def call_or_reuse(module: nn.Module, *args: Any, **kwargs: Any) -> Any:
        if time.process_time() > deadline:
            raise SerializationError("the control run is past its CPU budget")
        parameters = [item for item in module.parameters() if item.requires_grad]
        if not (parameters and torch.is_grad_enabled()):
            return call_module(module, *args, **kwargs)
        key = (module, *(getattr(item, "shape", None) for item in args))
        if key not in outputs:
            with torch.no_grad():
                output = call_module(module, *args, **kwargs)
            if not isinstance(output, Tensor):
                return call_module(module, *args, **kwargs)
            outputs[key] = output
        for parameter in parameters:
            parameter.grad = torch.zeros_like(parameter)
        return outputs[key].detach().requires_grad_().clone()

    with mock.patch.object(nn.Module, "__call__", call_or_reuse):
        yield
