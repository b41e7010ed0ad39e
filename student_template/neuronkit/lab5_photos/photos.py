"""The photos as a notebook uses them. They are loaded or rendered on first access."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from PIL import Image
from tqdm import tqdm

from neuronkit.lab5_photos.dataset import DEFECTS, Dataset, decode_jpeg
from neuronkit.lab5_photos.targets import TARGETS_FILENAME

__all__ = ["DEFECTS", "Photos", "training", "validation"]

DATA_DIRECTORY = Path(__file__).parents[2] / "data"
INPUT_SIZE = 56
PHOTO_COUNTS = {"training": 3600, "validation": 1200}


class Photos:
    """Photos with their listings: `pixels()`, `listed`, `categories`, `defects` and `bad`."""

    def __init__(self, load_dataset: Callable[[], Dataset]) -> None:
        self._load_dataset = load_dataset
        self._pixels_by_size: dict[int, torch.Tensor] = {}

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> Self:
        return cls(lambda: dataset)

    @functools.cached_property
    def dataset(self) -> Dataset:
        return self._load_dataset()

    def __len__(self) -> int:
        return len(self.dataset.jpegs)

    @property
    def categories(self) -> tuple[str, ...]:
        return self.dataset.categories

    @property
    def listed(self) -> torch.Tensor:
        """The category that each seller chose, as an index into `categories`: shape (n,)."""
        return torch.tensor(self.dataset.listed)

    @property
    def defects(self) -> torch.Tensor:
        """1.0 where a photo has a defect and 0.0 elsewhere, in the order of DEFECTS: (n, 4)."""
        if not len(self.dataset.defects):
            raise ValueError("these photos have no labels: `predict` gets pixels and listings only")
        return torch.tensor(self.dataset.defects, dtype=torch.float32)

    @property
    def bad(self) -> torch.Tensor:
        """True where a photo has any defect: shape (n,)."""
        return self.defects.bool().any(dim=1)

    def pixels(self, rows: Any = slice(None), size: int = INPUT_SIZE) -> torch.Tensor:
        """Return `rows` (all by default) as numbers from 0 to 1, of shape (n, 3, size, size)."""
        if size not in self._pixels_by_size:
            resized = np.empty((len(self), 3, size, size), dtype=np.uint8)
            for row, jpeg in enumerate(self.dataset.jpegs):
                resized[row] = np.asarray(decode_jpeg(jpeg, size)).transpose(2, 0, 1)
            self._pixels_by_size[size] = torch.from_numpy(resized)
        return self._pixels_by_size[size][rows].float().div_(255)

    def image(self, row: int) -> Image.Image:
        """Return one photo at full size, for display."""
        return decode_jpeg(self.dataset.jpegs[row])


def load_or_render_dataset(split: str) -> Dataset:
    """Load the "training" or "validation" photos, and render them if their file is unusable."""
    path = DATA_DIRECTORY / f"{split}.album"
    try:
        return Dataset.load(path)
    except (OSError, ValueError, EOFError) as error:
        if (DATA_DIRECTORY / TARGETS_FILENAME).exists():
            raise OSError(f"{path} is missing or damaged: unpack the handout again") from error
    from neuronkit.lab5_photos.rendering.scenes import render_dataset

    count = PHOTO_COUNTS[split]
    with tqdm(total=count, desc=f"Rendering {split} photos", unit="photo", file=sys.stdout) as bar:
        dataset = render_dataset(count, seed=split, report_progress=bar.update)
    try:
        dataset.save(path)
    except OSError as error:
        print(f"The photos could not be saved, so they will be rendered again next time: {error}")
    return dataset


training = Photos(lambda: load_or_render_dataset("training"))
validation = Photos(lambda: load_or_render_dataset("validation"))
