"""The detector's view of a frame: the same few pixels a degree, whatever the camera."""

import math
from functools import lru_cache

import numpy as np

from handcloud.core.camera import Camera
from handcloud.core.frame import Frame, metres_at
from handcloud.core.zone import FARTHEST_HAND
from handcloud.jit import kernel

FOCAL = 140.0
"""Pixels; a hand at 1 m is about 26 long."""
CHANNELS = 4
STRIDE = 8
"""Pixels for each cell of the detector's output."""
MASK_STRIDE = 2
_MULTIPLE = 16
_WIDEST = 1040  # just under the widest view that a Camera may have
BACKGROUND = FARTHEST_HAND + 0.8
"""Metres beyond which nothing bears on a hand. The weights depend on it."""


@lru_cache
def reduced_camera(camera: Camera) -> Camera:
    """A camera with the detector's focal length, whose picture covers that of `camera`."""
    across, down = FOCAL / camera.fx, FOCAL / camera.fy
    width = _MULTIPLE * math.ceil(camera.width * across / _MULTIPLE - 0.1)
    height = _MULTIPLE * math.ceil(camera.height * down / _MULTIPLE - 0.1)
    width, height = (min(max(side, _MULTIPLE), _WIDEST) for side in (width, height))
    cx = (camera.cx - (camera.width - 1) / 2) * across + (width - 1) / 2
    cy = (camera.cy - (camera.height - 1) / 2) * down + (height - 1) / 2
    return Camera(width, height, FOCAL, FOCAL, cx, cy, depth_unit=1.0)


def reduce(frame: Frame) -> Frame:
    """The frame as `reduced_camera` sees it, in metres."""
    camera, depth = reduced_camera(frame.camera), reduced_depth(frame)
    return Frame(depth, camera, frame.time)


def reduced_depth(frame: Frame) -> np.ndarray:
    """(height, width) float32 metres: the depth of that frame."""
    return _gather(frame.depth, frame.camera.depth_unit, *_picked(frame.camera))


@lru_cache
def _picked(given: Camera) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the columns of a camera's picture that its reduced one shows."""
    camera = reduced_camera(given)
    columns = np.rint((np.arange(camera.width) - camera.cx) * given.fx / FOCAL + given.cx)
    rows = np.rint((np.arange(camera.height) - camera.cy) * given.fy / FOCAL + given.cy)
    return rows.astype(int), columns.astype(int)


@kernel
def _gather(depth: np.ndarray, unit: float, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    picked = np.zeros((len(rows), len(columns)), np.float32)
    for v, row in enumerate(rows):
        for u, column in enumerate(columns):
            if 0 <= row < depth.shape[0] and 0 <= column < depth.shape[1]:
                picked[v, u] = metres_at(depth, row, column, unit)
    return picked


@kernel
def features(metres: np.ndarray) -> np.ndarray:
    """(4, height, width) float32 nearness, slopes across and down, and relief.

    Takes the (height, width) metres of a reduced frame. Far things count as absent.
    """
    height, width = metres.shape
    z = np.full((height + 8, width + 8), BACKGROUND, np.float32)
    for row in range(height):
        for column in range(width):
            if 0.1 < metres[row, column] < BACKGROUND:
                z[row + 4, column + 4] = metres[row, column]
    result = np.zeros((CHANNELS, height, width), np.float32)
    for row in range(height):
        for column in range(width):
            v, u = row + 4, column + 4
            here = z[v, u]
            if here < np.float32(BACKGROUND):
                around = (z[v, u - 4] + z[v, u + 4] + z[v - 4, u] + z[v + 4, u]) / 4
                result[0, row, column] = min(0.8 / here, 3.0)
                result[1, row, column] = _squash(z[v, u + 1] - z[v, u - 1], 0.025 * here)
                result[2, row, column] = _squash(z[v + 1, u] - z[v - 1, u], 0.025 * here)
                result[3, row, column] = _squash(around - here, 0.015)
    return result


@kernel
def _squash(value: float, scale: float) -> float:
    return value / (abs(value) + scale)
