"""One depth picture with its camera and time, and the colour picture that goes with it."""

import math
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import NamedTuple

import cv2
import numpy as np

from handcloud.core.camera import Camera
from handcloud.core.rigid import checked_rigid
from handcloud.core.undistortion import pinhole_of, undistort
from handcloud.errors import InputError, reworded
from handcloud.jit import kernel

SATURATED = 65535
"""The other value, beside 0, that sensors use for "no depth"."""
_GRAIN = 5e-6
"""Metres to which depth is rounded, so that a scene is the same to the last bit in any unit."""
_FARTHEST_COLOR_CAMERA = 3.0
"""Metres from the depth camera. Built-in ones are 0.01 to 0.06 away: more is millimetres."""
_FLIP = np.diag([-1.0, 1, 1, 1])


class Header(NamedTuple):
    """What ROS knows a picture by."""

    stamp: int
    """Nanoseconds on ROS's clock."""
    frame_id: str
    """The name of its optical frame."""


@dataclass(frozen=True, eq=False)
class Frame:
    """A depth picture. It keeps copies of its arrays, so the caller may reuse its buffers."""

    depth: np.ndarray
    """(height, width) z along the optical axis; times `camera.depth_unit` gives metres.

    Kept as uint16 if given so, otherwise as float32. 0, 65535, negative and non-finite values
    mean "no depth", and so do masked ones.
    """
    camera: Camera
    """The depth picture's, with its lens."""
    time: float = 0.0
    """Seconds, on any clock that does not run backwards."""
    depth_scale: float = 1.0
    """The factor by which a sensor calibration has already multiplied `camera.depth_unit`."""
    color: np.ndarray | None = field(default=None, kw_only=True)
    """(height, width, 3) uint8 red, green and blue, of `color_camera`'s size."""
    color_camera: Camera | None = field(default=None, kw_only=True)
    """None if the colour is aligned, pixel for pixel, with the depth."""
    depth_to_color: np.ndarray | None = field(default=None, kw_only=True)
    """(4, 4) rigid transform of a column (x, y, z, 1), in metres, from the optical frame to the
    colour camera's. None if they are the same."""
    color_offset: float = field(default=0.0, kw_only=True)
    """Seconds by which the colour was taken after the depth; negative for before."""
    header: Header | None = field(default=None, kw_only=True)
    """The `stamp` in nanoseconds and the `frame_id` of a picture from a live ROS topic."""

    def __post_init__(self) -> None:
        if not isinstance(self.camera, Camera):
            raise InputError(f"camera must be a Camera, not {type(self.camera).__name__}")
        with reworded(InputError, "depth is no array of numbers", TypeError, ValueError):
            given = np.asarray(np.ma.filled(self.depth, 0))
        with reworded(InputError, "time must be a number of seconds", TypeError, ValueError):
            object.__setattr__(self, "time", float(self.time))
        shape = (self.camera.height, self.camera.width)
        if given.shape != shape:
            raise InputError(f"depth has shape {given.shape}, but the camera's is {shape}")
        if given.dtype.kind not in "uif" or given.dtype.itemsize == 1:
            raise InputError(f"depth must be 16-bit or wider integers or floats, not {given.dtype}")
        if not math.isfinite(self.time):
            raise InputError(f"time must be finite, not {self.time}")
        with np.errstate(over="ignore"):
            depth = np.array(
                given, np.uint16 if given.dtype == np.uint16 else np.float32, order="C"
            )
        object.__setattr__(self, "depth", depth)
        if self.color is not None:
            self._keep_color()

    @property
    def color_time(self) -> float:
        """When the colour was taken, in seconds on the clock of `time`."""
        return self.time + self.color_offset

    def metres(self) -> np.ndarray:
        """(height, width) float32 z in metres, 0 where there is no depth."""
        return to_metres(self.depth, self.camera.depth_unit)

    def mirrored(self) -> "Frame":
        """The same frame with both pictures flipped left to right."""
        pose = self.depth_to_color
        return replace(
            self,
            depth=self.depth[:, ::-1],
            camera=self.camera.mirrored(),
            color=None if self.color is None else cv2.flip(self.color, 1),
            color_camera=self.color_camera and self.color_camera.mirrored(),
            depth_to_color=None if pose is None else _FLIP @ pose @ _FLIP,
        )

    def undistorted(self) -> "Frame":
        """Both pictures as pinhole cameras see them; the frame itself if there is no lens.

        Focal lengths and optical frames stay, and the pictures grow to hold the whole view.
        """
        color_camera = self.color_camera or self.camera
        if not (self.camera.distortion or color_camera.distortion):
            return self
        return replace(
            self,
            depth=undistort(self.depth, self.camera, blend=False),
            camera=pinhole_of(self.camera),
            color=None if self.color is None else undistort(self.color, color_camera, blend=True),
            color_camera=self.color_camera and pinhole_of(self.color_camera),
        )

    def project_to_color(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) metres in the optical frame to (..., 2) (column, row) of the colour picture."""
        if (pose := self.depth_to_color) is not None:
            points = points @ pose[:3, :3].T + pose[:3, 3]
        return (self.color_camera or self.camera).project(points)

    def color_rays(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lines of sight of (..., 2) (column, row) of the colour picture, in the optical frame.

        Returns their (3,) origin in metres, and their (..., 3) directions of length 1.
        """
        pose = np.eye(4) if self.depth_to_color is None else np.linalg.inv(self.depth_to_color)
        rays = (self.color_camera or self.camera).unproject(pixels, 1.0) @ pose[:3, :3].T
        return pose[:3, 3], rays / np.linalg.norm(rays, axis=-1, keepdims=True)

    def _keep_color(self) -> None:
        if not isinstance(self.color_camera, Camera | None):
            kind = type(self.color_camera).__name__
            raise InputError(f"color_camera must be a Camera, not {kind}")
        with reworded(InputError, "color is no array of numbers", TypeError, ValueError):
            color = np.array(self.color, order="C")
        if color.dtype != np.uint8 or color.shape[2:] != (3,):
            raise InputError(
                "color must be (height, width, 3) uint8 red, green and blue, "
                f"not {color.shape} {color.dtype}"
            )
        camera = self.color_camera or self.camera
        if color.shape[:2] != (camera.height, camera.width):
            advice = "" if self.color_camera else "; colour that is not aligned needs color_camera"
            raise InputError(
                f"color has shape {color.shape}, but its camera's is "
                f"{(camera.height, camera.width, 3)}{advice}"
            )
        if not (isinstance(self.color_offset, Real) and math.isfinite(self.color_offset)):
            raise InputError(f"color_offset must be finite seconds, not {self.color_offset!r}")
        if self.depth_to_color is not None:
            if not self.color_camera:
                raise InputError("depth_to_color needs color_camera: aligned colour has no pose")
            pose = checked_rigid("depth_to_color", self.depth_to_color, _FARTHEST_COLOR_CAMERA)
            object.__setattr__(self, "depth_to_color", pose)
        object.__setattr__(self, "color", color)
        object.__setattr__(self, "color_offset", float(self.color_offset))


@kernel
def metres_at(depth: np.ndarray, row: int, column: int, depth_unit: float) -> float:
    """One pixel of a frame's `depth` in metres, or 0 for "no depth"."""
    value = depth[row, column]
    valid = (value > 0) & (value < np.inf) & (value != SATURATED)
    return np.rint(value * depth_unit / _GRAIN) * _GRAIN if valid else 0.0


@kernel
def to_metres(depth: np.ndarray, depth_unit: float) -> np.ndarray:
    """A frame's (height, width) `depth` as float32 metres, with 0 for "no depth"."""
    metres = np.empty(depth.shape, np.float32)
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            metres[row, column] = metres_at(depth, row, column, depth_unit)
    return metres
