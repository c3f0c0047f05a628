"""A pose of the hand model, and the pose that lies near given joints."""

import math
from dataclasses import dataclass

import numpy as np

from handcloud.geometry import X, Y, Z, transform_points, turn
from handcloud.jit import brief_kernel, kernel
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import (
    ANGLE_LIMITS,
    ANGLES,
    JOINTS,
    THUMB_TWIST,
    placement,
    pose_skeleton,
    usual_thumb_twist,
)

Pose = tuple[np.ndarray, np.ndarray, np.ndarray]
"""A rotation, wrist and angles, as kernels take a `HandPose`."""


@dataclass(frozen=True)
class HandPose:
    rotation: np.ndarray
    """(3, 3) from the hand frame to the optical frame; a reflection for a left hand."""
    wrist: np.ndarray
    """(3,) metres, optical frame."""
    angles: np.ndarray
    """(21,) radians, as in `skeleton.ANGLE_NAMES`."""

    @property
    def arrays(self) -> Pose:
        return np.ascontiguousarray(self.rotation), self.wrist, self.angles

    def joints(self, shape: HandShape) -> np.ndarray:
        """(21, 3) metres, optical frame."""
        return joints_of(self.arrays, shape.offsets)


@brief_kernel
def joints_of(pose: Pose, offsets: np.ndarray) -> np.ndarray:
    """`HandPose.joints` for a shape's (21, 3) offsets, in kernels."""
    return transform_points(pose_skeleton(offsets, pose[2])[0], pose[0], pose[1])


@kernel
def palm_near(joints: np.ndarray, palm_length: float) -> tuple[np.ndarray, np.ndarray]:
    """Rotation and wrist of a right hand whose palm lies near (21, 3) joints."""
    along, across, wrist = placement(joints)[1], np.empty(3), np.empty(3)
    for k in range(3):
        across[k] = joints[17, k] + 0.5 * (joints[13, k] - joints[9, k]) - joints[5, k]
    rotation = np.empty((3, 3))
    for k in range(3):
        i, j = (k + 1) % 3, (k + 2) % 3
        rotation[k, Y], rotation[k, Z] = along[k], across[i] * along[j] - across[j] * along[i]
    for k in range(3):
        i, j = (k + 1) % 3, (k + 2) % 3
        rotation[k, X] = along[i] * rotation[j, Z] - along[j] * rotation[i, Z]
    for axis in range(3):
        squared = rotation[0, axis] ** 2 + rotation[1, axis] ** 2 + rotation[2, axis] ** 2
        for k in range(3):
            rotation[k, axis] /= math.sqrt(squared) + 1e-12
    turn(rotation, Z, 0.087)  # the middle of the knuckles lies beside the hand's y axis
    for k in range(3):
        wrist[k] = (joints[0, k] + joints[9, k] - rotation[k, Y] * palm_length) / 2
    return rotation, wrist


@kernel
def angles_near(joints: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    """(21,) allowed angles that point each bone as in (21, 3) joints, given the palm's rotation."""
    angles = np.zeros(ANGLES)
    for base in range(1, JOINTS, 4):
        frame = rotation.copy()
        for step in range(3):
            x = y = z = 0.0
            for k in range(3):
                bone = joints[base + step + 1, k] - joints[base + step, k]
                x, y, z = x + bone * frame[k, 0], y + bone * frame[k, 1], z + bone * frame[k, 2]
            flexion = math.atan2(-z, y)
            flexion += 2 * math.pi * (flexion < -2)
            turn(frame, X, -_set(angles, base + step - (step == 0), flexion))
            if step == 0:
                turn(frame, Z, _set(angles, base, math.atan2(-x, math.hypot(y, z))))
                if base == 1:
                    turn(
                        frame, Y, _set(angles, THUMB_TWIST, usual_thumb_twist(angles[0], angles[1]))
                    )
    return angles


@kernel
def _set(angles: np.ndarray, index: int, value: float) -> float:
    angles[index] = min(max(value, ANGLE_LIMITS[index, 0]), ANGLE_LIMITS[index, 1])
    return angles[index]
