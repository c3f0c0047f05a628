"""A rotation for each bone."""

import math

import numpy as np

from handcloud.jit import kernel
from handcloud.model.hand_pose import HandPose
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import JOINTS, pose_skeleton


def mirror(side: str) -> np.ndarray:
    """(3,) factors that turn the right hand's model into this side's."""
    return np.array([1.0 if side == "right" else -1.0, 1.0, 1.0])


_LEFT = np.tile(mirror("left"), (JOINTS, 3, 1))


def bone_rotations(pose: HandPose, shape: HandShape, side: str) -> np.ndarray:
    """(21, 3, 3) from the bone that starts at each joint to the frame of the pose.

    On both hands y runs along the bone, z out of its back, and x is y × z.
    """
    frames = pose.rotation @ pose_skeleton(shape.offsets, pose.angles)[1]
    return frames if side == "right" else frames * _LEFT


@kernel
def as_xyzw(rotations: np.ndarray) -> np.ndarray:
    """(n, 4) unit quaternions with w >= 0, from (n, 3, 3) rotations."""
    xyzw = np.empty((len(rotations), 4))
    for n in range(len(rotations)):
        r, q = rotations[n], xyzw[n]
        trace = r[0, 0] + r[1, 1] + r[2, 2]
        # Shepperd's method: the quaternion times its largest part, which loses no digits.
        q[0], q[1], q[2], q[3] = r[2, 1] - r[1, 2], r[0, 2] - r[2, 0], r[1, 0] - r[0, 1], 1 + trace
        largest = trace
        for i in range(3):
            if r[i, i] > largest:
                j, k, largest = (i + 1) % 3, (i + 2) % 3, r[i, i]
                q[i], q[j], q[k] = 1 - trace + 2 * largest, r[j, i] + r[i, j], r[k, i] + r[i, k]
                q[3] = r[k, j] - r[j, k]
        length = math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
        length = -length if q[3] < 0 else length
        for i in range(4):
            q[i] /= length
    return xyzw
