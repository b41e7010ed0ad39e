"""The overfitting experiment. Its network is built to memorise, and is no answer to question 9."""

import torch
from matplotlib.figure import Figure
from torch import nn

from neuronkit.drawing import MARKERS, figure
from neuronkit.lab5_photos.figures.experiments import Answer, require_answers, select_first_photos
from neuronkit.lab5_photos.photos import training, validation
from neuronkit.lab5_photos.tools import jitter
from neuronkit.lab5_photos.training_run import use_fixed_seed

PHOTO_COUNT = 240
BATCH_SIZE = 24
EPOCH_COUNT = 48
EPOCHS_PER_POINT = 4


def overfitting(conv_block: Answer, photo_loss: Answer, train_step: Answer) -> Figure:
    """Training and validation loss on too few photos, without and with regularisation."""
    require_answers(conv_block, photo_loss, train_step)
    chart, panels = figure(columns=2, sharey=True)
    epochs = range(EPOCHS_PER_POINT, EPOCH_COUNT + 1, EPOCHS_PER_POINT)
    for axes, is_regularised in zip(panels, (False, True), strict=True):
        with use_fixed_seed():
            curves = _record_losses(conv_block, photo_loss, train_step, is_regularised)
        for marker, (name, losses) in zip(MARKERS, curves.items(), strict=False):
            axes.plot(epochs, losses, marker=marker, label=f"{name}: ends at {losses[-1]:.2f}")
        title = "With augmentation and weight decay" if is_regularised else "No regularisation"
        axes.set(title=title, xlabel="epoch", ylabel="loss")
        axes.legend()
    panels[0].set_ylim(bottom=0)
    return chart


def _record_losses(
    conv_block: Answer, photo_loss: Answer, train_step: Answer, is_regularised: bool
) -> dict[str, list[float]]:
    seen = select_first_photos(training, PHOTO_COUNT)
    splits = {"training": seen, "validation": select_first_photos(validation, 2 * PHOTO_COUNT)}
    head = nn.Linear(16 * 14 * 14, 3 + len(seen.categories))
    model = nn.Sequential(conv_block(3, 8), conv_block(8, 16), nn.Flatten(), head)
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-4, weight_decay=2.0 * is_regularised)
    curves: dict[str, list[float]] = {name: [] for name in splits}
    for _ in range(EPOCH_COUNT // EPOCHS_PER_POINT):
        orders = [torch.randperm(len(seen)) for _ in range(EPOCHS_PER_POINT)]
        for rows in torch.cat(orders).split(BATCH_SIZE):
            pixels = jitter(seen.pixels(rows)) if is_regularised else seen.pixels(rows)
            train_step(model.train(), optimizer, pixels, seen.defects[rows], seen.listed[rows])
        for name, photos in splits.items():
            with torch.no_grad():
                logits = model.eval()(photos.pixels())
                curves[name].append(float(photo_loss(logits, photos.defects, photos.listed)))
    return curves
