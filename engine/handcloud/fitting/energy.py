"""The terms of the fit's energy.

Everything is in metres in a cube's virtual camera, where each hand is a right one. Each term
returns its energy and adds its gradient and Gauss-Newton Hessian: to `Derivatives` if it depends on
the places of spheres or joints, and to the parameters' own equations if it depends on angles.
"""

import math
from typing import NamedTuple

import numpy as np

from handcloud.jit import kernel
from handcloud.model.skeleton import (
    ANGLES,
    BASES,
    COUPLING_SIGMA,
    DIP_PER_PIP,
    JOINTS,
    THUMB_TWIST,
    THUMB_TWIST_SLOPES,
    usual_thumb_twist,
)
from handcloud.model.spheres import COLLIDING_PAIRS, SPHERES, nearest_sphere, overlap, sphere_table

FIRST_ANGLE = 6
"""The parameters are a turn, a shift, the angles and the logarithm of the size."""
PARAMETERS = FIRST_ANGLE + ANGLES + 1

SURFACE_SIGMA = 0.005
"""Metres between measured skin and the spheres of a true pose: sensor noise and model error."""
_EMPTY_SEARCH = 4
"""Crop pixels, about 17 mm, within which a sphere looks for a surface to move to."""
_EMPTY_REACH = 0.025
"""Metres. A sphere that is farther from any surface costs no more, and is not moved."""
_MIXTURE_BLUR = 0.004
"""Metres added to the network's sigmas: its joints are not quite the model's."""
RAY_REACH = 0.02
"""Metres, about the gap between fingers, from which a ray is more likely another joint's."""


class Weights(NamedTuple):
    """How much each term counts, beside the network's best guess at 1."""

    points: float = 0.3
    """More follows the depth more closely, with its noise and its swollen outlines."""
    empty: float = 0.3
    """More keeps fingers out of empty space, and squeezes those that the sensor has lost."""
    collision: float = 1.0
    """More keeps fingers apart, and opens tight fists."""
    mixture: float = 0.2
    """More draws a hidden joint to one mode, and makes it jump between modes."""
    coupling: float = 1.0
    """More steadies fingertips, and hides those that bend on their own."""


class Derivatives(NamedTuple):
    """Of an energy, by the (3,) position of each sphere or joint."""

    hessian: np.ndarray
    """(places, 3, 3)"""
    gradient: np.ndarray
    """(places, 3)"""


@kernel
def no_derivatives(places: int) -> Derivatives:
    return Derivatives(np.zeros((places, 3, 3)), np.zeros((places, 3)))


@kernel
def _add_residual(
    into: Derivatives, place: int, x: float, y: float, z: float, residual: float, weight: float
) -> None:
    """Add weight · residual² / 2, where the residual falls as the place moves along (x, y, z)."""
    direction = (x, y, z)
    for i in range(3):
        into.gradient[place, i] -= weight * residual * direction[i]
        for k in range(3):
            into.hessian[place, i, k] += weight * direction[i] * direction[k]


@kernel
def points_term(
    into: Derivatives, spheres: np.ndarray, radii: np.ndarray, points: np.ndarray, weight: float
) -> float:
    """Each of the (n, 3) points p lies on the front of a sphere; outliers count little.

    E = weight · Σ log(1 + d² / σ²) / 2, d = min over spheres ‖p − c‖ − r + max(p_z − c_z, 0)
    """
    energy, table = 0.0, sphere_table(spheres, radii)
    for point in range(len(points)):
        px, py, pz = points[point, 0], points[point, 1], points[point, 2]
        s = nearest_sphere(table, px, py, pz, 1.0)
        x, y, z = px - spheres[s, 0], py - spheres[s, 1], pz - spheres[s, 2]
        length = max(math.sqrt(x * x + y * y + z * z), 1e-9)
        least = length - radii[s] + max(z, 0.0)
        squared = (least / SURFACE_SIGMA) ** 2
        energy += weight * math.log1p(squared) / 2
        robust = weight / (1 + squared) / SURFACE_SIGMA**2
        _add_residual(into, s, x / length, y / length, z / length + (z > 0), least, robust)
    return energy


