"""What one frame says of a hand's posture.

Lengths are metres for a hand of size 1. A curl is a finger's three flexions together, in degrees:
about 80 at rest and 220 in a fist.
"""

import math
from typing import NamedTuple

from handcloud.model.derived.grip import INDEX_TIP, THUMB_TIP, finger_curls, pinch_gap
from handcloud.tracking.hand import Hand

LOST_THUMB_SIGMA = 0.02
"""A thumb's tip that is less certain is a guess: it counts as hidden, and starts no pinch."""
SEEN_VISIBILITY = 0.5
"""Under this a thumb is hidden, and counts only if the index finger moves the same way."""
CURL_PER_METRE = 1000.0
"""Degrees of a curl that move its fingertip by a metre: one a millimetre."""


class Cues(NamedTuple):
    gap: float
    """From the skin of the thumb's tip to that of the index finger's."""
    gap_doubt: float
    index_lead: float
    """By how much the thumb's tip is nearer that of the index finger than that of the middle."""
    index_reach: float
    """From the wrist to the index finger's tip."""
    sigmas: tuple[float, float]
    visibilities: tuple[float, float]
    """These two are of the tips of thumb and index finger."""
    thumb_seen: bool
    curls: list[float]
    curl: float
    """Their mean."""
    curl_doubt: float

    @classmethod
    def of(cls, hand: Hand) -> "Cues":
        size, sigma, curls = hand.shape.size, hand.sigma.tolist(), finger_curls(hand.angles)
        sigmas = sigma[THUMB_TIP] / size, sigma[INDEX_TIP] / size
        wrist, thumb, index, middle = hand.joints[:13:4].tolist()
        thumb_visibility, index_visibility = hand.visibility[THUMB_TIP : INDEX_TIP + 1 : 4].tolist()
        return cls(
            pinch_gap(hand.joints, hand.shape),
            math.hypot(*sigmas),
            (math.dist(thumb, middle) - math.dist(thumb, index)) / size,
            math.dist(wrist, index) / size,
            sigmas,
            (thumb_visibility, index_visibility),
            thumb_visibility >= SEEN_VISIBILITY and sigmas[0] <= LOST_THUMB_SIGMA,
            curls,
            sum(curls) / 4,
            CURL_PER_METRE * sum(sigma[INDEX_TIP::4]) / 4 / size,
        )

    @property
    def closure(self) -> float:
        """Degrees: the mean curl, less what it would take to close the gap.

        A view that hides the fingers' bends still shows the gap shrink, and the other way round.
        """
        return self.curl - CURL_PER_METRE * self.gap
