"""Supplied parts for your network and your training loop."""

from collections.abc import Iterator

import torch
from torch import nn

from neuronkit.lab5_photos.photos import Photos


class MeanAndMax(nn.Module):
    """Global average pooling and global max pooling: (n, c, h, w) becomes (n, 2c)."""

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        maxima = nn.functional.adaptive_max_pool2d(maps, 1).flatten(1)
        return torch.cat([maps.mean(dim=(2, 3)), maxima], dim=1)


def draw_rows(
    photos: Photos, steps: int, batch_size: int = 32, bad_weight: float = 4
) -> Iterator[torch.Tensor]:
    """Yield a minibatch of row indexes per step, with bad photos `bad_weight` times as likely."""
    weights = torch.where(photos.bad, float(bad_weight), 1.0)
    for _ in range(steps):
        yield torch.multinomial(weights, batch_size, replacement=True)


def jitter(pixels: torch.Tensor, shift: int = 4) -> torch.Tensor:
    """Augment a batch: move each photo by up to `shift` pixels, and mirror about half."""
    count, _, height, width = pixels.shape
    padded = nn.functional.pad(pixels, [shift] * 4, mode="reflect")
    corners = torch.randint(2 * shift + 1, (count, 2)).tolist()
    mirrored = (torch.rand(count) < 0.5).tolist()
    crops = (padded[row, :, y : y + height, x : x + width] for row, (y, x) in enumerate(corners))
    return torch.stack(
        [crop.flip(2) if mirror else crop for crop, mirror in zip(crops, mirrored, strict=True)]
    )
