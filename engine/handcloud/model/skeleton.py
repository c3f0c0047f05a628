"""The 21 joints and 21 angles of a right hand. A left hand is its mirror image.

The hand frame has its origin at the wrist, y towards the middle knuckle, z out of the back of
the hand and x towards the little finger.
"""

from typing import TypeVar

import numpy as np

from handcloud.geometry import X, Y, Z, turn
from handcloud.jit import brief_kernel, kernel

Angle = TypeVar("Angle", float, np.ndarray)

SIDES = ("left", "right")
FINGERS = ("thumb", "index", "middle", "ring", "little")
JOINT_NAMES = (
    "wrist",
    *(f"thumb_{joint}" for joint in ("cmc", "mcp", "ip", "tip")),
    *(f"{finger}_{joint}" for finger in FINGERS[1:] for joint in ("mcp", "pip", "dip", "tip")),
)
JOINTS = 21
PARENTS = np.array([0] + [0 if joint % 4 == 1 else joint - 1 for joint in range(1, JOINTS)])
BASES = np.arange(1, JOINTS, 4)
KNUCKLES = BASES[1:]
TIPS = BASES + 3

ANGLE_NAMES = (
    *(f"thumb_{angle}" for angle in ("cmc_flexion", "cmc_spread", "mcp_flexion", "ip_flexion")),
    *(
        f"{finger}_{angle}"
        for finger in FINGERS[1:]
        for angle in ("mcp_flexion", "mcp_spread", "pip_flexion", "dip_flexion")
    ),
    "thumb_cmc_twist",
)
"""Zero is straight. Flexion is towards the palm, and spread towards the thumb's side."""
ANGLES = 21
THUMB_TWIST = 20
THUMB_TWIST_SLOPES = (-0.65, 0.25)
DIP_PER_PIP = 0.6
"""A finger's last joint tends to bend by this share of the one before it: they share a tendon."""
COUPLING_SIGMA = 0.3
"""Radians by which that joint, and the thumb's twist, stray from their usual values."""
ANGLE_PIVOTS = np.array([base + step for base in BASES for step in (0, 0, 1, 2)] + [1])
"""(21,) the joint about which each angle turns."""
ANGLE_LIMITS = np.radians(
    [(-15, 70), (-25, 65), (-20, 70), (-30, 85)]
    + [
        limits
        for spread in ((-18, 30), (-20, 20), (-25, 18), (-40, 22))
        for limits in ((-35, 95), spread, (-5, 115), (-10, 90))
    ]
    + [(-125, -35)]
)
"""(21, 2) lowest and highest value of each angle, radians."""

REFERENCE_LENGTH = 0.186
"""Metres from the wrist to the end of the middle finger, for a hand of size 1."""
_BASES_MM = ((-23, 26, -12), (-25, 92, -4), (0, 94, 0), (19, 88, 0), (37, 78, -4))
_BONES_MM = ((38, 33, 27), (37, 23, 21), (41, 26, 22), (38, 25, 22), (29, 18, 20))
REFERENCE_OFFSETS = 0.001 * np.array(
    [(0, 0, 0)]
    + [
        offset
        for base, bones in zip(_BASES_MM, _BONES_MM, strict=True)
        for offset in (base, *((0, length, 0) for length in bones))
    ]
)
"""(21, 3) each joint in the frame of its parent's bone, metres, for a hand of size 1."""


def other_side(side: str) -> str:
    return SIDES[side == "left"]


@brief_kernel
def placement(joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (3,) centre of (21, 3) joints, and the (3,) way from the wrist to the knuckles."""
    centre, direction = np.zeros(3), np.empty(3)
    for k in range(3):
        knuckles = (joints[5, k] + joints[9, k] + joints[13, k] + joints[17, k]) / 4
        direction[k] = knuckles - joints[0, k]
        for joint in range(JOINTS):
            centre[k] += joints[joint, k] / JOINTS
    return centre, direction


def size_of(joints: np.ndarray) -> float:
    """How long the bones of (21, 3) joints in metres are, as a multiple of the reference hand's."""
    bones = np.linalg.norm(joints - joints[PARENTS], axis=1).sum()
    return float(np.clip(bones / np.linalg.norm(REFERENCE_OFFSETS, axis=1).sum(), 0.5, 1.5))


@brief_kernel
def pose_skeleton(
    offsets: np.ndarray, angles: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Forward kinematics, all in the hand frame.

    Takes (21, 3) offsets in metres and (21,) angles in radians. Returns (21, 3) joints,
    the (21, 3, 3) frame of the bone that starts at each, and the (21, 3) axis of each angle.
    """
    joints = np.zeros((JOINTS, 3))
    frames = np.zeros((JOINTS, 3, 3))
    axes = np.zeros((ANGLES, 3))
    for k in range(3):
        frames[0, k, k] = 1.0
    for joint in range(1, JOINTS):
        parent, frame = PARENTS[joint], frames[joint]
        for row in range(3):
            joints[joint, row] = joints[parent, row]
            for k in range(3):
                frame[row, k] = frames[parent, row, k]
                joints[joint, row] += frame[row, k] * offsets[joint, k]
        step = (joint - 1) % 4
        if step == 0:
            _bend(frame, X, -1.0, angles, axes, joint - 1)
            _bend(frame, Z, 1.0, angles, axes, joint)
            if joint == 1:
                _bend(frame, Y, 1.0, angles, axes, THUMB_TWIST)
        elif step < 3:
            _bend(frame, X, -1.0, angles, axes, joint)
    return joints, frames, axes


@kernel
def _bend(
    frame: np.ndarray, axis: int, sign: float, angles: np.ndarray, axes: np.ndarray, index: int
) -> None:
    for row in range(3):
        axes[index, row] = sign * frame[row, axis]
    turn(frame, axis, sign * angles[index])


@kernel
def joint_slope(joints: np.ndarray, axes: np.ndarray, angle: int, joint: int, k: int) -> float:
    """Metres a radian: how coordinate `k` of a joint beyond an angle's pivot moves with it.

    `joints` and the angles' `axes` are each (21, 3), in one frame.
    """
    i, j, pivot = (k + 1) % 3, (k + 2) % 3, ANGLE_PIVOTS[angle]
    along = axes[angle, i] * (joints[joint, j] - joints[pivot, j])
    return along - axes[angle, j] * (joints[joint, i] - joints[pivot, i])


@kernel
def usual_thumb_twist(flexion: Angle, spread: Angle) -> Angle:
    """The thumb turns its pad towards the fingers as it swings across the palm. All radians."""
    return -1.187 + THUMB_TWIST_SLOPES[0] * flexion + THUMB_TWIST_SLOPES[1] * spread
