"""Finds quick strokes of a hand across the picture."""

import math

from handcloud.tracking.hand import Hand

START_SPEED = 0.7
"""Metres a second, with the knuckle's sigma taken off each step. Reaching and moving a cursor stay
under it, and a stroke peaks at 1 to 3."""
END_SPEED = 0.25
"""Metres a second along the stroke."""
REST_SECONDS = 0.4
"""After a stroke, the hand's way back is none if it begins within this time."""
_STEP_SECONDS = 0.025
"""Faster cameras' steps are joined up to this, as noise would rule a shorter one."""
_KNUCKLE = 9
_AXES = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


class Swipe:
    """Follows one hand. Two fast steps the same way start a stroke: one may be a wrong fit."""

    def __init__(self) -> None:
        self.direction: str | None = None
        """Of the stroke that is under way."""
        self._last: tuple[float, float, float] | None = None
        self._fast_way: str | None = None
        self._way_back: str | None = None
        self._rested_at = -math.inf

    def update(self, time: float, hand: Hand, may_start: bool) -> None:
        """Takes the hand as it is at `time`, in seconds."""
        point = hand.joints[_KNUCKLE]
        if hand.world is not None:
            point = point @ hand.world.rotation
        last, (x, y, _) = self._last, point.tolist()
        if last and 0 <= time - last[0] < _STEP_SECONDS:
            return
        self._last = time, x, y
        if not last or time < last[0]:
            return
        seconds, x, y = time - last[0], x - last[1], y - last[2]
        if self.direction:
            across, down = _AXES[self.direction]
            if not x * across + y * down > END_SPEED * seconds:
                self._way_back, self._rested_at = _way(-across, -down), time + REST_SECONDS
                self.direction = self._fast_way = None
            return
        fast = math.hypot(x, y) - hand.sigma[_KNUCKLE] > START_SPEED * seconds
        way = _way(x, y) if fast and may_start else None
        if way and way == self._way_back and time < self._rested_at:
            self._rested_at = max(self._rested_at, time + 2 * seconds)
        elif way == self._fast_way:
            self.direction = way
        self._fast_way = way


def _way(x: float, y: float) -> str:
    if abs(x) > abs(y):
        return "right" if x > 0 else "left"
    return "down" if y > 0 else "up"
