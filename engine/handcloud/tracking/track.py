"""One hand over time: where it is going, and whether it is still there."""

import math

import numpy as np

from handcloud.camera import Camera
from handcloud.detection.detector import Proposal
from handcloud.geometry import unit
from handcloud.hand import Hand
from handcloud.model.hand_pose import HandPose
from handcloud.model.refiner import pose_near, refine
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import JOINTS, placement
from handcloud.pose.crop import Cube
from handcloud.pose.estimator import Estimate
from handcloud.tracking.method import Method
from handcloud.tracking.side import SideEvidence
from handcloud.tracking.size import SizeEvidence
from handcloud.tracking.smoothing import NOMINAL_INTERVAL, Smoother

_USUAL_DOUBT = 0.009
_DOUBT_SCALE = 0.004
"""Metres of doubt beyond the usual that cost one unit of belief."""
_DETECTOR_MEMORY_SECONDS = 0.5
_POSE_MEMORY_SECONDS = 0.15
_MODEL_SIGMA = 0.004
"""Metres by which real hands differ from the simulated ones, which the network cannot know."""


class Track:
    estimate: Estimate
    """The latest; a track has one from its first `look`."""

    def __init__(self, proposal: Proposal, profile: HandShape | None) -> None:
        self.id: int | None = None
        """Given once the track is trusted."""
        self.sides, self.sizes = SideEvidence(proposal.right), SizeEvidence(profile)
        self.centre, self.direction = proposal.centre, proposal.direction
        """(3,) each, optical frame: where the next cube goes, and how it is turned."""
        self.detector_score = proposal.score
        self.anchor = proposal.centre
        """(3,) its centre when it was last more likely a hand than not."""
        self.unseen = 0.0
        """Seconds since the depth last supported it."""
        self._last_centre, self._velocity = proposal.centre, np.zeros(3)
        self._fitted: HandPose | None = None
        self._smoother: Smoother | None = None

    @property
    def side(self) -> str:
        return self.sides.side

    @property
    def shape(self) -> HandShape:
        return self.sizes.shape

    @property
    def doubt(self) -> float:
        """The mean spread of the joints in metres, for a hand of size 1."""
        return self._spread / self.shape.size

    @property
    def belief(self) -> float:
        """Log-odds that this is a hand, from the detector, the pose network and its spread."""
        vagueness = max(self.doubt - _USUAL_DOUBT, 0) / _DOUBT_SCALE
        return _logit(self.detector_score + 0.05) + _logit(self.estimate.presence) / 2 - vagueness

    def advance(self, interval: float) -> None:
        """Let `interval` seconds pass."""
        self.unseen += interval
        self.sizes.age += interval
        self.sides.fade(interval)
        self.centre = self._last_centre + 0.8 * self._velocity * min(self.unseen, 0.1)

    def cube(self, side: str) -> Cube:
        return Cube.around(self.centre, self.direction, side, self.shape.size)

    def confirm(self, proposal: Proposal | None, interval: float) -> None:
        """Count what the detector, after `interval` seconds, says or fails to say of this hand."""
        share = 1 - math.exp(-interval / _DETECTOR_MEMORY_SECONDS)
        self.detector_score += share * ((proposal.score if proposal else 0) - self.detector_score)
        if proposal:
            self.sides.count_detector(proposal.right)

    def choose_side(self, left: Estimate, right: Estimate, crowded: bool) -> None:
        if self.sides.choose(left, right, self.id is not None, crowded):
            self._fitted = self._smoother = None

    def look(self, estimate: Estimate) -> bool:
        """Move the cube onto an estimate. Returns whether the old cube was badly placed."""
        self.estimate, self._spread = estimate, float(estimate.spread.sum()) / JOINTS
        self.centre, self.direction = placement(estimate.joints)
        right, down, _ = unit(self.direction) @ estimate.cube.axes
        off_centre = math.dist(self.centre, estimate.cube.axes[:, 2] * estimate.cube.distance)
        return off_centre > 0.025 * self.shape.size or abs(right) > 0.45 or down > 0.25

    def succeed(self, old: "Track") -> None:
        """Carry on an earlier track of the same hand."""
        self.id, self.sizes = old.id, old.sizes
        self.sides.inherit(old.sides)

    def fit(self, rng: np.random.Generator, refined: bool, method: Method) -> None:
        """Fit the model to the latest estimate, and learn from it about the size."""
        if not refined:
            self._fitted = pose_near(self.estimate, self.shape)
            return
        memory = math.exp(-max(self.unseen - NOMINAL_INTERVAL, 0) / _POSE_MEMORY_SECONDS)
        previous, starts = self._fitted if method.feedback else None, method.sampled_starts
        self._fitted, size = refine(self.estimate, self.shape, previous, memory, starts, rng)
        if method.feedback:
            self.centre, self.direction = placement(self._fitted.joints(self.shape))
        self.sizes.count(size, self._spread)

    def report(self, camera: Camera) -> Hand:
        """Close a frame in which the hand was seen and fitted."""
        assert self._fitted is not None and self.id is not None
        estimate = self.estimate
        if self._smoother is None:
            self._smoother, self._velocity = Smoother(self._fitted), np.zeros(3)
        else:
            self._smoother.update(self._fitted, estimate.spread, self.shape, self.unseen)
            velocity = (self.centre - self._last_centre) / self.unseen
            self._velocity = (self._velocity + velocity) / 2
        self._last_centre, self.unseen = self.centre, 0.0
        if self.belief > 0:
            self.anchor = self.centre
        pose = self._smoother.pose
        joints = pose.joints(self.shape)
        pixels = camera.project(joints)
        return Hand(
            self.id,
            self.side,
            1 / (1 + math.exp(-self.belief)),
            self.sides.score,
            joints,
            estimate.mixture.weights[:, 0].copy(),
            np.hypot(estimate.mixture.spread_around(joints), _MODEL_SIGMA),
            self._velocity.copy(),
            HandPose(pose.rotation.copy(), pose.wrist.copy(), pose.angles.copy()),
            self.shape,
            np.concatenate([pixels.min(axis=0), pixels.max(axis=0)]),
            estimate,
            camera,
        )


def _logit(chance: float) -> float:
    chance = min(max(chance, 0.002), 0.998)
    return math.log(chance / (1 - chance))
