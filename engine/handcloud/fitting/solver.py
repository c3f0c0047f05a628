"""Lowers the energy of a pose by Gauss-Newton steps, within the joint limits."""

from typing import NamedTuple

import numpy as np

from handcloud.fitting.energy import (
    FIRST_ANGLE,
    PARAMETERS,
    Derivatives,
    Weights,
    collision_term,
    couplings_term,
    empty_space_term,
    guess_term,
    mixture_term,
    no_derivatives,
    points_term,
    previous_term,
    rays_term,
)
from handcloud.fitting.gauss_newton import hold_at_limits, newton_step
from handcloud.fitting.views import View
from handcloud.geometry import transform_points, turn
from handcloud.jit import kernel
from handcloud.model.hand_pose import Pose
from handcloud.model.skeleton import (
    ANGLE_LIMITS,
    ANGLE_PIVOTS,
    ANGLES,
    JOINTS,
    joint_slope,
    pose_skeleton,
)
from handcloud.model.spheres import SPHERE_JOINTS, SPHERE_SHARES, SPHERES, sphere_centres

_DAMPING = 4.0
"""Per square radian. It shortens the steps of angles that little else decides."""
_SIZE_DAMPING = 30.0
_LARGEST_TURN = 0.6
"""Radians a step; beyond that the linear model fails."""
_LARGEST_GROWTH = 0.3
"""Of the logarithm of the size, for the same reason."""


class Problem(NamedTuple):
    """All that the energy depends on beside the pose."""

    views: tuple[View, ...]
    offsets: np.ndarray
    """(21, 3) as in `HandShape`."""
    radii: np.ndarray
    """(48,) of the spheres, metres."""
    previous: np.ndarray
    """(21,) radians: the angles of the last fit."""
    previous_weights: np.ndarray
    """(21,) per square radian."""
    weights: Weights


@kernel
def minimise(pose: Pose, problem: Problem, steps: int) -> tuple[float, float]:
    """Improve a pose in place.

    The size is held. Returns the energy before the last step, and the step that the logarithm
    of the size would then have taken, were it free.
    """
    rotation, wrist, angles = pose
    energy = size_step = 0.0
    for _ in range(steps):
        energy, hessian, gradient = normal_equations(pose, problem)
        for p in range(PARAMETERS):
            hessian[p, p] += _DAMPING if p < PARAMETERS - 1 else _SIZE_DAMPING
        hold_at_limits(hessian, gradient, FIRST_ANGLE, angles, 0, ANGLES)
        step = newton_step(hessian, gradient, PARAMETERS - 1)
        size_step = min(max(-gradient[-1] / hessian[-1, -1], -_LARGEST_GROWTH), _LARGEST_GROWTH)
        for k in range(3):
            turn(rotation.T, k, -min(max(step[k], -_LARGEST_TURN), _LARGEST_TURN))
            wrist[k] += step[3 + k]
        for a in range(ANGLES):
            moved = angles[a] + min(max(step[FIRST_ANGLE + a], -_LARGEST_TURN), _LARGEST_TURN)
            angles[a] = min(max(moved, ANGLE_LIMITS[a, 0]), ANGLE_LIMITS[a, 1])
    return energy, size_step


@kernel
def normal_equations(pose: Pose, problem: Problem) -> tuple[float, np.ndarray, np.ndarray]:
    """The energy of a pose, with its (28, 28) Gauss-Newton Hessian and (28,) gradient."""
    rotation, wrist, angles = pose
    weights, radii = problem.weights, problem.radii
    joints, jacobians = linearise(rotation, wrist, angles, problem.offsets)
    spheres = sphere_centres(joints)
    by_joint, by_sphere = no_derivatives(JOINTS), no_derivatives(SPHERES)
    energy = _view_terms(by_joint, by_sphere, joints, radii, problem.views[0], weights)
    for index in range(1, len(problem.views)):
        view, at_joints, at_spheres = (
            problem.views[index],
            no_derivatives(JOINTS),
            no_derivatives(SPHERES),
        )
        seen = transform_points(joints, view.rotation, view.shift)
        energy += _view_terms(at_joints, at_spheres, seen, radii, view, weights)
        _add_turned_back(by_joint, at_joints, view.rotation)
        _add_turned_back(by_sphere, at_spheres, view.rotation)
    energy += collision_term(by_sphere, spheres, radii, weights.collision)

    hessian, gradient = np.zeros((PARAMETERS, PARAMETERS)), np.zeros(PARAMETERS)
    energy += couplings_term(hessian, gradient, angles, weights.coupling)
    energy += previous_term(hessian, gradient, angles, problem.previous, problem.previous_weights)
    for joint in range(JOINTS):
        _chain(hessian, gradient, jacobians[joint], by_joint, joint)
    blend = np.empty((3, PARAMETERS))
    for sphere in range(SPHERES):
        first, second = jacobians[SPHERE_JOINTS[sphere, 0]], jacobians[SPHERE_JOINTS[sphere, 1]]
        for k in range(3):
            for p in range(PARAMETERS):
                blend[k, p] = first[k, p] + SPHERE_SHARES[sphere] * (second[k, p] - first[k, p])
        _chain(hessian, gradient, blend, by_sphere, sphere)
    return energy, hessian, gradient


