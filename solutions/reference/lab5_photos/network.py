"""Hidden cases for the parts of the network: questions 3 to 8."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from neuronkit.checks import Call, Probe, Solution
from neuronkit.lab5_photos import probes
from neuronkit.lab5_photos.checks import convolution, inference, training
from neuronkit.lab5_photos.checks.loss import LossExample
from reference import hidden_rng

MAX_LOGIT = 100


def _probe_solution(probe: Callable[..., Any], name: str, *args: Any) -> Any:
    """The reply of `probe` for the worked solution's `name`."""
    return probe({name: Solution(name)}, name, *args)


def _sample_normal(rng: np.random.Generator, *shape: int) -> Tensor:
    return torch.tensor(rng.normal(size=shape), dtype=torch.float32)


def check_convolve(image_shape: tuple[int, int], kernel_size: int, stride: int) -> Call:
    rng = hidden_rng(f"convolve {image_shape}")
    args = rng.normal(size=image_shape), rng.normal(size=(kernel_size, kernel_size)), stride
    return convolution.check_convolve(*args, gives=Solution("convolve")(*args))


def check_block(*, has_values: bool) -> Probe:
    rng = hidden_rng("conv_block")
    pixels, filters = _sample_normal(rng, 3, 4, 10, 7), _sample_normal(rng, 5, 4, 3, 3)
    pixels[0, :, 4, 4] = 50 * filters[0, :, 1, 1].sign()  # gives an output above ReLU6's cap
    output = _probe_solution(probes.run_conv_block, "conv_block", pixels, filters)["output"]
    options = {"output": output, "saves_statistics": True} if has_values else {}
    return convolution.check_block(pixels, filters, shape=output.shape, **options)


def _sample_labels(
    rng: np.random.Generator, count: int, category_count: int, wrong_product_count: int
) -> tuple[Tensor, Tensor]:
    defects = np.eye(4, dtype=np.float32)[rng.permutation(count) % 4]
    defects[:, 3] = rng.permutation(count) < wrong_product_count
    return torch.tensor(defects), torch.tensor(rng.permutation(count) % category_count)


def _sample_batch(category_count: int, wrong_product_count: int, scale: float) -> probes.Batch:
    rng = hidden_rng(f"batch {category_count}")
    logits = (scale * _sample_normal(rng, 10, 3 + category_count)).clamp(-MAX_LOGIT, MAX_LOGIT)
    return logits, *_sample_labels(rng, 10, category_count, wrong_product_count)


def create_loss_example(
    category_count: int, wrong_product_count: int = 0, *, has_large_logits: bool = False
) -> LossExample:
    batch = _sample_batch(category_count, wrong_product_count, 30 if has_large_logits else 2)
    logits, defects, listed = batch
    if has_large_logits:  # whatever the seed, each head is confidently wrong on one photo
        row = int(defects[:, 3].argmin())
        logits[row, :3] = 40 * (1 - 2 * defects[row, :3])
        logits[row, 3:] = MAX_LOGIT
        logits[row, 3 + listed[row]] = -MAX_LOGIT
    reply = _probe_solution(probes.compute_loss_gradient, "photo_loss", batch)
    return LossExample(batch, reply["result"].item(), reply["gradient"].numpy())


def check_steps(count: int, *, is_training: bool, swap: Any = None) -> Probe:
    rng = hidden_rng(f"train_step {count}")
    weights = _sample_normal(rng, 3, 7)
    batches = [
        (_sample_normal(rng, 8, 3, 2, 2), *_sample_labels(rng, 8, 4, 2)) for _ in range(count)
    ]
    reply = _probe_solution(probes.run_train_steps, "train_step", weights, batches, is_training)
    return training.check_steps(weights, batches, is_training, reply["weights"], swap)


def check_run(photo_count: int, **options: bool) -> Probe:
    rng = hidden_rng(f"run_model {photo_count}")
    weights, pixels = _sample_normal(rng, 3, 4), _sample_normal(rng, photo_count, 3, 1, 1) + 1
    return inference.check_run(weights, pixels, pixels[:, :, 0, 0] @ weights, **options)


def check_probabilities(category_count: int, mask: Any = True, photo_count: int = 10) -> Call:
    logits, _, listed = (tensor[:photo_count] for tensor in _sample_batch(category_count, 0, 4))
    # The first photo's last column is near 0.5, where it is most sensitive to the weight of 300.
    logits[0, 3 + listed[0]] = -np.inf
    logits[0, 3 + listed[0]] = logits[0, 3:].logsumexp(dim=0) - 5.5
    expected = Solution("defect_probabilities")(logits.double(), listed).numpy()
    return inference.check_probabilities(logits, listed, expected, mask)
