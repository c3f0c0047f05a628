"""Reads messages with rosbags, which shares no code with what wrote them."""

import numpy as np
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

TYPES = get_typestore(Stores.ROS2_JAZZY)


def decoded(data, kind):
    return TYPES.deserialize_cdr(data, kind)


def xyz(points):
    return np.array([(point.x, point.y, point.z) for point in points])


def matrix(position, quaternion):
    pose, q = np.eye(4), quaternion
    pose[:3, :3] = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix()
    pose[:3, 3] = xyz([position])
    return pose


def placed_frames(tf, root):
    """The (4, 4) pose in `root` of each frame of a TF message."""
    poses = {root: np.eye(4)}
    for link in tf.transforms:
        assert link.child_frame_id not in poses
        step = matrix(link.transform.translation, link.transform.rotation)
        poses[link.child_frame_id] = poses[link.header.frame_id] @ step
    return poses
