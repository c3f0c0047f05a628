"""The evidence for a track being a left or a right hand.

Frames of one view err alike, so their evidence does not add up. Each side keeps the clearest view
that has spoken for it, and the difference decides: a misleading view cannot wear down a clear one.
"""

import math
from typing import NamedTuple

from handcloud.model.skeleton import other_side
from handcloud.perception.observation import Observation
from handcloud.tracking.settings import Settings


def right_log_odds(left: Observation, right: Observation, settings: Settings) -> float:
    """Of one cube that was cut for each side. Differences cancel an unfamiliar sensor's bias.

    The network names the side, and is surer of a pose on the true one. Either cue errs on real
    frames, so a view is only as clear as its weaker cue.
    """
    named = settings.side_gain * (right.same_side - left.same_side) / 2
    sharper = settings.side_sigma_gain * math.log(left.mean_sigma / right.mean_sigma)
    most = max(
        min(abs(named), abs(sharper)) * (named * sharper > 0), settings.unclear_side_log_odds
    )
    return float(min(max((named + sharper) / 2, -most), most) * max(left.presence, right.presence))


class SideEvidence(NamedTuple):
    side: str
    for_left: float = 0.0
    """Log-odds of the clearest view of a left hand."""
    for_right: float = 0.0
    recent: float = 0.0
    """Log-odds of a right hand in the present view."""
    unchecked: float = math.inf
    """Seconds since both sides were last compared."""

    @property
    def log_odds(self) -> float:
        """Of `side` against the other."""
        return self._signed(self.for_right - self.for_left)

    @property
    def clearest(self) -> float:
        """Log-odds of the clearest view that spoke for `side`."""
        return self.for_right if self.side == "right" else self.for_left

    @property
    def score(self) -> float:
        """From 0 to 1: confidence in `side`."""
        return 1 / (1 + math.exp(-self.log_odds))

    def is_sure(self, settings: Settings) -> bool:
        return self.log_odds >= settings.sure_side_log_odds

    def is_due(self, crowded: bool, settings: Settings) -> bool:
        """Whether to compare the sides again. Beside another hand, the track may have jumped."""
        if self.is_sure(settings) and not crowded and self._signed(self.recent) > 0:
            return self.unchecked >= settings.sure_side_check_seconds
        return self.unchecked >= settings.side_check_seconds

    def after(self, seconds: float, settings: Settings) -> "SideEvidence":
        """Video keeps the evidence; after a gap it may be another hand."""
        kept = math.exp(-(min(seconds / settings.side_memory_seconds, 10) ** 4))
        weighed = kept * self.for_left, kept * self.for_right, kept * self.recent
        return SideEvidence(self.side, *weighed, self.unchecked + seconds)

    def joined(self, other: "SideEvidence") -> "SideEvidence":
        """With the views of an earlier track of the same hand."""
        return self._replace(
            for_left=max(self.for_left, other.for_left),
            for_right=max(self.for_right, other.for_right),
        )

    def with_hint(self, side: str, log_odds: float) -> "SideEvidence":
        """As if a view had spoken this clearly for that side."""
        hint = SideEvidence(side, *((log_odds, 0.0) if side == "left" else (0.0, log_odds)))
        both = self.joined(hint)
        return both if both.log_odds >= 0 else both._replace(side=side)

    def overturned(self, settings: Settings) -> "SideEvidence":
        """The other side, by a narrow margin: its reading has won a contest."""
        clearest = self.clearest
        margin = (1 if self.side == "left" else -1) * settings.side_hysteresis
        return SideEvidence(other_side(self.side), clearest - margin, clearest + margin, 0.0, 0.0)

    def with_view(self, for_right: float, settings: Settings) -> "SideEvidence":
        """Count a view in which a right hand has these log-odds."""
        share = 1 - math.exp(-self.unchecked / settings.side_view_seconds)
        recent = self.recent + share * (for_right - self.recent)
        # Only clear views, which seldom mislead, wear down what spoke against them.
        clarity = max(abs(recent) - settings.sure_side_log_odds, 0)
        kept = math.exp(-share * clarity * settings.side_wear)
        counted = SideEvidence(
            self.side,
            max(self.for_left, -recent) * (kept if recent > 0 else 1),
            max(self.for_right, recent) * (kept if recent < 0 else 1),
            recent,
            0.0,
        )
        if counted.log_odds < -settings.side_hysteresis * math.isfinite(self.unchecked):
            return counted._replace(side=other_side(self.side))
        return counted

    def _signed(self, for_right: float) -> float:
        return for_right if self.side == "right" else -for_right
