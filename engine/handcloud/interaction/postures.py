"""Decides whether a hand pinches, grabs or points. It does one of them at most.

A posture ends only when the hand is clear of it by a margin that grows with its doubt, so a hand
that is hard to see keeps what it had. Units are those of `Cues`.
"""

import math
from enum import Enum, auto

from handcloud.interaction.cues import LOST_THUMB_SIGMA, Cues
from handcloud.interaction.swipe import START_SPEED
from handcloud.interaction.touch import pinch_chance
from handcloud.model.derived.grip import TUCKED_DEGREES, tuck
from handcloud.tracking.hand import Hand

PINCH_CHANCE = 0.65
"""Over this a pinch starts. Lowering it finds more from bad sides, and more near misses,
loose fists and grasps."""
SURE_PINCH_CHANCE = 0.9
"""What a pinch needs, with a seen thumb, to replace a grasp. So it does in a hand that was found
closed, which may be a grasp that was lost for a moment."""
INDEX_LEAD = 0.007
"""The least `index_lead` of a pinch in a loose fist: a seen fingertip's sigma."""
PARTED_GAP = 0.012
"""A pinch ends when the gap exceeds this by its doubt, which grows when a fit goes wrong."""
LEAST_SCORE = 0.5
"""What is more likely no hand starts no pinch or grasp."""
MOVED_CURL = 20.0
"""A change of one curl that is no noise. For the mean of four it is half that."""
FIST_CURLS = (155.0, 120.0)
"""The mean curl over which a fist starts, and under which it ends."""
GRASP_CURLS = (70.0, 65.0)
"""The same around a thing. That is no more than at rest, so the hand must also have just closed."""
GRASP_CLOSURES = (45.0, 55.0)
"""A hand that closes from under the first to over the second grasps."""
GRASP_SECONDS = 1.5
"""A hand that takes longer over that is relaxing."""
GRASP_GAPS = (0.025, 0.035)
"""A seen thumb must be within the first of the index finger, and lets go beyond the second."""
CLOSING_SPEED = 240.0
"""Degrees a second. Fingers that close faster hold nothing yet, and may be about to pinch."""
FORGETTING_SPEED = 15.0
"""Degrees a second. Fingers that close more slowly are relaxing."""
LEAST_SHARE = 0.75
"""Of the mean curl that starts a grab, every finger must have this share: one is out in a point."""
POINTING_CURLS = (55.0, 85.0)
"""The index finger's curl under which a point starts, and over which it ends."""
FOLDED_CURLS = (130.0, 100.0)
"""The least of the other fingers' curls over which a point starts, and under which it ends."""


class Posture(Enum):
    NONE = auto()
    PINCH = auto()
    FIST = auto()
    GRASP = auto()
    POINT = auto()


_KINDS = {
    Posture.PINCH: "pinch",
    Posture.FIST: "grab",
    Posture.GRASP: "grab",
    Posture.POINT: "point",
}


