from dataclasses import replace

import numpy as np
import pytest

from handcloud import Rig, RigFrame, RigTracker, track_offline
from handcloud.errors import HandcloudWarning
from handcloud.evaluation.matching import mean_distance


def moments_of(seen):
    return [[each.frame for each in moment] for moment in zip(*seen, strict=True)]


def hands_in(moments, rig):
    results = track_offline([RigFrame.of(each) for each in moments], RigTracker(rig))
    return [hand for (hand,) in (result.hands for result in results)]


def errors(hands, seen):
    pairs = zip(hands, seen[0], strict=False)
    return np.array([mean_distance(hand.joints, true.hands[0].joints) for hand, true in pairs])


def test_a_moment_that_no_camera_saw_is_filled(scene, seen):
    moments = moments_of(seen)[:9]
    moments[4] = [replace(each, depth=np.zeros_like(each.depth)) for each in moments[4]]
    hands = hands_in(moments, scene.rig)
    assert {(hand.id, hand.side) for hand in hands} == {(0, "right")}
    assert [hand.filled for hand in hands] == [number == 4 for number in range(9)]
    assert errors(hands, seen).max() < 0.01


def test_cameras_that_lag_give_the_same_joints_backwards(scene, seen):
    lags, offsets = (0, 0.03, -0.03), (0, 5, -2)

    def played(way):
        return [
            [
                replace(frame, time=10 + way * (frame.time + lag) + offset)
                for frame, lag, offset in zip(moment, lags, offsets, strict=True)
            ]
            for moment in moments_of(seen)[2:8][::way]
        ]

    forward, backward = (hands_in(played(way), Rig(scene.rig.poses, offsets)) for way in (1, -1))
    for one, other in zip(forward, reversed(backward), strict=True):
        assert mean_distance(one.joints, other.joints) < 0.0003


def test_a_bumped_camera_is_left_out_from_the_bump_on(scene, seen):
    moments, bump = [each[:2] for each in moments_of(seen)], 5
    for moment in moments[bump:]:
        depth = moment[1].depth
        moment[1] = replace(moment[1], depth=np.where(depth > 0, depth + 30, 0))
    with pytest.warns(HandcloudWarning, match="camera 2 disagrees"):
        hands = hands_in(moments, Rig(scene.rig.poses[:2]))
    assert errors(hands, seen)[bump : bump + 6].mean() < 0.006