@kernel
def linearise(
    rotation: np.ndarray, wrist: np.ndarray, angles: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(21, 3) joints and their (21, 3, 28) Jacobians. A turn is about the camera's axes."""
    local, _, local_axes = pose_skeleton(offsets, angles)
    origin = np.zeros(3)
    joints = transform_points(local, rotation, origin)
    axes = transform_points(local_axes, rotation, origin)
    jacobians = np.zeros((JOINTS, 3, PARAMETERS))
    for k in range(3):
        i, j = (k + 1) % 3, (k + 2) % 3
        for joint in range(JOINTS):
            row = jacobians[joint, k]
            row[i], row[j] = joints[joint, j], -joints[joint, i]
            row[3 + k], row[-1] = 1.0, joints[joint, k]
        for angle in range(ANGLES):
            pivot = ANGLE_PIVOTS[angle]
            for joint in range(pivot + 1, (pivot + 3) // 4 * 4 + 1):
                jacobians[joint, k, FIRST_ANGLE + angle] = joint_slope(
                    joints, axes, angle, joint, k
                )
    for joint in range(JOINTS):
        for k in range(3):
            joints[joint, k] += wrist[k]
    return joints, jacobians


@kernel
def _view_terms(
    by_joint: Derivatives,
    by_sphere: Derivatives,
    joints: np.ndarray,
    radii: np.ndarray,
    view: View,
    weights: Weights,
) -> float:
    """The terms that compare (21, 3) joints, given in a view, with what it saw."""
    spheres = sphere_centres(joints)
    energy = guess_term(by_joint, joints, view.guess, view.sigma)
    energy += rays_term(by_joint, joints, view.rays)
    energy += mixture_term(
        by_joint, joints, view.weights, view.centres, view.sigmas, weights.mixture
    )
    energy += points_term(by_sphere, spheres, radii, view.points, weights.points)
    return energy + empty_space_term(by_sphere, spheres, view.surface, view.focal, weights.empty)


@kernel
def _add_turned_back(total: Derivatives, seen: Derivatives, rotation: np.ndarray) -> None:
    """Add derivatives by positions in a view to those by positions before its `rotation`."""
    for place, a, i in np.ndindex(len(total.gradient), 3, 3):
        total.gradient[place, i] += rotation[a, i] * seen.gradient[place, a]
        for b, k in np.ndindex(3, 3):
            total.hessian[place, i, k] += (
                rotation[a, i] * seen.hessian[place, a, b] * rotation[b, k]
            )


@kernel
def _chain(
    hessian: np.ndarray, gradient: np.ndarray, jacobian: np.ndarray, by: Derivatives, place: int
) -> None:
    """The chain rule: add the derivatives by one place, which has a (3, 28) `jacobian`."""
    h, g = by.hessian[place], by.gradient[place]
    if h[0, 0] + h[1, 1] + h[2, 2] == 0:
        return
    for p in range(PARAMETERS):
        x, y, z = jacobian[0, p], jacobian[1, p], jacobian[2, p]
        if x != 0 or y != 0 or z != 0:
            gradient[p] += x * g[0] + y * g[1] + z * g[2]
            a = x * h[0, 0] + y * h[1, 0] + z * h[2, 0]
            b = x * h[0, 1] + y * h[1, 1] + z * h[2, 1]
            c = x * h[0, 2] + y * h[1, 2] + z * h[2, 2]
            for q in range(PARAMETERS):
                hessian[p, q] += a * jacobian[0, q] + b * jacobian[1, q] + c * jacobian[2, q]
