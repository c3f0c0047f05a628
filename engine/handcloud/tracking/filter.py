"""Removes noise from a hand's pose, and keeps its motion.

The palm and each finger move a share of the way to their measurement. The share is large on either
of two signs of real motion. One is that of the 1€ filter: the measurements stay to one side. The
other finds even a faint tremor: a step of noise tends to be undone by the next, with a correlation
of −0.5, while steps of motion go on as they began.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from handcloud.core.clock import DEFAULT_FPS
from handcloud.jit import kernel
from handcloud.model.hand_pose import HandPose
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import ANGLE_PIVOTS, BASES, JOINTS, PARENTS, pose_skeleton
from handcloud.tracking.settings import Settings

_PALM = len(BASES)
_PARTS = np.where(PARENTS == 0, _PALM, (np.arange(JOINTS) - 1) // 4)
"""(21,) the finger that moves each joint, or the palm."""
_MEMBERS = np.bincount(_PARTS)
_FINGER_OF_ANGLE = (ANGLE_PIVOTS - 1) // 4


class Filtered(NamedTuple):
    """Points are (21, 3) metres: the palm's in the optical frame, the others in the hand's."""

    pose: HandPose
    measured: np.ndarray
    """The last measurement's points."""
    step: np.ndarray
    """Their change from the one before."""
    lag: np.ndarray
    """How far the filter's points have lately been behind."""
    correlation: np.ndarray
    """(6,) of each finger's and the palm's steps with the next ones, lately."""
    jitter: np.ndarray
    """(6,) square metres: the variance that would give those steps, at most the network's."""

    @classmethod
    def starting_at(cls, pose: HandPose, shape: HandShape, settings: Settings) -> "Filtered":
        unknown = np.full(len(_MEMBERS), settings.noise_correlation)
        still = np.zeros((JOINTS, 3))
        return cls(pose, _points(pose, shape), still, still, unknown, np.ones(len(_MEMBERS)))

    def towards(
        self,
        pose: HandPose,
        sigma: np.ndarray,
        shape: HandShape,
        seconds: float,
        smoothing: float,
        settings: Settings,
    ) -> "Filtered":
        """The state `seconds` later, for a measured `pose` with (21,) `sigma` in metres."""
        old, measured, frames = self.pose, _points(pose, shape), seconds * DEFAULT_FPS
        step, behind = measured - self.measured, measured - _points(old, shape)
        lag = behind + 0.5**frames * (self.lag - behind)
        correlation, jitter, gains = _gains(
            _by_part(step, self.step, lag, sigma),
            self.correlation,
            self.jitter,
            math.exp(-seconds / settings.correlation_seconds),
            frames,
            float(smoothing),
            settings.noise_sigmas,
            settings.slowest_gain,
            (settings.noise_correlation, settings.motion_correlation),
        )
        turn = cv2.Rodrigues(pose.rotation @ old.rotation.T)[0]
        moved = HandPose(
            cv2.Rodrigues(gains[_PALM] * turn)[0] @ old.rotation,
            old.wrist + gains[_PALM] * (pose.wrist - old.wrist),
            old.angles + gains[_FINGER_OF_ANGLE] * (pose.angles - old.angles),
        )
        return Filtered(moved, measured, step, lag, correlation, jitter)


def _points(pose: HandPose, shape: HandShape) -> np.ndarray:
    return _mixed_points(pose.rotation, pose.wrist, pose.angles, shape.offsets)


@kernel
def _mixed_points(
    rotation: np.ndarray, wrist: np.ndarray, angles: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    points = pose_skeleton(offsets, angles)[0]
    for joint, k in np.ndindex(JOINTS, 3):
        if _PARTS[joint] == _PALM:
            points[joint, k] = wrist[k]
            for i in range(3):
                points[joint, k] += rotation[k, i] * offsets[joint, i]
    return points


@kernel
def _by_part(step: np.ndarray, last: np.ndarray, lag: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """(4, 6) means over each finger and the palm of 2 step·last, step² + last², lag² and sigma²."""
    means = np.full((4, len(_MEMBERS)), 1e-14)
    means[0] = 0
    for joint, k in np.ndindex(JOINTS, 3):
        part = _PARTS[joint]
        means[0, part] += 2 * step[joint, k] * last[joint, k] / _MEMBERS[part]
        means[1, part] += (step[joint, k] ** 2 + last[joint, k] ** 2) / _MEMBERS[part]
        means[2, part] += lag[joint, k] ** 2 / _MEMBERS[part]
        means[3, part] += sigma[joint] ** 2 / 3 / _MEMBERS[part]
    return means


@kernel
def _gains(
    means: np.ndarray,
    old_correlation: np.ndarray,
    old_jitter: np.ndarray,
    kept: float,
    frames: float,
    smoothing: float,
    noise_sigmas: float,
    slowest_gain: float,
    correlations: tuple[float, float],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(6,) each: the new correlation and jitter, and the share of the way that each part moves."""
    parts = len(_MEMBERS)
    correlation, jitter, gains = np.empty(parts), np.empty(parts), np.empty(parts)
    slowest = slowest_gain / (smoothing + slowest_gain * (1 - smoothing))
    noise, motion = correlations
    for part in range(parts):
        products, squares, lags = means[0, part], means[1, part], means[2, part]
        correlation[part] = (1 - kept) * products / squares + kept * old_correlation[part]
        jitter[part] = min((1 - kept) * squares / 4 + kept * old_jitter[part], means[3, part])
        speed = math.sqrt(lags / jitter[part]) / (smoothing * noise_sigmas)
        for_lag = 1 - ((1 - slowest) / (1 + speed**3)) ** frames
        for_tremor = min((correlation[part] - noise) / (motion - noise), 1) / max(smoothing, 1) ** 2
        gains[part] = max(for_lag, for_tremor)
    return correlation, jitter, gains
