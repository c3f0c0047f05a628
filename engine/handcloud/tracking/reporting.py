"""From a track to the hand that the user gets, which shares nothing with it."""

import math

import numpy as np

from handcloud.core.camera import Camera
from handcloud.jit import brief_kernel
from handcloud.model.hand_pose import HandPose
from handcloud.model.skeleton import JOINTS, placement
from handcloud.model.spheres import SPHERE_JOINTS
from handcloud.tracking.confidence import chance_of
from handcloud.tracking.detail import Detail
from handcloud.tracking.hand import Hand
from handcloud.tracking.settings import Settings
from handcloud.tracking.track import Track

_AT_JOINT = np.eye(JOINTS)[SPHERE_JOINTS].sum(axis=1).T
_AT_JOINT /= _AT_JOINT.sum(axis=1, keepdims=True)
"""(21, 48) averages the spheres that touch each joint."""


def hand_of(track: Track, camera: Camera, settings: Settings) -> Hand:
    """For a confirmed track that has been fitted and filtered in this camera's frame."""
    assert track.fit is not None and track.filtered is not None and track.id is not None
    assert track.support is not None
    pose, observation, verdict = track.filtered.pose, track.observation, track.fit.verdict
    joints = pose.joints(track.shape)
    narrowing = track.memory.narrowing(observation.sigma, settings)
    visibility = observation.mixture.visibility.copy()
    if track.fit.shown is not None:
        gains = settings.visibility_gain, settings.shown_gain
        _weigh_by_depth(visibility, track.fit.shown, gains, settings.shown_shares)
    model_sigma = math.hypot(settings.model_sigma, settings.blur_share * observation.palm_sigma)
    sigma = _sigma(
        observation.mixture.sigma_around(joints),
        visibility,
        narrowing,
        verdict.misplacement if verdict else np.empty(0),
        joints,
        pose.rotation[:, 0].copy(),
        track.sizes.variance(settings),
        1 - track.sides.score,
        (model_sigma, settings.hidden_sigma, settings.misplaced_sigma),
    )
    return Hand(
        track.id,
        track.side,
        chance_of(track.support),
        track.sides.score,
        joints,
        visibility,
        sigma,
        track.motion.velocity.copy(),
        HandPose(pose.rotation.copy(), pose.wrist.copy(), pose.angles.copy()),
        track.shape.scaled(1),
        camera.project(joints),
        Detail.of(observation, joints, narrowing, camera),
        outlined=track.outlined,
        wrist_bend=track.wrist_bend,
    )


@brief_kernel
def _weigh_by_depth(
    visibility: np.ndarray,
    shown: np.ndarray,
    gains: tuple[float, float],
    shares: tuple[float, float],
) -> None:
    """Corrects the network's (21,) `visibility` in place, by a fit's (21,) `shown`."""
    (network_gain, shown_gain), (neutral, most) = gains, shares
    for joint in range(JOINTS):
        odds = ((visibility[joint] + 1e-4) / (1 - visibility[joint] + 1e-4)) ** network_gain
        odds *= math.exp(shown_gain * (min(shown[joint], most) - neutral))
        visibility[joint] = odds / (1 + odds)


@brief_kernel
def _sigma(
    around: np.ndarray,
    visibility: np.ndarray,
    narrowing: np.ndarray,
    misplacement: np.ndarray,
    joints: np.ndarray,
    across: np.ndarray,
    size_variance: float,
    other_side: float,
    sigmas: tuple[float, float, float],
) -> np.ndarray:
    """(21,) metres for each axis: the network's sigma `around` the joints, and what it cannot know.

    That is the model itself, people's habits, flesh in empty space, and a doubtful size or side.
    `across` is the hand's (3,) x axis, and `other_side` the chance of that side.
    """
    model_sigma, hidden_sigma, misplaced_sigma = sigmas
    centre, sigma = placement(joints)[0], np.empty(JOINTS)
    for joint in range(JOINTS):
        habits = hidden_sigma * (1 - visibility[joint])
        variance = model_sigma**2 + narrowing[joint] ** 2 * (around[joint] ** 2 + habits**2)
        in_empty_space = aside = 0.0
        for sphere in range(len(misplacement)):
            in_empty_space += _AT_JOINT[joint, sphere] * misplacement[sphere]
        for k in range(3):
            variance += size_variance * (joints[joint, k] - centre[k]) ** 2 / 3
            aside += (joints[joint, k] - centre[k]) * across[k]
        # As the other side, a joint lies as far beyond the hand's middle line.
        variance += (2 * other_side * 2 * aside) ** 2 / 3
        sigma[joint] = math.sqrt(variance + (misplaced_sigma * in_empty_space**2) ** 2)
    return sigma
