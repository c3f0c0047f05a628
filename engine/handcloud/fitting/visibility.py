"""How much of each joint's own skin a depth picture shows."""

import math

import numpy as np

from handcloud.jit import kernel
from handcloud.model.skeleton import JOINTS
from handcloud.model.spheres import (
    JOINT_RADII,
    SPHERE_JOINTS,
    nearest_sphere,
    sphere_centres,
    sphere_radii,
    sphere_table,
)

AROUND_JOINT = 0.014
"""Metres beyond a joint's flesh within which skin is its own, for a hand of size 1. It was chosen
to agree with the simulator's labels."""
_SPHERE_RADII = sphere_radii(JOINT_RADII)


@kernel
def shown_shares(
    depth: np.ndarray, lens: tuple[float, float, float, float], joints: np.ndarray, size: float
) -> np.ndarray:
    """(21,) the area of each joint's skin in the picture, over that of the joint's outline.

    `depth` is (rows, columns) metres, `lens` its fx, fy, cx and cy, and `joints` (21, 3) metres in
    its optical frame. Each pixel goes to the sphere whose surface is nearest, if that is within a
    radius, and on to the nearer of that sphere's two joints.
    """
    fx, fy, cx, cy = lens
    spheres, radii, shares = sphere_centres(joints), size * _SPHERE_RADII, np.zeros(JOINTS)
    table, reaches = sphere_table(spheres, radii), size * (JOINT_RADII + AROUND_JOINT)
    (left, right), (top, bottom), (near, far) = [_extent(joints, reaches, k) for k in range(3)]
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            z = depth[row, column]
            x, y = (column - cx) * z / fx, (row - cy) * z / fy
            if not (max(near, 0) < z < far and left < x < right and top < y < bottom):
                continue
            s = nearest_sphere(table, x, y, z, 0.0)
            if _squared_gap(x, y, z, spheres, s) < (2 * radii[s]) ** 2:
                first, second = SPHERE_JOINTS[s, 0], SPHERE_JOINTS[s, 1]
                gaps = _squared_gap(x, y, z, joints, first), _squared_gap(x, y, z, joints, second)
                joint = first if gaps[0] <= gaps[1] else second
                if min(gaps) < reaches[joint] ** 2:
                    shares[joint] += z * z
    for joint in range(JOINTS):
        shares[joint] /= fx * fy * math.pi * (size * JOINT_RADII[joint]) ** 2
    return shares


@kernel
def _extent(joints: np.ndarray, reaches: np.ndarray, axis: int) -> tuple[float, float]:
    least, most = np.inf, -np.inf
    for joint in range(JOINTS):
        least = min(least, joints[joint, axis] - reaches[joint])
        most = max(most, joints[joint, axis] + reaches[joint])
    return least, most


@kernel
def _squared_gap(x: float, y: float, z: float, others: np.ndarray, index: int) -> float:
    return (x - others[index, 0]) ** 2 + (y - others[index, 1]) ** 2 + (z - others[index, 2]) ** 2
