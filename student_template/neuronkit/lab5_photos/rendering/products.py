"""Eight product categories. Each function returns the surfaces of a new random design."""

import math
from collections.abc import Callable
from random import Random

from neuronkit.lab5_photos.rendering.surfaces import (
    Material,
    Surface,
    create_box,
    create_lathe,
    create_tube,
)

BODY, TRIM, PAPER, DARK, LEAF = Material
BRAND_NAMES = ["Alder", "NORTH", "Juno", "Fika", "Terra", "OSLO", "Bloom", "No. 42", "Est. 1987"]


def design_bottle(rng: Random) -> list[Surface]:
    radius, neck, shoulder = rng.uniform(0.3, 0.44), rng.uniform(0.11, 0.19), rng.uniform(1.15, 1.5)
    outline = [
        (radius - 0.1, 0),
        (radius, 0),
        (radius, shoulder),
        (neck, shoulder + 0.3),
        (neck, 2),
    ]
    glass = create_lathe(outline, BODY, rng.uniform(0.1, 0.25))
    glass = glass.paint_band(rng.uniform(0.15, 0.35), rng.uniform(0.95, 1.1), PAPER)
    glass = glass.print_text(rng.choice(BRAND_NAMES), 0.78, 1.5 * radius, DARK)
    glass = glass.print_text(f"{rng.choice([330, 500, 555, 750])} ml", 0.5, 1.2 * radius, DARK)
    return [glass, create_lathe([(neck + 0.03, 1.88), (neck + 0.03, 2.1), (0, 2.1)], TRIM)]


def design_mug(rng: Random) -> list[Surface]:
    radius, height, reach = rng.uniform(0.55, 0.68), rng.uniform(1.15, 1.55), rng.uniform(0.45, 0.6)
    foot = radius * rng.uniform(0.78, 1)
    cup = create_lathe(
        [(foot - 0.1, 0), (foot, 0), (radius, height * 0.6), (radius, height)], BODY, 0.12
    )
    if rng.random() < 0.6:
        cup = cup.print_text(
            rng.choice(BRAND_NAMES), height * 0.55, 1.4 * radius, rng.choice([PAPER, DARK])
        )
    else:
        cup = cup.paint_band(0, height * rng.uniform(0.15, 0.4), TRIM)
    lining = [
        (radius, height - 0.03),
        (radius - 0.03, height + 0.04),
        (radius - 0.1, height),
        (radius - 0.16, 0.7),
    ]
    grip = [
        (radius - 0.05, 0.82),
        (radius + reach, 0.9),
        (radius + reach, 0.38),
        (foot - 0.05, 0.2),
    ]
    handle = create_tube([(x, y * height) for x, y in grip], [0.075], BODY, depth_ratio=1.5)
    return [cup, create_lathe(lining, rng.choice([BODY, PAPER]), 0.03), handle]


def design_teapot(rng: Random) -> list[Surface]:
    radius, top, belly = rng.uniform(0.68, 0.8), rng.uniform(0.95, 1.25), rng.uniform(0.25, 0.5)
    outline = [(0.4, 0), (radius, belly * 0.6), (radius, belly + 0.35), (0.33, top)]
    pot = create_lathe(outline, BODY, 0.4).paint_band(
        0.55, 0.55 + rng.choice([0, 0.07, 0.18]), PAPER
    )
    lid = [(0.38, top - 0.04), (0.25, top + 0.09), (0.04, top + 0.11), (0.11, top + 0.24)]
    spout = [
        (0.15 - radius, 0.35),
        (-radius - 0.25, 0.42),
        (-radius - 0.3, top - 0.2),
        (-radius - 0.5, top - 0.05),
    ]
    grip = [(0.45, top - 0.2), (radius + 0.45, top), (radius + 0.45, 0.45), (radius - 0.15, 0.28)]
    fittings = rng.choice([BODY, TRIM])
    return [
        pot,
        create_lathe([*lid, (0, top + 0.3)], fittings),
        create_tube(spout, [0.19, 0.11, 0.06], BODY),
        create_tube(grip, [0.06], fittings),
    ]


def design_lamp(rng: Random) -> list[Surface]:
    wide, hem, belly = rng.uniform(0.6, 0.78), rng.uniform(1.1, 1.3), rng.uniform(0.25, 0.38)
    narrow = wide * rng.uniform(0.45, 0.85)
    shade = create_lathe(
        [(wide, hem), (narrow, 2), (narrow - 0.05, 1.7)], rng.choice([PAPER, BODY]), 0.02
    )
    vase = create_lathe([(0.2, 0), (belly + 0.08, rng.uniform(0.25, 0.5)), (0.05, 0.95)], BODY, 0.3)
    stand = create_lathe([(0.4, 0), (0.4, 0.08), (0.05, 0.14)], TRIM)
    stem = create_lathe([(0.045, 0.1), (0.045, hem + 0.2)], TRIM)
    return [shade.paint_band(hem - 0.1, hem + 0.04, TRIM), stem, rng.choice([vase, stand])]


