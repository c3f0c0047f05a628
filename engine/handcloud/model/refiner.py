"""Fits the sphere model to a hand's points, from several starts."""

import numpy as np

from handcloud.jit import kernel
from handcloud.model.energy import Evidence, Weights
from handcloud.model.hand_pose import HandPose, angles_near, palm_near
from handcloud.model.shape import HandShape
from handcloud.model.skeleton import ANGLES
from handcloud.model.solver import descend
from handcloud.pose.crop import CROP_SIZE, MASK_SIZE
from handcloud.pose.estimator import Estimate

WEIGHTS = Weights()
_TRIAL_STEPS = 2
_FINAL_STEPS = 2


def pose_near(estimate: Estimate, shape: HandShape) -> HandPose:
    """The pose whose bones point as the network's do, without any fit."""
    axes = estimate.cube.axes
    guess = estimate.joints @ axes
    rotation, wrist = palm_near(guess, shape.offsets[9, 1])
    return HandPose(axes @ rotation, axes @ wrist, angles_near(guess, rotation))


def refine(
    estimate: Estimate,
    shape: HandShape,
    previous: HandPose | None,
    memory: float,
    sampled_starts: int,
    rng: np.random.Generator,
) -> tuple[HandPose, float]:
    """The best pose for a hand of this shape, and the size that this frame suggests.

    The starts are the network's guess, samples of its mixture, and the `previous` pose, to which
    the angles are also held with a `memory` from 0 to 1.
    """
    cube, mixture = estimate.cube, estimate.mixture
    focal = CROP_SIZE * cube.distance / (2 * cube.half)
    points, surface = _skin_points(estimate.crop, estimate.mask, cube.distance, cube.half, focal)
    centres = mixture.centres @ cube.axes
    evidence = Evidence(
        points, surface, focal, mixture.weights, centres, mixture.sigmas, estimate.spread
    )
    guesses = np.concatenate([centres[None, :, 0], mixture.sample(sampled_starts, rng) @ cube.axes])
    held = np.zeros(ANGLES) if previous is None else previous.angles
    weights = WEIGHTS._replace(previous=0.0 if previous is None else WEIGHTS.previous * memory)
    rotation, wrist, angles, growth = _best_fit(
        guesses, shape.offsets, shape.sphere_radii, held, evidence, weights
    )
    return HandPose(cube.axes @ rotation, cube.axes @ wrist, angles), shape.size * growth


@kernel
def _best_fit(
    guesses: np.ndarray,
    offsets: np.ndarray,
    radii: np.ndarray,
    held: np.ndarray,
    evidence: Evidence,
    weights: Weights,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Try each of the (n, 21, 3) guesses and the held angles briefly, and finish the best."""
    palm, place = palm_near(guesses[0], offsets[9, 1])
    least, best = np.inf, (palm, place, held.copy())
    for start in range(len(guesses) + (weights.previous > 0)):
        angles = angles_near(guesses[start], palm) if start < len(guesses) else held.copy()
        trial = palm.copy(), place.copy(), angles
        energy = descend(trial, offsets, radii, held, evidence, weights, _TRIAL_STEPS)[0]
        if energy < least:
            least, best = energy, trial
    growth = descend(best, offsets, radii, held, evidence, weights, _FINAL_STEPS)[1]
    return best[0], best[1], best[2], growth


@kernel
def _skin_points(
    crop: np.ndarray, mask: np.ndarray, distance: float, half: float, focal: float
) -> tuple[np.ndarray, np.ndarray]:
    """(n, 3) points under the mask and the (64, 64) z of the crop, in the virtual camera."""
    surface = np.zeros((CROP_SIZE, CROP_SIZE))
    points, count = np.empty((MASK_SIZE**2, 3)), 0
    for row in range(CROP_SIZE):
        for column in range(CROP_SIZE):
            if crop[1, row, column] > 0:
                continue
            surface[row, column] = z = distance - half * crop[0, row, column]
            chosen = row % 2 == 0 and column % 4 == row % 4
            if chosen and mask[row // 2, column // 2] > 0.6 and abs(crop[0, row, column]) < 1:
                points[count, 0] = (column + 0.5 - CROP_SIZE / 2) * z / focal
                points[count, 1] = (row + 0.5 - CROP_SIZE / 2) * z / focal
                points[count, 2] = z
                count += 1
    return points[:count], surface
