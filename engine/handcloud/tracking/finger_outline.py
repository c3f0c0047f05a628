"""Measures the last joint of a finger that is seen from its side.

The pose network's crop has five pixels along a fingertip, so the fit takes the DIP angle mostly
from the PIP angle. The frame has more. Its pixels on the finger are projected into the plane in
which the finger bends, and three bones are laid along their middle.
"""

import math

import numpy as np

from handcloud.core.frame import Frame, metres_at
from handcloud.fitting.gauss_newton import newton_step
from handcloud.jit import brief_kernel, kernel
from handcloud.model.hand_pose import HandPose
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import ANGLE_LIMITS, KNUCKLES, pose_skeleton

_SIDE_ON = 0.75
"""Cosine of the widest angle, about 40°, between the line of sight and a finger's hinges."""
_CURLED = math.radians(60)
"""At the PIP joint. Beyond it, the outline of the tip merges with the finger and the palm."""
_PITCH = 0.002
"""Metres between the pixels that are read, at least."""
_COARSEST = 0.003
"""Metres a pixel, beyond which a fingertip is under five pixels wide."""
_SLAB = (-0.006, 0.02)
"""Metres from the finger's plane towards the camera. The next finger's skin is 11 mm behind."""
_REACH = 1.7
"""Radii from a bone within which a pixel is the finger's."""
_FILLED = (0.48, 1.3)
"""Shares of a bone's outline that pixels fill. Less is a hole, and more another thing."""
_FIRST_SHARE = 0.55
"""Of the first bone, from the PIP joint. The rest lies in the web."""
_HOLD = 8e-4
"""Square metres a square radian: a weak hold on the fit's angles, for a bone with few pixels."""
_STEPS = 4


def with_outlined_fingers(
    frame: Frame, pose: HandPose, shape: HandShape, visibility: np.ndarray
) -> tuple[HandPose, tuple[bool, ...]]:
    """The pose with what the outlines show, and which of the four fingers had a clear one."""
    camera, angles = frame.camera, pose.angles.copy()
    lens = camera.fx, camera.fy, camera.cx, camera.cy, camera.depth_unit
    measured = _measure(
        frame.depth, lens, pose.rotation, pose.wrist, angles, shape.offsets, shape.radii, visibility
    )
    return HandPose(pose.rotation, pose.wrist, angles), tuple(measured.tolist())


@brief_kernel
def _measure(
    depth: np.ndarray,
    lens: tuple[float, float, float, float, float],
    rotation: np.ndarray,
    wrist: np.ndarray,
    angles: np.ndarray,
    offsets: np.ndarray,
    radii: np.ndarray,
    visibility: np.ndarray,
) -> np.ndarray:
    """Changes `angles` in place."""
    measured = np.zeros(len(KNUCKLES), np.bool_)
    joints, frames, _ = pose_skeleton(offsets, angles)
    for finger in range(len(KNUCKLES)):
        pip = KNUCKLES[finger] + 1
        if (
            min(visibility[pip], visibility[pip + 1], visibility[pip + 2]) < 0.5
            or angles[pip] > _CURLED
        ):
            continue
        origin, axes = wrist.copy(), np.zeros((3, 3))
        for i, k in np.ndindex(3, 3):
            origin[i] += rotation[i, k] * joints[pip, k]
            for column in range(3):
                axes[i, column] += rotation[i, k] * frames[pip, k, column]
        facing = axes[0, 0] * origin[0] + axes[1, 0] * origin[1] + axes[2, 0] * origin[2]
        facing /= math.sqrt(origin[0] ** 2 + origin[1] ** 2 + origin[2] ** 2)
        if abs(facing) < _SIDE_ON or not 0 < origin[2] < _COARSEST * lens[0]:
            continue
        lengths, girths = np.empty(3), np.empty(3)
        for k in range(3):
            axes[k, 0] *= -np.sign(facing)
            lengths[k] = offsets[pip + k, 1] * (1.0 if k else _FIRST_SHARE)
            girths[k] = (radii[pip + k - 1] + radii[pip + k]) / 2
        points, area = _in_plane(depth, lens, origin, axes, lengths[1] + lengths[2] + girths[2])
        directions = np.array([-angles[pip], 0.0, angles[pip + 1]])
        counts, measured[finger] = _centre_line(points, lengths, girths, directions), True
        for k in range(3):
            filled = counts[k] * area / (2 * girths[k] * lengths[k])
            measured[finger] &= _FILLED[0] < filled < _FILLED[1]
        if measured[finger]:
            _bend_in_place(angles, pip, directions[2] - directions[1], offsets[pip : pip + 3, 1])
    return measured


