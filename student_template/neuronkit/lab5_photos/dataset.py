"""A set of photos stored as JPEGs, because 3,600 decoded photos would take 540 MB."""

import io
import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.lib.format import read_array
from PIL import Image

PHOTO_SIZE = 224
DEFECTS = ("blur", "screenshot", "phone number", "wrong product")


@dataclass(frozen=True)
class Dataset:
    jpegs: Sequence[bytes]
    categories: tuple[str, ...]
    listed: np.ndarray  # each photo's listed category, as an index into `categories`
    defects: np.ndarray  # a row per photo and a column per defect; no rows if unlabelled

    def select_rows(self, start: int, stop: int) -> Self:
        rows = slice(start, stop)
        return replace(
            self, jpegs=self.jpegs[rows], listed=self.listed[rows], defects=self.defects[rows]
        )

    def remove_labels(self) -> Self:
        """Return the photos and their listings without `defects`."""
        return replace(self, defects=np.zeros((0, len(DEFECTS)), dtype=bool))

    def save(self, path: Path) -> None:
        """Write `path` atomically, so that an interrupted run leaves no truncated file."""
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary_path = path.with_suffix(f".{os.getpid()}.partial")
        try:
            with temporary_path.open("wb") as file:
                end_offsets = np.cumsum([len(jpeg) for jpeg in self.jpegs])
                for array in (end_offsets, np.array(self.categories), self.listed, self.defects):
                    np.save(file, array)
                file.writelines(self.jpegs)
            temporary_path.replace(path)
        finally:
            temporary_path.unlink(missing_ok=True)

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file:
            end_offsets, categories, listed, defects = (read_array(file) for _ in range(4))
            offsets = file.tell() + np.append(0, end_offsets)
        if offsets[-1] != path.stat().st_size:
            raise ValueError(f"{path} has {path.stat().st_size} bytes; expected {offsets[-1]}")
        return cls(_LazyJpegs(path, offsets), tuple(categories.tolist()), listed, defects)


class _LazyJpegs(Sequence[bytes]):
    """Reads each JPEG from `path` on access, to save the grader's memory."""

    def __init__(self, path: Path, offsets: np.ndarray) -> None:
        self._path = path
        self._spans = list(itertools.pairwise(offsets.tolist()))

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        start, end = self._spans[index]
        with self._path.open("rb") as file:
            file.seek(start)
            return file.read(end - start)


def encode_jpeg(image: Image.Image, quality: int = 75) -> bytes:
    """Encode the pixels of `image` without its EXIF data, comment or colour profile."""
    image.info = {}
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def decode_jpeg(jpeg: bytes, size: int = PHOTO_SIZE) -> Image.Image:
    image = Image.open(io.BytesIO(jpeg))
    image.draft("RGB", (size, size))  # decoding at a half or a quarter scale is much faster
    return image.resize((size, size), Image.Resampling.BILINEAR)
