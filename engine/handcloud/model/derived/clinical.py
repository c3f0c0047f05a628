"""Finger angles as a therapist measures them, each with its uncertainty."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handcloud.jit import kernel
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import ANGLE_LIMITS, ANGLE_PIVOTS, FINGERS

CLINICAL_NAMES = (
    "thumb_palmar_abduction",
    "thumb_radial_abduction",
    "thumb_mcp_flexion",
    "thumb_ip_flexion",
    *(
        f"{finger}_{angle}"
        for finger in FINGERS[1:]
        for angle in ("mcp_flexion", "mcp_abduction", "pip_flexion", "dip_flexion")
    ),
)
"""Four for each finger, in step with the first 20 of `ANGLE_NAMES`."""
_COUNT = len(CLINICAL_NAMES)
DIPS = np.array([CLINICAL_NAMES.index(f"{finger}_dip_flexion") for finger in FINGERS[1:]])
_SIGNS = np.array(
    [-1 if name in ("ring_mcp_abduction", "little_mcp_abduction") else 1 for name in CLINICAL_NAMES]
)
_ERROR_SHARES = np.array([0.5, 0.5, 0.6, 0.7] + [0.66, 0.3, 0.5, 0.32] * 4)
"""Neighbouring joints err together, so only a share turns a bone. From simulated video."""
_DIP_SIGMAS = math.radians(9), math.radians(13)
"""Of a DIP angle that its outline gives, and what one that follows the PIP angle has on top of
its joints' doubt. From simulated video."""
WIDEST_SIGMA = np.ptp(ANGLE_LIMITS[:_COUNT], axis=1) / math.sqrt(12)
"""Of an angle about which nothing is known but its limits."""


class ClinicalAngles(NamedTuple):
    """In the order of `CLINICAL_NAMES`, or with two values each in that of `WRIST_NAMES`."""

    degrees: np.ndarray
    """(20,) 0 is straight. Flexion is positive, and so is abduction away from the hand's axis."""
    sigma_degrees: np.ndarray
    """(20,) one standard deviation of the truth around each."""
    seen: np.ndarray
    """(20,) bool: whether the angle is measured, and not inferred. The camera must see both ends
    of the bone that it turns, and for a DIP angle also the finger's outline from the side."""


def clinical_angles(
    angles: np.ndarray,
    shape: HandShape,
    sigma: np.ndarray,
    visibility: np.ndarray,
    outlined: Sequence[bool],
) -> ClinicalAngles:
    """From the model's (21,) radians, and each joint's (21,) sigma in metres and visibility.

    `outlined` says of each of the four fingers whether its outline gave the DIP angle.
    """
    sigma_degrees, seen = np.empty(_COUNT), np.empty(_COUNT, bool)
    _judge(shape.offsets, sigma, visibility, np.array(outlined), sigma_degrees, seen)
    return ClinicalAngles(clinical_degrees(angles), sigma_degrees, seen)


@kernel
def _judge(
    offsets: np.ndarray,
    sigma: np.ndarray,
    visibility: np.ndarray,
    outlined: np.ndarray,
    sigma_degrees: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Fills the last two, which are those of `ClinicalAngles`."""
    for angle in range(_COUNT):
        near, far = ANGLE_PIVOTS[angle], ANGLE_PIVOTS[angle] + 1
        doubt = _ERROR_SHARES[angle] * math.hypot(sigma[near], sigma[far]) / offsets[far, 1]
        seen[angle] = visibility[near] > 0.5 and visibility[far] > 0.5
        finger = angle // 4 - 1
        if finger >= 0 and angle == DIPS[finger]:
            seen[angle] = seen[angle] and outlined[finger]
            doubt = _DIP_SIGMAS[0] if seen[angle] else math.hypot(doubt, _DIP_SIGMAS[1])
        widest = WIDEST_SIGMA[angle]
        sigma_degrees[angle] = math.degrees(widest if doubt > widest else doubt)


def clinical_degrees(angles: np.ndarray) -> np.ndarray:
    """(20,) from the model's (21,) radians."""
    radians = angles[:_COUNT] * _SIGNS
    flexion, spread = angles[:2].tolist()
    radians[1] = math.atan2(math.sin(spread), math.cos(spread) * math.cos(flexion))
    return np.degrees(radians)
