"""Hands as both views draw them, with sample clouds that keep still while the hand does."""

from dataclasses import dataclass, replace

import numpy as np

from handcloud import Hand
from handcloud.outputs.overlay import hand_colour

CLOUD_SAMPLES = 64
_HIDDEN_BELOW, _SEEN_ABOVE = 0.4, 0.6
"""Between these visibilities a joint is drawn as it was before, so that it does not blink."""
_LEAST_DRIFT = 0.004
"""Metres."""
_DRIFT_IN_SIGMAS = 0.75


@dataclass(frozen=True, eq=False)
class Figure:
    hand: Hand
    """In the optical frame, without its detail."""
    hidden: np.ndarray
    """(21,) bool."""
    samples: np.ndarray
    """(64, 21, 3) metres, optical frame."""

    @property
    def colour(self) -> tuple[int, int, int]:
        return hand_colour(self.hand.id)

    @property
    def joints(self) -> np.ndarray:
        """(21, 3) metres, optical frame."""
        return self.hand.joints

    def cloud(self, count: int = CLOUD_SAMPLES) -> np.ndarray:
        """(n, 3) metres, optical frame: `count` samples of each hidden joint."""
        return self.samples[:count, self.hidden].reshape(-1, 3)


class Figures:
    """A hand's samples always come from the same random numbers, but sensor noise would still
    shake them. So a joint carries its samples along until a fresh draw lies clearly elsewhere.
    """

    def __init__(self) -> None:
        self._last: dict[int, Figure] = {}

    def update(self, hands: list[Hand]) -> list[Figure]:
        """A figure for each of the next frame's hands."""
        self._last = {hand.id: _figure(hand, self._last.get(hand.id)) for hand in hands}
        return list(self._last.values())


def _figure(hand: Hand, last: Figure | None) -> Figure:
    samples, hidden = hand.sample(CLOUD_SAMPLES, seed=hand.id), hand.visibility < 0.5
    if last:
        hidden = hand.visibility < np.where(last.hidden, _SEEN_ABOVE, _HIDDEN_BELOW)
        carried = last.samples + (hand.joints - last.joints)
        drift = np.linalg.norm(samples - carried, axis=2).mean(axis=0)
        keep = drift < np.maximum(_LEAST_DRIFT, _DRIFT_IN_SIGMAS * hand.sigma)
        samples[:, keep] = carried[:, keep]
    return Figure(replace(hand, detail=None), hidden, samples)
