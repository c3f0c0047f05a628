"""Events on real clips, with room for other weights. benchmarks/gestures.py has the figures."""

import pytest

from handcloud import Tracker, open_source
from handcloud.pipeline import Pipeline


def events(folder, numbers, mirrored=False, kinds=("pinch", "grab")):
    """Those of these kinds, as the frame of each and what it is."""
    pipeline = Pipeline(Tracker(max_hands=1))
    with open_source(folder, mirrored=mirrored) as clip:
        results = [pipeline.update(clip.read(number), number) for number in numbers]
    found = [(r.frame, e) for r in results for e in r.events if e.kind in kinds]
    return [frame for frame, _ in found], [f"{event.kind} {event.phase}" for _, event in found]


def test_a_fist_is_a_grab_and_the_later_pinch_is_one(real_clips):
    assert events(real_clips / "fist-open", range(35))[1] == [
        "grab start",
        "grab end",
        "pinch start",
    ]


@pytest.mark.parametrize(("first", "mirrored"), [(220, True), (222, False)])
def test_the_ok_sign_is_one_pinch(real_clips, first, mirrored):
    frames, kinds = events(real_clips / "kinect2-hand", range(first, 270), mirrored)
    assert kinds == ["pinch start", "pinch end"] and frames == pytest.approx([238, 251], abs=4)


def test_counting_neither_pinches_nor_grabs(real_clips):
    assert not events(real_clips / "kinect2-hand", range(50, 118), mirrored=True)[1]


def test_a_loose_fist_grabs_and_a_dropped_hand_does_not_pinch(real_clips):
    clip = real_clips / "kinect2-hand"
    assert events(clip, range(175, 198), mirrored=True)[1] == ["grab start", "grab end"]
    assert not events(clip, range(330, 350), mirrored=True)[1]


@pytest.mark.parametrize("mirrored", [False, True])
def test_each_view_grabs_the_block_once_and_carries_it(real_clips, mirrored):
    starts = []
    for view, leaves_the_picture in {0: 54, 2: 62, 4: 66, 6: 66}.items():
        clip, numbers = real_clips / f"grasp-cam{view}", range(leaves_the_picture)
        frames, kinds = events(clip, numbers, mirrored, ("pinch", "grab", "point", "swipe"))
        assert kinds == ["grab start"]
        starts += frames
    assert max(starts) - min(starts) <= 4