class Postures:
    """Follows one hand. A change takes two frames that agree, as one may be a wrong fit."""

    def __init__(self) -> None:
        self._posture = self._proposed = Posture.NONE
        self._time = self._curl = math.nan
        self._open_at = -math.inf
        """When the hand was last open, if it has been since its last posture."""
        self._openest = self._openest_index = math.inf
        """The least mean curl, and the index finger's, of late."""
        self._pinching_curl = math.nan
        """The index finger's when the tips last touched."""
        self._found_closed = True
        """Whether the tips have never been surely apart."""

    @property
    def kind(self) -> str | None:
        """The kind of event that is under way."""
        return _KINDS.get(self._posture)

    def update(self, time: float, hand: Hand) -> None:
        """Takes the hand as it is at `time`, in seconds."""
        cues, seconds = Cues.of(hand), time - self._time if time > self._time else 0.0
        self._openest = min(cues.curl, self._openest + FORGETTING_SPEED * seconds)
        self._openest_index = min(cues.curls[0], self._openest_index + FORGETTING_SPEED * seconds)
        if cues.closure < GRASP_CLOSURES[0]:
            self._open_at = time
        self._found_closed = self._found_closed and not _are_apart(cues)
        # The limp fingers of a hand that is flung or dropped fall together.
        deliberate = hand.score >= LEAST_SCORE and math.hypot(*hand.velocity.tolist()) < START_SPEED
        chance = pinch_chance(cues) if deliberate else 0.0
        settled = cues.curl - self._curl <= CLOSING_SPEED * seconds
        closed = deliberate and settled and time - self._open_at < GRASP_SECONDS
        proposed, last = self._next(cues, chance, closed), self._proposed
        self._time, self._curl, self._proposed = time, cues.curl, proposed
        if self._posture not in (proposed, last):
            self._posture = proposed if proposed is last else self._between(proposed, last)
        if chance > PINCH_CHANCE:
            self._pinching_curl = cues.curls[0]
        if self._posture is not Posture.NONE:
            self._open_at = -math.inf  # so that a hand on its way open grasps nothing

    def _between(self, first: Posture, second: Posture) -> Posture:
        """The posture after two frames that each propose another."""
        if _KINDS.get(first) == _KINDS.get(second):
            return Posture.GRASP
        return self._posture if self.kind in map(_KINDS.get, (first, second)) else Posture.NONE

    def _next(self, cues: Cues, chance: float, closed: bool) -> Posture:
        kept = self._posture if self._lasts(cues) else Posture.NONE
        if kept is Posture.PINCH or self._is_pinch(cues, chance, kept):
            return Posture.PINCH
        if kept is Posture.FIST or _is_fist(cues):
            return Posture.FIST
        if kept is Posture.GRASP or (closed and self._is_grasp(cues)):
            return Posture.GRASP
        folded = min(cues.curls[1:]) > FOLDED_CURLS[0]
        return Posture.POINT if folded and cues.curls[0] < POINTING_CURLS[0] else kept

    def _is_pinch(self, cues: Cues, chance: float, kept: Posture) -> bool:
        if chance <= PINCH_CHANCE or cues.sigmas[0] > LOST_THUMB_SIGMA:
            return False
        if kept is Posture.FIST and cues.curls[0] > LEAST_SHARE * cues.curl:
            return False  # the tips pass each other as a fist opens
        if tuck(cues.curls) > FIST_CURLS[1] and cues.index_lead < INDEX_LEAD:
            return False  # the thumb lies across the fingertips of a loose fist
        if kept is Posture.GRASP or self._found_closed:
            return cues.thumb_seen and chance > SURE_PINCH_CHANCE
        return cues.thumb_seen or cues.curls[0] > self._openest_index + MOVED_CURL

    def _is_grasp(self, cues: Cues) -> bool:
        if cues.thumb_seen:
            witnessed = cues.gap - cues.gap_doubt <= GRASP_GAPS[0]
        else:
            witnessed = cues.curl > self._openest + MOVED_CURL / 2
        bent = cues.curl > GRASP_CURLS[0] and min(cues.curls) > LEAST_SHARE * GRASP_CURLS[0]
        return witnessed and bent and cues.closure > GRASP_CLOSURES[1]

    def _lasts(self, cues: Cues) -> bool:
        if self._posture is Posture.NONE:
            return False
        doubt = cues.curl_doubt
        if self._posture is Posture.PINCH:
            witnessed = cues.thumb_seen or cues.curls[0] < self._pinching_curl - MOVED_CURL
            opened = witnessed and _are_apart(cues)
            return not opened and tuck(cues.curls) - doubt < TUCKED_DEGREES[1]
        if self._posture is Posture.POINT:
            folded = min(cues.curls[1:]) + doubt > FOLDED_CURLS[1]
            return folded and cues.curls[0] - doubt < POINTING_CURLS[1]
        thumb_left = cues.thumb_seen and cues.gap - cues.gap_doubt > GRASP_GAPS[1]
        if self._posture is Posture.GRASP and thumb_left:
            # With the thumb out, only a loose fist is still a grab.
            return cues.curl > FIST_CURLS[1] and cues.curls[0] > POINTING_CURLS[1]
        least = (FIST_CURLS if self._posture is Posture.FIST else GRASP_CURLS)[1]
        return cues.curl + doubt > least and min(cues.curls) + doubt > least / 2


def _are_apart(cues: Cues) -> bool:
    return cues.gap - cues.gap_doubt > PARTED_GAP


def _is_fist(cues: Cues) -> bool:
    least = FIST_CURLS[0] + cues.curl_doubt
    return cues.curl > least and min(cues.curls) > LEAST_SHARE * least
