"""The figures and experiments of lab 5. A notebook calls each as `show.NAME`."""

from neuronkit.lab5_photos.figures.convolution import feature_maps, filters, sliding_kernel
from neuronkit.lab5_photos.figures.images import one_pixel, photos, worst_misses
from neuronkit.lab5_photos.figures.metrics import costs, pixel_baselines, threshold_explorer
from neuronkit.lab5_photos.figures.regularisation import overfitting
from neuronkit.lab5_photos.figures.reports import targets, trial
from neuronkit.lab5_photos.figures.transfer_learning import pretrained

__all__ = [
    "costs",
    "feature_maps",
    "filters",
    "one_pixel",
    "overfitting",
    "photos",
    "pixel_baselines",
    "pretrained",
    "sliding_kernel",
    "targets",
    "threshold_explorer",
    "trial",
    "worst_misses",
]
