"""The evidence for the size of a track's hand.

The pose network takes its cube for a hint of the size, the more so the vaguer the hand. Following
its readings would triple a sensor's small bias. So the hint is taken out of each reading, and
what is left is weighed against people's sizes.
"""

import math
from typing import NamedTuple

from handcloud.model.shape import REFERENCE_SHAPE, HandShape
from handcloud.perception.crop import HALF_CUBE
from handcloud.perception.observation import Observation
from handcloud.tracking.settings import Settings


def without_hint(size: float, observation: Observation, settings: Settings) -> float:
    """The size that would be read in a cube that suits it, if this one was read in that cube."""
    cube = observation.cube.half / HALF_CUBE
    return cube * (size / cube) ** _gain(observation.relative_sigma, settings)


def _gain(sigma: float, settings: Settings) -> float:
    return 1 + sigma / settings.size_hint_sigma


class SizeEvidence(NamedTuple):
    shape: HandShape
    calibrated: bool
    """Whether the shape is a user's profile, which never changes."""
    age: float = 0.0
    """Seconds for which the hand has been followed."""
    weighted_sum: float = 0.0
    """Of the logarithms of the sizes that frames have suggested."""
    weight: float = 0.0
    """The sum of their precisions."""
    clarity: float = 0.0
    """The sum of the squares of those."""

    @classmethod
    def starting_from(cls, profile: HandShape | None) -> "SizeEvidence":
        return cls(profile or REFERENCE_SHAPE, profile is not None)

    def after(self, seconds: float) -> "SizeEvidence":
        return self._replace(age=self.age + seconds)

    def assuming(self, size: float, settings: Settings) -> "SizeEvidence":
        """A fresh start from another size."""
        if self.calibrated:
            return self
        least, greatest = settings.sizes
        return SizeEvidence(REFERENCE_SHAPE.scaled(min(max(size, least), greatest)), False)

    def variance(self, settings: Settings) -> float:
        """Of the logarithm of the size."""
        return 0.0 if self.calibrated else self._likely(settings)[1]

    def doubted(self) -> "SizeEvidence":
        """After a rival has won: the evidence counts as one frame."""
        share = self.clarity / self.weight**2 if self.weight else 0.0
        return self._replace(
            age=0.0,
            weighted_sum=share * self.weighted_sum,
            weight=share * self.weight,
            clarity=share * self.clarity,
        )

    def with_frame(self, size: float, sigma: float, settings: Settings) -> "SizeEvidence":
        """Add a frame's size `without_hint`. Its joints have a relative `sigma` in metres."""
        kept = settings.early_size_memory if self.age < settings.size_settles_seconds else 1.0
        weight = (settings.size_error * _gain(sigma, settings) ** settings.size_error_power) ** -2
        least, greatest = settings.sizes
        logarithm = math.log(min(max(size, 0.9 * least), 1.1 * greatest))
        return self._replace(
            weighted_sum=kept * self.weighted_sum + weight * logarithm,
            weight=kept * self.weight + weight,
            clarity=kept * self.clarity + weight**2,
        )

    def settled(self, settings: Settings) -> "SizeEvidence":
        """The shape follows the evidence at first; later it holds unless it proves wrong."""
        if self.calibrated or not self.weight:
            return self
        least, greatest = settings.sizes
        likely = min(max(math.exp(self._likely(settings)[0]), least), greatest)
        slack = settings.size_dead_band * (self.age > settings.size_settles_seconds)
        size = min(max(self.shape.size, likely * (1 - slack)), likely * (1 + slack))
        if size == self.shape.size:
            return self
        return self._replace(shape=REFERENCE_SHAPE.scaled(size))

    def _likely(self, settings: Settings) -> tuple[float, float]:
        """The mean and variance of the logarithm of the size, for an adult's or any other hand."""
        if not self.weight:
            return 0.0, settings.size_spread**2
        measured, alike = self.weighted_sum / self.weight, settings.shared_size_error
        variance = alike * self.weight / self.clarity + (1 - alike) / self.weight
        total = share = 0.0
        for chance, spread in settings.people:
            both = spread**2 + variance
            likelihood = chance * math.exp(-(measured**2) / both / 2) / math.sqrt(both)
            total, share = total + likelihood, share + likelihood * spread**2 / both
        return measured * share / total, variance * share / total
