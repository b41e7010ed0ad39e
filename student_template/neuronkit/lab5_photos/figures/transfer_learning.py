"""The optional section: train a new last layer on the features of a pretrained ResNet-18."""

import importlib.util
from typing import Any

import torch
from torch import Tensor, nn

from neuronkit.lab5_photos.checks.classifier import validate_probabilities
from neuronkit.lab5_photos.figures.experiments import Answer, require_answers, select_first_photos
from neuronkit.lab5_photos.figures.reports import print_validation_aps
from neuronkit.lab5_photos.photos import Photos, training, validation
from neuronkit.lab5_photos.tools import MeanAndMax, draw_rows
from neuronkit.lab5_photos.training_run import use_fixed_seed
from neuronkit.probes import serialize_value

MODEL_NAME = "resnet18.a1_in1k"
INPUT_SIZE = 112
BATCH_SIZE = 50
STEP_COUNT = 1000


def pretrained(
    train_step: Answer, defect_probabilities: Answer, average_precision: Answer, *, download: bool
) -> None:
    """Train a new last layer on a pretrained ResNet-18, and report on the validation photos."""
    if not download:
        print("Skipped. Set download=True to try it.")
        return
    if importlib.util.find_spec("timm") is None:
        print("This needs timm. Run `%pip install timm` in a new cell, then run this cell again.")
        return
    require_answers(train_step, defect_probabilities, average_precision)
    print("Running ResNet-18 on the photos ...", flush=True)
    backbone, photos = download_backbone(), select_first_photos(training, len(training) // 3)
    features = extract_features(backbone, photos)
    with use_fixed_seed():
        size = features.shape[1]
        head = nn.Sequential(nn.BatchNorm1d(size), nn.Linear(size, 3 + len(photos.categories)))
        optimizer = torch.optim.AdamW(head.parameters())
        for rows in draw_rows(photos, STEP_COUNT):
            train_step(head, optimizer, features[rows], photos.defects[rows], photos.listed[rows])
    with torch.no_grad():
        logits = head.eval()(extract_features(backbone, validation))
        result = serialize_value(defect_probabilities(logits, validation.listed))
    print_validation_aps(validate_probabilities(result, len(validation)), average_precision)


def download_backbone() -> Any:
    """Return a model that outputs the feature maps after each of ResNet-18's four stages."""
    import timm

    stages = (1, 2, 3, 4)
    return timm.create_model(
        MODEL_NAME, pretrained=True, features_only=True, out_indices=stages
    ).eval()


@torch.no_grad()
def extract_features(backbone: Any, photos: Photos) -> Tensor:
    """Return a row per photo. Early stages detect blur, and late stages identify products."""
    mean, std = (
        torch.tensor(backbone.pretrained_cfg[key])[:, None, None] for key in ("mean", "std")
    )
    features = []
    for rows in torch.arange(len(photos)).split(BATCH_SIZE):
        stages = backbone((photos.pixels(rows, INPUT_SIZE) - mean) / std)
        features.append(torch.cat([MeanAndMax()(maps) for maps in stages], dim=1))
    return torch.cat(features)
