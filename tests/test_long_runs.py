"""Memory levels off. benchmarks/long_run.py runs for longer, and watches the time as well."""

import gc
import sys
import weakref
from dataclasses import replace

import psutil
import pytest

from handcloud import Camera, Tracker
from handcloud.simulation.video import SimulatedVideo

CAMERA = Camera(160, 120, 190, 190, 79.5, 59.5)


@pytest.fixture(scope="module")
def visit():
    """Two hands for a moment, then none for long enough that their tracks end."""
    hands, empty = (SimulatedVideo(scene, camera=CAMERA).render(0) for scene in ("demo", "empty"))
    return [hands.frame] * 4 + [empty.frame] * 46


def memory():
    """Python's blocks, which show a leak of one number a frame, and all megabytes, for C's."""
    gc.collect()
    return sys.getallocatedblocks(), psutil.Process().memory_info().rss / 1e6


def test_memory_levels_off_while_hands_come_and_go(visit):
    tracker, last_id = Tracker(), 0
    for index in range(10_000):
        if index == 2000:
            blocks, megabytes = memory()
        for hand in tracker.update(replace(visit[index % len(visit)], time=index / 30)):
            last_id = hand.id
    blocks_now, megabytes_now = memory()
    assert last_id > 300
    assert blocks_now - blocks < 5000  # Python's own cache of names takes up to 4096
    assert megabytes_now - megabytes < 10


def test_a_dropped_tracker_is_freed_at_once_with_its_memory(visit):
    for count in range(100):
        if count == 20:
            megabytes = memory()[1]
        tracker = Tracker()
        hands, dropped = tracker.update(visit[0]), weakref.ref(tracker)
        del tracker
        assert hands and dropped() is None
    assert memory()[1] - megabytes < 30
