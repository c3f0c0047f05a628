"""A sensor's noise, holes and depth scale, from a flat wall."""

import math
from dataclasses import dataclass, replace

import numpy as np

from handcloud.core.frame import Frame
from handcloud.errors import InputError
from handcloud_calibration.planes import find_planes, fit_plane
from handcloud_calibration.procedure import CalibrationError
from handcloud_calibration.still_scene import StillScene

DEPTH_SCALES = (0.8, 1.25)
"""A sensor that is further out has the wrong depth unit."""
DISTANCES = (0.1, 10.0)
_FRAMES = 30
_LEAST_FRAMES = 5
_LEAST_SHARE = 0.9
_SLACK = 4


@dataclass(frozen=True)
class SensorReport:
    """How well a camera measured a flat wall, and the correction that follows."""

    depth_scale: float
    """True depth over reported depth."""
    distance: float
    """Metres to the wall, at right angles. This and the lengths below are not corrected."""
    noise: float
    """Metres: the root mean square of each pixel's standard deviation over time."""
    unevenness: float
    """Metres: the root mean square of each pixel's median height over the plane."""
    holes: float
    """The share of pixels without depth."""

    def correct(self, frame: Frame) -> Frame:
        """The same frame at the true scale. This replaces any earlier correction."""
        return _rescaled(frame, self.depth_scale)


def _rescaled(frame: Frame, depth_scale: float) -> Frame:
    if frame.depth_scale == depth_scale:
        return frame
    unit = frame.camera.depth_unit / frame.depth_scale * depth_scale
    return replace(frame, camera=replace(frame.camera, depth_unit=unit), depth_scale=depth_scale)


class SensorCalibration(StillScene[SensorReport]):
    """Measures a camera that faces a flat wall."""

    def __init__(self, distance: float | None = None) -> None:
        """`distance` is the measured metres to the wall. Without it the scale stays 1."""
        if distance is not None and not DISTANCES[0] <= distance <= DISTANCES[1]:
            raise InputError(
                f"the distance must be from {DISTANCES[0]:g} to {DISTANCES[1]:g} metres, "
                f"not {distance:g}"
            )
        super().__init__(_FRAMES)
        self._distance = distance

    def add(self, frame: Frame) -> None:
        """The scale is measured on what the sensor gave, also in a corrected recording."""
        super().add(_rescaled(frame, 1.0))

    @property
    def advice(self) -> str:
        return "Keep the camera still, facing a bare, matt wall that fills the picture."

    def finish(self) -> SensorReport:
        points, depths = self._points()
        if len(depths) < _LEAST_FRAMES:
            raise CalibrationError(
                f"noise needs {_LEAST_FRAMES} frames or more, and there were {len(depths)}"
            )
        largest = next(find_planes(points, 0.2), None)
        flat = largest.holds(points, _SLACK) if largest else np.zeros(len(points), bool)
        if flat.mean() < _LEAST_SHARE:
            raise CalibrationError(
                f"only {flat.mean():.0%} of the view is one flat surface; face a bare wall, "
                "and move closer until it fills the picture"
            )
        wall = fit_plane(points[flat])
        scale = self._distance / wall.distance if self._distance else 1.0
        if not DEPTH_SCALES[0] <= scale <= DEPTH_SCALES[1]:
            raise CalibrationError(
                f"the camera puts the wall at {wall.distance:.3f} m, far from the "
                f"{self._distance:g} m given; measure again, or check --depth-unit"
            )
        return SensorReport(
            scale,
            wall.distance,
            math.sqrt(depths[:, flat].var(axis=0, ddof=1).mean()),
            float(wall.heights(points[flat]).std()),
            float(np.mean(np.equal(self._samples, 0))),
        )

    def describe(self, result: SensorReport) -> str:
        scale = f"{result.depth_scale:.4f}" if self._distance else "1, as no distance was given"
        return (
            f"Wall at {result.distance:.3f} m, by the camera\n"
            f"Noise over time: {1000 * result.noise:.1f} mm\n"
            f"Unevenness: {1000 * result.unevenness:.1f} mm\n"
            f"Holes: {result.holes:.1%} of the pixels\n"
            f"Depth scale: {scale}"
        )
