"""Skeletons, spheres and bold guides, as one mesh of balls and rods with RGB from 0 to 1."""

from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from handcloud.geometry import Z, frame_along
from handcloud.model.spheres import sphere_centres
from handcloud_app.gui.scene.content import BONES, Mesh, Scene, joined
from handcloud_app.gui.scene.guides import rods_of

_JOINT_RADIUS, _BONE_RADIUS, _HIDDEN_BONE_RADIUS = 0.0042, 0.0022, 0.0009
_UNDER_SKIN = 0.5
"""The share of its thickness that a skeleton keeps there, so that it does not break through."""
_GUIDE_RADIUS = 0.0011
"""As a share of the viewpoint's distance, so that a guide is as thick at any zoom."""


def solid_mesh(scene: Scene) -> Mesh:
    light, layers = scene.light, scene.content.layers
    slim = _UNDER_SKIN if "skin" in layers else 1
    parts = [Mesh(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros((0, 3), int))]
    for ends, rgb in rods_of(scene):
        parts.append(_rods(ends, _GUIDE_RADIUS * scene.orbit.distance, np.divide(rgb, 255), light))
    for figure in scene.content.figures:
        colour, joints = np.divide(figure.colour, 255), figure.joints
        if "spheres" in layers:
            radii = figure.hand.shape.sphere_radii
            parts.append(_balls(sphere_centres(joints), radii, 60, colour, light))
        if "skeletons" in layers:
            faint = figure.hidden[BONES[:, 0]]
            parts += [
                _balls(joints[~figure.hidden], slim * _JOINT_RADIUS, 40, 0.75 + colour / 4, light),
                _rods(joints[BONES[~faint]], slim * _BONE_RADIUS, colour, light),
                _rods(joints[BONES[faint]], slim * _HIDDEN_BONE_RADIUS, 0.7 * colour, light),
            ]
    return joined(parts)


def _balls(
    centres: np.ndarray, radii: np.ndarray | float, detail: int, rgb: np.ndarray, light: np.ndarray
) -> Mesh:
    normals, triangles = _unit_ball(detail)
    vertices = centres[:, None] + np.reshape(radii, (-1, 1, 1)) * normals
    return _lit(vertices, np.broadcast_to(normals, vertices.shape), triangles, rgb, light)


def _rods(ends: np.ndarray, radius: float, rgb: np.ndarray, light: np.ndarray) -> Mesh:
    """For (n, 2, 3) `ends`."""
    sides = 8
    turns, k = np.linspace(0, 2 * np.pi, sides, endpoint=False), np.arange(sides)
    ring, following = np.c_[np.cos(turns), np.sin(turns)], (k + 1) % sides
    triangles = np.r_[
        np.c_[k, following, k + sides], np.c_[following, following + sides, k + sides]
    ]
    across = [frame_along(Z, b - a, np.array([0.53, 0.61, 0.59]))[:, :2].T for a, b in ends]
    normals = np.tile(ring, (2, 1)) @ np.reshape(across, (-1, 2, 3))
    return _lit(ends.repeat(sides, axis=1) + radius * normals, normals, triangles, rgb, light)


def _lit(
    vertices: np.ndarray,
    normals: np.ndarray,
    triangles: np.ndarray,
    rgb: np.ndarray,
    light: np.ndarray,
) -> Mesh:
    """One mesh from (copies, n, 3) vertices and normals that share (m, 3) triangles."""
    copies, count, _ = vertices.shape
    brightness = 0.55 + 0.5 * np.maximum(normals @ light, 0).reshape(-1, 1)
    every = triangles + count * np.arange(copies)[:, None, None]
    return Mesh(vertices.reshape(-1, 3), np.minimum(brightness * rgb, 1), every.reshape(-1, 3))


@cache
def _unit_ball(count: int) -> tuple[np.ndarray, np.ndarray]:
    """(count, 3) points spread over a sphere in a golden spiral, and the triangles between."""
    z = 1 - (2 * np.arange(count) + 1) / count
    turns, radii = np.pi * (3 - np.sqrt(5)) * np.arange(count), np.sqrt(1 - z * z)
    points = np.c_[radii * np.cos(turns), radii * np.sin(turns), z]
    return points, ConvexHull(points).simplices
