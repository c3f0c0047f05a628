"""Where a fit leaves out a finger's worth of skin, lets samples leave the network's best guess.

Each finger draws tips from its mixture. A tip that lands on the skin is fitted, with the guess no
longer holding that finger, and stays if the verdict gains more than leaving the guess costs.

Smaller patches are left alone. In simulation they are mostly the sensor's webbing or a held thing,
and a finger that moves to one is more often wrong than right.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from handcloud.fitting.solver import Problem, minimise
from handcloud.fitting.verification import Verdict, verdict_on
from handcloud.fitting.views import View
from handcloud.model.hand_pose import Pose
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import BASES, TIPS
from handcloud.perception.crop import CROP_SIZE, MASK_SIZE
from handcloud.perception.mixture import Mixture

_STEPS = 5
_HALF_OPEN = (0.4, 0.0, 0.4, 0.25)
"""Radians from which a finger starts, since a fist opens too slowly."""
_FREE_SIGMA = 0.1
"""Metres: so wide that the guess no longer holds a joint."""
_TIP_SIGMA = 0.006
"""Metres around its new tip, about a fingertip's radius."""
_POINT_STRIDE = 3
"""Unexplained skin is sampled more densely than the rest, so that it draws the finger."""


class Search(NamedTuple):
    """A cost of 1 is about one unit of log-odds."""

    samples: int = 48
    """Tips that each finger draws. More reaches rarer modes."""
    seed: int = 0
    widening: float = 2.0
    """Of the mixture's sigmas, since the network has just proved too sure. More tries wilder
    tips."""
    landing: float = 0.02
    """Metres from the skin within which a tip is moved onto it. More tries more fingers."""
    least_mask: float = 0.25
    """The skin's mean chance in the network's mask, which is near 0 on a held thing. More mends
    fewer fingers."""
    skin_per_cost: float = 0.0004
    """Square metres of unexplained skin; a finger is 0.0012. More trusts the network longer."""
    cost_per_sphere: float = 0.6
    """For each sphere in empty space. More keeps fingers out of holes in the depth."""
    cost_of_leaving: float = 0.5
    """For each unit of log(1 + sigmas²) by which a tip leaves the guess. More moves only fingers
    that the network is unsure of."""
    least_gain: float = 1.6
    """By which a finger's new place must be better. More is cheaper and steadier, and mends
    fewer."""
    rounds: int = 2
    """The most fingers that move in one fit."""


def searched(
    pose: Pose,
    verdict: Verdict,
    problem: Problem,
    shape: HandShape,
    others: np.ndarray,
    search: Search,
) -> tuple[Pose, Verdict]:
    """The pose after its best moves of single fingers, and the verdict on it, in the first view."""
    first = problem.views[0]

    def cost(of: Verdict) -> float:
        return of.unexplained / search.skin_per_cost + of.misplaced * search.cost_per_sphere

    for _ in range(search.rounds):
        if verdict.unexplained / search.skin_per_cost < search.least_gain:
            break
        best, least = None, cost(verdict) - search.least_gain
        for finger, tip in _new_tips(verdict, first, search):
            freed = _freed(problem, finger, tip, verdict.skin)
            trial = pose[0].copy(), pose[1].copy(), pose[2].copy()
            trial[2][4 * finger : 4 * finger + 4] = _HALF_OPEN
            minimise(trial, freed, _STEPS)
            judged, joint = verdict_on(trial, shape, first, others), TIPS[finger]
            sigmas = math.dist(judged.joints[joint], first.guess[joint])
            sigmas /= first.sigma[joint] + _TIP_SIGMA
            total = cost(judged) + search.cost_of_leaving * math.log1p(sigmas**2)
            if total < least and judged.explained > verdict.explained:
                best, least = (trial, judged, freed), total
        if best is None:
            break
        pose, verdict, problem = best
    return pose, verdict


def _new_tips(verdict: Verdict, view: View, search: Search) -> Iterator[tuple[int, np.ndarray]]:
    """Each finger whose samples land on the skin, with the (3,) landing farthest from its base."""
    skin = verdict.skin
    cells = (skin[:, :2] / skin[:, 2:] * view.focal + CROP_SIZE / 2) * MASK_SIZE / CROP_SIZE
    if view.mask[cells[:, 1].astype(int), cells[:, 0].astype(int)].mean() < search.least_mask:
        return
    weights = np.sqrt(view.weights[TIPS])  # unlikely modes get their chance
    weights /= weights.sum(axis=1, keepdims=True)
    mixture = Mixture(weights, view.centres[TIPS], search.widening * view.sigmas[TIPS])
    tips = mixture.sample(search.samples, np.random.default_rng(search.seed))
    for finger, base in enumerate(BASES):
        gaps = np.linalg.norm(tips[:, finger, None] - skin, axis=2)
        landed = skin[gaps.argmin(axis=1)[gaps.min(axis=1) < search.landing]]
        if len(landed):
            reach = np.linalg.norm(landed - verdict.joints[base], axis=1)
            yield finger, landed[reach.argmax()] + (0, 0, _TIP_SIGMA)


def _freed(problem: Problem, finger: int, tip: np.ndarray, skin: np.ndarray) -> Problem:
    """The problem in which only its new (3,) `tip` and the depth place a finger."""
    view, base = problem.views[0], BASES[finger]
    guess, sigma, weights = view.guess.copy(), view.sigma.copy(), view.weights.copy()
    guess[base + 3], sigma[base + 1 : base + 4] = tip, (_FREE_SIGMA, _FREE_SIGMA, _TIP_SIGMA)
    weights[base + 1 : base + 4] = 0
    points = np.concatenate([view.points, skin[::_POINT_STRIDE]])
    held = problem.previous_weights.copy()
    held[4 * finger : 4 * finger + 4] = 0
    first = view._replace(guess=guess, sigma=sigma, weights=weights, points=points)
    return problem._replace(views=(first, *problem.views[1:]), previous_weights=held)
