"""The wrist frame in which dex-retargeting takes a human hand."""

import numpy as np

from handcloud.geometry import X, Z, cross, square_up


def retargeting_points(joints: np.ndarray, side: str) -> np.ndarray:
    """(21, 3) joints from any right-handed frame to one at the wrist, in the same unit.

    z points at the middle knuckle and x out of the palm, so that the index knuckle lies towards
    +y on a right hand and -y on a left one.
    """
    points, frame = joints - joints[0], np.empty((3, 3))
    index, middle = points[5], points[9]
    frame[:, Z] = middle
    frame[:, X] = cross(index, middle) if side == "right" else cross(middle, index)
    square_up(frame, Z)
    return points.dot(frame)
