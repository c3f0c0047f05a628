from dataclasses import replace

import numpy as np
import pytest
from acting_hands import FIST, GRASP, POINT, acting, pinching, results_of
from hypothesis import given, settings
from hypothesis import strategies as st
from posed_hands import random_world

from handcloud import Event, Interpreter, Result
from handcloud.interaction import postures
from handcloud.interaction.held import Held

OPEN = acting()


def story(frames, fps=30):
    return [
        " ".join(filter(None, [str(result.frame), event.kind, event.direction, event.phase]))
        for result in results_of(frames, fps)
        for event in result.events
    ]


@pytest.mark.parametrize(
    ("kind", "hand"),
    [
        ("pinch", pinching()),
        ("pinch", acting((100, 220, 220, 220), gap=0)),
        ("grab", acting(FIST, gap=0)),
        ("point", acting(POINT)),
    ],
)
def test_a_posture_starts_and_ends_one_frame_late(kind, hand):
    assert story([OPEN] * 2 + [hand] * 4 + [OPEN] * 3) == [f"3 {kind} start", f"7 {kind} end"]


def test_a_near_miss_and_one_wrong_frame_change_nothing():
    assert not story([OPEN, *[pinching(0.02)] * 5, pinching(), OPEN, acting(FIST), OPEN, OPEN])
    held = [pinching()] * 2 + [OPEN, pinching(), acting(FIST), *[pinching(0.018)] * 3]
    assert story(held) == ["1 pinch start"]


def test_a_hidden_or_doubtful_thumb_neither_starts_nor_ends_a_pinch():
    for unsure in ({"hidden": True}, {"sigma": 0.04}):
        assert not story([pinching(0.05)] * 3 + [pinching(**unsure)] * 5)
        assert story([pinching()] * 2 + [pinching(0.05, **unsure)] * 5) == ["1 pinch start"]


def test_a_pinch_outlasts_a_gap_that_is_within_its_doubt():
    held = [pinching()] * 2
    assert story(held + [pinching(0.028, sigma=0.018)] * 3) == ["1 pinch start"]
    assert story(held + [pinching(0.028)] * 3) == ["1 pinch start", "3 pinch end"]


def test_the_index_finger_can_show_what_a_hidden_thumb_does():
    frames = [acting(hidden=True)] * 2 + [pinching(hidden=True)] * 2 + [acting(hidden=True)] * 2
    assert story(frames) == ["3 pinch start", "5 pinch end"]


def test_a_grasp_lasts_until_the_hand_surely_opens():
    closing = [acting((curl,) * 4, 0.02) for curl in range(50, 101, 5)]
    carried = [acting(GRASP, gap, hidden=True, sigma=0.015) for gap in (0, 0, 0, 0.07, 0.07, 0.07)]
    frames = closing + carried + [acting(GRASP, 0.06)] * 2
    assert story(frames) == ["7 grab start", "18 grab end"]


def test_a_hand_at_rest_grasps_nothing_even_after_a_fist():
    rest = acting((90,) * 4, 0.025)
    assert not story([rest] * 10)
    assert story([acting(FIST)] * 2 + [rest] * 10) == ["1 grab start", "3 grab end"]


@pytest.mark.parametrize(("towards_middle", "expected"), [(0.3, ["1 pinch start"]), (0.6, [])])
def test_in_a_loose_fist_only_a_thumb_on_the_index_finger_pinches(towards_middle, expected):
    hand = acting((135,) * 4)
    hand.joints[4] = hand.joints[8] + towards_middle * (hand.joints[12] - hand.joints[8])
    assert story([hand] * 3) == expected


@pytest.mark.parametrize(("chance", "expected"), [(0.8, []), (0.95, ["1 pinch start"])])
def test_a_hand_that_is_found_closed_must_be_sure_to_pinch(monkeypatch, chance, expected):
    monkeypatch.setattr(postures, "pinch_chance", lambda cues: chance * (cues.gap < 0.01))
    assert story([OPEN] + [pinching()] * 3) == ["2 pinch start"]
    assert story([pinching()] * 3) == expected