def design_plant(rng: Random) -> list[Surface]:
    radius, top = rng.uniform(0.38, 0.5), rng.uniform(0.6, 0.8)
    outline = [
        (radius * rng.uniform(0.65, 0.95), 0),
        (radius, top),
        (radius - 0.05, top),
        (radius - 0.06, top - 0.08),
    ]
    parts = [
        create_lathe(outline, BODY, 0.03),
        create_lathe([(radius - 0.05, top - 0.07), (0, top - 0.05)], DARK),
    ]
    breadth, leaves = rng.uniform(0.07, 0.15), rng.randint(9, 13)
    for leaf in range(leaves):
        lean, length = (2 * leaf / (leaves - 1) - 1) * 0.95, rng.uniform(0.9, 1.35)
        tip = (length * math.sin(lean), length * math.cos(1.25 * lean))
        rib = [(lean * 0.1, 0), (tip[0] * 0.35, tip[1] * 0.65), tip]
        blade = create_tube(
            rib, [0.02, 0.03, breadth, breadth, 0.7 * breadth, 0], LEAF, depth_ratio=0.35
        )
        parts.append(blade.rotate("y", rng.uniform(-50, 50)).translate(y=top - 0.08))
    return parts


def design_headphones(rng: Random) -> list[Surface]:
    span, radius, rise = rng.uniform(0.66, 0.8), rng.uniform(0.38, 0.48), rng.uniform(0.85, 1.05)
    angles = [math.radians(degrees) for degrees in range(-20, 201, 20)]
    arc = [(span * math.cos(angle), 0.95 + rise * math.sin(angle)) for angle in angles]
    cup = create_lathe(
        [(radius - 0.03, 0), (radius, 0.12), (0.7 * radius, 0.24), (0, 0.26)], BODY, 0.1
    )
    pad = create_lathe(
        [(0.4 * radius, -0.1), (0.6 * radius, -0.22), (radius + 0.03, -0.2), (radius, 0)], DARK, 0.1
    )
    parts = [
        create_tube(arc, [0.05], BODY, depth_ratio=2.6),
        create_tube(arc[3:-3], [0.085], DARK, depth_ratio=1.8),
    ]
    for side in (-1, 1):
        for piece in (cup.paint_band(0.03, 0.08, TRIM), pad):
            parts.append(piece.rotate("z", -100 * side).translate(x=side * (span - 0.2), y=radius))
    return parts


def design_camera(rng: Random) -> list[Surface]:
    width, height, radius = rng.uniform(1.7, 2), rng.uniform(1, 1.2), rng.uniform(0.34, 0.42)
    reach, casing = rng.uniform(0.25, 0.6), rng.choice([BODY, TRIM])
    body = create_box(width, height, 0.55, casing).paint_band(
        0.12, height - 0.28, rng.choice([BODY, DARK])
    )
    barrel = create_lathe(
        [(radius, 0), (radius, reach), (radius - 0.09, reach), (radius - 0.12, reach - 0.04)],
        TRIM,
        0.02,
    )
    glass = create_lathe(
        [(radius - 0.11, reach - 0.05), (radius / 2, reach + 0.02), (0, reach + 0.04)], DARK, 0.15
    )
    lens = [barrel.paint_band(0.08, reach - 0.08, DARK), glass]
    dial = create_lathe([(0.13, 0), (0.13, 0.1), (0, 0.1)], DARK, 0.02)
    finder = create_box(0.62, rng.uniform(0.15, 0.3), 0.45, casing, taper=0.6)
    return [
        body.print_text(f"DX-{rng.randint(100, 990)}", height - 0.15, 0.45, PAPER),
        finder.translate(y=height - 0.03),
        *(dial.translate(x=side * width * 0.34, y=height) for side in (-1, 1)),
        *(piece.rotate("x", 90).translate(y=radius + 0.03, z=0.27) for piece in lens),
    ]


def design_handbag(rng: Random) -> list[Surface]:
    width, height, rise = rng.uniform(1.5, 1.9), rng.uniform(1, 1.3), rng.uniform(0.55, 0.8)
    bag = create_box(width, height, 0.62, BODY, taper=rng.uniform(0.35, 0.6))
    bag = bag.paint_band(0, rng.choice([0, 0.12, 0.3]), TRIM).paint_band(height - 0.05, 2, TRIM)
    if rng.random() < 0.5:
        bag = bag.print_text(rng.choice(BRAND_NAMES), height * 0.45, 0.8, PAPER)
    loop = [(-0.42, -0.3), (-0.36, rise), (0.36, rise), (0.42, -0.3)]
    handle = create_tube(loop, [0.045], rng.choice([BODY, DARK, TRIM]), rounding=0.45)
    clasp = create_box(0.22, 0.2, 0.1, TRIM).translate(y=height - 0.3, z=0.2)
    return [bag, clasp, handle.translate(y=height, z=0.22), handle.translate(y=height, z=-0.2)]


DESIGNERS: dict[str, Callable[[Random], list[Surface]]] = {
    "bottle": design_bottle,
    "camera": design_camera,
    "handbag": design_handbag,
    "headphones": design_headphones,
    "lamp": design_lamp,
    "mug": design_mug,
    "plant": design_plant,
    "teapot": design_teapot,
}
