"""A hand's poses as ROS wants them: metres, then a quaternion's x, y, z and w."""

from functools import lru_cache

import numpy as np

from handcloud.model.derived.bones import as_xyzw
from handcloud.model.skeleton import JOINT_NAMES, KNUCKLES, PARENTS
from handcloud.outputs.streams.ros2.cdr import Links
from handcloud.tracking.hand import Hand

_PALM = np.array([0, *KNUCKLES])
_IDENTITY = np.eye(3)


def joint_poses(hand: Hand) -> np.ndarray:
    """(21, 7) in the hand's coordinates."""
    return np.concatenate([hand.joints, hand.bone_xyzw], axis=1)


def joint_links(hand: Hand, frame_id: str, prefix: str) -> Links:
    """The wrist in the hand's coordinates, `frame_id`, and every other joint in its parent."""
    rotations = hand.bone_rotations
    to_parent = rotations[PARENTS].transpose(0, 2, 1)
    shifts = hand.joints - hand.joints[PARENTS]
    to_parent[0], shifts[0] = _IDENTITY, hand.joints[0]
    poses = [(to_parent @ shifts[..., None])[..., 0], as_xyzw(to_parent @ rotations)]
    return Links(_joint_frames(frame_id, prefix), np.concatenate(poses, axis=1))


@lru_cache
def _joint_frames(frame_id: str, prefix: str) -> list[tuple[str, str]]:
    names = [f"{prefix}_{name}" for name in JOINT_NAMES]
    return list(zip([frame_id, *(names[parent] for parent in PARENTS[1:])], names, strict=True))


def world_link(hand: Hand, camera_frame: str, world_frame: str) -> Links:
    """The world hangs on the camera, as the camera's frame has a parent in its driver's tree."""
    to_camera = hand.camera_to_world[:3, :3].T
    pose = np.append(-to_camera @ hand.camera_to_world[:3, 3], as_xyzw(to_camera[None]))
    return Links([(camera_frame, world_frame)], pose[None])


def palm_covariance(hand: Hand) -> np.ndarray:
    """(6, 6) of the palm's place in metres, and its turn about the fixed axes in radians.

    The place is as sure as the wrist and the knuckles are, and the turn as a rigid fit to them.
    """
    variance, points = (hand.sigma[_PALM] ** 2).mean(), hand.joints[_PALM]
    arms = points - points.mean(axis=0)
    spread, covariance = arms.T @ arms, np.zeros((6, 6))
    covariance[:3, :3] = _IDENTITY
    covariance[3:, 3:] = np.linalg.inv(spread.trace() * _IDENTITY - spread)
    return variance * covariance
