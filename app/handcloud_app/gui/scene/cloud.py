"""The point cloud: every camera's depth, lit, and fading away from what is looked at."""

import math
from typing import NamedTuple

import numpy as np

from handcloud import Frame, WorldFrame
from handcloud.geometry import transform
from handcloud.jit import kernel
from handcloud.model.spheres import PALM_SPHERES, SPHERES, sphere_centres
from handcloud_app.gui.orbit import FOCAL_LENGTH
from handcloud_app.gui.scene.content import BACKGROUND, Scene

_TINT = (88, 107, 148)
"""Red, green and blue of points that no colour picture shows."""
_MOST_PIXELS = 420_000
"""Of all cameras together. It takes every pixel of one at 848×480."""
_AROUND_HAND = np.r_[
    0.004, np.full(PALM_SPHERES - 1, 0.014), np.full(SPHERES - PALM_SPHERES, 0.011)
]
"""(48,) metres around each sphere in which points give way to the skin, which they would speckle.
The palm's spheres leave gaps, and the wrist's meets the forearm."""
_CLUTTER = 0.4
"""Metres before a hand from which points that hide it are left out. A held thing is nearer."""
_SPARSE = 3
"""Without skin, every third point each way stays there, and the skeleton shows between them."""
_OUTSIDE_ZONE = 0.4
"""The share of its brightness that a point keeps there."""
_SLOPE_SPAN = 0.005
"""Metres to each side over which a slope is taken, so that noise does not glitter."""
_STEEPEST = 6.0
"""Depth over width from one pixel to the next. Steeper points hang between two surfaces."""
_POINT_SIZES = (2, 12)
"""Pixels."""


class Cloud(NamedTuple):
    points: np.ndarray
    """(n, 3) metres."""
    colours: np.ndarray
    """(n, 3) red, green and blue from 0 to 1."""
    point_size: float
    """Pixels, at which the points around the target overlap a little."""


def point_cloud(scene: Scene) -> Cloud:
    content, orbit = scene.content, scene.orbit
    if "points" not in content.layers:
        return Cloud(np.zeros((0, 3)), np.zeros((0, 3)), 1.0)
    pixels = sum(frame.depth.size for frame, _ in content.cameras)
    stride = math.ceil(math.sqrt(pixels / _MOST_PIXELS))
    parts = [_points_of(each.undistorted(), pose, stride, scene) for each, pose in content.cameras]
    spacing = stride * float(np.linalg.norm(orbit.target)) / content.frame.camera.fx
    gap = spacing * FOCAL_LENGTH * min(scene.size) / orbit.distance
    size = np.clip(round(1.3 * gap + 0.6), *_POINT_SIZES)
    points, colours = (np.concatenate(each) for each in zip(*parts, strict=True))
    return Cloud(points, colours, float(size))


def _points_of(
    frame: Frame, pose: WorldFrame, stride: int, scene: Scene
) -> tuple[np.ndarray, np.ndarray]:
    content, orbit, camera = scene.content, scene.orbit, frame.camera
    lens = camera.fx, camera.fy, camera.cx, camera.cy
    to_view = orbit.optical_to_view() @ pose.camera_to_world
    half_view = np.divide(scene.size, 2 * FOCAL_LENGTH * min(scene.size))
    own, pixels, lighting, strength = _in_sight(
        frame.metres(), lens, stride, to_view, half_view, orbit.distance, orbit.reach,
        scene.light @ pose.rotation,
    )  # fmt: skip
    points = transform(own, pose.rotation, pose.camera_position)
    if content.figures and content.layers & {"skin", "skeletons", "spheres"}:
        centres = np.array([sphere_centres(each.joints) for each in content.figures])
        radii = np.array([each.hand.shape.sphere_radii for each in content.figures])
        bare = "skin" not in content.layers
        spared = strength * (pixels % (_SPARSE * stride) == 1).all(axis=1) if bare else 0
        _clear_around(points, strength, centres, radii + _AROUND_HAND)
        np.maximum(strength, spared, out=strength)
        for hand in centres - orbit.eye:
            middle = (hand.min(axis=0) + hand.max(axis=0)) / 2
            radius = np.linalg.norm(hand - middle, axis=1).max() + radii.max()
            _clear_before(points, strength, orbit.eye, middle, radius)
    if (zone := content.zone) and "zone" in content.layers:
        box = np.array([[-np.inf] * 3, [np.inf] * 3] if zone.box is None else zone.box)
        to_box = zone.world.camera_to_world if zone.world else np.eye(4)
        _dim_outside(points, strength, zone.near, zone.far, box, to_box)
    if frame.color is not None and "color" in content.layers:
        picture, contrast = frame.color, 0.15
        if frame.color_camera:
            pixels = np.nan_to_num(frame.project_to_color(own), nan=-1).round().astype(np.int32)
    else:
        picture, contrast = np.zeros((0, 0, 3), np.uint8), 0.72
    return _painted(points, pixels, picture, lighting, contrast, strength)


