"""Observations as the energy terms take them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handcloud.jit import brief_kernel
from handcloud.perception.crop import CROP_SIZE, MASK_SIZE
from handcloud.perception.observation import Observation

_NO_RAYS = np.empty((0, 7))
_SAME = np.eye(3), np.zeros(3)
"""The rotation and shift of the first view."""


class View(NamedTuple):
    """One observation, in metres in its cube's virtual camera."""

    rotation: np.ndarray
    """(3, 3) to this view from the first one, in which the hand is fitted."""
    shift: np.ndarray
    """(3,) added after the rotation."""
    points: np.ndarray
    """(n, 3) on the hand's skin."""
    surface: np.ndarray
    """(64, 64) z that the crop sees, or 0 where it has no depth."""
    outside: np.ndarray
    """(64, 64) 1 beyond the camera's picture, else 0."""
    mask: np.ndarray
    """(32, 32) the network's."""
    focal: float
    """Of the crop, in its pixels."""
    weights: np.ndarray
    """(21, 11) of the mixture."""
    centres: np.ndarray
    """(21, 11, 3)"""
    sigmas: np.ndarray
    """(21, 11)"""
    guess: np.ndarray
    """(21, 3) the network's best."""
    sigma: np.ndarray
    """(21,) of the mixture around `guess`."""
    rays: np.ndarray = _NO_RAYS
    """(21, 7) as the observation's; (0, 7) without colour."""


def placement_of(observation: Observation) -> tuple[np.ndarray, np.ndarray]:
    """The (3, 3) axes and (3,) origin of its virtual camera, in the frame that views share."""
    axes, pose = observation.cube.axes, observation.camera_pose
    return (pose.rotation @ axes, pose.camera_position) if pose else (axes, np.zeros(3))


def views_of(observations: Sequence[Observation]) -> tuple[View, ...]:
    """Each number of views compiles the solver once."""
    first_axes, first_origin = placement_of(observations[0])
    views: list[View] = []
    for each in observations:
        (axes, origin), cube, mixture = placement_of(each), each.cube, each.mixture
        points, surface = _skin_points(each.crop, each.mask, cube.distance, cube.half, cube.focal)
        turn, shift = (axes.T @ first_axes, (first_origin - origin) @ axes) if views else _SAME
        centres = mixture.centres.reshape(-1, 3).dot(cube.axes).reshape(mixture.centres.shape)
        views.append(
            View(
                turn,
                shift,
                points,
                surface,
                each.crop[3],
                each.mask,
                cube.focal,
                mixture.weights,
                centres,
                mixture.sigmas,
                each.joints.dot(cube.axes),
                each.sigma,
                _NO_RAYS if each.rays is None else _turned(each.rays, cube.axes),
            )
        )
    return tuple(views)


def _turned(rays: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return np.column_stack([rays[:, :3] @ axes, rays[:, 3:6] @ axes, rays[:, 6]])


@brief_kernel
def _skin_points(
    crop: np.ndarray, mask: np.ndarray, distance: float, half: float, focal: float
) -> tuple[np.ndarray, np.ndarray]:
    """(n, 3) points under the mask and the (64, 64) z of the crop, in the virtual camera."""
    surface = np.zeros((CROP_SIZE, CROP_SIZE))
    points, count = np.empty((MASK_SIZE**2, 3)), 0
    for row in range(CROP_SIZE):
        for column in range(CROP_SIZE):
            if crop[1, row, column] > 0:
                continue
            surface[row, column] = z = distance - half * crop[0, row, column]
            chosen = row % 2 == 0 and column % 4 == row % 4
            if chosen and mask[row // 2, column // 2] > 0.6 and abs(crop[0, row, column]) < 1:
                points[count, 0] = (column + 0.5 - CROP_SIZE / 2) * z / focal
                points[count, 1] = (row + 0.5 - CROP_SIZE / 2) * z / focal
                points[count, 2] = z
                count += 1
    return points[:count], surface
