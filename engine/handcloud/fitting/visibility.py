"""How much of each joint's own skin a depth picture shows."""

import math

import numpy as np

from handcloud.jit import kernel
from handcloud.model.skeleton import JOINTS
from handcloud.model.spheres import JOINT_RADII, SPHERE_JOINTS, sphere_centres, sphere_radii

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
    owners, shares = _nearest_spheres(depth, lens, sphere_centres(joints), size), np.zeros(JOINTS)
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            if owners[row, column] < 0:
                continue
            z = depth[row, column]
            point = (column - cx) * z / fx, (row - cy) * z / fy, z
            first, second = SPHERE_JOINTS[owners[row, column]]
            to_first, to_second = _distance(point, joints, first), _distance(point, joints, second)
            joint = first if to_first <= to_second else second
            if min(to_first, to_second) < size * (JOINT_RADII[joint] + AROUND_JOINT):
                shares[joint] += z * z / (fx * fy * math.pi * (size * JOINT_RADII[joint]) ** 2)
    return shares


@kernel
def _nearest_spheres(
    depth: np.ndarray, lens: tuple[float, float, float, float], spheres: np.ndarray, size: float
) -> np.ndarray:
    """(rows, columns) the sphere whose surface is nearest, of those within a radius; else -1."""
    fx, fy, cx, cy = lens
    owners, gaps = np.full(depth.shape, -1, np.int8), np.full(depth.shape, np.inf, np.float32)
    for s in range(len(spheres)):
        radius, (x, y, z) = size * _SPHERE_RADII[s], (spheres[s, 0], spheres[s, 1], spheres[s, 2])
        if z < 3 * radius:
            continue
        # Away from the axis, a sphere's picture is stretched.
        reach = 2 * radius * math.sqrt(x * x + y * y + z * z) / z
        u, v, du, dv = x / z * fx + cx, y / z * fy + cy, reach / z * fx, reach / z * fy
        for row in range(max(math.ceil(v - dv), 0), min(int(v + dv) + 1, depth.shape[0])):
            for column in range(max(math.ceil(u - du), 0), min(int(u + du) + 1, depth.shape[1])):
                seen = depth[row, column]
                point = (column - cx) * seen / fx, (row - cy) * seen / fy, seen
                gap = _distance(point, spheres, s) - radius
                if gap < min(radius, gaps[row, column]):
                    owners[row, column], gaps[row, column] = s, gap
    return owners


@kernel
def _distance(point: tuple[float, float, float], others: np.ndarray, index: int) -> float:
    x, y, z = point[0] - others[index, 0], point[1] - others[index, 1], point[2] - others[index, 2]
    return math.sqrt(x * x + y * y + z * z)
