"""The viewpoint of the 3D view: it circles a target that drifts after the hands."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from handcloud import Frame, WorldFrame
from handcloud.geometry import Y, frame_along, transform

VIEWPOINTS = {
    "Angled": (20, 12),
    "Front": (0, 0),
    "Side": (90, 0),
    "Top": (0, 89),
    "Behind": (180, 10),
}
"""Yaw and pitch in degrees. Front is the depth camera's own direction.

With a world frame, yaw is about its z and pitch is from the level.
"""
FOCAL_LENGTH = 1.5
"""As a multiple of the picture's shorter side."""

_OVER_TABLE = 28
"""Degrees. From lower down, what stands on a table hides the hands."""
_ZOOMS = (0.12, 6.0)
_LEAST_RADIUS = 0.115
_SLACK = 0.03
"""Metres that the hands may move before the view follows."""
_FOLLOW_SECONDS = 0.5
_WIDEST = 1.5
"""The most of a wide picture that the hands are spread over, as a multiple of its height."""


@dataclass
class Orbit:
    yaw: float = VIEWPOINTS["Angled"][0]
    pitch: float = VIEWPOINTS["Angled"][1]
    zoom: float = 1.0
    centre: np.ndarray = field(default_factory=lambda: np.array([0, 0, 0.8]))
    """(3,) metres, optical frame: the middle of what is followed."""
    radius: float = 0.45
    """Metres around `centre` that fit the picture at zoom 1."""
    pan: np.ndarray = field(default_factory=lambda: np.zeros(3))
    """(3,) metres, optical frame: from `centre` to the point looked at."""
    level: np.ndarray = field(default_factory=lambda: np.eye(3))
    """(3, 3) from the optical frame to the axes right, down and forward that yaw and pitch turn."""
    sway: float = 0.0
    """Degrees that are added to the yaw."""

    @property
    def target(self) -> np.ndarray:
        """(3,) metres, optical frame: the point looked at."""
        return self.centre + self.pan

    @property
    def eye(self) -> np.ndarray:
        """(3,) metres, optical frame: the viewpoint."""
        return self.target - self.distance * self.optical_to_view()[2, :3]

    @property
    def reach(self) -> float:
        """Metres from the target at which the scene has faded out."""
        return 0.55 + 0.3 * self.distance

    @property
    def distance(self) -> float:
        """Metres from the viewpoint to the point looked at."""
        return math.hypot(1, 2 * FOCAL_LENGTH) * self.radius / self.zoom

    def optical_to_view(self) -> np.ndarray:
        """(4, 4) metres. The view's axes are right, down and forward."""
        matrix, angles = np.eye(4), (self.yaw + self.sway, self.pitch)
        matrix[:3, :3] = Rotation.from_euler("yx", angles, degrees=True).as_matrix() @ self.level
        matrix[:3, 3] = (0, 0, self.distance) - matrix[:3, :3] @ self.target
        return matrix

    def project(self, points: np.ndarray, size: tuple[float, float]) -> np.ndarray:
        """(..., 3) metres, optical frame, to x, y from a picture's corner, and metres ahead."""
        matrix = self.optical_to_view()
        placed = transform(points, matrix[:3, :3], matrix[:3, 3])
        scale = FOCAL_LENGTH * min(size) / np.maximum(placed[..., 2:], 1e-6)
        placed[..., :2] = placed[..., :2] * scale + np.divide(size, 2)
        return placed

    def stand_in(self, world: WorldFrame | None) -> None:
        """Takes the world's z for up, or with None the picture's own."""
        self.level = np.eye(3)
        if world:
            ahead = np.array([0, -0.3, 1])  # the top of the picture, for a camera that looks down
            self.level = frame_along(Y, -world.rotation[2], ahead).T

    def look_from(self, viewpoint: str) -> None:
        self.yaw, self.pitch = VIEWPOINTS[viewpoint]
        tilt = math.degrees(math.atan2(self.level[1, 2], self.level[2, 2]))
        if abs(self.yaw) < 45:  # from near the camera, as what it saw has holes from elsewhere
            self.pitch = min(max(self.pitch, tilt), 89)
        if viewpoint == "Angled" and not np.allclose(self.level, np.eye(3)):
            self.pitch = max(self.pitch, _OVER_TABLE)
        self.zoom, self.pan = 1.0, np.zeros(3)

    def turn(self, right: float, down: float) -> None:
        """Drags the scene round by so many degrees."""
        self.yaw, self.pitch = self.yaw - right, min(max(self.pitch + down, -89), 89)

    def slide(self, right: float, down: float) -> None:
        """Drags the scene by these shares of the picture's shorter side."""
        step = np.array([right, down]) * self.distance / FOCAL_LENGTH
        self.pan = self.pan - step @ self.optical_to_view()[:2, :3]

    def magnify(self, factor: float) -> None:
        self.zoom = min(max(self.zoom * factor, _ZOOMS[0]), _ZOOMS[1])

    def follow(self, points: np.ndarray, seconds: float, aspect: float = 1.0) -> None:
        """Moves for `seconds` towards framing (n, 3) metres, optical frame. Infinity jumps.

        `aspect` is the picture's width over its height.
        """
        squeeze = self.optical_to_view()[:3, :3].T / (np.clip(aspect, 1, _WIDEST), 1, 1)

        def needed(centre: np.ndarray) -> float:
            return np.linalg.norm((points - centre) @ squeeze, axis=1).max()

        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        radius = max(needed(centre) + _SLACK, _LEAST_RADIUS)
        gap = math.dist(centre, self.centre) + abs(radius - self.radius)
        slack = _SLACK if math.isfinite(seconds) else 0
        if gap > slack:
            share = (1 - slack / gap) * (1 - math.exp(-seconds / _FOLLOW_SECONDS))
            self.centre = self.centre + share * (centre - self.centre)
            self.radius += share * (radius - self.radius)
        # A hand that is faster than the view widens it, and does not leave it.
        self.radius = max(self.radius, needed(self.centre))


def scene_extent(frame: Frame) -> np.ndarray:
    """(2, 3) metres, optical frame: the left and right of the picture at its nearer things."""
    metres, camera = frame.metres()[::8, ::8], frame.camera
    z = np.percentile(metres[metres > 0], 25) if metres.any() else 1.0
    return camera.unproject(np.array([(0, camera.cy), (camera.width, camera.cy)]), z)
