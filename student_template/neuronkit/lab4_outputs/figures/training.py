"""The training loop of lab 4's experiments. Graders never run it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import torch


@contextmanager
def use_fixed_seed() -> Iterator[None]:
    """Seed PyTorch's generator for this block, and restore the student's state afterwards."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        yield


def train_with_adam(
    parameters: Iterable[torch.Tensor],
    compute_loss: Callable[[], torch.Tensor],
    step_count: int,
    learning_rate: float,
) -> list[float]:
    """Train with Adam, and return the loss before each step."""
    optimizer = torch.optim.Adam(parameters, lr=learning_rate)
    history = []
    for _ in range(step_count):
        optimizer.zero_grad()
        loss = compute_loss()
        loss.backward()
        optimizer.step()
        history.append(loss.item())
    return history
