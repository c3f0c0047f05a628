"""A hand as part of a character that stands in a T-pose and faces the camera.

The stage is right-handed, with x to the camera's right, y up and z towards the camera. At rest
the palms face down, the fingers point sideways, and each thumb lies level, 45 degrees forwards.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from handcloud.model.derived.bones import as_xyzw, mirror
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import (
    ANGLES,
    PARENTS,
    REFERENCE_OFFSETS,
    SIDES,
    THUMB_TWIST,
    pose_skeleton,
)
from handcloud.tracking.hand import Hand

FOREARM_LENGTH = 0.25
"""Metres. Forearms are not tracked; this only places a wrist at rest."""
_TO_STAGE = {
    "optical": np.diag([1.0, -1.0, -1.0]),
    "world": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
}
_RIGHT_HAND_TO_STAGE = np.array([[0.0, -1, 0], [0, 0, 1], [-1, 0, 0]])
_HAND_TO_STAGE = {side: mirror(side)[:, None] * _RIGHT_HAND_TO_STAGE for side in SIDES}
_REST_ANGLES = np.zeros(ANGLES)
_REST_ANGLES[[1, THUMB_TWIST]] = np.radians([45, -90])


class AvatarPose(NamedTuple):
    """Each joint relative to its parent, and the wrist relative to the stage."""

    offsets: np.ndarray
    """(21, 3) metres, along the parent's axes, which at rest are the stage's."""
    xyzw: np.ndarray
    """(21, 4) from each joint's axes to its parent's."""


def rest_pose(shape: HandShape, side: str) -> AvatarPose:
    return AvatarPose(_rest_offsets(shape, side), np.tile([0.0, 0, 0, 1], (len(PARENTS), 1)))


def rest_wrist(side: str) -> np.ndarray:
    """(3,) metres from the elbow, on the stage."""
    return _HAND_TO_STAGE[side][:, 1] * FOREARM_LENGTH


def avatar_pose(hand: Hand) -> AvatarPose:
    to_stage = _TO_STAGE[hand.coordinates]
    offsets = _rest_offsets(hand.shape, hand.side)
    offsets[0] = to_stage @ hand.joints[0]
    turns = to_stage @ hand.bone_rotations @ _rest_bones(hand.side).mT
    turns[1:] = turns[PARENTS[1:]].mT @ turns[1:]
    return AvatarPose(offsets, as_xyzw(turns))


def _rest_offsets(shape: HandShape, side: str) -> np.ndarray:
    """(21, 3) metres, on the stage."""
    joints = pose_skeleton(shape.offsets, _REST_ANGLES)[0]
    offsets = (joints - joints.take(PARENTS, axis=0)) @ _HAND_TO_STAGE[side].T
    offsets[0] = rest_wrist(side)
    return offsets


@cache
def _rest_bones(side: str) -> np.ndarray:
    """(21, 3, 3) rotations on the stage, which no shape changes."""
    return _HAND_TO_STAGE[side] @ pose_skeleton(REFERENCE_OFFSETS, _REST_ANGLES)[1] * mirror(side)
