"""Keeps close-ups of the depth for the few frames that may turn out to be extremes."""

from typing import NamedTuple

import numpy as np

from handcloud.core.frame import Frame
from handcloud.model.derived.range_of_motion import NAMES, steadying_frames
from handcloud.outputs.overlay import close_up
from handcloud.tracking.hand import Hand

SIDE = 128
"""Pixels of a close-up."""
_ALIKE_DEGREES = 3.0
_SIGNS = np.array([-1.0, 1.0])[:, None]


class Shot(NamedTuple):
    time: float
    frame: Frame
    joints: np.ndarray
    """(21, 3) metres, optical frame."""
    angles: np.ndarray
    """(3, 22) degrees, their sigma, and 1 for those that are measured."""


class Album:
    """For one side. It holds two shots for each end of each angle, however long the visit is."""

    def __init__(self, shortest: float) -> None:
        """A hand counts once it has been followed for `shortest` seconds."""
        self._shortest, self._id, self._since = shortest, -1, 0.0
        self._waiting: list[Shot] = []
        self._records = np.full((2, 2, len(NAMES)), -np.inf)
        self._shots: dict[tuple[int, ...], Shot] = {}

    def offer(self, time: float, frame: Frame, hand: Hand, angles: np.ndarray) -> None:
        if np.isnan(hand.camera_to_world).any():
            return
        if hand.id != self._id:
            self._id, self._since, self._waiting = hand.id, time, []
        joints = hand.in_world(None).joints
        if joints[:, 2].min() <= 0:
            return
        waiting = self._waiting
        waiting.append(Shot(time, close_up(frame, joints, SIDE), joints, angles))
        if time - self._since < self._shortest or len(waiting) < 2:
            return
        width = 2 * steadying_frames((time - waiting[0].time) / (len(waiting) - 1)) + 1
        while len(waiting) >= max(width, 2):
            self._keep_records(waiting[:width])
            del waiting[0]

    def showing(self, name: str, degrees: float) -> Shot | None:
        """A shot in which this angle has about this value."""
        column = NAMES.index(name)
        shots = [*self._shots.values(), *self._waiting]
        best = min(shots, key=lambda shot: abs(shot.angles[0, column] - degrees), default=None)
        return best if best and abs(best.angles[0, column] - degrees) < _ALIKE_DEGREES else None

    def _keep_records(self, window: list[Shot]) -> None:
        angles = np.array([shot.angles for shot in window])
        middle = angles[:, 0].argsort(axis=0)[len(window) // 2]
        degrees, sigma, seen = angles[middle, :, np.arange(len(NAMES))].T
        ends = _SIGNS * degrees - sigma  # as `extremes` ranks them
        reached = np.array([ends, np.where(seen, ends, -np.inf)])
        for key in np.argwhere(reached > self._records).tolist():
            self._shots[tuple(key)] = window[middle[key[2]]]
        self._records = np.maximum(self._records, reached)
