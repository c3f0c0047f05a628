"""Compares a fitted hand with the depth itself, without the network's mask."""

import math
from typing import NamedTuple

import numpy as np

from handcloud.fitting.views import View
from handcloud.jit import kernel
from handcloud.model.hand_pose import Pose, joints_of
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import placement
from handcloud.model.spheres import PALM_SPHERES, sphere_centres
from handcloud.perception.crop import CROP_SIZE, HALF_CUBE

_EXPLAINED = 0.011
"""Metres from the spheres within which a surface is the model's: gaps, noise and swollen
outlines."""
_EXPLAINED_ON_PALM = 0.017
"""The same for the palm, whose pads are thicker than its spheres."""
_SMOOTH_STEP = 0.014
"""Metres between neighbouring pixels of one surface."""
_ATTACHED = 0.05
"""Metres by which a finger that points at the camera may stand in front of the rest."""
_WRIST = 0.025
"""Metres beyond the wrist from which a surface is no sleeve."""
_LARGEST_SKIN = 0.005
"""Square metres: a thumb with its ball, or three fingers. More is an object, a table or a body."""
_WIDEST_SKIN = 0.032
"""Metres of mean width, which is two fingers'."""
_FREE_OUTLINE = 0.6
"""The share of its outline along which skin stands in front of its surroundings."""
_SEEN_THROUGH = 0.008
"""Metres behind a sphere's centre from which the camera saw through it."""
_HOLE_WEIGHT = 0.3
"""Missing depth may be a hole or a shadow, so it counts less than seeing through."""
_CORE = 0.6
"""The share of a sphere's radius that even a sensor which thins fingers must show."""
_NONE, _OTHERS, _MODEL, _OPEN, _VISITED = range(5)
"""Kinds of pixel. An open one is near the hand and on no model."""


class Verdict(NamedTuple):
    """Areas are square metres, for a hand of size 1."""

    explained: float
    """Of surface that lies on the model."""
    unexplained: float
    """Of finger-like surface that is joined to the hand, and is not on the model."""
    skin: np.ndarray
    """(n, 3) metres, in the view: the points of that surface."""
    misplacement: np.ndarray
    """(48,) from 0 to 1: how far each sphere lies in empty space."""
    misplaced: float
    """The sum of that."""
    joints: np.ndarray
    """(21, 3) metres, in the view: those that were judged."""


def verdict_on(pose: Pose, shape: HandShape, view: View, others: np.ndarray) -> Verdict:
    """`others` are (n, 3) joints of hands nearby, whose skin is not this one's to explain."""
    joints = joints_of(pose, shape.offsets)
    seen = view.surface, view.outside, view.focal
    return _verdict(joints, shape.sphere_radii, shape.size, *seen, others)


@kernel
def _verdict(
    joints: np.ndarray,
    radii: np.ndarray,
    size: float,
    surface: np.ndarray,
    outside: np.ndarray,
    focal: float,
    others: np.ndarray,
) -> Verdict:
    spheres, (centre, ahead) = sphere_centres(joints), placement(joints)
    wrist = _WRIST * size * math.sqrt(ahead[0] ** 2 + ahead[1] ** 2 + ahead[2] ** 2)
    kinds = np.zeros((CROP_SIZE, CROP_SIZE), np.uint8)
    for joint in range(len(others)):
        _mark(kinds, _OTHERS, others[joint], 2 * _EXPLAINED_ON_PALM, surface, focal)
    for s in range(len(spheres)):
        reach = _EXPLAINED_ON_PALM if s < PALM_SPHERES else _EXPLAINED
        _mark(kinds, _MODEL, spheres[s], radii[s] + reach * size, surface, focal)

    explained = 0
    ax, ay, az, farthest = ahead[0], ahead[1], ahead[2], centre[2] + 0.9 * HALF_CUBE * size
    wrist += spheres[0, 0] * ax + spheres[0, 1] * ay + spheres[0, 2] * az
    for row in range(CROP_SIZE):
        for column in range(CROP_SIZE):
            (x, y, z), kind = _point(surface, focal, row, column), kinds[row, column]
            explained += kind == _MODEL
            near = (z > 0) & (z < farthest) & (x * ax + y * ay + z * az > wrist)
            kinds[row, column] = _OPEN if near & (kind == _NONE) else kind

    pixel = centre[2] / focal / size
    skin = _loose_skin(kinds, surface, focal, pixel)
    misplacement = _misplacement(spheres, radii, surface, outside, focal)
    areas = explained * pixel**2, len(skin) * pixel**2
    return Verdict(areas[0], areas[1], skin, misplacement, misplacement.sum(), joints)


