"""Runs the pose network on cubes of a frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from handcloud.core.frame import Frame
from handcloud.core.network import Network
from handcloud.jit import brief_kernel
from handcloud.parallel import side_by_side
from handcloud.perception.crop import (
    CROP_CHANNELS,
    CROP_SIZE,
    Cube,
    holds_a_surface,
    points_from_crop,
)
from handcloud.perception.mixture import Mixture
from handcloud.perception.observation import Observation
from handcloud.perception.prior import KeypointPrior
from handcloud.timing import StageTimer

_GAUSSIANS = "visibility", "centre", "sigma", "part_weights", "part_centres", "part_sigmas"
"""The network's outputs that make a mixture."""


class Cut(NamedTuple):
    """A cube to observe."""

    frame: Frame
    cube: Cube
    untangle: bool
    """Whether the prior weighs the votes."""


@dataclass(frozen=True)
class Observer:
    network: Network
    prior: KeypointPrior | None
    timer: StageTimer
    batched: bool = False
    """Whether the network takes all crops at once, as a GPU's does. Else the cores share them."""

    def __call__(self, cuts: Sequence[Cut]) -> list[Observation]:
        """An observation of each."""
        batches = [cuts] if self.batched and cuts else [[cut] for cut in cuts]
        return [each for batch in side_by_side(self._observed, batches) for each in batch]

    def _observed(self, cuts: Sequence[Cut]) -> list[Observation]:
        with self.timer("crop"):
            crops = np.empty((len(cuts), CROP_CHANNELS, CROP_SIZE, CROP_SIZE), np.float32)
            for row, cut in enumerate(cuts):
                cut.cube.cut(cut.frame, crops[row])
        with self.timer("estimate"):
            out = self.network(crops)
            out["mask"] = _chances(out["mask"])
        maps, votes = out["keypoint_maps"], out["votes"]
        for row, cut in enumerate(cuts):
            if cut.untangle and self.prior:
                with self.timer("untangle"):
                    maps[row] = self.prior.weigh(out["mask"][row], maps[row], votes[row])
                    out["centre"][row] = mean_vote(maps[row], votes[row])
        with self.timer("estimate"):
            return [_observation(cut.cube, crops[row], out, row) for row, cut in enumerate(cuts)]


def mean_vote(keypoint_maps: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """(21, 3) the mean of (21, 3, cells) votes, weighted by (21, cells) maps that sum to 1."""
    return (votes @ keypoint_maps[:, :, None])[:, :, 0]


def _observation(cube: Cube, crop: np.ndarray, out: dict[str, np.ndarray], row: int) -> Observation:
    gaussians = [out[name][row] for name in _GAUSSIANS]
    mixture = Mixture(*_mixture(cube.axes, cube.distance, cube.half, *gaussians))
    joints = mixture.centres[:, 0].copy()
    sigma = mixture.sigma_around(joints)
    return Observation(
        cube,
        crop,
        0.5 + 0.5 * math.tanh(out["presence"].item(row) / 2) if holds_a_surface(crop) else 0.0,
        out["right"].item(row),
        out["mask"][row],
        out["keypoint_maps"][row].reshape(len(joints), 8, 8),
        out["votes"][row],
        mixture,
        joints,
        sigma,
        sum(sigma.tolist()) / len(sigma),
    )


@brief_kernel
def _mixture(
    axes: np.ndarray,
    distance: float,
    half: float,
    visibility: np.ndarray,
    centre: np.ndarray,
    sigma: np.ndarray,
    part_weights: np.ndarray,
    part_centres: np.ndarray,
    part_sigmas: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The fields of a `Mixture`, from those of a cube and the network's outputs for it."""
    joints, parts = len(visibility), part_weights.shape[1] + 1
    weights, sigmas = np.empty((joints, parts)), np.empty((joints, parts))
    centres = np.empty((joints * parts, 3))
    for joint in range(joints):
        weights[joint, 0] = seen = 0.5 + 0.5 * math.tanh(visibility[joint] / 2)
        for part in range(parts):
            if part:
                weights[joint, part] = (1 - seen) * math.exp(part_weights[joint, part - 1])
            sigmas[joint, part] = half * (part_sigmas[joint, part - 1] if part else sigma[joint])
            for k in range(3):
                place = part_centres[joint, k, part - 1] if part else centre[joint, k]
                centres[joint * parts + part, k] = place
    placed = points_from_crop(centres, axes, distance, half)
    return weights, placed.reshape((joints, parts, 3)), sigmas


@brief_kernel
def _chances(logits: np.ndarray) -> np.ndarray:
    chances = np.empty_like(logits)
    for each in range(logits.size):
        logit = logits.flat[each]
        # Most of a mask is certain, and needs no exponential.
        chances.flat[each] = logit > 0 if abs(logit) > 7 else 1 / (1 + math.exp(-logit))
    return chances
