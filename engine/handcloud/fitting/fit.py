"""Fits the sphere model to the observations of one hand, and verifies the result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

import numpy as np

from handcloud.fitting.energy import Weights
from handcloud.fitting.finger_search import Search, searched
from handcloud.fitting.solver import Problem, minimise
from handcloud.fitting.verification import Verdict, verdict_on
from handcloud.fitting.views import View, placement_of, views_of
from handcloud.fitting.visibility import shown_shares
from handcloud.geometry import transform_points
from handcloud.jit import kernel
from handcloud.model.hand_pose import HandPose, Pose, angles_near, palm_near
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import ANGLES
from handcloud.perception.crop import CROP_SIZE
from handcloud.perception.observation import Observation

NO_JOINTS = np.empty((0, 3))
_TRIAL_STEPS = 2
_FINAL_STEPS = 2
_SAME_ANGLE = 0.3
"""Radians within which two starts end in one minimum."""


class Fit(NamedTuple):
    pose: HandPose
    """In the frame that the observations share."""
    size: float | None = None
    """The hand's size as this frame alone suggests it; None if the depth was not fitted."""
    verdict: Verdict | None = None
    """Of the first view."""
    verdict_on_guess: Verdict | None = None
    """The same before any finger left the network's guess: how good that reading was."""
    shown: np.ndarray | None = None
    """(21,) each joint's `shown_shares`, in the view that shows most of it."""


@dataclass(frozen=True, eq=False)
class Context:
    """What is known of a hand beside its observations."""

    angles: np.ndarray | None = None
    """(21,) radians, as earlier fits had them."""
    angle_weights: np.ndarray = field(default_factory=lambda: np.zeros(ANGLES))
    """(21,) per square radian: how firmly each is held there."""
    others: np.ndarray = field(default_factory=lambda: NO_JOINTS)
    """(n, 3) metres, in the shared frame: the joints of hands nearby."""


def fit_to_guess(observation: Observation, shape: HandShape) -> Fit:
    """The pose whose bones point as the network's do, whatever the depth."""
    (axes, origin), guess = placement_of(observation), observation.joints @ observation.cube.axes
    rotation, wrist = palm_near(guess, shape.offsets[9, 1])
    return Fit(HandPose(axes @ rotation, axes @ wrist + origin, angles_near(guess, rotation)))


def fit(
    observations: Sequence[Observation],
    shape: HandShape,
    context: Context | None = None,
    weights: Weights | None = None,
    search: Search | None = None,
) -> Fit:
    """The best pose for a hand of this shape. It depends on nothing else, and changes nothing.

    It starts from the first observation's guess and from the context's angles. Where the depth
    contradicts the result, a `search` lets samples move single fingers elsewhere.
    """
    context = context or Context()
    views, (axes, origin) = views_of(observations), placement_of(observations[0])
    held = np.zeros(ANGLES) if context.angles is None else context.angles
    problem = Problem(
        views, shape.offsets, shape.sphere_radii, held, context.angle_weights, weights or Weights()
    )
    pose, size_step = _best_fit(problem, context.angles is not None)
    others = (context.others - origin).dot(axes) if len(context.others) else NO_JOINTS
    verdict = on_guess = verdict_on(pose, shape, views[0], others)
    if search:
        pose, verdict = searched(pose, verdict, problem, shape, others, search)
    rotation, wrist, angles = pose
    placed = HandPose(axes.dot(rotation), axes.dot(wrist) + origin, angles)
    shown = reduce(np.maximum, [_shown(view, verdict.joints, shape.size) for view in views])
    return Fit(placed, shape.size * math.exp(size_step), verdict, on_guess, shown)


def _shown(view: View, joints: np.ndarray, size: float) -> np.ndarray:
    """For (21, 3) joints in the first view."""
    middle, seen = (CROP_SIZE - 1) / 2, transform_points(joints, view.rotation, view.shift)
    return shown_shares(view.surface, (view.focal, view.focal, middle, middle), seen, size)


@kernel
def _best_fit(problem: Problem, has_previous: bool) -> tuple[Pose, float]:
    """Try the guess and any previous angles briefly, and finish the better."""
    guess = problem.views[0].guess
    palm, place = palm_near(guess, problem.offsets[9, 1])
    best = palm.copy(), place.copy(), angles_near(guess, palm)
    energy = minimise(best, problem, _TRIAL_STEPS)[0]
    if has_previous:
        apart = 0.0
        for angle in range(ANGLES):
            apart = max(apart, abs(best[2][angle] - problem.previous[angle]))
        if apart < _SAME_ANGLE:
            return best, minimise(best, problem, _FINAL_STEPS - 1)[1]
        trial = palm, place, problem.previous.copy()
        if minimise(trial, problem, _TRIAL_STEPS)[0] < energy:
            best = trial
    return best, minimise(best, problem, _FINAL_STEPS)[1]
