"""Hidden cases for the parts of the network: questions 3 to 8."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from neuronkit.checks import Env
from neuronkit.lab5_photos.checks.convolution import BlockRun
from neuronkit.lab5_photos.checks.inference import ModelRun, check_probability_columns
from neuronkit.lab5_photos.checks.loss import LossExample
from neuronkit.lab5_photos.checks.training import check_train_steps
from neuronkit.lab5_photos.probes import LEARNING_RATE, MOMENTUM, Batch
from reference import hidden_rng
from reference.lab5_photos import stubs

MAX_LOGIT = 100


def create_convolution(
    image_shape: tuple[int, int], kernel_size: int, stride: int
) -> tuple[np.ndarray, np.ndarray, int, np.ndarray]:
    """Return an image, a kernel, `stride` and the expected feature map."""
    rng = hidden_rng(f"convolve {image_shape}")
    image, kernel = rng.normal(size=image_shape), rng.normal(size=(kernel_size, kernel_size))
    result = torch.conv2d(torch.tensor(image)[None], torch.tensor(kernel)[None, None], None, stride)
    return image, kernel, stride, result[0].numpy()


def _sample_normal(rng: np.random.Generator, *shape: int) -> Tensor:
    return torch.tensor(rng.normal(size=shape), dtype=torch.float32)


def check_block(env: Env, *, check_values: bool) -> None:
    rng = hidden_rng("conv_block")
    pixels, filters = _sample_normal(rng, 3, 4, 10, 7), _sample_normal(rng, 5, 4, 3, 3)
    pixels[0, :, 4, 4] = 50 * filters[0, :, 1, 1].sign()  # gives an output above ReLU6's cap
    maps = torch.conv2d(pixels, filters, stride=2, padding=1)
    expected = functional.batch_norm(maps, None, None, training=True).relu()
    run = BlockRun(env, pixels, filters)
    run.check_shapes(tuple(expected.shape))
    if check_values:
        run.check_values(run.output, expected.numpy(), "The block's output")
        run.check_evaluation_mode()


def _sample_labels(
    rng: np.random.Generator, count: int, category_count: int, wrong_product_count: int
) -> tuple[Tensor, Tensor]:
    defects = np.eye(4, dtype=np.float32)[rng.permutation(count) % 4]
    defects[:, 3] = rng.permutation(count) < wrong_product_count
    return torch.tensor(defects), torch.tensor(rng.permutation(count) % category_count)


def _sample_batch(category_count: int, wrong_product_count: int, scale: float) -> Batch:
    rng = hidden_rng(f"batch {category_count}")
    logits = (scale * _sample_normal(rng, 10, 3 + category_count)).clamp(-MAX_LOGIT, MAX_LOGIT)
    return logits, *_sample_labels(rng, 10, category_count, wrong_product_count)


def create_loss_example(
    category_count: int, wrong_product_count: int = 0, *, has_large_logits: bool = False
) -> LossExample:
    logits, defects, listed = _sample_batch(
        category_count, wrong_product_count, scale=30 if has_large_logits else 2
    )
    if has_large_logits:  # whatever the seed, each head is confidently wrong on one photo
        row = int(defects[:, 3].argmin())
        logits[row, :3] = 40 * (1 - 2 * defects[row, :3])
        logits[row, 3:] = MAX_LOGIT
        logits[row, 3 + listed[row]] = -MAX_LOGIT
    leaf = logits.double().requires_grad_()
    loss = stubs.photo_loss(leaf, defects, listed)
    [gradient] = torch.autograd.grad(loss, leaf)
    return LossExample((logits, defects, listed), loss.item(), gradient.numpy())


def check_steps(env: Env, count: int, *, is_training: bool) -> None:
    rng = hidden_rng(f"train_step {count}")
    initial_weights = _sample_normal(rng, 3, 7)
    batches = [
        (_sample_normal(rng, 8, 3, 2, 2), *_sample_labels(rng, 8, 4, 2)) for _ in range(count)
    ]
    weights, velocity = initial_weights.clone().requires_grad_(), torch.zeros(3, 7)
    for pixels, defects, listed in batches:
        colours = functional.batch_norm(pixels.mean(dim=(2, 3)), None, None, training=True)
        loss = stubs.photo_loss(colours @ weights, defects, listed)
        velocity = MOMENTUM * velocity + torch.autograd.grad(loss, weights)[0]
        weights = weights - LEARNING_RATE * velocity
    check_train_steps(
        env,
        initial_weights,
        batches,
        is_training=is_training,
        gives=weights.detach().numpy(),
        swap={"photo_loss": stubs.photo_loss},
    )


def check_run(env: Env, photo_count: int, *, is_training: bool) -> ModelRun:
    """Check the logits that `run_model` returns, and return the run for further checks."""
    rng = hidden_rng(f"run_model {photo_count}")
    weights, pixels = _sample_normal(rng, 3, 4), _sample_normal(rng, photo_count, 3, 1, 1) + 1
    run = ModelRun(env, weights, pixels, is_training=is_training)
    run.check_logits((pixels[:, :, 0, 0] @ weights).numpy())
    return run


def check_probabilities(
    env: Env, category_count: int, columns: slice = slice(None), photo_count: int = 10
) -> None:
    logits, _, listed = (tensor[:photo_count] for tensor in _sample_batch(category_count, 0, 4))
    # The first photo's last column is near 0.5, where it is most sensitive to the weight of 300.
    logits[0, 3 + listed[0]] = -np.inf
    logits[0, 3 + listed[0]] = logits[0, 3:].logsumexp(dim=0) - 5.5
    expected = stubs.defect_probabilities(logits.double(), listed).numpy()
    check_probability_columns(env, logits, listed, expected, columns)
