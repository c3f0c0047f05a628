"""A hand's poses as ROS wants them: metres, then a quaternion's x, y, z and w."""

from functools import lru_cache

import numpy as np

from handcloud.jit import kernel
from handcloud.model.derived.bones import as_xyzw
from handcloud.model.skeleton import JOINT_NAMES, JOINTS, KNUCKLES, PARENTS
from handcloud.outputs.streams.ros2.cdr import Links
from handcloud.tracking.hand import Hand

_PALM = np.array([0, *KNUCKLES])


def joint_poses(hand: Hand) -> np.ndarray:
    """(21, 7) in the hand's coordinates."""
    return np.concatenate([hand.joints, hand.bone_xyzw], axis=1)


def joint_links(hand: Hand, frame_id: str, prefix: str) -> Links:
    """The wrist in the hand's coordinates, `frame_id`, and every other joint in its parent."""
    shifts, turns = _in_parents(hand.joints, hand.bone_rotations)
    return Links(_joint_frames(frame_id, prefix), np.concatenate([shifts, as_xyzw(turns)], axis=1))


@kernel
def _in_parents(joints: np.ndarray, rotations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shifts, turns = np.zeros((JOINTS, 3)), np.zeros((JOINTS, 3, 3))
    for joint, i, row in np.ndindex(JOINTS, 3, 3):
        parent = PARENTS[joint]
        axis = rotations[parent, row, i] if joint else 1.0 * (row == i)
        shifts[joint, i] += axis * (joints[joint, row] - (joints[parent, row] if joint else 0))
        for k in range(3):
            turns[joint, i, k] += axis * rotations[joint, row, k]
    return shifts, turns


@lru_cache
def _joint_frames(frame_id: str, prefix: str) -> tuple[tuple[str, str], ...]:
    names = [f"{prefix}_{name}" for name in JOINT_NAMES]
    return tuple(zip([frame_id, *(names[parent] for parent in PARENTS[1:])], names, strict=True))


def world_link(hand: Hand, camera_frame: str, world_frame: str) -> Links:
    """The world hangs on the camera, as the camera's frame has a parent in its driver's tree."""
    to_camera = hand.camera_to_world[:3, :3].T
    pose = np.append(-to_camera @ hand.camera_to_world[:3, 3], as_xyzw(to_camera[None]))
    return Links(((camera_frame, world_frame),), pose[None])


def palm_covariance(hand: Hand) -> np.ndarray:
    """(6, 6) of the palm's place in metres, and its turn about the fixed axes in radians.

    The place is as sure as the wrist and the knuckles are, and the turn as a rigid fit to them.
    """
    return _palm_covariance(hand.joints, hand.sigma)


@kernel
def _palm_covariance(joints: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    variance, centre, inertia = 0.0, np.zeros(3), np.zeros((3, 3))
    for joint in _PALM:
        variance += sigma[joint] ** 2 / len(_PALM)
        for i in range(3):
            centre[i] += joints[joint, i] / len(_PALM)
    for joint in _PALM:
        for i, k in np.ndindex(3, 3):
            along = joints[joint, k] - centre[k]
            inertia[i, i] += along * along
            inertia[i, k] -= (joints[joint, i] - centre[i]) * along
    determinant = 1e-30  # joints in a line have none
    for k in range(3):
        determinant += inertia[0, k] * _cofactor(inertia, 0, k)
    covariance = np.zeros((6, 6))
    for i, k in np.ndindex(3, 3):
        covariance[i, i] = variance
        covariance[3 + i, 3 + k] = variance * _cofactor(inertia, i, k) / determinant
    return covariance


@kernel
def _cofactor(matrix: np.ndarray, row: int, column: int) -> float:
    a, b, c, d = (row + 1) % 3, (row + 2) % 3, (column + 1) % 3, (column + 2) % 3
    return matrix[a, c] * matrix[b, d] - matrix[a, d] * matrix[b, c]
