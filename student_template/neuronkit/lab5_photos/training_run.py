"""Run `train_model` reproducibly and report what it did, for the grader and `show.trial`."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.optim.optimizer import register_optimizer_step_post_hook

from neuronkit.lab5_photos.photos import Photos

RECOMMENDED_STEP_COUNT = 1500


@dataclass(frozen=True)
class TrainingReport:
    seconds: float  # CPU time
    step_count: float  # calls of any optimizer's `step`
    is_model_returned: bool
    is_model_optimized: bool  # whether an optimizer updated a parameter of the returned model
    has_frozen_filters: bool  # whether the model has filters, and no optimizer updated any filter
    is_learning_rate_constant: bool

    def list_observations(self) -> Iterator[str]:
        """Yield fixed texts about this run that may explain a low AP."""
        if not self.step_count:
            yield "`train_model` never called an optimizer's `step`."
            return
        if self.step_count < RECOMMENDED_STEP_COUNT:
            yield (
                f"Training took fewer than {RECOMMENDED_STEP_COUNT:,} optimizer steps, and the "
                "rare defects are learned last."
            )
        if self.is_learning_rate_constant:
            yield "The learning rate never changed. Call `schedule.step()` after each step."


@contextmanager
def use_fixed_seed(seed: int = 0) -> Iterator[None]:
    """Use one thread and seed every generator, so that one machine always gives the same result."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    # Freeing a large block raises glibc's mmap threshold. Otherwise a run can spend a third of its
    # CPU time mapping and unmapping the same memory at every step.
    np.empty(30 << 20, dtype=np.uint8)
    torch.manual_seed(seed)
    np.random.seed(seed)
    random.seed(seed)
    try:
        yield
    finally:
        torch.set_num_threads(thread_count)


def warm_up_training(photos: Photos) -> None:
    """Pay the one-off costs that the budget does not count: decoding `photos`, and imports."""
    photos.pixels([0])
    torch.optim.SGD([torch.zeros(1)]).step()


def run_training(
    train_model: Callable[[Photos], Any], photos: Photos, seed: int = 0
) -> tuple[Any, TrainingReport]:
    """Return the result of `train_model(photos)`, and a report on the run."""
    warm_up_training(photos)
    learning_rates: list[float] = []
    dimensions: dict[int, int] = {}  # of each updated parameter, by its `id`

    def record_step(optimizer: torch.optim.Optimizer, *_: Any) -> None:
        learning_rates.append(float(optimizer.param_groups[0].get("lr", 0)))
        for group in optimizer.param_groups:
            dimensions.update(
                (id(parameter), parameter.ndim)
                for parameter in group["params"]
                if parameter.grad is not None
            )

    with use_fixed_seed(seed), register_optimizer_step_post_hook(record_step):
        start = time.process_time()
        model = train_model(photos)
        seconds = time.process_time() - start
    parameters = list(model.parameters()) if isinstance(model, nn.Module) else []
    has_filters = any(parameter.ndim == 4 for parameter in parameters)
    return model, TrainingReport(
        seconds=seconds,
        step_count=len(learning_rates),
        is_model_returned=model is not None,
        is_model_optimized=not parameters or any(id(item) in dimensions for item in parameters),
        has_frozen_filters=has_filters and bool(dimensions) and 4 not in dimensions.values(),
        is_learning_rate_constant=len(set(learning_rates)) == 1,
    )