@kernel
def empty_space_term(
    into: Derivatives, spheres: np.ndarray, surface: np.ndarray, focal: float, weight: float
) -> float:
    """No sphere's centre lies where the camera saw through, before the (64, 64) z of `surface`.

    E = 2 weight · Σ log(1 + d² / 4σ²), with d the shortest way back or aside to behind the surface
    """
    energy, side = 0.0, len(surface)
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
        squared = (min(least, _EMPTY_REACH) / SURFACE_SIGMA) ** 2
        energy += 2 * weight * math.log1p(squared / 4)
        if least < _EMPTY_REACH:
            _add_residual(into, s, x, y, back, least, weight / (1 + squared / 4) / SURFACE_SIGMA**2)
    return energy


@kernel
def collision_term(
    into: Derivatives, spheres: np.ndarray, radii: np.ndarray, weight: float
) -> float:
    """Fingers pass neither through each other nor through the palm.

    E = weight · Σ over pairs of overlap² / 2σ²
    """
    energy, precision = 0.0, weight / SURFACE_SIGMA**2
    for pair in range(len(COLLIDING_PAIRS)):
        a, b = COLLIDING_PAIRS[pair, 0], COLLIDING_PAIRS[pair, 1]
        depth = overlap(spheres, radii, a, b)
        if depth > 0:
            x, y = spheres[a, 0] - spheres[b, 0], spheres[a, 1] - spheres[b, 1]
            z = spheres[a, 2] - spheres[b, 2]
            length = math.sqrt(x * x + y * y + z * z) + 1e-9
            energy += precision * depth**2 / 2
            _add_residual(into, a, x / length, y / length, z / length, depth / 2, 2 * precision)
            _add_residual(into, b, x / length, y / length, z / length, -depth / 2, 2 * precision)
    return energy


@kernel
def guess_term(
    into: Derivatives, joints: np.ndarray, guess: np.ndarray, sigma: np.ndarray
) -> float:
    """Each joint x is near the network's (21, 3) best `guess` μ, whose (21,) `sigma` is s.

    E = Σ ‖x − μ‖² / 2(s² + blur²)
    """
    energy = 0.0
    for joint in range(JOINTS):
        precision = 1 / (sigma[joint] ** 2 + _MIXTURE_BLUR**2)
        for k in range(3):
            residual = joints[joint, k] - guess[joint, k]
            energy += precision * residual**2 / 2
            into.gradient[joint, k] += precision * residual
            into.hessian[joint, k, k] += precision
    return energy


@kernel
def mixture_term(
    into: Derivatives,
    joints: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    sigmas: np.ndarray,
    weight: float,
) -> float:
    """Each joint x is likely in its mixture of (21, 11) `weights` w, `centres` μ and `sigmas` s.

    E = −weight · Σ log Σ w N(x; μ, s² + blur²)
    """
    energy = 0.0
    for joint in range(JOINTS):
        likelihood, curvature, gx, gy, gz = 1e-3, 0.0, 0.0, 0.0, 0.0
        for part in range(centres.shape[1]):
            x = joints[joint, 0] - centres[joint, part, 0]
            y = joints[joint, 1] - centres[joint, part, 1]
            z = joints[joint, 2] - centres[joint, part, 2]
            precision = 1 / (sigmas[joint, part] ** 2 + _MIXTURE_BLUR**2)
            density = math.exp(-precision * (x * x + y * y + z * z) / 2)
            density *= weights[joint, part] * precision * math.sqrt(precision)
            likelihood += density
            share = density * precision
            curvature, gx, gy, gz = (
                curvature + share,
                gx + share * x,
                gy + share * y,
                gz + share * z,
            )
        energy -= weight * math.log(likelihood)
        for k, slope in enumerate((gx, gy, gz)):
            into.hessian[joint, k, k] += weight * curvature / likelihood
            into.gradient[joint, k] += weight * slope / likelihood
    return energy


