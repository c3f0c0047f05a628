"""What the views of one hand agree on. A wrong view, or a wrong finger in one, counts little."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from handcloud.fitting.views import placement_of
from handcloud.model.skeleton import JOINTS
from handcloud.perception.mixture import Mixture
from handcloud.perception.observation import Observation
from handcloud.tracking.confidence import chance_of
from handcloud.tracking.rig.settings import RigSettings
from handcloud.tracking.rig.views import Sighting, moved

FITTED_VIEWS = 4
"""The best views, whose depth is fitted; all vote on the joints. The solver is compiled for each
number of views, which takes seconds, so fewer are made up to this number with blank ones."""
_ROUNDS = 3
_NO_MIXTURE = Mixture(np.empty((JOINTS, 0)), np.empty((JOINTS, 0, 3)), np.empty((JOINTS, 0)))


class Consensus(NamedTuple):
    sightings: list[Sighting]
    """Those that agree, with the best first."""
    joints: np.ndarray
    """(21, 3) metres, in the rig's frame."""
    precisions: np.ndarray
    """(sightings, 21) per square metre: how much each one's joints count."""
    offsets: np.ndarray
    """(sightings, 3) metres by which each one misplaces the whole hand."""

    @classmethod
    def of(
        cls, sightings: Sequence[Sighting], velocity: np.ndarray, settings: RigSettings
    ) -> "Consensus":
        """For a hand that moves at (3,) metres a second."""
        agreeing = _agreeing(sightings, settings)
        points = np.array([each.joints for each in agreeing])
        variances = np.array([each.observation.sigma for each in agreeing]) ** 2
        variances += settings.sigma_floor**2
        sights = np.array([placement_of(each.observation)[0][:, 2] for each in agreeing])
        precisions = 1 / variances
        for _ in range(_ROUNDS):
            squared = ((points - _mean(points, precisions)) ** 2).mean(axis=2)
            precisions = 1 / (variances + squared / settings.outlier_sigmas**2)
        # A view whose joints disagree says less about the hand's place, too.
        trust = (precisions * variances).mean(axis=1)
        spread = _offset_spread(sights, velocity, settings) / trust[:, None, None] ** 2
        offsets = _offsets(points, precisions, spread, settings)
        return cls(agreeing, _mean(points - offsets[:, None], precisions), precisions, offsets)

    def observation(self, settings: RigSettings) -> Observation:
        """All as one reading in the rig's frame, for the life cycle and filter. It has no mask."""
        observations = [each.observation for each in self.sightings]
        own = np.array([each.sigma for each in observations]) ** -2
        total = own.sum(axis=0)
        sigma = np.sqrt((total / own.max(axis=0)) ** settings.shared_error / total)
        seen = np.max([each.mixture.weights[:, 0] for each in observations], axis=0)
        mixture = Mixture(
            np.column_stack([seen, 1 - seen]),
            np.stack([self.joints] * 2, axis=1),
            np.column_stack([sigma, sigma]),
        )
        return replace(
            observations[0],
            presence=max(each.presence for each in observations),
            mask=np.zeros_like(observations[0].mask),
            mixture=mixture,
            joints=self.joints,
            sigma=sigma,
            mean_sigma=float(sigma.mean()),
            camera_pose=None,
        )

    def to_fit(self) -> list[Observation]:
        """`FITTED_VIEWS` observations. Each has its own depth and mixture, and the agreed guess."""
        best = self.sightings[:FITTED_VIEWS]
        sigma = np.sqrt(len(best) / self.precisions.sum(axis=0))
        observations = []
        for (_, observation, *_), offset in zip(best, self.offsets, strict=False):
            assert observation.camera_pose
            pose = moved(observation.camera_pose, -offset)
            joints = (self.joints - pose.camera_position) @ pose.rotation
            observations.append(replace(observation, joints=joints, sigma=sigma, camera_pose=pose))
        first = observations[0]
        nothing = np.ones_like(first.crop)
        blank = replace(first, crop=nothing, mixture=_NO_MIXTURE, sigma=np.full(JOINTS, np.inf))
        return observations + [blank] * (FITTED_VIEWS - len(best))


def _agreeing(sightings: Sequence[Sighting], settings: RigSettings) -> list[Sighting]:
    """The reading with the most support from all, and the likely ones that are near it."""
    points = np.array([each.joints for each in sightings])
    gaps = np.linalg.norm(points[:, None] - points, axis=3).mean(axis=2)
    weights = [chance_of(each.log_odds) / each.observation.mean_sigma for each in sightings]
    leader = int(np.argmax(np.exp(-((gaps / settings.agreement) ** 2)) @ weights))
    agreeing = (
        each
        for number, each in enumerate(sightings)
        if gaps[leader, number] < settings.agreement
        if each.log_odds > settings.least_log_odds or number == leader
    )
    return sorted(agreeing, key=lambda each: -each.log_odds)


def _offset_spread(sights: np.ndarray, velocity: np.ndarray, settings: RigSettings) -> np.ndarray:
    """(views, 3, 3) square metres: how depth, pose and clock may shift all that a view sees."""
    along, travel = settings.depth_error * sights, settings.clock_error * velocity
    shared = settings.pose_error**2 * np.eye(3) + np.outer(travel, travel)
    return along[:, :, None] * along[:, None] + shared


def _offsets(
    points: np.ndarray, precisions: np.ndarray, spread: np.ndarray, settings: RigSettings
) -> np.ndarray:
    """(views, 3) metres by which each view misplaces the whole hand.

    Each is the part of its mean gap to the agreed joints that its `spread` explains. So a camera
    whose depth is off is set right by those that see that direction from the side.
    """
    views, of_view = len(points), precisions / precisions.sum(axis=1, keepdims=True)
    noise = settings.shared_joint_error / precisions.mean(axis=1)
    gains = spread @ np.linalg.inv(spread + noise[:, None, None] * np.eye(3))
    gaps = np.einsum("vik,vj,vjk->vi", gains, of_view, points - _mean(points, precisions))
    # Taking out one view's offset moves the agreed joints, and so the others' gaps.
    coupling = of_view @ (precisions / precisions.sum(axis=0)).T
    system = np.eye(3 * views) - np.einsum("vik,vw->viwk", gains, coupling).reshape(3 * views, -1)
    return np.linalg.solve(system, gaps.ravel()).reshape(views, 3)


def _mean(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.einsum("vj,vjk->jk", weights / weights.sum(axis=0), points)
