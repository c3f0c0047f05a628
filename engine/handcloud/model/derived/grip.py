"""How closed a hand is, and its pinch and grab strength."""

import math
from collections.abc import Sequence

import numpy as np

from handcloud.model.shape import HandShape

THUMB_TIP, INDEX_TIP = 4, 8
TUCKED_DEGREES = (145, 175)
"""`tuck` in the tightest pinch, and in the loosest fist."""
_PINCH_GAPS = (0.006, 0.06)
"""Metres from skin to skin at strengths 1 and 0, for a hand of size 1."""
_GRAB_DEGREES = (30, 210)
"""The fingers' mean curl at strengths 0 and 1."""


def finger_curls(angles: np.ndarray) -> list[float]:
    """Degrees of each finger's three flexions together, index first, from (21,) radians."""
    each = angles.tolist()
    return [math.degrees(each[at] + each[at + 2] + each[at + 3]) for at in (4, 8, 12, 16)]


def tuck(curls: Sequence[float]) -> float:
    """Degrees by which the index finger and the others are both curled, as only in a fist."""
    return min(curls[0], sum(curls[1:]) / 3)


def pinch_gap(joints: np.ndarray, shape: HandShape) -> float:
    """Metres between the skin of the thumb's and index finger's tips, for a hand of size 1."""
    apart = math.dist(joints[THUMB_TIP].tolist(), joints[INDEX_TIP].tolist())
    return float(apart - shape.radii[THUMB_TIP] - shape.radii[INDEX_TIP]) / shape.size


def pinch_strength(joints: np.ndarray, angles: np.ndarray, shape: HandShape) -> float:
    """From 0 to 1 as the tips of thumb and index finger meet, for (21, 3) joints in metres.

    In a fist the thumb lies on a finger that is tucked away, which its (21,) radians tell.
    """
    free = 1 - _ramp(tuck(finger_curls(angles)), *TUCKED_DEGREES)
    return free * (1 - _ramp(pinch_gap(joints, shape), *_PINCH_GAPS))


def grab_strength(angles: np.ndarray) -> float:
    """From 0 for a flat hand to 1 for a fist, for the model's (21,) angles in radians."""
    return _ramp(sum(finger_curls(angles)) / 4, *_GRAB_DEGREES)


def _ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, and 1 from `high` on."""
    return min(max((value - low) / (high - low), 0.0), 1.0)
