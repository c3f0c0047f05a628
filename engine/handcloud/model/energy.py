"""The terms of the refiner's energy.

Everything is in metres in a cube's virtual camera, where each hand is a right one. A term returns
its energy, and adds its Gauss-Newton model to `Pulls`: per sphere or joint, a (3, 3) stiffness
and a (3,) force. Terms on angles add to the normal equations directly.
"""

import math
from typing import NamedTuple

import numpy as np

from handcloud.jit import kernel
from handcloud.model.skeleton import (
    ANGLES,
    BASES,
    JOINTS,
    THUMB_TWIST,
    THUMB_TWIST_SLOPES,
    usual_thumb_twist,
)
from handcloud.model.spheres import COLLIDING_PAIRS, SPHERES, overlap

FIRST_ANGLE = 6
"""The parameters are a turn, a shift, the angles and the logarithm of the size."""
PARAMETERS = FIRST_ANGLE + ANGLES + 1

_POINT_SIGMA = 0.005
_EMPTY_SEARCH = 4
_MIXTURE_BLUR = 0.004


class Evidence(NamedTuple):
    """What one frame says about one hand."""

    points: np.ndarray
    """(n, 3) on the hand's skin."""
    surface: np.ndarray
    """(64, 64) z that the crop sees, or 0 where it has no depth."""
    focal: float
    """Of the crop, in its pixels."""
    weights: np.ndarray
    """(21, 11) of the mixture."""
    centres: np.ndarray
    """(21, 11, 3)"""
    sigmas: np.ndarray
    """(21, 11)"""
    spread: np.ndarray
    """(21,) of the mixture around its first centre."""


class Weights(NamedTuple):
    """How much each term counts, beside the network's best guess at 1."""

    points: float = 0.3
    empty: float = 0.3
    collision: float = 1.0
    mixture: float = 0.2
    habit: float = 1.0
    previous: float = 20.0


class Pulls(NamedTuple):
    stiffness: np.ndarray
    """(places, 3, 3)"""
    force: np.ndarray
    """(places, 3)"""


@kernel
def _pull(
    pulls: Pulls, place: int, x: float, y: float, z: float, distance: float, weight: float
) -> None:
    """Ask a place to move `distance` along the unit vector (x, y, z)."""
    direction = (x, y, z)
    for i in range(3):
        pulls.force[place, i] += weight * distance * direction[i]
        for k in range(3):
            pulls.stiffness[place, i, k] += weight * direction[i] * direction[k]


@kernel
def points_term(
    pulls: Pulls, spheres: np.ndarray, radii: np.ndarray, points: np.ndarray, weight: float
) -> float:
    """Each point lies on the front of its nearest sphere; outliers count little."""
    energy = 0.0
    xs, ys, zs = spheres[:, 0].copy(), spheres[:, 1].copy(), spheres[:, 2].copy()
    gaps = np.empty(SPHERES)
    for point in range(len(points)):
        px, py, pz = points[point, 0], points[point, 1], points[point, 2]
        for s in range(SPHERES):
            gaps[s] = math.sqrt((px - xs[s]) ** 2 + (py - ys[s]) ** 2 + (pz - zs[s]) ** 2)
            gaps[s] += max(pz - zs[s], 0.0) - radii[s]
        s, least = 0, gaps[0]
        for other in range(1, SPHERES):
            if gaps[other] < least:
                s, least = other, gaps[other]
        x, y, z = px - xs[s], py - ys[s], pz - zs[s]
        length = math.sqrt(x * x + y * y + z * z) + 1e-9
        squared = (least / _POINT_SIGMA) ** 2
        energy += weight * math.log1p(squared) / 2
        robust = weight / (1 + squared) / _POINT_SIGMA**2
        _pull(pulls, s, x / length, y / length, z / length + (z > 0), least, robust)
    return energy


@kernel
def empty_space_term(pulls: Pulls, spheres: np.ndarray, evidence: Evidence, weight: float) -> float:
    """No sphere's centre lies where the camera saw through: it moves back or aside."""
    energy, surface, focal = 0.0, evidence.surface, evidence.focal
    side = len(surface)
    for s in range(SPHERES):
        z = max(spheres[s, 2], 0.02)
        u, v = spheres[s, 0] / z * focal + side / 2, spheres[s, 1] / z * focal + side / 2
        if not (0 <= u < side and 0 <= v < side) or surface[int(v), int(u)] <= z:
            continue
        least, x, y, back = surface[int(v), int(u)] - z, 0.0, 0.0, 1.0
        for row in range(max(int(v) - _EMPTY_SEARCH, 0), min(int(v) + _EMPTY_SEARCH + 1, side)):
            for col in range(max(int(u) - _EMPTY_SEARCH, 0), min(int(u) + _EMPTY_SEARCH + 1, side)):
                if surface[row, col] <= z:
                    dx, dy = (col + 0.5 - u) * z / focal, (row + 0.5 - v) * z / focal
                    distance = math.sqrt(dx * dx + dy * dy)
                    if distance < least:
                        least, x, y, back = distance, dx / distance, dy / distance, 0.0
        squared = (min(least, 0.025) / _POINT_SIGMA) ** 2
        energy += 2 * weight * math.log1p(squared / 4)
        if least < 0.025:
            _pull(pulls, s, x, y, back, least, weight / (1 + squared / 4) / _POINT_SIGMA**2)
    return energy


