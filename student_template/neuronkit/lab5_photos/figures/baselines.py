"""Two models of raw pixels: logistic regression, and an MLP with one hidden layer."""

import torch
from torch import Tensor, nn

from neuronkit.lab5_photos.photos import DEFECTS, Photos
from neuronkit.lab5_photos.tools import draw_rows

HIDDEN_SIZES = {"logistic regression": 0, "MLP": 128}
STEP_COUNT = 600


def _create_inputs(photos: Photos, rows: Tensor) -> Tensor:
    listed = nn.functional.one_hot(photos.listed[rows], len(photos.categories))
    return torch.cat([photos.pixels(rows).flatten(1) - 0.5, listed], dim=1)


def train_on_pixels(photos: Photos, hidden_size: int) -> nn.Module:
    input_size = _create_inputs(photos, torch.tensor([0])).shape[1]
    layers = [nn.Linear(input_size, hidden_size), nn.ReLU()] if hidden_size else []
    model = nn.Sequential(*layers, nn.Linear(hidden_size or input_size, len(DEFECTS)))
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-4, fused=True)
    defects = photos.defects
    for rows in draw_rows(photos, STEP_COUNT, batch_size=64):
        optimizer.zero_grad()
        logits = model(_create_inputs(photos, rows))
        nn.functional.binary_cross_entropy_with_logits(logits, defects[rows]).backward()
        optimizer.step()
    return model


@torch.no_grad()
def predict_from_pixels(model: nn.Module, photos: Photos) -> Tensor:
    logits: Tensor = model(_create_inputs(photos, torch.arange(len(photos))))
    return logits.sigmoid()
