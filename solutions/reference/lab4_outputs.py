"""Hidden inputs for lab 4's functions. The worked solution gives the expected results."""

from collections.abc import Iterator

import numpy as np

from neuronkit.checks import ByHand, Check, Solution
from neuronkit.lab4_outputs.checks.functions import check_result
from neuronkit.lab4_outputs.checks.heads import check_head
from neuronkit.lab4_outputs.probes import run_head
from reference import hidden_rng

LossExample = tuple[np.ndarray, np.ndarray]  # outputs and targets
MAX_LOGIT = 1000.0
OUTPUT_SIZES = {"quantity": 2, "yes_no": 1, "one_of_many": 4, "tags": 3, "bounded": 2}


def check_losses(name: str, *examples: LossExample) -> Iterator[Check]:
    """Check the student's loss function `name` on `examples`, and the by-hand rule."""
    for example in examples:
        yield check_result(name, *example, gives=Solution(name))
    yield ByHand(name)


def create_mse_example(*shape: int, scale: float = 3) -> LossExample:
    predictions, targets = hidden_rng(f"mse {shape}").normal(0, scale, (2, *shape))
    return predictions, targets


def create_bce_example(*shape: int, magnitude: float = 3) -> LossExample:
    """Each label meets a logit of each sign near `magnitude`, and one logit is exactly 0."""
    rng = hidden_rng(f"bce {shape}")
    logits = rng.normal(0, 2, shape)
    labels = rng.integers(0, 2, shape).astype(float)
    logits.flat[:5] = rng.uniform(0.9, 1, 5) * magnitude * np.array([1, 1, -1, -1, 0])
    labels.flat[:4] = [0, 1, 0, 1]
    return logits, labels


def create_cross_entropy_example(
    row_count: int, class_count: int, magnitude: float | None = None
) -> LossExample:
    """With `magnitude`, the rows include a confident error, very high logits and very low ones."""
    rng = hidden_rng(f"cross-entropy {row_count} {class_count}")
    # No probability is tiny, so that an added epsilon fails only the examples with `magnitude`.
    logits = rng.uniform(-1.5, 1.5, (row_count, class_count))
    classes = rng.integers(0, class_count, row_count)
    # The first row's true class is its least likely, and is neither the first nor the last column.
    logits[0], classes[0] = np.roll(logits[0], 1 - logits[0].argmin()), 1
    if row_count > 2:
        classes[1:3] = 0, class_count - 1
        logits[-1, :2] = logits[-1].max()  # a tie for the maximum
    if magnitude:
        bounds = logits[0].min(), logits[0].max()
        logits[0] = np.interp(logits[0], bounds, (-magnitude, magnitude))
        logits[1] += magnitude - logits[1].max()
        logits[2] -= magnitude + logits[2].min()
    return logits, classes


def check_random_head(task: str) -> Iterator[Check]:
    rng = hidden_rng(f"head {task}")
    row_count, feature_count, output_size = 6, 5, OUTPUT_SIZES[task]
    h = rng.uniform(-1, 1, (row_count, feature_count))
    W = rng.uniform(-1, 1, (output_size, feature_count))
    if task == "quantity":
        W *= 30  # beyond the range of any bounded activation
    weights = W, -W @ h.mean(axis=0)  # so that every output has pre-activations of both signs
    shape = row_count, output_size
    y: np.ndarray
    if task == "one_of_many":
        y = rng.permutation(np.arange(row_count) % output_size)
    elif task in ("yes_no", "tags"):
        y = rng.permutation(np.arange(row_count * output_size) % 2.0).reshape(shape)
    else:
        y = rng.uniform(-1, 1, shape)
    args = {"make_head": Solution("make_head")}, "make_head", task, weights, h
    predictions, loss = run_head(*args)["predictions"], run_head(*args, y)["loss"]
    return check_head(task, h, y, predictions.detach(), loss.item(), weights)


def check_hidden_sizes(*, tight: bool) -> Iterator[Check]:
    """Check `widest_layer` for sizes from 1 to 65,536.

    A tight budget is met exactly, or is one parameter short of the next size. The others lie well
    between two sizes.
    """
    rng = hidden_rng(f"budget {tight}")
    small, medium = 2 ** int(rng.integers(3, 6)), 2 ** int(rng.integers(6, 9))
    for size, is_exact in ((small, True), (medium, False), (1, False), (1, True), (2**16, True)):
        # The head is so large that omitting it differs from doubling once too often.
        inputs, outputs = int(rng.integers(4, 10)), int(rng.integers(40, 61))
        lowest, next_lowest = ((inputs + 1 + outputs) * n + outputs for n in (size, 2 * size))
        if tight:
            budget = lowest if is_exact else next_lowest - 1
        else:
            budget = (lowest + 3 * next_lowest) // 4
        if tight or size > 1:  # at size 1, every budget is within a few biases of another size
            yield check_result("widest_layer", inputs, outputs, budget, gives=size)
