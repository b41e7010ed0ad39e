"""Replacements for wrong answers while the classifier trains.

Unlike the worked solution, they have the parameters and results that students commonly add to
their own versions, and on which `train_model` may then depend.
"""

from typing import Any

from neuronkit.checks import stub


@stub
def conv_block(
    in_channels: int, out_channels: int, kernel_size: int = 3, stride: int = 2, padding: int = 1
) -> Any:
    from torch import nn

    convolution = nn.Conv2d(in_channels, out_channels, kernel_size, stride, padding)
    return nn.Sequential(convolution, nn.BatchNorm2d(out_channels), nn.Threshold(0, 0))


@stub
def train_step(
    photo_loss: Any, model: Any, optimizer: Any, pixels: Any, defects: Any, listed: Any
) -> Any:
    model.train().zero_grad()
    loss = photo_loss(model(pixels), defects, listed)
    loss.backward()
    optimizer.step()
    return loss.detach()


@stub
def run_model(model: Any, pixels: Any, batch_size: int = 200) -> Any:
    import torch

    with torch.no_grad():
        return torch.vstack(list(map(model.train(False), pixels.split(batch_size))))
