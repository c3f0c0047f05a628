"""The flesh of the hand as 48 spheres, each centred on a blend of two joints."""

import math

import numpy as np

from handcloud.jit import kernel
from handcloud.model.skeleton import BASES, JOINTS, KNUCKLES

JOINT_RADII = 0.001 * np.ravel(
    [
        (17, 13, 10.5, 8),
        (12, 9.5, 8, 6.5),
        (12, 9.5, 8, 6.5),
        (11.5, 9, 7.5, 6.5),
        (11, 8, 7, 6),
    ]
)
JOINT_RADII = np.concatenate([[0.020], JOINT_RADII])
"""(21,) from each joint to the skin, metres, for a hand of size 1."""

_PALM = [(0, 1, 0.0), (0, 1, 1.0), (1, 2, 0.5), (2, 5, 0.4), (1, 17, 0.7), (1, 9, 0.35)] + [
    (0, knuckle, share) for knuckle in KNUCKLES for share in (0.35, 0.68, 1.0)
]
_THUMB = [(2, 3, share) for share in (0, 1 / 3, 2 / 3)] + [(3, 4, share) for share in (0, 0.5, 1)]
_FINGER_STEPS = ((0, 0.5), (1, 0.0), (1, 0.5), (2, 0.0), (2, 0.5), (2, 1.0))
_LAYOUT = (
    _PALM
    + _THUMB
    + [(base + bone, base + bone + 1, share) for base in KNUCKLES for bone, share in _FINGER_STEPS]
)
SPHERES, PALM_SPHERES = len(_LAYOUT), len(_PALM)
"""The palm's come first."""
SPHERE_JOINTS = np.array([(first, second) for first, second, _ in _LAYOUT])
"""(48, 2) the joints between which each sphere lies."""
SPHERE_SHARES = np.array([float(share) for _, _, share in _LAYOUT])
"""(48,) how far it lies from the first towards the second."""
SPHERE_BLENDS = np.einsum(
    "es,sej->sj", [1 - SPHERE_SHARES, SPHERE_SHARES], np.eye(JOINTS)[SPHERE_JOINTS]
)
"""(48, 21) the same, as each joint's share."""

_PARTS = np.concatenate([np.full(len(_PALM), -1), np.repeat(np.arange(len(BASES)), 6)])
_FAR_HALF = np.concatenate([np.zeros(len(_PALM), bool), np.tile(np.arange(6) >= 3, len(BASES))])
COLLIDING_PAIRS = np.array(
    [
        (first, second)
        for second in range(SPHERES)
        for first in range(second)
        if _PARTS[first] != _PARTS[second] and (_PARTS[first] >= 0 or _FAR_HALF[second])
    ]
)
"""(n, 2) spheres that may touch but not pass through each other."""
SQUEEZE = 0.85
"""Flesh gives way: spheres collide at this share of the sum of their radii."""


def sphere_radii(joint_radii: np.ndarray) -> np.ndarray:
    """(48,) radii from (21,) radii at the joints, in the same unit."""
    return SPHERE_BLENDS.dot(joint_radii)


@kernel
def sphere_centres(joints: np.ndarray) -> np.ndarray:
    """(48, 3) centres for (21, 3) joints, in the same frame and unit."""
    centres = np.empty((SPHERES, 3))
    for sphere in range(SPHERES):
        first, second = SPHERE_JOINTS[sphere]
        for k in range(3):
            start = joints[first, k]
            centres[sphere, k] = start + SPHERE_SHARES[sphere] * (joints[second, k] - start)
    return centres


@kernel
def sphere_table(centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """(4, 48) float32 x, y, z and radius, for `nearest_sphere`."""
    table = np.empty((4, SPHERES), np.float32)
    for s in range(SPHERES):
        table[0, s], table[1, s], table[2, s] = centres[s, 0], centres[s, 1], centres[s, 2]
        table[3, s] = radii[s]
    return table


@kernel
def nearest_sphere(table: np.ndarray, x: float, y: float, z: float, behind: float) -> int:
    """That whose surface is nearest a point. Lying behind its centre adds `behind` times that."""
    least = np.int32(2**31 - 1)
    for s in range(SPHERES):
        dx, dy = np.float32(x) - table[0, s], np.float32(y) - table[1, s]
        dz = np.float32(z) - table[2, s]
        gap = np.sqrt(dx * dx + dy * dy + dz * dz) - table[3, s]
        gap += np.float32(behind / 2) * (dz + abs(dz))
        # The least of whole numbers is vectorised, so each holds a gap in microns and its sphere.
        least = min(least, np.int32(np.int32(gap * np.float32(1e6)) * 64 + s))
    return int(least) % 64


@kernel
def overlap(centres: np.ndarray, radii: np.ndarray, first: int, second: int) -> float:
    """Metres by which two of a hand's spheres pass through each other, or 0."""
    reach = SQUEEZE * (radii[first] + radii[second])
    squared = 0.0
    for k in range(3):
        squared += (centres[first, k] - centres[second, k]) ** 2
    return reach - math.sqrt(squared) if squared < reach * reach else 0.0
