"""Read an instructor's photo directory, and split it into training, validation and hidden sets."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageOps

from neuronkit.lab5_photos.dataset import PHOTO_SIZE, Dataset, decode_jpeg, encode_jpeg
from neuronkit.lab5_photos.rendering.defects import create_dataset

EXTENSIONS = {".jpg", ".jpeg", ".png", ".webp"}
SOURCE_SIZE = 256
THUMBNAIL_SIZE = 16
MAX_DUPLICATE_RMS = 2.0  # of 255; thumbnails of resized or recompressed copies differ by less
MIN_PHOTOS_PER_CATEGORY = 4
MAX_RUN_LENGTH = 8

PhotosByCategory = dict[str, list[bytes]]  # good photos, as square JPEGs


class PhotoDirectoryError(Exception):
    """The directory cannot be used. The message says what to change."""


@dataclass(frozen=True)
class Split:
    training: PhotosByCategory
    validation: PhotosByCategory
    hidden: PhotosByCategory


def read_photo(path: Path) -> Image.Image:
    """Return the central square of a photo: upright, RGB, and white where it was transparent."""
    with Image.open(path) as image:
        image.draft("RGB", (2 * SOURCE_SIZE, 2 * SOURCE_SIZE))
        upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith("I"):  # 16-bit greyscale, which `convert` would clip to white
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    square = ImageOps.fit(upright.convert("RGBA"), (SOURCE_SIZE, SOURCE_SIZE))
    return Image.alpha_composite(Image.new("RGBA", square.size, "white"), square).convert("RGB")


class _PhotoReader:
    """Reads category directories, and skips duplicates of photos that it has already read."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.paths: list[Path] = []
        self.thumbnails = np.empty((0, 3 * THUMBNAIL_SIZE**2), dtype=np.float32)

    def read_categories(self, directory: Path) -> PhotosByCategory:
        for path in _filter_visible(directory.iterdir(), directory):
            if path.is_file() and path.suffix.lower() in EXTENSIONS:
                self._report_skipped(path, "it is not in a category's directory")
        categories = {path.name: self._read_photos(path) for path in _list_directories(directory)}
        return {category: photos for category, photos in categories.items() if photos}

    def _read_photos(self, directory: Path) -> list[bytes]:
        photos = []
        for path in filter(Path.is_file, _filter_visible(directory.rglob("*"), directory)):
            if path.suffix.lower() not in EXTENSIONS:
                self._report_skipped(path, "it is not a JPEG, PNG or WebP file")
                continue
            try:
                photo = read_photo(path)
            except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
                self._report_skipped(path, "it cannot be read as an image")
                continue
            thumbnail = np.asarray(photo.reduce(SOURCE_SIZE // THUMBNAIL_SIZE), np.float32).ravel()
            if original := self._find_duplicate(thumbnail):
                reason = f"it is the same photo as {original.relative_to(self.root)}"
                self._report_skipped(path, reason)
            else:
                self._add_thumbnail(thumbnail, path)
                photos.append(encode_jpeg(photo, quality=95))
        return photos

    def _find_duplicate(self, thumbnail: np.ndarray) -> Path | None:
        known = self.thumbnails[: len(self.paths)]
        # The error of one pixel row is a lower bound, which rules out nearly all candidates.
        row = slice(thumbnail.size // 2, thumbnail.size // 2 + 3 * THUMBNAIL_SIZE)
        max_error = MAX_DUPLICATE_RMS**2 * thumbnail.size
        for index in np.flatnonzero(np.square(known[:, row] - thumbnail[row]).sum(1) < max_error):
            if np.square(known[index] - thumbnail).sum() < max_error:
                return self.paths[index]
        return None

    def _add_thumbnail(self, thumbnail: np.ndarray, path: Path) -> None:
        if len(self.paths) == len(self.thumbnails):
            self.thumbnails = np.pad(self.thumbnails, ((0, 1024), (0, 0)))
        self.thumbnails[len(self.paths)] = thumbnail
        self.paths.append(path)

    def _report_skipped(self, path: Path, reason: str) -> None:
        print(f"Skipped {path.relative_to(self.root)}: {reason}.")


def _filter_visible(paths: Iterable[Path], directory: Path) -> list[Path]:
    """Sort `paths`, and drop operating system metadata such as .DS_Store and __MACOSX."""
    return sorted(
        path
        for path in paths
        if not any(part.startswith((".", "__")) for part in path.relative_to(directory).parts)
    )


def _list_directories(directory: Path) -> list[Path]:
    return [path for path in _filter_visible(directory.iterdir(), directory) if path.is_dir()]


def _hold_out_photos(
    categories: PhotosByCategory, one_in: int
) -> tuple[PhotosByCategory, PhotosByCategory]:
    """Hold out one run in `one_in`. Consecutive filenames are often shots of the same object."""
    kept: PhotosByCategory = {category: [] for category in categories}
    held_out: PhotosByCategory = {category: [] for category in categories}
    for category, photos in categories.items():
        run_length = min(MAX_RUN_LENGTH, 1 + len(photos) // (4 * one_in))
        for index, photo in enumerate(photos):
            (held_out if index // run_length % one_in == 1 else kept)[category].append(photo)
    return kept, held_out


def read_directory(root: Path) -> Split:
    if not root.is_dir():
        raise PhotoDirectoryError(f"{root} is not a directory.")
    reader = _PhotoReader(root)
    children = {path.name.lower(): path for path in _list_directories(root)}
    if "train" in children and "test" in children:
        for name in sorted(children.keys() - {"train", "test"}):
            print(f"Skipped {children[name].name}/: only train/ and test/ are used.")
        public, hidden = (reader.read_categories(children[name]) for name in ("train", "test"))
    elif "train" in children or "test" in children:
        raise PhotoDirectoryError(
            f"{root} needs both train/ and test/, or category directories alone."
        )
    else:
        public, hidden = _hold_out_photos(reader.read_categories(root), one_in=3)
    for category in sorted(public.keys() | hidden.keys()):
        public_count, hidden_count = len(public.get(category, [])), len(hidden.get(category, []))
        if public_count < MIN_PHOTOS_PER_CATEGORY or not hidden_count:
            raise PhotoDirectoryError(
                f"The category {category!r} has {public_count} usable photos for students and "
                f"{hidden_count} to hide, but needs at least {MIN_PHOTOS_PER_CATEGORY} and 1."
            )
    if len(public) < 2:
        raise PhotoDirectoryError(
            f"{root} needs at least two categories, each a directory of photos."
        )
    return Split(*_hold_out_photos(public, one_in=10), hidden)


def create_cropped_dataset(categories: PhotosByCategory, count: int, rng: Random) -> Dataset:
    """Create `count` listings from random crops. Each photo is used before any is reused."""
    queues = [itertools.cycle(rng.sample(photos, len(photos))) for photos in categories.values()]

    def crop_next_photo(category: int, rng: Random) -> Image.Image:
        size = rng.uniform(0.75, 1) * SOURCE_SIZE
        left, top = rng.uniform(0, SOURCE_SIZE - size), rng.uniform(0, SOURCE_SIZE - size)
        photo = decode_jpeg(next(queues[category]), SOURCE_SIZE)
        return photo.resize((PHOTO_SIZE, PHOTO_SIZE), box=(left, top, left + size, top + size))

    weights = [len(photos) for photos in categories.values()]
    return create_dataset(crop_next_photo, list(categories), weights, count, rng)
