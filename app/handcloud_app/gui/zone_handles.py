"""Making and dragging the zone's box. Its six numbers are as in `Zone.box`."""

from dataclasses import dataclass

import numpy as np

from handcloud import WorldFrame, Zone
from handcloud.core.world import FARTHEST_ORIGIN
from handcloud_app.gui.orbit import Orbit
from handcloud_app.gui.scene.guides import box_corners, drawn_box, to_optical

_ROOM = 0.08
"""Metres that a new box leaves around the hands."""
_THINNEST = 0.05
"""Metres."""
_LEAST_PIXELS_A_METRE = 60
"""A side that is seen head-on moves no faster than this under the pointer."""


def box_around(points: np.ndarray, world: WorldFrame | None) -> tuple[float, ...]:
    """The `zone` option that holds (n, 3) metres of the optical frame."""
    placed = world.from_camera(points) if world else points
    return tuple(np.r_[placed.min(axis=0) - _ROOM, placed.max(axis=0) + _ROOM].round(2).tolist())


def handles(zone: Zone) -> np.ndarray:
    """(6, 3) metres, optical frame: the middle of each side, in the order of the box's numbers."""
    box = drawn_box(zone)
    middles = np.tile(box.mean(axis=0), (6, 1))
    middles[np.arange(6), np.arange(6) % 3] = box.ravel()
    return to_optical(middles, zone.world)


def side_corners(zone: Zone, side: int) -> np.ndarray:
    """(4, 3) metres, optical frame, in their order around one side."""
    corners = box_corners(zone).reshape(2, 2, 2, 3).take(side // 3, axis=side % 3)
    return corners.reshape(4, 3)[[0, 1, 3, 2]]


@dataclass(frozen=True)
class Drag:
    """One side of a box, from the moment that its handle is pressed."""

    zone: Zone
    side: int
    pixels_a_metre: np.ndarray
    """(2,) how the handle moves in the picture as the side's number grows."""

    @classmethod
    def of(cls, zone: Zone, side: int, orbit: Orbit, size: tuple[int, int]) -> "Drag":
        step = 0.01 * (zone.world.rotation if zone.world else np.eye(3))[side % 3]
        here, there = orbit.project(handles(zone)[side] + [0 * step, step], size)[:, :2]
        return cls(zone, side, (there - here) / 0.01)

    def box(self, right: float, down: float) -> tuple[float, ...]:
        """The `zone` option once the pointer has moved by so many pixels."""
        slope, drawn = self.pixels_a_metre, drawn_box(self.zone).ravel()
        metres = slope @ (right, down) / max(slope @ slope, _LEAST_PIXELS_A_METRE**2)
        opposite = drawn[(self.side + 3) % 6]
        limits = (
            (-FARTHEST_ORIGIN, opposite - _THINNEST)
            if self.side < 3
            else (opposite + _THINNEST, FARTHEST_ORIGIN)
        )
        box = np.array(self.zone.box, float).ravel()
        box[self.side] = round(np.clip(drawn[self.side] + metres, *limits), 2)
        return tuple(box.tolist())
