"""Finds the forearm in the depth, as a tube that starts at the wrist."""

import math

import numpy as np

from handcloud.core.frame import Frame, metres_at
from handcloud.jit import brief_kernel, kernel
from handcloud.model.derived.wrist import bend_of
from handcloud.model.hand_pose import HandPose

_SPAN = (0.03, 0.15)
"""Metres from the wrist between which the forearm is read. All lengths are for a hand of size 1."""
_PITCH = 0.008
"""Metres between the pixels that are read."""
_DEPTH = 0.021
"""Metres from the skin that a camera sees to the forearm's axis, on average."""
_TUBE = 0.045
"""Metres from the axis within which a point is the forearm's."""
_WIDEST_BEND = 0.17
"""Cosine of 80°, the most that a wrist bends."""
_AREA = (0.0025, 0.011)
"""Square metres that the tube shows. Less is hidden or end-on, and more is a table or a trunk."""
_SHORTEST = 0.07
"""Metres from the wrist to the middle of what is seen. Nearer, the wrist's own error decides."""
_REACHES = (0.055, 0.08, 0.11, 0.15, 0.15)
"""Metres. The tube grows from the wrist by these steps, so that it cannot jump to a table."""


def wrist_bend(frame: Frame, pose: HandPose, size: float) -> tuple[float, float] | None:
    """Radians of flexion and of radial deviation, or None if the forearm is not seen."""
    camera = frame.camera
    lens = camera.fx, camera.fy, camera.cx, camera.cy, camera.depth_unit
    found, direction = _find(frame.depth, lens, pose.rotation, pose.wrist, size)
    return bend_of(direction) if found else None


@brief_kernel
def _find(
    depth: np.ndarray,
    lens: tuple[float, float, float, float, float],
    rotation: np.ndarray,
    wrist: np.ndarray,
    size: float,
) -> tuple[bool, np.ndarray]:
    points, area = _behind_the_wrist(depth, lens, rotation, wrist, size)
    x, y, z, count, length = 0.0, -1.0, 0.0, 0, 0.0
    for reach in _REACHES:
        sum_x = sum_y = sum_z = 0.0
        count = 0
        for point in range(len(points)):
            px, py, pz = points[point, 0], points[point, 1], points[point, 2]
            squared = px * px + py * py + pz * pz
            if squared < reach**2 and squared - (px * x + py * y + pz * z) ** 2 < _TUBE**2:
                sum_x, sum_y, sum_z, count = sum_x + px, sum_y + py, sum_z + pz, count + 1
        if count == 0:
            break
        length = math.sqrt(sum_x**2 + sum_y**2 + sum_z**2)
        x, y, z = sum_x / length, sum_y / length, sum_z / length
    return _AREA[0] < count * area < _AREA[1] and length > _SHORTEST * count, np.array([-x, -y, -z])


@kernel
def _behind_the_wrist(
    depth: np.ndarray,
    lens: tuple[float, float, float, float, float],
    rotation: np.ndarray,
    wrist: np.ndarray,
    size: float,
) -> tuple[np.ndarray, float]:
    """(n, 3) points under the skin, in the frame of a hand of size 1, and the area of each."""
    fx, fy, cx, cy, unit = lens
    distance = max(wrist[2], _SPAN[1])
    stride = max(round(_PITCH * size * fx / distance), 1)
    half = int(_SPAN[1] * size * fx / distance)
    u, v = int(wrist[0] / distance * fx + cx), int(wrist[1] / distance * fy + cy)
    points, count = np.empty(((2 * half // stride + 1) ** 2, 3)), 0
    for row in range(max(v - half, 0), min(v + half, depth.shape[0]), stride):
        for column in range(max(u - half, 0), min(u + half, depth.shape[1]), stride):
            z = metres_at(depth, row, column, unit)
            if z <= 0 or abs(z - wrist[2]) > (_SPAN[1] + _DEPTH) * size:
                continue
            x, y = (column - cx) / fx, (row - cy) / fy
            z += _DEPTH * size / math.sqrt(x * x + y * y + 1)
            x, y, z = (x * z - wrist[0]) / size, (y * z - wrist[1]) / size, (z - wrist[2]) / size
            for k in range(3):
                points[count, k] = x * rotation[0, k] + y * rotation[1, k] + z * rotation[2, k]
            reach = math.sqrt(x * x + y * y + z * z)
            if _SPAN[0] < reach < _SPAN[1] and -points[count, 1] > _WIDEST_BEND * reach:
                count += 1
    return points[:count], (stride * distance / size) ** 2 / (fx * fy)
