"""Working answers to questions 4 to 8, written another way than the worked solution.

They give the hidden cases their expected values, and replace a student's wrong answer in later
questions. They accept the options that students commonly add to their own versions.
"""

import functools
from typing import Any

import numpy as np
from torch import Tensor, nn

from neuronkit.checks import stub


@stub
def conv_block(
    in_channels: int, out_channels: int, kernel_size: int = 3, stride: int = 2, padding: int = 1
) -> nn.Module:
    from torch import nn

    convolution = nn.Conv2d(in_channels, out_channels, kernel_size, stride, padding)
    return nn.Sequential(convolution, nn.BatchNorm2d(out_channels), nn.Threshold(0, 0))


@stub
def photo_loss(scores: Tensor, defects: Tensor, listed: Tensor) -> Tensor:
    from torch.distributions import Bernoulli, Categorical

    defect_terms = Bernoulli(logits=scores[:, :3]).log_prob(defects[:, :3].to(scores.dtype))
    category_terms = Categorical(logits=scores[:, 3:]).log_prob(listed)
    weights = 1 - defects[:, 3].to(scores.dtype)
    category_mean = category_terms @ weights / weights.sum().clamp(min=1)
    loss: Tensor = -defect_terms.sum() / len(scores) - category_mean
    return loss


@stub
def _train_step(
    compute_loss: Any,
    model: nn.Module,
    optimizer: Any,
    pixels: Tensor,
    defects: Tensor,
    listed: Tensor,
) -> Tensor:
    model.train().zero_grad()
    loss: Tensor = compute_loss(model(pixels), defects, listed)
    loss.backward()
    optimizer.step()
    return loss.detach()


train_step = functools.partial(_train_step, photo_loss)


@stub
def run_model(model: nn.Module, pixels: Tensor, batch_size: int = 200) -> Tensor:
    import torch

    with torch.no_grad():
        return torch.vstack(list(map(model.train(False), pixels.split(batch_size))))


@stub
def defect_probabilities(scores: Tensor, listed: Tensor) -> Tensor:
    import torch

    is_listed = torch.nn.functional.one_hot(listed, scores.shape[1] - 3).bool()
    others = scores[:, 3:].masked_fill(is_listed, -np.inf).logsumexp(dim=1)
    log_odds = others - scores[:, 3:][is_listed] - np.log(300)
    return torch.column_stack([scores[:, :3], log_odds]).sigmoid()