@kernel
def _in_sight(
    metres: np.ndarray,
    lens: tuple[float, float, float, float],
    stride: int,
    to_view: np.ndarray,
    half_view: np.ndarray,
    distance: float,
    reach: float,
    light: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The points that show, in the camera's own frame, with their pixel, lighting and strength."""
    fx, fy, cx, cy = lens
    height, width = metres.shape
    most = (height // stride + 1) * (width // stride + 1)
    points, pixels = np.empty((most, 3)), np.empty((most, 2), np.int32)
    lighting, strength = np.empty(most, np.float32), np.empty(most, np.float32)
    count, m = 0, to_view
    for row in range(1, height - 1, stride):
        for column in range(1, width - 1, stride):
            z = metres[row, column]
            if z == 0:
                continue
            x, y = (column - cx) / fx * z, (row - cy) / fy * z
            right = m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3]
            down = m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3]
            ahead = m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3]
            if abs(right) > half_view[0] * ahead or abs(down) > half_view[1] * ahead:
                continue
            away = math.sqrt(right**2 + down**2 + (ahead - distance) ** 2) / reach
            step = _STEEPEST * z / fx
            if away > 1 or _hangs(metres, row, column, step):
                continue
            span = min(max(int(_SLOPE_SPAN * fx / z + 0.5), 1), 8)
            across = _slope(metres, row, column, 0, span, step) * fx / z
            along = _slope(metres, row, column, span, 0, step) * fy / z
            lit = (across * light[0] + along * light[1] - light[2]) / math.sqrt(
                across**2 + along**2 + 1
            )
            points[count, 0], points[count, 1], points[count, 2] = x, y, z
            pixels[count, 0], pixels[count, 1] = column, row
            lighting[count], strength[count] = 0.5 + 0.5 * lit, 1 - away * away
            count += 1
    return points[:count], pixels[:count], lighting[:count], strength[:count]


@kernel
def _hangs(metres: np.ndarray, row: int, column: int, step: float) -> bool:
    z = metres[row, column]
    beside = min(abs(metres[row, column - 1] - z), abs(metres[row, column + 1] - z))
    above = min(abs(metres[row - 1, column] - z), abs(metres[row + 1, column] - z))
    return max(beside, above) > step


@kernel
def _slope(metres: np.ndarray, row: int, column: int, down: int, right: int, step: float) -> float:
    """Metres a pixel, from the neighbours on either side that lie on the same surface."""
    z, span, rise, run = metres[row, column], down + right, 0.0, 0
    for sign in (-1, 1):
        r, c = row + sign * down, column + sign * right
        inside = 0 <= r < metres.shape[0] and 0 <= c < metres.shape[1]
        if inside and abs(metres[r, c] - z) < step * span:
            rise, run = rise + sign * (metres[r, c] - z), run + span
    return rise / max(run, 1)


@kernel
def _clear_around(
    points: np.ndarray, strength: np.ndarray, centres: np.ndarray, radii: np.ndarray
) -> None:
    for hand in range(len(centres)):
        middle = centres[hand].sum(axis=0) / SPHERES
        bound = (np.sqrt(((centres[hand] - middle) ** 2).sum(axis=1)) + radii[hand]).max()
        for i in range(len(points)):
            x, y, z = points[i, 0], points[i, 1], points[i, 2]
            if (x - middle[0]) ** 2 + (y - middle[1]) ** 2 + (z - middle[2]) ** 2 > bound**2:
                continue
            for k in range(SPHERES):
                squared = (x - centres[hand, k, 0]) ** 2 + (y - centres[hand, k, 1]) ** 2
                if squared + (z - centres[hand, k, 2]) ** 2 < radii[hand, k] ** 2:
                    strength[i] = 0
                    break


@kernel
def _clear_before(
    points: np.ndarray, strength: np.ndarray, eye: np.ndarray, middle: np.ndarray, radius: float
) -> None:
    """Opens a cone from the viewpoint towards a ball, whose `middle` is measured from there."""
    away = math.sqrt(middle[0] ** 2 + middle[1] ** 2 + middle[2] ** 2) + 1e-9
    for i in range(len(points)):
        x, y, z = points[i, 0] - eye[0], points[i, 1] - eye[1], points[i, 2] - eye[2]
        along = (x * middle[0] + y * middle[1] + z * middle[2]) / away
        aside = x * x + y * y + z * z - along * along
        if along < away - _CLUTTER and aside < (radius * along / away) ** 2:
            strength[i] = 0


@kernel
def _dim_outside(
    points: np.ndarray,
    strength: np.ndarray,
    near: float,
    far: float,
    box: np.ndarray,
    to_box: np.ndarray,
) -> None:
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        inside = near <= z <= far
        for k in range(3):
            placed = to_box[k, 0] * x + to_box[k, 1] * y + to_box[k, 2] * z + to_box[k, 3]
            inside &= box[0, k] <= placed <= box[1, k]
        if not inside:
            strength[i] *= _OUTSIDE_ZONE


@kernel
def _painted(
    points: np.ndarray,
    pixels: np.ndarray,
    picture: np.ndarray,
    lighting: np.ndarray,
    contrast: float,
    strength: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The points that have any strength, and their colours."""
    kept, colours, count = np.empty_like(points), np.empty_like(points), 0
    for i in range(len(points)):
        if strength[i] > 0:
            column, row = pixels[i, 0], pixels[i, 1]
            pictured = 0 <= row < picture.shape[0] and 0 <= column < picture.shape[1]
            shade = 1 - contrast * (1 - lighting[i] ** 2)
            for k in range(3):
                lit = shade * (picture[row, column, k] if pictured else _TINT[k])
                colours[count, k] = (BACKGROUND[k] + strength[i] * (lit - BACKGROUND[k])) / 255
                kept[count, k] = points[i, k]
            count += 1
    return kept[:count], colours[:count]