@kernel
def collision_term(pulls: Pulls, spheres: np.ndarray, radii: np.ndarray, weight: float) -> float:
    """Fingers pass neither through each other nor through the palm."""
    energy, stiffness = 0.0, weight / _POINT_SIGMA**2
    for pair in range(len(COLLIDING_PAIRS)):
        a, b = COLLIDING_PAIRS[pair, 0], COLLIDING_PAIRS[pair, 1]
        depth = overlap(spheres, radii, a, b)
        if depth > 0:
            x, y = spheres[a, 0] - spheres[b, 0], spheres[a, 1] - spheres[b, 1]
            z = spheres[a, 2] - spheres[b, 2]
            length = math.sqrt(x * x + y * y + z * z) + 1e-9
            energy += stiffness * depth**2 / 2
            _pull(pulls, a, x / length, y / length, z / length, depth / 2, 2 * stiffness)
            _pull(pulls, b, x / length, y / length, z / length, -depth / 2, 2 * stiffness)
    return energy


@kernel
def network_term(pulls: Pulls, joints: np.ndarray, evidence: Evidence, weight: float) -> float:
    """Each joint is near the network's best guess and, with `weight`, likely in its mixture."""
    energy, centres = 0.0, evidence.centres
    for joint in range(JOINTS):
        guess = 1 / (evidence.spread[joint] ** 2 + _MIXTURE_BLUR**2)
        likelihood, stiffness, fx, fy, fz = 1e-3, 0.0, 0.0, 0.0, 0.0
        for part in range(centres.shape[1]):
            x = centres[joint, part, 0] - joints[joint, 0]
            y = centres[joint, part, 1] - joints[joint, 1]
            z = centres[joint, part, 2] - joints[joint, 2]
            squared = x * x + y * y + z * z
            if part == 0:
                energy += guess * squared / 2
                _pull(pulls, joint, 1.0, 0.0, 0.0, x, guess)
                _pull(pulls, joint, 0.0, 1.0, 0.0, y, guess)
                _pull(pulls, joint, 0.0, 0.0, 1.0, z, guess)
            precision = 1 / (evidence.sigmas[joint, part] ** 2 + _MIXTURE_BLUR**2)
            density = precision * math.sqrt(precision) * math.exp(-precision * squared / 2)
            density *= evidence.weights[joint, part]
            likelihood += density
            pull = density * precision
            stiffness, fx, fy, fz = stiffness + pull, fx + pull * x, fy + pull * y, fz + pull * z
        energy -= weight * math.log(likelihood)
        for k, force in enumerate((fx, fy, fz)):
            pulls.stiffness[joint, k, k] += weight * stiffness / likelihood
            pulls.force[joint, k] += weight * force / likelihood
    return energy


@kernel
def angle_terms(
    matrix: np.ndarray,
    vector: np.ndarray,
    angles: np.ndarray,
    previous: np.ndarray,
    habit: float,
    memory: float,
) -> float:
    """Joints that move together do so, and angles stay near the previous frame's."""
    excess = angles[THUMB_TWIST] - usual_thumb_twist(angles[0], angles[1])
    slopes = (1.0, -THUMB_TWIST_SLOPES[0], -THUMB_TWIST_SLOPES[1])
    energy = _tie(matrix, vector, (THUMB_TWIST, 0, 1), slopes, excess, habit / 0.3**2)
    for base in BASES[1:]:
        excess = angles[base + 2] - 0.6 * angles[base + 1]
        tied = (base + 2, base + 1, base)
        energy += _tie(matrix, vector, tied, (1.0, -0.6, 0.0), excess, habit / 0.3**2)
    for angle in range(ANGLES):
        excess = angles[angle] - previous[angle]
        energy += _tie(matrix, vector, (angle, angle, angle), (1.0, 0.0, 0.0), excess, memory)
    return energy


@kernel
def _tie(
    matrix: np.ndarray,
    vector: np.ndarray,
    angles: tuple[int, int, int],
    slopes: tuple[float, float, float],
    excess: float,
    weight: float,
) -> float:
    """Ask a linear function of three angles to lose its `excess`."""
    for i in range(3):
        vector[FIRST_ANGLE + angles[i]] -= weight * slopes[i] * excess
        for k in range(3):
            matrix[FIRST_ANGLE + angles[i], FIRST_ANGLE + angles[k]] += (
                weight * slopes[i] * slopes[k]
            )
    return weight * excess**2 / 2
