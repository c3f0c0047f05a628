"""The evidence for a track being a left or a right hand."""

import math

from handcloud.pose.estimator import Estimate

# Log-odds.
_MOST = 20.0
_SURE = 6.0
_HYSTERESIS = 1.5

_MEMORY_SECONDS = 0.5
_DETECTOR_WEIGHT = 0.2
_CONTRARY_WEIGHT = 0.25


class SideEvidence:
    def __init__(self, detector_logit: float) -> None:
        self.side = "right" if detector_logit > 0 else "left"
        self._rightness = 0.0
        self.count_detector(detector_logit)

    @property
    def score(self) -> float:
        """From 0 to 1: confidence in `side`."""
        return 1 / (1 + math.exp(-self._sureness / 2))

    @property
    def is_sure(self) -> bool:
        return self._sureness >= _SURE

    def fade(self, interval: float) -> None:
        """Video keeps nearly all the evidence; after a gap it may be another hand."""
        self._rightness *= math.exp(-(min(interval / _MEMORY_SECONDS, 10) ** 3))

    def inherit(self, other: "SideEvidence") -> None:
        self._add(other._rightness)

    def count_detector(self, logit: float) -> None:
        self._add(_DETECTOR_WEIGHT * logit)

    def choose(self, left: Estimate, right: Estimate, reported: bool, crowded: bool) -> bool:
        """Weigh the same cube cut for each side. Returns whether the side has changed."""
        evidence = (right.same_side - left.same_side) / 2
        # A hand cannot change its side, so a misleading view must last long to overturn a sure
        # one. Beside another hand, though, the track may have jumped.
        if evidence * self._rightness < 0 and self.is_sure and not crowded:
            evidence *= _CONTRARY_WEIGHT
        self._add(evidence * max(left.presence, right.presence))
        changed = self._sureness < -_HYSTERESIS * reported
        if changed:
            self.side = "left" if self.side == "right" else "right"
        return changed

    @property
    def _sureness(self) -> float:
        return self._rightness if self.side == "right" else -self._rightness

    def _add(self, evidence: float) -> None:
        self._rightness = min(max(self._rightness + evidence, -_MOST), _MOST)
