"""All that one picture of the 3D view is made from."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from handcloud import Frame, WorldFrame, Zone
from handcloud.core.rig import Rig, views_of
from handcloud.model.skeleton import KNUCKLES, PARENTS
from handcloud_app.gui.figures import Figure
from handcloud_app.gui.orbit import Orbit

BACKGROUND = (13, 15, 22)
BONES = np.array([*enumerate(PARENTS[1:], 1), *itertools.pairwise(KNUCKLES[::-1])])
"""(23, 2) the outer and inner joint of each line of a skeleton."""
_TO_LIGHT = np.array([-0.38, -0.5, -0.78])
"""In the view's axes."""


class Mesh(NamedTuple):
    vertices: np.ndarray
    """(n, 3) metres."""
    colours: np.ndarray
    """A row for each vertex."""
    faces: np.ndarray
    """(m, 3) numbers of vertices."""


def joined(parts: Sequence[Mesh]) -> Mesh:
    vertices, colours, faces = zip(*parts, strict=True)
    starts = np.cumsum([0, *map(len, vertices[:-1])])
    shifted = [each + start for each, start in zip(faces, starts, strict=True)]
    return Mesh(np.concatenate(vertices), np.concatenate(colours), np.concatenate(shifted))


@dataclass(frozen=True)
class Content:
    """What is there, wherever it is seen from."""

    frame: Frame
    figures: list[Figure]
    layers: frozenset[str]
    rig: Rig | None = None
    world: WorldFrame | None = None
    zone: Zone | None = None

    @property
    def cameras(self) -> list[tuple[Frame, WorldFrame]]:
        """Each camera's frame, and its pose in the first one's optical frame."""
        poses = self.rig.poses if self.rig else [WorldFrame(np.eye(4))]
        return list(zip(views_of(self.frame), poses, strict=False))


@dataclass(frozen=True)
class Scene:
    content: Content
    orbit: Orbit
    size: tuple[int, int]
    """Width and height to draw, pixels."""

    @property
    def light(self) -> np.ndarray:
        """(3,) direction to the light, which stays beside the viewpoint."""
        return _TO_LIGHT @ self.orbit.optical_to_view()[:3, :3]
