"""Readings that the tracker must not be sure of, or must mend."""

from dataclasses import replace

import numpy as np
import pytest
from filming import SMALL, arm_pose, errors, film, person, track

from handcloud import Camera, Frame, Tracker
from handcloud.simulation.machines import gripper
from handcloud.simulation.props import slab
from handcloud.simulation.random_scenes import looking_at
from handcloud.simulation.scene import Scene
from handcloud.simulation.video import SENSOR
from handcloud.tracking.settings import Settings
from handcloud.tracking.side import SideEvidence


def spoiled(change, settings=None):
    """The last hand of a still clip whose track is changed after one frame, and its truth."""
    clip, tracker = film([arm_pose("sign", seed=3)] * 12), Tracker(settings=settings)
    tracker.update(clip[0].frame)
    tracker._tracks = [change(each) for each in tracker._tracks]
    (hand,) = [tracker.update(seen.frame) for seen in clip[1:]][-1]
    return hand, clip[-1].hands[0]


def test_a_wrong_side_that_was_never_clear_is_mended_under_the_same_id():
    hand, truth = spoiled(lambda each: each.with_sides(SideEvidence("left", 1.5, 0, -1.5, 0)))
    assert (hand.id, hand.side) == (0, "right")
    assert errors(hand, truth).mean() < 0.008


def test_a_rival_mends_a_size_that_had_settled_too_small():
    def too_small(each):
        sizes = each.sizes.assuming(0.62, Settings())
        for _ in range(5000):
            sizes = sizes.after(1.1).with_frame(0.62, 0.006, Settings())
        return each.but(sizes=sizes)

    hand, truth = spoiled(too_small)
    assert hand.shape.size == pytest.approx(truth.size, abs=0.07)
    alone = Settings(contest_sigma=1, doubtful_contradiction=99, sure_side_log_odds=0.01)
    assert spoiled(too_small, alone)[0].shape.size < 0.7


@pytest.mark.parametrize("scale", [0.7, 1.25])
def test_a_scaled_scene_gives_the_scaled_hand(scale):
    clip, camera = film([arm_pose("curled")] * 8), replace(SMALL, depth_unit=0.001 * scale)
    scaled = [replace(seen, frame=replace(seen.frame, camera=camera)) for seen in clip]
    (usual,), (other,) = track(clip)[-1], track(scaled)[-1]
    assert np.linalg.norm(other.joints / scale - usual.joints, axis=1).mean() < 0.004


def test_grippers_over_a_table_are_no_hands():
    view = looking_at(SMALL, np.array([0, 0.55, 0.4]), np.array([0, 0, 0.1]))
    table, down, found = slab(np.zeros(3), np.eye(3), (1, 1, 0.02)), np.diag([1.0, -1, -1]), 0
    tracker = Tracker()
    for seed in range(20):
        rng = np.random.default_rng(seed)
        scene = Scene(solids=[table, *gripper(rng, np.array([0, 0, 0.08]), down)])
        tracker.reset()
        found += len(tracker.update(scene.observe(view, SENSOR, rng).frame))
    assert found <= 1


def test_hands_that_are_packed_close_are_all_found():
    (seen,) = film([arm_pose()], person(), distance=1.4)
    column, row = SMALL.project(seen.hands[0].joints).mean(axis=0).astype(int)
    tile = (seen.frame.depth * (seen.instances > 0))[row - 30 : row + 30, column - 30 : column + 30]
    frame = Frame(np.tile(tile, (3, 4)), Camera(240, 180, 285, 285, 119.5, 89.5))
    assert len(Tracker().update(frame)) == 12


def test_tips_beyond_the_border_are_counted():
    (seen,) = film([arm_pose()])
    knuckles = SMALL.project(seen.hands[0].joints)[[6, 10, 14], 1].min().astype(int)
    lower = replace(SMALL, height=SMALL.height - knuckles, cy=SMALL.cy - knuckles)
    counts = []
    for frame in seen.frame, Frame(seen.frame.depth[knuckles:], lower):
        tracker = Tracker()
        tracker.update(frame)
        counts.append(tracker._tracks[0].observation.tips_outside)
    assert counts[0] == 0 and counts[1] >= 3