@kernel
def rays_term(into: Derivatives, joints: np.ndarray, rays: np.ndarray) -> float:
    """Each joint x lies on its landmark's line of sight; outliers count little.

    Each row of the (21, 7) `rays` is a point p, a unit direction u and a precision w.

    E = Σ w c² log(1 + d² / c²) / 2, d = ‖(I − u uᵀ)(x − p)‖, c = reach
    """
    energy = 0.0
    for joint in range(len(rays)):
        along = squared = 0.0
        for k in range(3):
            apart = joints[joint, k] - rays[joint, k]
            along, squared = along + apart * rays[joint, 3 + k], squared + apart**2
        squared = (squared - along**2) / RAY_REACH**2
        energy += rays[joint, 6] * RAY_REACH**2 * math.log1p(squared) / 2
        robust = rays[joint, 6] / (1 + squared)
        for i in range(3):
            across = joints[joint, i] - rays[joint, i] - along * rays[joint, 3 + i]
            into.gradient[joint, i] += robust * across
            into.hessian[joint, i, i] += robust
            for k in range(3):
                into.hessian[joint, i, k] -= robust * rays[joint, 3 + i] * rays[joint, 3 + k]
    return energy


@kernel
def coupling_term(
    hessian: np.ndarray, gradient: np.ndarray, row: int, pip: float, dip: float, weight: float
) -> float:
    """A finger's last joint follows the one before it. Their parameters are `row` and the next.

    E = weight · (dip − 0.6 pip)² / 2σ²
    """
    rows, slopes = (row + 1, row, row), (1.0, -DIP_PER_PIP, 0.0)
    excess = dip - DIP_PER_PIP * pip
    return _add_linear(hessian, gradient, rows, slopes, excess, weight / COUPLING_SIGMA**2)


@kernel
def couplings_term(
    hessian: np.ndarray, gradient: np.ndarray, angles: np.ndarray, weight: float
) -> float:
    """Each finger's `coupling_term`, and the thumb turns its pad as it swings across the palm.

    E = Σ coupling + weight · (twist − usual twist)² / 2σ²
    """
    rows = (FIRST_ANGLE + THUMB_TWIST, FIRST_ANGLE, FIRST_ANGLE + 1)
    slopes = (1.0, -THUMB_TWIST_SLOPES[0], -THUMB_TWIST_SLOPES[1])
    excess = angles[THUMB_TWIST] - usual_thumb_twist(angles[0], angles[1])
    energy = _add_linear(hessian, gradient, rows, slopes, excess, weight / COUPLING_SIGMA**2)
    for base in BASES[1:]:
        pip = base + 1
        row = FIRST_ANGLE + pip
        energy += coupling_term(hessian, gradient, row, angles[pip], angles[pip + 1], weight)
    return energy


@kernel
def previous_term(
    hessian: np.ndarray,
    gradient: np.ndarray,
    angles: np.ndarray,
    previous: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Angles θ stay near the (21,) `previous` ones, each with its own of the (21,) `weights`.

    E = Σ weight · (θ − previous)² / 2
    """
    energy = 0.0
    for angle in range(ANGLES):
        p, excess = FIRST_ANGLE + angle, angles[angle] - previous[angle]
        energy += weights[angle] * excess**2 / 2
        gradient[p] += weights[angle] * excess
        hessian[p, p] += weights[angle]
    return energy


@kernel
def _add_linear(
    hessian: np.ndarray,
    gradient: np.ndarray,
    rows: tuple[int, int, int],
    slopes: tuple[float, float, float],
    residual: float,
    weight: float,
) -> float:
    """Add weight · residual² / 2, for a residual that is linear in three parameters."""
    for i in range(3):
        gradient[rows[i]] += weight * slopes[i] * residual
        for k in range(3):
            hessian[rows[i], rows[k]] += weight * slopes[i] * slopes[k]
    return weight * residual**2 / 2
