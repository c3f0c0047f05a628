"""Removes noise from a hand's pose, and keeps its motion.

The palm and each finger move a share of the way to their measurement. The share is large on either
of two signs of real motion. One is that of the 1€ filter: the measurements stay to one side. The
other finds even a faint tremor: a step of noise tends to be undone by the next, with a correlation
of −0.5, while steps of motion go on as they began.
"""

import math
from typing import NamedTuple

import numpy as np

from handcloud.core.clock import DEFAULT_FPS
from handcloud.geometry import X, Y, is_reflection, square_up
from handcloud.jit import brief_kernel
from handcloud.model.hand_pose import HandPose, Pose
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
        frames, measured = seconds * DEFAULT_FPS, _points(pose, shape)
        step, lag, means = _compared(
            measured, _points(self.pose, shape), self.measured, self.step, self.lag, sigma, frames
        )
        correlation, jitter, gains = _gains(
            means,
            self.correlation,
            self.jitter,
            math.exp(-seconds / settings.correlation_seconds),
            frames,
            float(smoothing),
            settings.noise_sigmas,
            settings.slowest_gain,
            (settings.noise_correlation, settings.motion_correlation),
        )
        moved = HandPose(*_between(self.pose.arrays, pose.arrays, gains))
        return Filtered(moved, measured, step, lag, correlation, jitter)


def _points(pose: HandPose, shape: HandShape) -> np.ndarray:
    return _mixed_points(*pose.arrays, shape.offsets)


@brief_kernel
def _between(old: Pose, new: Pose, gains: np.ndarray) -> Pose:
    """Each finger and the palm, by its share in the (6,) `gains` of the way."""
    wrist, angles = old[1].copy(), old[2].copy()
    for k in range(3):
        wrist[k] += gains[_PALM] * (new[1][k] - wrist[k])
    for angle, finger in enumerate(_FINGER_OF_ANGLE):
        angles[angle] += gains[finger] * (new[2][angle] - angles[angle])
    rotation = old[0].copy()
    for i, k in np.ndindex(3, 3):
        rotation[i, k] += gains[_PALM] * (new[0][i, k] - rotation[i, k])
    square_up(rotation, Y)
    if is_reflection(new[0]):
        for k in range(3):
            rotation[k, X] *= -1
    return rotation, wrist, angles


@brief_kernel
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


@brief_kernel
def _compared(
    measured: np.ndarray,
    held: np.ndarray,
    last_measured: np.ndarray,
    last: np.ndarray,
    last_lag: np.ndarray,
    sigma: np.ndarray,
    frames: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The new step and lag, for `measured` points and those that the filter has `held`.

    With (4, 6) means over each finger and the palm of 2 step·last, step² + last², lag² and sigma².
    """
    step, lag = np.empty((JOINTS, 3)), np.empty((JOINTS, 3))
    means, kept = np.full((4, len(_MEMBERS)), 1e-14), 0.5**frames
    means[0] = 0
    for joint, k in np.ndindex(JOINTS, 3):
        part, behind = _PARTS[joint], measured[joint, k] - held[joint, k]
        step[joint, k] = measured[joint, k] - last_measured[joint, k]
        lag[joint, k] = behind + kept * (last_lag[joint, k] - behind)
        means[0, part] += 2 * step[joint, k] * last[joint, k] / _MEMBERS[part]
        means[1, part] += (step[joint, k] ** 2 + last[joint, k] ** 2) / _MEMBERS[part]
        means[2, part] += lag[joint, k] ** 2 / _MEMBERS[part]
        means[3, part] += sigma[joint] ** 2 / 3 / _MEMBERS[part]
    return step, lag, means


@brief_kernel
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
