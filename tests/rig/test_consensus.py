from dataclasses import replace

import numpy as np
import pytest

from handcloud import RigFrame, RigTracker
from handcloud.evaluation.matching import mean_distance


@pytest.mark.parametrize("millimetres", [-15, 15])
def test_depth_that_is_off_in_every_camera_hardly_moves_the_hand(scene, seen, millimetres):
    def joints(offset):
        frames = [view[3].frame for view in seen]
        depths = (np.where(each.depth > 0, each.depth.astype(int) + offset, 0) for each in frames)
        frames = [replace(each, depth=depth) for each, depth in zip(frames, depths, strict=True)]
        (hand,) = RigTracker(scene.rig).update(RigFrame.of(frames))
        return hand.joints

    # The mean of these cameras' readings moves by 0.7 of it.
    assert mean_distance(joints(millimetres), joints(0)) < 0.4 * abs(millimetres) / 1000
