"""Observes each hand in several cubes. The network errs differently in each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from handcloud.geometry import is_reflection
from handcloud.perception.crop import HALF_CUBE, Cube
from handcloud.perception.observation import Observation
from handcloud.perception.observer import Cut, Observer


class Variation(NamedTuple):
    """How a cube differs from the plain one."""

    scale: float
    turn: float
    """Radians about the line of sight."""

    def of(self, cube: Cube) -> Cube:
        right, down, away = cube.axes.T
        direction = math.sin(self.turn) * right - math.cos(self.turn) * down
        side = "left" if is_reflection(cube.axes) else "right"
        return Cube.around(
            cube.distance * away, direction, side, self.scale * cube.half / HALF_CUBE
        )


@dataclass(frozen=True)
class AveragingObserver(Observer):
    variations: Sequence[Variation] = ()

    @classmethod
    def like(cls, plain: Observer, variations: Sequence[Variation]) -> "AveragingObserver":
        return cls(plain.network, plain.prior, plain.timer, plain.batched, variations)

    def __call__(self, cuts: Sequence[Cut]) -> list[Observation]:
        """Each in its first variation, with the joints moved to the mean over all."""
        varied = [cut._replace(cube=each.of(cut.cube)) for each in self.variations for cut in cuts]
        observations = super().__call__(varied)
        return [_mean_of(observations[first :: len(cuts)]) for first in range(len(cuts))]


def _mean_of(observations: Sequence[Observation]) -> Observation:
    """The first, with each joint moved to where they put it on average, the surer ones more."""
    first = observations[0]
    weights = np.array([(each.presence + 1e-6) / each.sigma**2 for each in observations])
    joints = np.einsum("oj,ojk->jk", weights / weights.sum(0), [o.joints for o in observations])
    return replace(first, joints=joints, mixture=first.mixture.moved(joints - first.joints))
