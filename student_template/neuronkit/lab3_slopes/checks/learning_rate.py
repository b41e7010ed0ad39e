"""Check a typed learning rate by training with it."""

from neuronkit.checks import Wrong
from neuronkit.lab3_slopes.dying_relu import (
    MAX_DEAD_COUNT,
    MAX_LEARNING_RATE,
    MIN_DEAD_COUNT,
    train_network,
)


def verify_deadly_rate(rate: float) -> None:
    if not 0 < rate <= MAX_LEARNING_RATE:
        raise Wrong(
            f"`deadly_rate` should be above 0 and at most {MAX_LEARNING_RATE}, but it is {rate:g}.",
            mistake="rate_out_of_range",
        )
    dead_count = train_network(float(rate)).dead_counts[-1]
    if not MIN_DEAD_COUNT <= dead_count <= MAX_DEAD_COUNT:
        raise Wrong(
            f"A rate of {rate:g} leaves {dead_count} neurons dead. Aim for {MIN_DEAD_COUNT} to "
            f"{MAX_DEAD_COUNT}.",
            mistake="rate_too_low" if dead_count < MIN_DEAD_COUNT else "rate_too_high",
        )
