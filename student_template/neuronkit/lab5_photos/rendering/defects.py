"""Turn good photos into a set in which one photo in twelve is bad."""

import functools
from collections.abc import Callable, Sequence
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from neuronkit.lab5_photos.dataset import DEFECTS, PHOTO_SIZE, Dataset, encode_jpeg

PHOTOS_PER_BAD_PHOTO = 12
TEXT_COLOURS = ["#ffffff", "#ffe600", "#ff2a2a", "#111111", "#18e0ff", "#3dff57", "#ff3dd1"]
BRAND_COLOURS = ["#e5484d", "#0b74de", "#12a150", "#f08c00", "#7c4dff", "#00a3a3"]
SHOP_NAMES = ["dealbarn", "shopnook", "bargainbay", "swapstall"]

# Returns a good photo of a product, given the index of its category.
PhotoSource = Callable[[int, Random], Image.Image]


@functools.cache
def load_font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def add_blur(photo: Image.Image, rng: Random) -> Image.Image:
    """Apply defocus blur, and sometimes motion blur too."""
    photo = photo.filter(ImageFilter.GaussianBlur(rng.uniform(2.2, 5)))
    if rng.random() < 0.4:
        motion_radius = rng.uniform(4, 9)
        photo = photo.filter(
            ImageFilter.BoxBlur(rng.choice([(motion_radius, 0), (0, motion_radius)]))
        )
    return photo


def embed_in_screenshot(photo: Image.Image, rng: Random) -> Image.Image:
    """Embed `photo` in another shop's product page."""
    background, text_colour, muted_colour = rng.choice(
        [("#ffffff", "#1c1c1c", "#d5d5d5"), ("#f3efe6", "#33302a", "#cfc8b8"),
         ("#17191d", "#f0f0f0", "#464a52")]
    )  # fmt: skip
    brand_colour, size, bar_height = (
        rng.choice(BRAND_COLOURS),
        rng.randint(112, 150),
        rng.randint(16, 28),
    )
    left, top = rng.randint(6, PHOTO_SIZE - size - 6), bar_height + rng.randint(3, 10)
    page = Image.new("RGB", (PHOTO_SIZE, PHOTO_SIZE), background)
    page.paste(photo.resize((size, size), Image.Resampling.BILINEAR), (left, top))
    draw = ImageDraw.Draw(page)
    draw.rectangle((0, 0, PHOTO_SIZE, bar_height), rng.choice([brand_colour, muted_colour]))
    draw.rounded_rectangle((rng.randint(8, 50), 3, PHOTO_SIZE - 10, bar_height - 3), 6, background)
    draw.text(
        (60, bar_height / 2),
        f"{rng.choice(SHOP_NAMES)}.example",
        text_colour,
        load_font(10),
        anchor="lm",
    )
    start, end = (
        (8, left - 8) if left > PHOTO_SIZE - size - left else (left + size + 8, PHOTO_SIZE - 8)
    )
    for y in range(top + 4, top + size - 10, 12):
        draw.line((start, y, start + (end - start) * rng.uniform(0.5, 1), y), muted_colour, 4)
    y = top + size + 5
    draw.text((10, y), f"${rng.randint(4, 120)}.99", text_colour, load_font(17))
    draw.text(
        (10, y + 21), f"{rng.randint(3, 900)} sold, free delivery", text_colour, load_font(10)
    )
    draw.rounded_rectangle((138, y, 214, y + 22), rng.randint(2, 11), brand_colour)
    draw.text(
        (176, y + 11), rng.choice(["Buy now", "Add to cart"]), "white", load_font(12), anchor="mm"
    )
    return page


def add_phone_number(photo: Image.Image, rng: Random) -> Image.Image:
    """Overlay a number from 555-0100 to 555-0199, the range reserved for fiction."""
    text = f"{rng.choice(['', '', 'Call ', 'Text ', 'Tel '])}555-01{rng.randrange(100):02}"
    font = load_font(rng.randint(22, 38) if text[0] == "5" else rng.randint(19, 28))
    text_colour = rng.choice(TEXT_COLOURS)
    outline_colour = "white" if text_colour in ("#111111", "#ff2a2a") else "black"
    _, _, width, height = map(int, font.getbbox(text))
    overlay = Image.new(
        "RGBA", (width + 12, height + 10), outline_colour if rng.random() < 0.3 else 0
    )
    draw = ImageDraw.Draw(overlay)
    if rng.random() < 0.75:
        draw.text((6, 1), text, outline_colour, font, stroke_width=rng.randint(2, 3))
    draw.text((6, 1), text, text_colour, font, stroke_width=1)
    overlay = overlay.rotate(rng.uniform(-18, 18), Image.Resampling.BICUBIC, expand=True)
    max_left, max_top = PHOTO_SIZE - overlay.width, PHOTO_SIZE - overlay.height
    corner = int(max_left * rng.random()), int(max_top * rng.uniform(0.08, 0.92))
    photo = photo.copy()
    photo.paste(overlay, corner, overlay)
    return photo


DEFECT_TRANSFORMS = {
    "blur": add_blur,
    "screenshot": embed_in_screenshot,
    "phone number": add_phone_number,
}


def create_dataset(
    take_photo: PhotoSource,
    categories: Sequence[str],
    weights: Sequence[float],
    count: int,
    rng: Random,
    report_progress: Callable[[], object] = lambda: None,
) -> Dataset:
    """Create `count` listings in random order, with categories sampled by `weights`."""
    labels = list(DEFECTS) * (count // PHOTOS_PER_BAD_PHOTO // len(DEFECTS))
    labels += [""] * (count - len(labels))
    rng.shuffle(labels)
    # Sample the listings independently of the labels, so that a listing predicts no defect.
    listed = rng.choices(range(len(categories)), weights, k=count)
    jpegs = []
    for category, label in zip(listed, labels, strict=True):
        if label == "wrong product":
            other_weights = [
                0 if index == category else weight for index, weight in enumerate(weights)
            ]
            [category] = rng.choices(range(len(categories)), other_weights)
        photo = take_photo(category, rng)
        photo = DEFECT_TRANSFORMS[label](photo, rng) if label in DEFECT_TRANSFORMS else photo
        # Vary the JPEG quality, so that the file size is a poor predictor of the label.
        jpegs.append(encode_jpeg(photo, quality=rng.randint(45, 90)))
        report_progress()
    defects = np.array(labels)[:, None] == np.array(DEFECTS)
    return Dataset(jpegs, tuple(categories), np.array(listed, dtype=np.int64), defects)
