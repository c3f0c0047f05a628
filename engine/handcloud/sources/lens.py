"""Removes lens distortion, so that later stages see a pinhole camera."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from handcloud.camera import MAX_SIDE, Camera
from handcloud.errors import InputError, warn
from handcloud.frame import Frame

OPENCV_MODELS = ("plumb_bob", "rational_polynomial", "brown_conrady", "")


class Lens:
    """Makes undistorted frames from a camera's raw pictures.

    The focal length is kept and the picture grows to hold the whole view. Each pixel takes the
    nearest raw value: a blend would invent points between a hand and what is behind it.

    Args:
        raw: the camera of the raw pictures.
        distortion: OpenCV's (k1, k2, p1, p2[, k3[, k4, k5, k6]]), or nothing.
    """

    def __init__(self, raw: Camera, distortion: Sequence[float] = ()) -> None:
        self._raw = self.camera = raw
        self._sources: np.ndarray | None = None
        if not any(distortion):
            return
        if len(distortion) not in (4, 5, 8) or not np.isfinite(distortion).all():
            raise InputError(f"the lens distortion {list(distortion)} is not 4, 5 or 8 numbers")
        coefficients = np.array(distortion, float)
        left, right = _margins(raw, coefficients, axis=0)
        top, bottom = _margins(raw, coefficients, axis=1)
        self.camera = replace(
            raw,
            width=left + raw.width + right,
            height=top + raw.height + bottom,
            cx=raw.cx + left,
            cy=raw.cy + top,
        )
        size = (self.camera.width, self.camera.height)
        columns, rows = cv2.initUndistortRectifyMap(
            _matrix(raw), coefficients, np.eye(3), _matrix(self.camera), size, cv2.CV_32FC1
        )
        self._sources, _ = cv2.convertMaps(columns, rows, cv2.CV_16SC2, nninterpolation=True)

    def frame(self, depth: np.ndarray, time: float) -> Frame:
        """`depth` is (height, width) of the raw camera."""
        frame = Frame(depth, self._raw, time)
        if self._sources is None:
            return frame
        straight = cv2.remap(frame.depth, self._sources, np.empty(0), cv2.INTER_NEAREST)
        return Frame(straight, self.camera, time)


def usable_distortion(model: str, coefficients: Sequence[float]) -> Sequence[float]:
    """The coefficients if `Lens` knows the model, as ROS or RealSense names it; else none."""
    if model.lower().replace(" ", "_") in OPENCV_MODELS:
        return coefficients
    if any(coefficients):
        warn(f"the lens model {model} is not corrected, so joints near the edges are off")
    return ()


def _matrix(camera: Camera) -> np.ndarray:
    return np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])


def _margins(raw: Camera, coefficients: np.ndarray, axis: int) -> tuple[int, int]:
    """Pixels to add before and after the picture, along the axis through its principal point."""
    side = (raw.width, raw.height)[axis]
    steps = np.arange(min(side, MAX_SIDE - side) // 2 + 1)
    margins = []
    for edge, outwards in ((0, -1), (side - 1, 1)):
        pixels = np.tile([raw.cx, raw.cy], (len(steps), 1))
        pixels[:, axis] = edge + outwards * steps
        rays, still = raw.unproject(pixels, 1.0), np.zeros(3)
        seen_at = cv2.projectPoints(rays, still, still, _matrix(raw), coefficients)[0][:, 0, axis]
        # Far from where it was fitted, a polynomial turns back into the picture.
        onwards = seen_at[1:] * outwards > seen_at[:-1] * outwards
        inside = ((seen_at[1:] - edge) * outwards < 0.5) & onwards
        margins.append(int(np.cumprod(inside).sum()))
    return margins[0], margins[1]