def test_a_hand_that_appears_closed_or_closes_very_slowly_grasps_nothing():
    assert not story([acting((curl,) * 4, 0.02) for curl in range(90, 125, 2)])
    assert not story([acting((curl,) * 4, 0.02) for curl in np.linspace(60, 100, 300)])


def test_a_thumb_alone_can_close_a_grasp_but_not_while_it_is_hidden():
    gaps = 0.06, 0.05, 0.04, 0.025, 0.02, 0.02
    assert story([acting((90,) * 4, gap) for gap in gaps]) == ["4 grab start"]
    assert not story([acting((90,) * 4, gap, hidden=True) for gap in gaps])


@pytest.mark.parametrize("state", [{"velocity": np.array([0, 1.0, 0])}, {"score": 0.3}])
def test_a_flung_or_fading_hand_keeps_a_pinch_but_starts_none(state):
    assert not story([OPEN] + [replace(pinching(), **state)] * 4)
    assert story([pinching()] * 2 + [replace(pinching(), **state)] * 4) == ["1 pinch start"]


def test_a_point_can_become_a_pinch():
    frames = [acting(POINT)] * 2 + [acting((70, 220, 220, 220), gap=0)] * 2
    assert story(frames) == ["1 point start", "3 point end", "3 pinch start"]


def test_a_lost_hand_ends_its_own():
    first, second = pinching(id_=3), acting(FIST, id_=5)
    results = results_of([[first, second]] * 2 + [[second]])
    assert results[2].events == [Event("pinch", "end", 3)]


def test_a_reset_ends_what_was_under_way():
    interpreter = Interpreter()
    for number in range(2):
        interpreter.update(Result(number, number / 30, [pinching()]))
    interpreter.reset()
    assert interpreter.update(Result(0, 0, [pinching()])).events == [Event("pinch", "end", 1)]


def stroke(way, fps, speed=1.5, **others):
    """Still for 0.1 s, moving for 0.2 s, and back after 0.1 s more."""
    times = np.arange(0, 0.9, 1 / fps)
    places = speed * np.interp(times, (0.1, 0.3, 0.4, 0.6), (0, 0.2, 0.2, 0))
    return [acting(at=place * np.array(way), **others) for place in places]


@pytest.mark.parametrize("world", [None, random_world(1)])
@pytest.mark.parametrize(
    ("name", "way"),
    [("left", (-1, 0.3, 0)), ("right", (1, 0, 0)), ("up", (0, -1, 0)), ("down", (0, 1, 0.5))],
)
def test_a_swipe_has_its_direction_in_the_picture_and_the_way_back_is_none(name, way, world):
    frames = [hand.in_world(world) for hand in stroke(way, 30)]
    assert story(frames) == [f"5 swipe {name} start", f"10 swipe {name} end"]


def test_what_is_a_swipe_does_not_depend_on_the_frame_rate():
    for fps in (15, 90):
        assert len(story(stroke((1, 0, 0), fps), fps)) == 2
        assert not story(stroke((1, 0, 0), fps, speed=0.5), fps)
    assert not story([OPEN] * 3 + [acting(at=(0.3, 0, 0))] * 3)
    assert story(stroke((1, 0, 0), 30, curls=FIST)) == ["1 grab start"]


def test_a_vague_hand_must_be_faster_to_swipe():
    frames = stroke((1, 0, 0), 30, speed=1.0)
    assert len(story(frames)) == 2
    assert not story([replace(hand, sigma=hand.sigma + 0.008) for hand in frames])


POSES = [None, OPEN, pinching(), acting(FIST), acting(POINT), acting(GRASP, 0.02)]
STEPS = st.tuples(st.sampled_from(POSES), st.sampled_from(["left", "right"]), st.integers(1, 4))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(STEPS, max_size=10))
def test_starts_and_ends_alternate_and_only_a_present_hand_holds_one(steps):
    frames = [[replace(h, side=side)] if h else [] for h, side, n in steps for _ in range(n)]
    held = Held()
    for result in results_of(frames):
        assert held.follow(result.events) == result.events
        assert len(held.starts) <= len(result.hands)