@kernel
def _bend_in_place(angles: np.ndarray, pip: int, dip: float, lengths: np.ndarray) -> None:
    """Set the DIP angle, and turn the MCP and PIP joints so that the finger moves least."""
    mcp = pip - 2
    change = min(max(dip, ANGLE_LIMITS[pip + 1, 0]), ANGLE_LIMITS[pip + 1, 1]) - angles[pip + 1]
    directions = np.array([0.0, angles[pip], angles[pip] + angles[pip + 1]])
    products = np.zeros((3, 3))
    for last, first, second in np.ndindex(3, 3, 3):
        for i in range(first, last + 1):
            for k in range(second, last + 1):
                cosine = math.cos(directions[i] - directions[k])
                products[first, second] += lengths[i] * lengths[k] * cosine
    turns = newton_step(
        products, np.array([change * products[0, 2], change * products[1, 2], 0]), 2
    )
    for angle, turn in ((mcp, turns[0]), (pip, turns[1]), (pip + 1, change)):
        low, high = ANGLE_LIMITS[angle]
        angles[angle] = min(max(angles[angle] + turn, low), high)


@kernel
def _in_plane(
    depth: np.ndarray,
    lens: tuple[float, float, float, float, float],
    origin: np.ndarray,
    axes: np.ndarray,
    reach: float,
) -> tuple[np.ndarray, float]:
    """(n, 2) metres along the middle bone and towards the palm, and the square metres of each.

    They are where the rays of the pixels within `_SLAB` meet the finger's plane.
    """
    fx, fy, cx, cy, unit = lens
    stride = max(round(_PITCH * fx / origin[2]), 1)
    middle = [origin[k] + 0.3 * reach * axes[k, 1] for k in range(3)]
    half = int(0.8 * reach * fx / origin[2])
    u, v = int(middle[0] / origin[2] * fx + cx), int(middle[1] / origin[2] * fy + cy)
    start = [
        origin[0] * axes[0, k] + origin[1] * axes[1, k] + origin[2] * axes[2, k] for k in range(3)
    ]
    points, count = np.empty(((2 * half // stride + 1) ** 2, 2)), 0
    for row in range(max(v - half, 0), min(v + half, depth.shape[0]), stride):
        for column in range(max(u - half, 0), min(u + half, depth.shape[1]), stride):
            x, y, z = (column - cx) / fx, (row - cy) / fy, metres_at(depth, row, column, unit)
            across = x * axes[0, 0] + y * axes[1, 0] + axes[2, 0]
            if z > 0 and across < 0 and _SLAB[0] < z * across - start[0] < _SLAB[1]:
                z = start[0] / across
                points[count, 0] = z * (x * axes[0, 1] + y * axes[1, 1] + axes[2, 1]) - start[1]
                points[count, 1] = start[2] - z * (x * axes[0, 2] + y * axes[1, 2] + axes[2, 2])
                count += 1
    return points[:count], stride**2 * origin[2] ** 3 / (fx * fy * -start[0])


@kernel
def _centre_line(
    points: np.ndarray, lengths: np.ndarray, girths: np.ndarray, directions: np.ndarray
) -> np.ndarray:
    """Turn the (3,) `directions` of the bones, in place, onto the middle of (n, 2) points.

    The PIP joint starts at the origin and may move across the finger. Returns each bone's pixels.
    """
    held, shift, counts = directions.copy(), 0.0, np.zeros(3)
    slope, cos, sin = np.zeros(4), np.empty(3), np.empty(3)
    for _ in range(_STEPS):
        hessian, gradient, counts = np.zeros((4, 4)), np.zeros(4), np.zeros(3)
        hessian[3, 3] = 1.0
        for k in range(3):
            cos[k], sin[k] = math.cos(directions[k]), math.sin(directions[k])
            hessian[k, k], gradient[k] = _HOLD, _HOLD * (directions[k] - held[k])
        xs = (-lengths[0] * cos[0], 0.0, lengths[1] * cos[1])
        ys = (shift - lengths[0] * sin[0], shift, shift + lengths[1] * sin[1])
        for point in range(len(points)):
            bone, least, along, aside = -1, np.inf, 0.0, 0.0
            for k in range(3):
                x, y = points[point, 0] - xs[k], points[point, 1] - ys[k]
                t, d = x * cos[k] + y * sin[k], y * cos[k] - x * sin[k]
                squared = d * d + (t - min(max(t, 0.0), lengths[k])) ** 2
                if squared < least:
                    bone, least, along, aside = k, squared, t, d
            if least > (_REACH * girths[bone]) ** 2 or (bone == 0 and along < 0):
                continue
            counts[bone] += 1
            slope[0] = along - lengths[0] if bone == 0 else 0.0
            slope[1] = along if bone == 1 else 0.0
            slope[2], slope[3] = 0.0, cos[bone]
            if bone == 2:
                slope[1], slope[2] = lengths[1] * (cos[1] * cos[2] + sin[1] * sin[2]), along
            for i in range(4):
                gradient[i] -= slope[i] * aside
                for k in range(4):
                    hessian[i, k] += slope[i] * slope[k]
        step = newton_step(hessian, gradient, 4)
        for k in range(3):
            directions[k] += step[k]
        shift += step[3]
    return counts
