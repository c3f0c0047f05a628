"""One camera of a rig at one moment, and what it says about a hand."""

from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from handcloud.core.frame import Frame, metres_at, to_metres
from handcloud.core.world import WorldFrame
from handcloud.jit import kernel
from handcloud.perception.crop import HALF_CUBE, Cube
from handcloud.perception.observation import Observation
from handcloud.tracking.track import Track

_NEAREST = 0.1
"""Metres. No depth camera measures a nearer hand."""
_GRID = 40
"""Points across a picture that stand for its surfaces."""
_LEAST_SHIFT = 0.001
"""Metres that a hand must move between two cameras' frames for that to be made up for."""


class Sighting(NamedTuple):
    """One camera's reading of a hand."""

    camera: int
    """Its place in the rig."""
    observation: Observation
    """With its `camera_pose`."""
    joints: np.ndarray
    """(21, 3) metres: the observation's, in the rig's frame."""
    log_odds: float
    """That the reading is of a hand."""


@dataclass(frozen=True, eq=False)
class View:
    camera: int
    """Its place in the rig."""
    frame: Frame
    """Without a lens."""
    pose: WorldFrame
    """From its optical frame to the rig's."""
    lag: float
    """Seconds by which it was taken after the moment that is tracked."""
    trusted: bool
    """Whether it may be used, or is only watched as it seems to have been moved."""

    def to_camera(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) metres from the rig's frame to the optical frame."""
        return (points - self.pose.camera_position) @ self.pose.rotation

    def following(self, velocity: np.ndarray) -> "View":
        """Placed so that a hand with this (3,) velocity appears where it was `lag` earlier."""
        shift = velocity * self.lag
        if shift @ shift < _LEAST_SHIFT**2:
            return self
        return replace(self, pose=moved(self.pose, -shift))

    def covers(self, centre: np.ndarray) -> bool:
        """Whether part of a hand at (3,) metres in the rig's frame may be in the picture."""
        (x, y, z), camera = self.to_camera(centre), self.frame.camera
        if z < _NEAREST:
            return False
        column, row = x / z * camera.fx + camera.cx, y / z * camera.fy + camera.cy
        margin = HALF_CUBE / 4 * camera.fx / z
        return -margin < column < camera.width + margin and -margin < row < camera.height + margin

    def cube(self, track: Track, side: str) -> Cube:
        direction = track.direction @ self.pose.rotation
        return Cube.around(self.to_camera(track.centre), direction, side, track.shape.size)

    def gaps_behind(self, points: np.ndarray) -> np.ndarray:
        """(n,) metres from (n, 3) points in the rig's frame back to the depth; -inf without any."""
        camera = self.frame.camera
        intrinsics = camera.fx, camera.fy, camera.cx, camera.cy
        return _gaps_behind(self.frame.depth, camera.depth_unit, intrinsics, self.to_camera(points))

    def sparse_points(self, farthest: float) -> np.ndarray:
        """(n, 3) metres in the rig's frame: a coarse grid of what it sees up to that far."""
        camera = self.frame.camera
        step = max(camera.width // _GRID, 1)
        z = to_metres(self.frame.depth[::step, ::step].copy(), camera.depth_unit)
        near = (z > 0) & (z < farthest)
        return self.pose.from_camera(camera.unproject(step * np.argwhere(near)[:, ::-1], z[near]))

    def local(self, track: Track) -> Track:
        """A track of the rig, placed in the optical frame as far as a new start must know it."""
        observation = replace(track.observation, joints=self.to_camera(track.observation.joints))
        return track.but(centre=self.to_camera(track.centre), observation=observation)


def moved(pose: WorldFrame, shift: np.ndarray) -> WorldFrame:
    """A camera's pose, shifted by (3,) metres in the rig's frame."""
    shifted, matrix = copy(pose), pose.camera_to_world.copy()  # checking it again is slow
    matrix[:3, 3] += shift
    object.__setattr__(shifted, "camera_to_world", matrix)
    return shifted


@kernel
def _gaps_behind(
    depth: np.ndarray,
    unit: float,
    intrinsics: tuple[float, float, float, float],
    points: np.ndarray,
) -> np.ndarray:
    (fx, fy, cx, cy), gaps = intrinsics, np.full(len(points), -np.inf)
    for point in range(len(points)):
        z = points[point, 2]
        if z < _NEAREST:
            continue
        column, row = round(points[point, 0] / z * fx + cx), round(points[point, 1] / z * fy + cy)
        if 0 <= row < depth.shape[0] and 0 <= column < depth.shape[1]:
            metres = metres_at(depth, row, column, unit)
            gaps[point] = metres - z if metres > 0 else -np.inf
    return gaps
