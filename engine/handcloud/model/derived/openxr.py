"""The 26 joints of OpenXR's XR_EXT_hand_tracking."""

import math
from typing import NamedTuple

import numpy as np

from handcloud.geometry import X, Z, turn
from handcloud.jit import kernel
from handcloud.model.derived.bones import as_xyzw
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import FINGERS, KNUCKLES

OPENXR_NAMES = (
    "palm",
    "wrist",
    *(f"thumb_{joint}" for joint in ("metacarpal", "proximal", "distal", "tip")),
    *(
        f"{finger}_{joint}"
        for finger in FINGERS[1:]
        for joint in ("metacarpal", "proximal", "intermediate", "distal", "tip")
    ),
)
_SAME_JOINT = np.array([0, 0, 1, 2, 3, 4, *(KNUCKLES[:, None] + (0, 0, 1, 2, 3)).ravel()])
_PALM, _MIDDLE_METACARPAL = 0, 11
_METACARPAL_START = (0.45, 0.27, 0.27)
"""Shares of the knuckle's place in the hand frame. The model has no such joints of its own."""


class OpenXrJoints(NamedTuple):
    """In the order of `OPENXR_NAMES`."""

    positions: np.ndarray
    """(26, 3) metres, in the hand's coordinates."""
    xyzw: np.ndarray
    """(26, 4) from each joint to those coordinates: -Z towards the tip, +Y out of the back."""
    radii: np.ndarray
    """(26,) metres from each joint to the skin."""


def openxr_joints(
    joints: np.ndarray, bones: np.ndarray, shape: HandShape, side: str
) -> OpenXrJoints:
    """From (21, 3) joints in metres and their (21, 3, 3) bone rotations."""
    positions, frames = joints.take(_SAME_JOINT, axis=0), bones.take(_SAME_JOINT, axis=0)
    radii = shape.radii[_SAME_JOINT]
    _complete(positions, frames, radii, shape.offsets, 1.0 if side == "right" else -1.0)
    return OpenXrJoints(positions, as_xyzw(frames), radii)


@kernel
def _complete(
    positions: np.ndarray, frames: np.ndarray, radii: np.ndarray, offsets: np.ndarray, sign: float
) -> None:
    """Fills in the metacarpals and the palm, and gives all frames OpenXR's axes.

    The three arrays come with the values of `_SAME_JOINT`. `sign` is -1 for a left hand.
    """
    wrist, (start_x, start_y, start_z) = frames[1], _METACARPAL_START
    for finger in range(4):
        at, knuckle = 6 + 5 * finger, offsets[5 + 4 * finger]
        x, y, z = sign * knuckle[0], knuckle[1], knuckle[2]
        for row in range(3):
            start = wrist[row, 0] * x * start_x + wrist[row, 1] * y * start_y
            positions[at, row] = positions[1, row] + start + wrist[row, 2] * z * start_z
            for k in range(3):
                frames[at, row, k] = wrist[row, k]
        x, y, z = x * (1 - start_x), y * (1 - start_y), z * (1 - start_z)
        turn(frames[at], Z, math.atan2(-x, y))
        turn(frames[at], X, math.atan2(z, math.sqrt(x * x + y * y)))
        radii[at] += (1 - start_y) * (radii[1] - radii[at])
    at = _MIDDLE_METACARPAL
    radii[_PALM] = (radii[at] + radii[at + 1]) / 2
    for row in range(3):
        positions[_PALM, row] = (positions[at, row] + positions[at + 1, row]) / 2
        for k in range(3):
            frames[_PALM, row, k] = frames[at, row, k]
        for joint in range(len(frames)):
            axes = frames[joint, row]
            axes[1], axes[2] = axes[2], -axes[1]
