"""The number of cores changes no result."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from handcloud import Tracker, parallel
from handcloud.simulation.video import SimulatedVideo


def test_hands_are_the_same_on_one_core_and_on_four(monkeypatch):
    video = SimulatedVideo("crossing", 3)
    frames = [video.render(index).frame for index in range(20)]

    def tracked(pool):
        monkeypatch.setattr(parallel, "_pool", lambda _: pool)
        tracker = Tracker()
        hands = [hand for frame in frames for hand in tracker.update(frame)]
        return [(hand.id, hand.score, hand.joints, hand.sigma, hand.visibility) for hand in hands]

    with ThreadPoolExecutor(3) as spare:
        alone, shared = tracked(None), tracked(spare)
    assert len(alone) > len(frames)
    np.testing.assert_equal(shared, alone)