@kernel
def _point(surface: np.ndarray, focal: float, row: int, column: int) -> tuple[float, float, float]:
    z = surface[row, column]
    pitch = z * (1 / focal)
    return (column + 0.5 - CROP_SIZE / 2) * pitch, (row + 0.5 - CROP_SIZE / 2) * pitch, z


@kernel
def _window(centre: np.ndarray, reach: float, focal: float) -> tuple[int, int, int, int]:
    """Rows and columns, ends exclusive, of the pixels within `reach` metres of a (3,) centre."""
    scale = focal / max(centre[2], 0.02)
    u, v = centre[0] * scale + CROP_SIZE / 2, centre[1] * scale + CROP_SIZE / 2
    top, bottom = max(int(v - reach * scale), 0), min(int(v + reach * scale) + 1, CROP_SIZE)
    return top, bottom, max(int(u - reach * scale), 0), min(int(u + reach * scale) + 1, CROP_SIZE)


@kernel
def _mark(
    kinds: np.ndarray,
    kind: int,
    centre: np.ndarray,
    reach: float,
    surface: np.ndarray,
    focal: float,
) -> None:
    """Give that `kind` to the pixels whose points lie within `reach` metres of a (3,) centre."""
    top, bottom, left, right = _window(centre, reach, focal)
    cx, cy, cz = centre[0], centre[1], centre[2]
    for row in range(np.uint32(top), np.uint32(max(bottom, 0))):  # unsigned ones need no wrapping
        for column in range(np.uint32(left), np.uint32(max(right, 0))):
            if kinds[row, column] != kind:
                x, y, z = _point(surface, focal, row, column)
                if (x - cx) ** 2 + (y - cy) ** 2 + (z - cz) ** 2 < reach**2:
                    kinds[row, column] = kind


@kernel
def _loose_skin(kinds: np.ndarray, surface: np.ndarray, focal: float, pixel: float) -> np.ndarray:
    """(n, 3) points of the open patches that could be fingers. A `pixel` is so many metres wide.

    Such a patch is small, narrow and joined to the model, and stands free. A table, a body and
    most held things are not.
    """
    queue, skin, count = np.empty((CROP_SIZE**2, 2), np.int64), np.empty((CROP_SIZE**2, 3)), 0
    for first_row, first_column in np.ndindex(CROP_SIZE, CROP_SIZE):
        if kinds[first_row, first_column] != _OPEN:
            continue
        queue[0, 0], queue[0, 1], kinds[first_row, first_column] = first_row, first_column, _VISITED
        done, found, joined, free, outline, leaves = 0, 1, 0, 0, 0, False
        while done < found:
            row, column = queue[done, 0], queue[done, 1]
            done += 1
            for v, u in (
                (row - 1, column),
                (row + 1, column),
                (row, column - 1),
                (row, column + 1),
            ):
                if not (0 <= v < CROP_SIZE and 0 <= u < CROP_SIZE):
                    leaves = True
                    continue
                behind = surface[v, u] - surface[row, column] if surface[v, u] > 0 else np.inf
                if kinds[v, u] >= _OPEN and abs(behind) < _SMOOTH_STEP:
                    if kinds[v, u] == _OPEN:
                        queue[found, 0], queue[found, 1], kinds[v, u] = v, u, _VISITED
                        found += 1
                    continue
                outline += 1
                touches = kinds[v, u] == _MODEL and -_SMOOTH_STEP < behind < _ATTACHED
                joined += touches
                free += touches or behind >= _SMOOTH_STEP
        width = 2.5 * found / max(outline, 1) * pixel  # of a strip whose outline has steps
        fingers = 0.004 < width < _WIDEST_SKIN and found * pixel**2 < _LARGEST_SKIN
        if fingers and joined and not leaves and free > _FREE_OUTLINE * outline and found > 5:
            for each in range(found):
                x, y, z = _point(surface, focal, queue[each, 0], queue[each, 1])
                skin[count, 0], skin[count, 1], skin[count, 2] = x, y, z
                count += 1
    return skin[:count].copy()


@kernel
def _misplacement(
    spheres: np.ndarray, radii: np.ndarray, surface: np.ndarray, outside: np.ndarray, focal: float
) -> np.ndarray:
    """(48,) the share of each sphere's core through which the camera saw, or saw nothing."""
    shares = np.zeros(len(spheres))
    for s in range(len(spheres)):
        top, bottom, left, right = _window(spheres[s], _CORE * radii[s], focal)
        share = 1 / max((bottom - top) * (right - left), 1)
        for row in range(top, bottom):
            for column in range(left, right):
                if surface[row, column] > spheres[s, 2] + _SEEN_THROUGH:
                    shares[s] += share
                elif surface[row, column] == 0 and not outside[row, column]:
                    shares[s] += _HOLE_WEIGHT * share
    return shares
