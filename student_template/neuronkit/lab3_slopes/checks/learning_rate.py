"""Check a typed learning rate by training with it."""

from functools import lru_cache

from neuronkit.checks import Env, Wrong, read_number
from neuronkit.lab3_slopes.dying_relu import (
    MAX_DEAD_COUNT,
    MAX_LEARNING_RATE,
    MIN_DEAD_COUNT,
    train_network,
)


@lru_cache(maxsize=256)
def _count_dead_after_training(learning_rate: float) -> int:
    return train_network(learning_rate).dead_counts[-1]


def check_deadly_rate(env: Env) -> None:
    rate = read_number(env, "deadly_rate")
    if not 0 < rate <= MAX_LEARNING_RATE:
        raise Wrong(
            f"`deadly_rate` should be above 0 and at most {MAX_LEARNING_RATE}, but it is {rate:g}.",
            mistake="rate_out_of_range",
        )
    dead_count = _count_dead_after_training(rate)
    if not MIN_DEAD_COUNT <= dead_count <= MAX_DEAD_COUNT:
        raise Wrong(
            f"A rate of {rate:g} leaves {dead_count} neurons dead. Aim for {MIN_DEAD_COUNT} to "
            f"{MAX_DEAD_COUNT}.",
            mistake="rate_too_low" if dead_count < MIN_DEAD_COUNT else "rate_too_high",
        )
