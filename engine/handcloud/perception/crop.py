"""The cube around a hand, seen so that every sensor, distance and side looks alike."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from handcloud.core.camera import Camera
from handcloud.core.frame import Frame, metres_at
from handcloud.geometry import Z, cross, frame_along
from handcloud.jit import brief_kernel, kernel

CROP_SIZE = 64
CROP_CHANNELS = 4
"""Nearness, "no depth", relief, and "outside the picture", which is also "no depth"."""
MASK_SIZE = 32
HALF_CUBE = 0.135
"""Metres from the cube's centre to its faces, for a hand of size 1."""
RELIEF = 0.04


@dataclass(frozen=True)
class Cube:
    """A virtual camera that looks at a hand, which points up in its picture and is a right one.

    Crop coordinates are (right, down, away), from -1 to 1 across the cube, in perspective.
    """

    axes: np.ndarray
    """(3, 3) the virtual camera's axes in the optical frame; x is reversed for a left hand."""
    distance: float
    """Metres from the camera to the centre."""
    half: float
    """Metres for each crop unit, at the centre."""

    @classmethod
    def around(cls, centre: np.ndarray, direction: np.ndarray, side: str, size: float) -> "Cube":
        """For a hand at (3,) `centre` metres that points along (3,) `direction`, optical frame."""
        axes = frame_along(Z, centre, cross(centre, direction))
        if side == "left":
            axes[:, 0] *= -1
        return cls(axes, math.hypot(*centre.tolist()), HALF_CUBE * size)

    @property
    def focal(self) -> float:
        """Of the virtual camera, in the crop's pixels."""
        return CROP_SIZE * self.distance / (2 * self.half)

    def to_crop(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) metres in the optical frame to crop coordinates."""
        seen = points @ self.axes
        seen[..., :2] *= self.distance / seen[..., 2:]
        seen[..., 2] -= self.distance
        return seen / self.half

    def from_crop(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) crop coordinates to metres in the optical frame."""
        flat = np.ascontiguousarray(points, dtype=float).reshape(-1, 3)
        return points_from_crop(flat, self.axes, self.distance, self.half).reshape(points.shape)

    def cut(self, frame: Frame, crop: np.ndarray) -> np.ndarray:
        """Fill a (4, 64, 64) float32 `crop` with the network's input.

        Returns the (64, 64) flat index of the frame's pixel behind each, or -1 without depth.
        """
        camera = frame.camera
        intrinsics = camera.fx, camera.fy, camera.cx, camera.cy
        return _cut(
            frame.depth, camera.depth_unit, intrinsics, self.axes, self.distance, self.half, crop
        )

    def paste(self, picture: np.ndarray, camera: Camera) -> np.ndarray:
        """A square float32 `picture` that spans the crop, as the camera's (height, width)."""
        middle = (len(picture) - 1) / 2
        focal = self.focal * len(picture) / CROP_SIZE
        intrinsics = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
        to_ray = np.array([[1, 0, -middle], [0, 1, -middle], [0, 0, focal]])
        return cv2.warpPerspective(
            picture, intrinsics @ self.axes @ to_ray, (camera.width, camera.height)
        )


@brief_kernel
def holds_a_surface(crop: np.ndarray) -> bool:
    """Whether enough of a (4, 64, 64) crop lies inside its cube to be part of a hand."""
    count = 0
    for row in range(CROP_SIZE):
        for column in range(CROP_SIZE):
            count += abs(crop[0, row, column]) < np.float32(0.7)
    return count >= 40


@brief_kernel
def points_from_crop(
    points: np.ndarray, axes: np.ndarray, distance: float, half: float
) -> np.ndarray:
    """`Cube.from_crop` for (n, 3) points, in kernels."""
    seen = np.empty_like(points)
    for i in range(len(points)):
        z = distance + half * points[i, 2]
        x, y = points[i, 0] * half * z / distance, points[i, 1] * half * z / distance
        for k in range(3):
            seen[i, k] = axes[k, 0] * x + axes[k, 1] * y + axes[k, 2] * z
    return seen


@kernel
def _cut(
    depth: np.ndarray,
    depth_unit: float,
    intrinsics: tuple[float, float, float, float],
    axes: np.ndarray,
    distance: float,
    half: float,
    crop: np.ndarray,
) -> np.ndarray:
    fx, fy, cx, cy = intrinsics
    height, width = depth.shape
    pitch = 2 * half / distance / CROP_SIZE
    xs, ys, zs = axes[0, 0] * pitch, axes[1, 0] * pitch, axes[2, 0] * pitch
    scales, pixels = np.empty((CROP_SIZE, CROP_SIZE)), np.empty((CROP_SIZE, CROP_SIZE), np.int32)
    # In passes, so that the others are vectorised and the second's cache misses overlap.
    for row in range(CROP_SIZE):
        down = (row + 0.5 - CROP_SIZE / 2) * pitch
        x, y = axes[0, 1] * down + axes[0, 2], axes[1, 1] * down + axes[1, 2]
        z = axes[2, 1] * down + axes[2, 2]
        for column in range(CROP_SIZE):
            right = np.int32(column) + 0.5 - CROP_SIZE / 2
            scales[row, column] = scale = 1 / (zs * right + z)
            u = (xs * right + x) * scale * fx + cx + 0.5
            v = (ys * right + y) * scale * fy + cy + 0.5
            inside = (scale > 0) & (u >= 0) & (u < width) & (v >= 0) & (v < height)
            pixel = np.int32(v if inside else 0.0) * width + np.int32(u if inside else 0.0)
            pixels[row, column] = pixel if inside else -1
    flat, picked = depth.reshape(-1), np.empty((CROP_SIZE, CROP_SIZE), depth.dtype)
    for row in range(CROP_SIZE):
        for column in range(CROP_SIZE):
            picked[row, column] = flat[max(pixels[row, column], 0)]
    for row in range(CROP_SIZE):
        for column in range(CROP_SIZE):
            z, outside = metres_at(picked, row, column, depth_unit), pixels[row, column] < 0
            missing = outside | (z <= 0)
            nearness = max(min((distance - z * scales[row, column]) / half, 1.0), -1.0)
            pixels[row, column] = -1 if missing else pixels[row, column]
            crop[0, row, column] = -1.0 if missing else nearness
            crop[1, row, column], crop[2, row, column], crop[3, row, column] = missing, 0, outside
    _relief(crop[0], crop[2])
    return pixels


@kernel
def _relief(nearness: np.ndarray, relief: np.ndarray) -> None:
    """How far each pixel stands out from those around it, so that faint bumps count too."""
    for row in range(CROP_SIZE - 4):
        above, level, below = nearness[row], nearness[row + 2], nearness[row + 4]
        for left in range(CROP_SIZE - 4):
            around = above[left + 2] + below[left + 2] + level[left] + level[left + 4]
            bump = level[left + 2] - around * np.float32(0.25)
            relief[row + 2, left + 2] = bump / (abs(bump) + np.float32(RELIEF))
