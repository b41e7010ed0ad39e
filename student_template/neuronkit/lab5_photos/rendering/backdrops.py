"""Render walls, tables and lighting. Each is larger than a photo, which uses a random crop."""

import colorsys
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

BACKDROP_SIZE = 288
Colour = tuple[int, int, int]
Range = tuple[float, float]


def sample_colour(rng: Random, saturation: Range, value: Range, hue: Range = (0, 1)) -> Colour:
    parts = colorsys.hsv_to_rgb(rng.uniform(*hue), rng.uniform(*saturation), rng.uniform(*value))
    red, green, blue = (int(255 * part) for part in parts)
    return red, green, blue


def create_noise(rng: Random, width: int, height: int) -> Image.Image:
    """Return smooth greyscale noise, interpolated from a `width` × `height` random grid."""
    coarse = Image.frombytes("L", (width, height), rng.randbytes(width * height))
    return coarse.resize((BACKDROP_SIZE, BACKDROP_SIZE), Image.Resampling.BICUBIC)


def _create_texture(base_colour: Colour, pattern: Image.Image, strength: float) -> Image.Image:
    darker = tuple(int(part * (1 - strength)) for part in base_colour)
    light, dark = (
        Image.new("RGB", (BACKDROP_SIZE, BACKDROP_SIZE), tone) for tone in (base_colour, darker)
    )
    return Image.composite(light, dark, pattern)


def render_paper(rng: Random) -> Image.Image:
    """Render a seamless studio background in white or a pale colour."""
    saturation = rng.choice([(0, 0.04), (0.1, 0.4)])
    return _create_texture(sample_colour(rng, saturation, (0.9, 1)), create_noise(rng, 2, 3), 0.07)


def render_wall(rng: Random) -> Image.Image:
    """Render plaster, tiles or a room. Most are out of focus, as in many good photos."""
    image = _create_texture(sample_colour(rng, (0, 0.2), (0.8, 1)), create_noise(rng, 4, 4), 0.12)
    draw, kind = ImageDraw.Draw(image), rng.choice(["plaster", "tiles", "room", "room"])
    if kind == "tiles":
        step, grout = rng.randint(26, 44), sample_colour(rng, (0, 0.1), (0.6, 0.8))
        for row, y in enumerate(range(0, BACKDROP_SIZE, step)):
            draw.line((0, y, BACKDROP_SIZE, y), grout, 2)
            for x in range(row % 2 * step, BACKDROP_SIZE, 2 * step):
                draw.line((x, y, x, y + step), grout, 2)
    if kind == "room":
        x, y = rng.randint(0, 200), rng.randint(90, 170)
        for left in (x, x + 48):
            draw.rectangle((left, 0, left + 40, y), (245, 250, 255))
        x, y = (x + 120) % BACKDROP_SIZE - 30, rng.randint(90, 190)
        draw.rectangle(
            (x, y, x + 130, y + 7), sample_colour(rng, (0.3, 0.6), (0.3, 0.6), (0.05, 0.1))
        )
        for left in range(x + 5, x + 120, 15):
            book = (left, y - rng.randint(0, 50), left + rng.randint(8, 14), y)
            draw.rectangle(book, sample_colour(rng, (0.1, 0.5), (0.45, 0.9)))
    blur_radius = rng.uniform(4, 8) if kind == "room" else rng.uniform(0.8, 3)
    return image.filter(ImageFilter.GaussianBlur(blur_radius))


def render_table(rng: Random) -> Image.Image:
    """Render wood, stone or cloth."""
    kind = rng.choice(["wood", "wood", "stone", "cloth"])
    if kind == "wood":
        grain = Image.blend(create_noise(rng, 5, 150), create_noise(rng, 3, 25), 0.4)
        image = _create_texture(
            sample_colour(rng, (0.25, 0.6), (0.55, 0.95), (0.06, 0.1)), grain, 0.4
        )
        return image.rotate(rng.uniform(-5, 5), Image.Resampling.BILINEAR)
    if kind == "stone":
        veins = Image.blend(create_noise(rng, 7, 22), create_noise(rng, 40, 110), 0.3)
        return _create_texture(sample_colour(rng, (0, 0.08), (0.5, 1)), veins, 0.25)
    return _create_texture(
        sample_colour(rng, (0.05, 0.3), (0.6, 0.95)), create_noise(rng, 150, 220), 0.15
    )


def render_lighting(rng: Random) -> Image.Image:
    """Render a multiplier for a photo's pixels: a vignette, a colour cast and sensor noise."""
    y, x = np.ogrid[:BACKDROP_SIZE, :BACKDROP_SIZE]
    distance = (
        (x - rng.uniform(60, 230)) ** 2 + (y - rng.uniform(60, 180)) ** 2
    ) / BACKDROP_SIZE**2
    grain = (
        np.asarray(create_noise(rng, BACKDROP_SIZE, BACKDROP_SIZE)) / 255 * rng.uniform(0.01, 0.05)
    )
    level = min(1, rng.uniform(0.88, 1.3)) - rng.uniform(0.05, 0.35) * distance - grain
    tint = sample_colour(rng, (0, 0.1), (1, 1), rng.choice([(0.07, 0.12), (0.55, 0.62)]))
    return Image.fromarray((level[:, :, None] * tint).astype(np.uint8))
