"""Removes tremble from a hand's pose without making it lag."""

import cv2
import numpy as np

from handcloud.jit import kernel
from handcloud.model.hand_pose import HandPose
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import ANGLE_PIVOTS, JOINTS, PARENTS

NOMINAL_INTERVAL = 1 / 30
_SLOWEST_GAIN = 0.08
_TREMBLE = 0.75
"""Motion below this share of the network's spread is taken for noise."""
_FINGER_OF_ANGLE = (ANGLE_PIVOTS - 1) // 4


class Smoother:
    """Like the 1€ filter, it follows the faster the more steadily the palm or a finger moves."""

    def __init__(self, pose: HandPose) -> None:
        self.pose = pose
        self._drift = np.zeros((JOINTS, 3))

    def update(
        self, measured: HandPose, spread: np.ndarray, shape: HandShape, interval: float
    ) -> HandPose:
        """Move towards a pose whose joints have (21,) `spread` metres, `interval` seconds later."""
        old, frames = self.pose, interval / NOMINAL_INTERVAL
        moved = HandPose(measured.rotation, measured.wrist, old.angles).joints(shape)
        gains = _gains(
            self._drift, old.joints(shape), moved, measured.joints(shape), _TREMBLE * spread, frames
        )
        turn = cv2.Rodrigues(measured.rotation @ old.rotation.T)[0]
        self.pose = HandPose(
            cv2.Rodrigues(gains[-1] * turn)[0] @ old.rotation,
            old.wrist + gains[-1] * (measured.wrist - old.wrist),
            old.angles + gains[_FINGER_OF_ANGLE] * (measured.angles - old.angles),
        )
        return self.pose


@kernel
def _gains(
    drift: np.ndarray,
    old: np.ndarray,
    moved: np.ndarray,
    new: np.ndarray,
    spread: np.ndarray,
    frames: float,
) -> np.ndarray:
    """(6,) shares of the way to go, for each finger and the palm. Updates the (21, 3) drift.

    `moved` holds the joints of the old fingers on the new palm.
    """
    motion = np.zeros(6)
    for joint in range(JOINTS):
        on_palm = PARENTS[joint] == 0
        before, after = (old, moved) if on_palm else (moved, new)
        group, members = (5, 6) if on_palm else ((joint - 1) // 4, 3)
        for k in range(3):
            drift[joint, k] += (1 - 0.5**frames) * (
                after[joint, k] - before[joint, k] - drift[joint, k]
            )
            motion[group] += (drift[joint, k] / spread[joint]) ** 2 / members
    return 1 - ((1 - _SLOWEST_GAIN) / (1 + motion**1.5)) ** frames
