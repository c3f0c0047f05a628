"""The verdict on a fit, and the search that it sets off, on simulated pictures of known hands."""

from dataclasses import replace

import numpy as np
import pytest

from handcloud import Camera
from handcloud.fitting.finger_search import Search
from handcloud.fitting.fit import Context, fit
from handcloud.model.hand_pose import HandPose, angles_near, palm_near
from handcloud.model.shape import REFERENCE_SHAPE
from handcloud.model.skeleton import placement
from handcloud.perception.crop import Cube
from handcloud.perception.mixture import Mixture
from handcloud.perception.observation import Observation
from handcloud.simulation.person import ArmPose, Person
from handcloud.simulation.props import slab, surface_under
from handcloud.simulation.random_scenes import looking_at
from handcloud.simulation.render import BOX, Solid
from handcloud.simulation.scene import Scene
from handcloud.simulation.video import SENSOR, WALL

CAMERA = Camera(200, 200, 330, 330, 99.5, 99.5)
FINGERS = np.radians([5, 50, 5, 5] + [x for s in (18, 3, -12, -28) for x in (0, s, 5, 3)] + [-65])
ARM = Person(np.random.default_rng(0), 42, 1.0, 0.0).arm(
    "right", ArmPose(np.array([0.15, 0.32, -0.04]), np.radians([15, 80, -25, 0]), FINGERS)
)
CENTRE, FINGER_LENGTH = ARM.joints.mean(axis=0), 0.08


def observed(solids=(), folded=None, mask=0.5):
    """A true reading, but for a finger that is `folded`, with the truth as its second mode."""
    viewpoint = looking_at(CAMERA, CENTRE - 0.55 * ARM.back, CENTRE)
    seen = Scene([ARM], [], [WALL, *solids]).observe(viewpoint, SENSOR, np.random.default_rng(0))
    truth = seen.hands[0].joints
    guess, sigma = truth.copy(), np.full(21, 0.003)
    if folded:
        rotation, wrist = palm_near(truth, REFERENCE_SHAPE.offsets[9, 1])
        angles, moved = angles_near(truth, rotation), slice(4 * folded + 2, 4 * folded + 5)
        angles[4 * folded : 4 * folded + 4] = 1.4, 0, 1.7, 1
        guess[moved] = HandPose(rotation, wrist, angles).joints(REFERENCE_SHAPE)[moved]
        sigma[moved] = 0.012
    centres = np.stack([guess, truth + 0.005], axis=1)
    mixture = Mixture(np.tile((0.97, 0.03), (21, 1)), centres, np.tile(sigma[:, None] / 2, 2))
    cube, crop = Cube.around(*placement(truth), "right", 1.0), np.empty((4, 64, 64), "f4")
    cube.cut(seen.frame, crop)
    maps = np.full((32, 32), mask, "f4"), None, None
    return Observation(cube, crop, 1, 5, *maps, mixture, guess, sigma, sigma.mean()), truth


def verdict_of(observation, context=None):
    return fit([observation], REFERENCE_SHAPE, context).verdict


def test_a_true_pose_is_not_contradicted():
    verdict = verdict_of(observed()[0])
    assert verdict.explained > 0.009
    assert verdict.unexplained < 0.0002 and verdict.misplaced < 4


@pytest.mark.parametrize("mask", [0.0, 0.5])
def test_a_finger_that_the_fit_leaves_out_is_unexplained_whatever_the_mask(mask):
    assert verdict_of(observed(folded=1, mask=mask)[0]).unexplained > 0.0007


def test_skin_of_a_neighbour_is_not_this_hands_to_explain():
    observation, truth = observed(folded=1)
    assert verdict_of(observation, Context(others=truth)).unexplained < 0.0002


def test_a_model_in_empty_space_is_misplaced():
    observation, _ = observed()
    aside = observation.cube.axes[:, 0] * 0.09
    moved = replace(
        observation,
        joints=observation.joints + aside,
        mixture=observation.mixture.moved(np.tile(aside, (21, 1))),
    )
    assert verdict_of(moved).misplaced > 20


def test_neither_a_table_nor_a_held_box_counts_against_a_hand():
    table = slab(
        *surface_under(np.random.default_rng(0), ARM.joints, -ARM.back, 0.008), (1, 1, 0.02)
    )
    at_tips = ARM.joints[[8, 12]].mean(axis=0)
    box = Solid(BOX, np.add(at_tips, (0, 0, 0.035)), np.eye(3), np.array([0.04, 0.01, 0.04]))
    for thing in (table, box):
        assert verdict_of(observed([thing])[0]).unexplained < 0.0002


@pytest.mark.parametrize(
    ("search", "mask", "mended"),
    [(Search(), 0.5, True), (None, 0.5, False), (Search(), 0.0, False)],
)
def test_a_sample_takes_a_finger_to_skin_that_may_be_the_hands(search, mask, mended):
    observation, truth = observed(folded=1, mask=mask)
    joints = fit([observation], REFERENCE_SHAPE, search=search).pose.joints(REFERENCE_SHAPE)
    errors = np.linalg.norm(joints - truth, axis=1)
    assert errors[8] < 0.015 if mended else errors[8] > FINGER_LENGTH
    assert np.delete(errors, [6, 7, 8]).max() < 0.015


def test_skin_is_shown_where_the_depth_has_it_and_not_behind_a_card():
    tip = ARM.joints[8]
    card = Solid(BOX, tip - 0.08 * ARM.back, np.eye(3), np.full(3, 0.018))
    free, covered = (fit([observed(each)[0]], REFERENCE_SHAPE).shown for each in ([], [card]))
    assert free[[4, 8, 12, 16, 20]].min() > 0.5
    assert covered[8] == 0 and covered[20] == pytest.approx(free[20], abs=0.3)
