"""The wrist's angles, between the forearm and the middle metacarpal."""

import math

import numpy as np

from handcloud.model.derived.clinical import ClinicalAngles

WRIST_NAMES = ("wrist_flexion", "wrist_radial_deviation")
"""Extension and ulnar deviation are negative."""
_SIGMA_DEGREES = (7.0, 8.0)
"""With the forearm in view. From simulated video."""
_UNSEEN_SIGMA_DEGREES = (40.0, 15.0)
"""Of a wrist that may be anywhere in its range."""

Bend = tuple[float, float]
"""Radians, in the order of `WRIST_NAMES`."""


def bend_of(forearm: np.ndarray) -> Bend:
    """From the (3,) direction from elbow to wrist, in the hand frame."""
    x, y, z = forearm.tolist()
    return math.atan2(z, math.hypot(x, y)), math.atan2(x, y)


def forearm_of(bend: Bend) -> np.ndarray:
    """(3,) unit vector from elbow to wrist, in the hand frame."""
    flexion, deviation = bend
    in_palm = math.cos(flexion)
    return np.array(
        [in_palm * math.sin(deviation), in_palm * math.cos(deviation), math.sin(flexion)]
    )


def wrist_angles(bend: Bend | None) -> ClinicalAngles:
    """Each part is (2,). Without a forearm they are 0, and not seen."""
    sigma, seen = _SIGMA_DEGREES if bend else _UNSEEN_SIGMA_DEGREES, [bool(bend)] * 2
    return ClinicalAngles(np.degrees(bend or (0.0, 0.0)), np.array(sigma), np.array(seen))
