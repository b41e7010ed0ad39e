"""A small 3D point renderer. A surface is a grid of points, dense enough to leave no gaps.

x runs to the right, y up from the table and z towards the camera. A product is about 2 tall.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from neuronkit.lab5_photos.rendering.defects import load_font

PIXELS_PER_UNIT = 140
SPACING = 1.7 / PIXELS_PER_UNIT  # each point covers 2 × 2 pixels
SHADE_COUNT = 50  # per material; the top fifth fades from its colour to a white highlight
FULLY_LIT_SHADE = 40

Points = Sequence[Sequence[float]]


class Material(IntEnum):
    BODY = 0
    TRIM = 1
    PAPER = 2
    DARK = 3
    LEAF = 4


@dataclass(frozen=True)
class Surface:
    points: np.ndarray  # (3, rows, columns)
    material: np.ndarray  # (rows, columns)

    @classmethod
    def from_coordinates(
        cls, x: np.ndarray, y: np.ndarray, z: np.ndarray, material: Material
    ) -> "Surface":
        points = np.stack(np.broadcast_arrays(x, y, z), dtype=np.float32)
        return cls(points, np.full(points.shape[1:], material, dtype=np.uint8))

    def translate(self, x: float = 0, y: float = 0, z: float = 0) -> "Surface":
        return replace(self, points=self.points + np.array([[[x]], [[y]], [[z]]], np.float32))

    def rotate(self, axis: str, degrees: float) -> "Surface":
        rotated = create_rotation_matrix(axis, degrees) @ self.points.reshape(3, -1)
        return replace(self, points=rotated.reshape(self.points.shape))

    def paint_band(self, low: float, high: float, material: Material) -> "Surface":
        height = self.points[1]
        return self._paint((low < height) & (height < high), material)

    def print_text(self, text: str, height: float, width: float, material: Material) -> "Surface":
        """Paint `text` across the front at `height`, scaled to `width`."""
        stencil = Image.new("L", (int(load_font(24).getlength(text)) + 4, 32))
        ImageDraw.Draw(stencil).text((2, 1), text, 255, load_font(24))
        x, y, z = self.points
        scale = stencil.width / width
        columns = (x * scale + stencil.width / 2).astype(np.int32).clip(0, stencil.width - 1)
        rows = ((height - y) * scale + 16).astype(np.int32).clip(0, 31)
        return self._paint((np.asarray(stencil)[rows, columns] > 90) & (z > 0), material)

    def _paint(self, mask: np.ndarray, material: Material) -> "Surface":
        return replace(self, material=np.where(mask, np.uint8(material), self.material))


def create_rotation_matrix(axis: str, degrees: float) -> np.ndarray:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    plane = {"x": [1, 2], "y": [2, 0], "z": [0, 1]}[axis]
    matrix = np.eye(3, dtype=np.float32)
    matrix[np.ix_(plane, plane)] = [[cos, -sin], [sin, cos]]
    return matrix


def _sample_path(corners: Points, rounding: float) -> np.ndarray:
    """Return evenly spaced points on a polyline with rounded corners: (dimensions, n)."""
    path = np.array(corners, dtype=float)
    distance = np.append(0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1)))
    reach = int(rounding / SPACING) + 1
    positions = np.arange(-2 * reach, distance[-1] / SPACING + 2 * reach) * SPACING
    window = np.hanning(2 * reach + 1)
    coordinates = (np.interp(positions, distance, values) for values in path.T)
    return np.array([np.convolve(values, window / window.sum(), "valid") for values in coordinates])


def create_lathe(profile: Points, material: Material, rounding: float = 0.06) -> Surface:
    """Revolve `profile`, a list of (radius, height), about the y axis."""
    radius, height = _sample_path(profile, rounding)[:, :, None]
    angles = np.linspace(0, math.tau, int(math.tau * radius.max() / SPACING) + 8)
    return Surface.from_coordinates(
        radius * np.sin(angles), height, radius * np.cos(angles), material
    )


def create_box(
    width: float, height: float, depth: float, material: Material, taper: float = 1
) -> Surface:
    """Create a rounded box on the plane y = 0, whose depth at the top is scaled by `taper`."""
    x, z = width / 2, depth / 2
    xs, zs = _sample_path([(0, -z), (x, -z), (x, z), (-x, z), (-x, -z), (0, -z)], 0.16)
    reach, ys = _sample_path([(z, 0), (z * taper, height), (0, height)], 0.1)[:, :, None]
    return Surface.from_coordinates(xs * (x - z + reach) / x, ys, zs * reach / z, material)


def create_tube(
    path: Points,
    radii: Sequence[float],
    material: Material,
    depth_ratio: float = 1,
    rounding: float = 0.3,
) -> Surface:
    """Create a tube along `path`, a list of (x, y), with its z axis scaled by `depth_ratio`."""
    x, y = _sample_path(path, rounding)[:, :, None]
    heading = np.arctan2(np.gradient(y, axis=0), np.gradient(x, axis=0))
    radius = np.interp(np.linspace(0, len(radii) - 1, len(x)), range(len(radii)), radii)[:, None]
    angles = np.linspace(
        0, math.tau, int(math.tau * max(radii) * max(depth_ratio, 1) / SPACING) + 8
    )
    offset, depth = radius * np.cos(angles), depth_ratio * radius * np.sin(angles)
    return Surface.from_coordinates(
        x - offset * np.sin(heading), y + offset * np.cos(heading), depth, material
    )


def render_surfaces(surfaces: Sequence[Surface], rng: Random) -> Image.Image:
    """Render a random view in random light. A pixel is 1 + SHADE_COUNT × material + shade."""
    view = create_rotation_matrix("z", rng.uniform(-3, 3)) @ create_rotation_matrix(
        "x", rng.uniform(4, 28)
    )
    view = view @ create_rotation_matrix("y", rng.uniform(-55, 55))
    points = view @ np.hstack([part.points[:, 1:, 1:].reshape(3, -1) for part in surfaces])
    normals = view @ np.hstack([_compute_normals(part.points) for part in surfaces])
    materials = np.concatenate([part.material[1:, 1:].ravel() for part in surfaces])

    columns = ((points[0] - points[0].min()) * PIXELS_PER_UNIT).astype(np.int32) + 2
    rows = ((points[1].max() - points[1]) * PIXELS_PER_UNIT).astype(np.int32) + 2
    # With depth in the high bits and colour in the low ones, a maximum finds the nearest point.
    depth = ((points[2] + 4) * 2048).astype(np.int32)
    packed = depth * 256 + 1 + materials * np.uint8(SHADE_COUNT) + _compute_shades(normals, rng)
    nearest = np.zeros((rows.max() + 3, columns.max() + 3), dtype=np.int32)
    np.maximum.at(nearest.ravel(), rows * nearest.shape[1] + columns, packed)
    nearest = np.maximum(nearest[1:], nearest[:-1])
    nearest = np.maximum(nearest[:, 1:], nearest[:, :-1])
    return Image.fromarray(nearest.astype(np.uint8))


def _compute_normals(points: np.ndarray) -> np.ndarray:
    ax, ay, az = points[:, 1:, 1:] - points[:, :-1, 1:]
    bx, by, bz = points[:, 1:, 1:] - points[:, 1:, :-1]
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]).reshape(3, -1)


def _compute_shades(normals: np.ndarray, rng: Random) -> np.ndarray:
    length = np.sqrt(np.square(normals).sum(axis=0)) + 1e-12
    normals = normals / np.copysign(length, normals[2])  # flip normals towards the camera
    light = np.array([rng.uniform(0.3, 1.1), rng.uniform(0.2, 0.8), 0.8], dtype=np.float32)
    light /= np.linalg.norm(light)
    halfway = light * np.array([1, 0.4, 1], np.float32) + np.array([0, 0, 1], np.float32)
    facing = halfway / np.linalg.norm(halfway) @ normals
    gloss = np.square(((facing - 0.93) / 0.07).clip(0)) * rng.uniform(2, 7)
    lit = 0.42 + 0.52 * (light @ normals).clip(0) + 0.1 * normals[2] + 0.07 * normals[1]
    shades: np.ndarray = (lit * FULLY_LIT_SHADE + gloss).clip(0, SHADE_COUNT - 1).astype(np.uint8)
    return shades
