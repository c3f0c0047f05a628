"""Lays skin and sample clouds over Open3D's picture, as its fast renderer has no transparency."""

import math

import cv2
import numpy as np

from handcloud.jit import kernel
from handcloud_app.gui.figures import Figure
from handcloud_app.gui.orbit import FOCAL_LENGTH
from handcloud_app.gui.scene.cloud import Cloud
from handcloud_app.gui.scene.content import Mesh, Scene, joined
from handcloud_app.gui.scene.guides import rods_of
from handcloud_app.gui.scene.skin import lit_skin

NEAREST = 0.02
"""Metres from the viewpoint. Nothing nearer is drawn."""

_SAMPLE_RADIUS, _LEAST_SAMPLE_PIXELS = 0.0012, 1.7
"""Metres to the faded edge of a sample's dot, and the least that it takes of the picture."""
_BURIED = (0.03, 0.06)
"""Metres behind the point cloud over which things fade. With less, noise would speckle them."""
_ROD_POINTS, _ROD_PIXELS = 300, 2.0
"""A guide covers what is behind it as so many points of this size."""
_MOST_SMOOTHED_PIXELS = 600_000
"""Hands that span fewer are drawn at twice the size and shrunk, to smooth their outlines."""


def draw_translucent(picture: np.ndarray, scene: Scene, cloud: Cloud) -> None:
    """Onto (height, width, 3) uint8 RGB, but behind the points and guides that are nearer."""
    kinds = [make for layer, make in _LAYERS.items() if layer in scene.content.layers]
    parts = [make(figure, scene) for figure in scene.content.figures for make in kinds]
    if not parts:
        return
    vertices, colours, faces = joined(parts)
    placed = scene.orbit.project(vertices, scene.size)
    faces = _facing(placed, faces)
    if not len(faces):
        return
    left, top = np.clip([placed[:, 0].min() - 1, placed[:, 1].min() - 1], 0, scene.size).astype(int)
    right, bottom = np.clip([placed[:, 0].max() + 1, placed[:, 1].max() + 1], 0, scene.size)
    part = picture[top : int(bottom), left : int(right)]
    if not part.size:
        return
    depth = np.full(part.shape[:2], 1e3, np.float32)
    _splat(depth, scene.orbit.project(cloud.points, scene.size), left, top, cloud.point_size)
    for ends, _ in rods_of(scene):
        along = np.linspace(ends[:, 0], ends[:, 1], _ROD_POINTS).reshape(-1, 3)
        _splat(depth, scene.orbit.project(along, scene.size), left, top, _ROD_PIXELS)
    zoom = 2 if depth.size < _MOST_SMOOTHED_PIXELS else 1
    placed[:, :2] = zoom * (placed[:, :2] - (left, top)) - 0.5
    fine = cv2.resize(part, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
    _blend(fine, depth, zoom, placed, colours, faces[np.argsort(-placed[faces[:, 0], 2])])
    part[:] = cv2.resize(fine, depth.shape[::-1], interpolation=cv2.INTER_AREA)


def _sample_dots(figure: Figure, scene: Scene) -> Mesh:
    """A soft dot for each sample: a hexagon that faces the viewpoint and fades to its edge."""
    orbit, samples, k = scene.orbit, figure.cloud(), np.arange(6)
    pixel = orbit.distance / (FOCAL_LENGTH * min(scene.size))
    ring = np.c_[np.cos(k * np.pi / 3), -np.sin(k * np.pi / 3)] @ orbit.optical_to_view()[:2, :3]
    dot = max(_SAMPLE_RADIUS, _LEAST_SAMPLE_PIXELS * pixel) * np.r_[ring, np.zeros((1, 3))]
    rgb = np.array(figure.colour)
    colours = np.array([[*rgb, 0.15]] * 6 + [[*(215 + rgb * 40 / 255), 1]], np.float32)
    fan = np.c_[np.full(6, 6), k, (k + 1) % 6] + 7 * np.arange(len(samples))[:, None, None]
    vertices = (samples[:, None] + dot).reshape(-1, 3)
    return Mesh(vertices, np.tile(colours, (len(samples), 1)), fan.reshape(-1, 3))


_LAYERS = {"skin": lit_skin, "clouds": _sample_dots}


@kernel
def _splat(depth: np.ndarray, placed: np.ndarray, left: int, top: int, size: float) -> None:
    """Lowers `depth`, whose corner is at `left` and `top`, to squares of `size` pixels."""
    for i in range(len(placed)):
        x, y = placed[i, 0] - left - size / 2 + 0.5, placed[i, 1] - top - size / 2 + 0.5
        for row in range(int(max(y, 0)), int(min(y + size, depth.shape[0]))):
            for column in range(int(max(x, 0)), int(min(x + size, depth.shape[1]))):
                depth[row, column] = min(depth[row, column], placed[i, 2])


@kernel
def _facing(placed: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """The faces that turn towards the viewpoint, and lie before it."""
    kept, count = np.empty_like(faces), 0
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        area = (placed[b, 0] - placed[a, 0]) * (placed[c, 1] - placed[a, 1])
        area -= (placed[b, 1] - placed[a, 1]) * (placed[c, 0] - placed[a, 0])
        if area < -1e-9 and min(placed[a, 2], placed[b, 2], placed[c, 2]) > NEAREST:
            kept[count, 0], kept[count, 1], kept[count, 2] = a, b, c
            count += 1
    return kept[:count]


@kernel
def _blend(
    picture: np.ndarray,
    depth: np.ndarray,
    zoom: int,
    placed: np.ndarray,
    colours: np.ndarray,
    faces: np.ndarray,
) -> None:
    """Faces come farthest first. `picture` is `zoom` times the size of `depth`; that is 1 or 2."""
    height, width, _ = picture.shape
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ua, va, z = placed[a, 0], placed[a, 1], (placed[a, 2] + placed[b, 2] + placed[c, 2]) / 3
        ub, vb, uc, vc = placed[b, 0] - ua, placed[b, 1] - va, placed[c, 0] - ua, placed[c, 1] - va
        scale = 1 / (ub * vc - uc * vb)
        top = max(math.ceil(va + min(0.0, vb, vc)), 0)
        bottom = min(math.floor(va + max(0.0, vb, vc)), height - 1)
        left = max(math.ceil(ua + min(0.0, ub, uc)), 0)
        right = min(math.floor(ua + max(0.0, ub, uc)), width - 1)
        for row in range(top, bottom + 1):
            for column in range(left, right + 1):
                s = ((column - ua) * vc - (row - va) * uc) * scale
                t = ((row - va) * ub - (column - ua) * vb) * scale
                r = 1 - s - t
                if min(r, s, t) < 0:
                    continue
                buried = z - depth[row >> (zoom - 1), column >> (zoom - 1)]
                opacity = r * colours[a, 3] + s * colours[b, 3] + t * colours[c, 3]
                opacity *= min(max((_BURIED[1] - buried) / (_BURIED[1] - _BURIED[0]), 0.0), 1.0)
                for k in range(3):
                    colour, under = r * colours[a, k] + s * colours[b, k], picture[row, column, k]
                    colour += t * colours[c, k]
                    picture[row, column, k] = under + opacity * (colour - under) + 0.5
