"""The parallel gripper that a thumb and index finger imply."""

import math
from typing import NamedTuple

import numpy as np

from handcloud.geometry import Y, Z, square_up
from handcloud.model.derived.bones import as_xyzw
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import JOINT_NAMES

_THUMB, _INDEX, _THUMB_BASE, _INDEX_BASE = map(
    JOINT_NAMES.index, ("thumb_tip", "index_tip", "thumb_mcp", "index_pip")
)
_CLEAR_GAP = 0.05
"""Metres between the tips, for a hand of size 1, from which they alone give the jaws' axis. Tips
that touch give none, so the joints behind them take over by degrees."""


class Gripper(NamedTuple):
    """In the hand's coordinates."""

    position: np.ndarray
    """(3,) metres: midway between the tips of thumb and index finger."""
    xyzw: np.ndarray
    """(4,) from the gripper: y runs from the thumb to the index finger, along which the jaws move,
    and z is the approach, away from the wrist."""
    opening: float
    """Metres from the skin of one tip to the other's; 0 when they touch."""


def gripper_of(joints: np.ndarray, shape: HandShape) -> Gripper:
    """For (21, 3) joints in metres."""
    wrist, thumb, index = joints[0], joints[_THUMB], joints[_INDEX]
    position, frames = (thumb + index) * 0.5, np.empty((1, 3, 3))
    jaws = index - thumb
    gap = math.hypot(*jaws.tolist())
    if (closeness := 1 - gap / (_CLEAR_GAP * shape.size)) > 0:
        jaws += closeness * (joints[_INDEX_BASE] - joints[_THUMB_BASE])
    frames[0, :, Y], frames[0, :, Z] = jaws, position - wrist
    square_up(frames[0], Y)
    opening = max(gap - shape.radii.item(_THUMB) - shape.radii.item(_INDEX), 0.0)
    return Gripper(position, as_xyzw(frames)[0], opening)
