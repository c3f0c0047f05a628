"""What a track remembers of fingers that it can no longer see."""

import math
from typing import NamedTuple

import numpy as np

from handcloud.jit import brief_kernel
from handcloud.model.skeleton import ANGLE_PIVOTS, JOINTS
from handcloud.tracking.settings import Settings

_SHOWN_BY = np.minimum(ANGLE_PIVOTS + 1, JOINTS - 1)
"""(21,) for each angle, the nearest joint that it moves."""


class Memory(NamedTuple):
    angles: np.ndarray
    """(21,) radians: each as it was when last seen."""
    hidden_seconds: np.ndarray
    """(21,) for each joint since it was last seen; infinite if it never was."""

    @classmethod
    def blank(cls) -> "Memory":
        return cls(np.zeros(len(ANGLE_PIVOTS)), np.full(JOINTS, np.inf))

    def updated(self, angles: np.ndarray, visibility: np.ndarray, seconds: float) -> "Memory":
        """`seconds` later, for a fit with these (21,) angles and joints' (21,) `visibility`."""
        return Memory(*_updated(self.angles, self.hidden_seconds, angles, visibility, seconds))

    def angle_weights(
        self, visibility: np.ndarray, seconds: float, settings: Settings
    ) -> np.ndarray:
        """(21,) per square radian: how firmly hidden angles are held, `seconds` from now."""
        drift = settings.seen_angle_sigma, settings.finger_speed
        return _angle_weights(self.hidden_seconds, visibility, seconds, *drift)

    def narrowing(self, sigma: np.ndarray, settings: Settings) -> np.ndarray:
        """(21,) the share that memory leaves of the network's (21,) `sigma`, in metres."""
        return _narrowing(self.hidden_seconds, sigma, settings.seen_sigma, settings.joint_speed)


@brief_kernel
def _updated(
    old: np.ndarray, hidden: np.ndarray, new: np.ndarray, visibility: np.ndarray, seconds: float
) -> tuple[np.ndarray, np.ndarray]:
    angles, hidden_seconds = old.copy(), np.zeros(JOINTS)
    for angle, joint in enumerate(_SHOWN_BY):
        if visibility[joint] > 0.5:
            angles[angle] = new[angle]
    for joint in range(JOINTS):
        if visibility[joint] <= 0.5:
            hidden_seconds[joint] = hidden[joint] + seconds
    return angles, hidden_seconds


@brief_kernel
def _angle_weights(
    hidden: np.ndarray, visibility: np.ndarray, seconds: float, sigma: float, speed: float
) -> np.ndarray:
    weights = np.empty(len(_SHOWN_BY))
    for angle, joint in enumerate(_SHOWN_BY):
        drift = speed * (hidden[joint] + seconds)
        weights[angle] = (1 - visibility[joint]) / (sigma**2 + drift**2)
    return weights


@brief_kernel
def _narrowing(hidden: np.ndarray, wide: np.ndarray, sigma: float, speed: float) -> np.ndarray:
    shares = np.ones(JOINTS)
    for joint in range(JOINTS):
        if hidden[joint] > 0:
            shares[joint] = 1 / math.hypot(1, wide[joint] / (sigma + speed * hidden[joint]))
    return shares
