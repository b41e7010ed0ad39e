"""Render product photos from a seed, each with a random palette, position and lighting."""

from collections.abc import Callable
from random import Random

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from neuronkit.lab5_photos.dataset import PHOTO_SIZE, Dataset
from neuronkit.lab5_photos.rendering import backdrops
from neuronkit.lab5_photos.rendering.backdrops import sample_colour
from neuronkit.lab5_photos.rendering.defects import create_dataset
from neuronkit.lab5_photos.rendering.products import DESIGNERS
from neuronkit.lab5_photos.rendering.surfaces import FULLY_LIT_SHADE, SHADE_COUNT, render_surfaces

CATEGORIES = tuple(DESIGNERS)
# Designs and backdrops are reused, because each costs several times as much as a photo.
PHOTOS_PER_DESIGN = 8
PHOTOS_PER_BACKDROP = 40
TRIM_COLOURS = [(215, 217, 222), (222, 182, 105), (150, 100, 62), (58, 58, 64), (238, 234, 226)]


class SceneRenderer:
    """Holds the designs and backdrops of one dataset. No two datasets share any."""

    def __init__(self, count: int, rng: Random) -> None:
        self.designs_per_category = 1 + count // PHOTOS_PER_DESIGN // len(DESIGNERS)
        self.designs: list[list[Image.Image]] = [[] for _ in DESIGNERS]
        self.papers, self.walls, self.tables, self.lights = (
            [render_backdrop(rng) for _ in range(4 + count // PHOTOS_PER_BACKDROP)]
            for render_backdrop in (
                backdrops.render_paper,
                backdrops.render_wall,
                backdrops.render_table,
                backdrops.render_lighting,
            )
        )

    def render_photo(self, category: int, rng: Random) -> Image.Image:
        product = self._render_product(category, rng)
        max_left, max_top = PHOTO_SIZE - product.width, PHOTO_SIZE - product.height
        left, top = int(max_left * rng.uniform(0.2, 0.8)), int(max_top * rng.uniform(0.45, 0.75))
        base = top + product.height
        if rng.random() < 0.3:
            photo = _sample_crop(self.papers, rng)
        else:
            photo = _sample_crop(self.walls, rng)
            horizon = base - int(product.height * rng.uniform(0.3, 0.55))
            photo.paste(_sample_crop(self.tables, rng), (0, horizon))
            if rng.random() < 0.35:
                prop = self._render_prop(rng)
                middle = rng.choice([rng.randint(0, 45), PHOTO_SIZE - rng.randint(0, 45)])
                photo.paste(prop, (middle - prop.width // 2, horizon + 22 - prop.height), prop)
        shadow = _render_shadow(product, rng)
        margin = (shadow.width - product.width) // 2
        photo.paste("#14100c", (left - margin, base - shadow.height * 5 // 7), shadow)
        photo.paste(product, (left, top), product)
        return ImageChops.multiply(photo, _sample_crop(self.lights, rng))

    def _render_prop(self, rng: Random) -> Image.Image:
        """Render a second product for the background, half the size and out of focus."""
        small = self._render_product(rng.randrange(len(DESIGNERS)), rng).convert("RGBa").reduce(2)
        padded = small.crop((-8, -8, small.width + 8, small.height + 8))
        return padded.filter(ImageFilter.GaussianBlur(rng.uniform(1.5, 3))).convert("RGBA")

    def _render_product(self, category: int, rng: Random) -> Image.Image:
        designs = self.designs[category]
        if len(designs) < self.designs_per_category:
            designs.append(render_surfaces(DESIGNERS[CATEGORIES[category]](rng), rng))
            product = designs[-1].copy()
        else:
            product = rng.choice(designs).copy()
        product.putpalette(_sample_palette(rng), "RGBA")
        scale = rng.uniform(0.55, 0.88) * PHOTO_SIZE / max(product.size)
        size = int(product.width * scale * rng.uniform(0.93, 1.07)), int(product.height * scale)
        return product.convert("RGBA").resize(size, Image.Resampling.BILINEAR)


def _sample_crop(images: list[Image.Image], rng: Random) -> Image.Image:
    left, top = (rng.randint(14, backdrops.BACKDROP_SIZE - PHOTO_SIZE - 14) for _ in range(2))
    return rng.choice(images).crop((left, top, left + PHOTO_SIZE, top + PHOTO_SIZE))


def _sample_palette(rng: Random) -> bytes:
    """Return RGBA entries: one transparent entry, then every shade of each material."""
    materials = [
        sample_colour(rng, (0.15, 0.8), (0.4, 0.95), rng.choice([(0, 0.14), (0.45, 0.68), (0, 1)])),
        rng.choice(TRIM_COLOURS),
        sample_colour(rng, (0, 0.15), (0.93, 1), (0.08, 0.16)),
        sample_colour(rng, (0, 0.3), (0.1, 0.2)),
        sample_colour(rng, (0.45, 0.8), (0.4, 0.7), (0.22, 0.4)),
    ]
    shade = np.arange(SHADE_COUNT)[:, None]
    lit = np.array(materials)[:, None] * np.minimum(shade / FULLY_LIT_SHADE, 1)
    highlight = (
        np.maximum(shade - FULLY_LIT_SHADE, 0)
        / (SHADE_COUNT - FULLY_LIT_SHADE)
        * rng.uniform(0.4, 0.9)
    )
    entries = np.full((len(materials), SHADE_COUNT, 4), 255, dtype=np.uint8)
    entries[:, :, :3] = lit + (255 - lit) * highlight
    return bytes(4) + entries.tobytes()


def _render_shadow(product: Image.Image, rng: Random) -> Image.Image:
    """Return an alpha mask: the lower third of `product`, flattened and blurred."""
    lower = (0, product.height * 2 // 3, product.width, product.height)
    outline = product.getchannel("A").resize((32, 9), Image.Resampling.BOX, lower)
    shadow = Image.new("L", (52, 21))
    shadow.paste(rng.randint(110, 190), (10 + rng.randint(-4, 1), 7), outline)
    shadow = shadow.filter(ImageFilter.GaussianBlur(rng.uniform(1.2, 2.2)))
    return shadow.resize((product.width * 52 // 32, 56), Image.Resampling.BILINEAR)


def render_dataset(
    count: int, seed: int | str, report_progress: Callable[[], object] = lambda: None
) -> Dataset:
    rng = Random(seed)
    weights = [1.0] * len(CATEGORIES)
    return create_dataset(
        SceneRenderer(count, rng).render_photo, CATEGORIES, weights, count, rng, report_progress
    )
