import json
from pathlib import Path

import numpy as np
import pytest
from acting_hands import FIST, POINT, acting
from hypothesis import given, settings
from hypothesis import strategies as st
from posed_hands import hand_of, random_hand, write
from scipy.spatial.transform import Rotation

from handcloud import (
    Camera,
    Gestures,
    HandcloudError,
    Recorder,
    Result,
    interpret,
    load_gestures,
    read_hands,
    save_gestures,
)
from handcloud.errors import HandcloudWarning
from handcloud.interaction.gestures import MAX_EXAMPLES, MAX_POSES, Pose
from handcloud.interaction.lesson import Lesson
from handcloud.simulation.video import SimulatedVideo
from handcloud_app.cli.main import main
from handcloud_app.cli.teach import _while_held

STORED = Path(__file__).parents[1] / "fixtures" / "gestures-v1.json"
SIGNS = Gestures().taught("fist", [acting(FIST)]).taught("one ☝", [acting(POINT)])


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from(["left", "right"]), st.floats(0.6, 1.3))
def test_a_pose_serves_either_hand_at_any_size_and_direction(seed, side, size):
    taught = random_hand(seed, "right")
    other = hand_of(side, Rotation.random(rng=seed).as_matrix(), (0, 0, 1), taught.angles, size)
    assert Gestures().taught("mine", [taught]).name_of(other) == "mine"


def test_a_pose_that_was_not_taught_has_no_name():
    hands = [acting((200,) * 4), acting((30, 200, 200, 200)), acting(), acting((220, 220, 220, 0))]
    assert [SIGNS.name_of(hand) for hand in hands] == ["fist", "one ☝", None, None]


def test_a_name_does_not_flicker_at_its_edge():
    edge = next(n for n in range(220, 0, -1) if not SIGNS.name_of(acting((n,) * 4)))
    hands = [acting((edge + step,) * 4) for step in (-1, 2, -1, 2, -1, -40)]
    results = interpret((Result(n, n / 30, [hand]) for n, hand in enumerate(hands)), SIGNS)
    assert [each.hands[0].gesture for each in results] == [None, *["fist"] * 4, None]


def test_the_way_into_a_pose_is_not_learnt():
    (pose,) = Gestures().taught("fist", [acting()] * 20 + [acting(FIST)] * 60).poses
    assert (pose.examples == acting(FIST).angles).all()


def test_teaching_warns_of_alike_poses_and_of_a_restless_hand():
    with pytest.warns(HandcloudWarning, match="stone is too like fist"):
        SIGNS.taught("stone", [acting((205,) * 4)])
    with pytest.warns(HandcloudWarning, match="did not keep one pose"):
        Gestures().taught("any", [random_hand(seed, "left") for seed in range(20)])
    with pytest.warns(HandcloudWarning, match="did not keep one pose"):
        Gestures().taught("two", [acting()] * 16 + [acting(FIST)] * 24)


def test_a_known_name_gains_examples_or_another_way():
    more = SIGNS.taught("fist", [acting((200,) * 4)]).taught("fist", [acting()])
    assert [len(pose.examples) for pose in more.poses] == [2, 1, 1]
    assert more.names == SIGNS.names and more.name_of(acting()) == "fist"


def test_a_long_lesson_stays_small_and_takes_the_nearest_hand():
    lesson, hands = Lesson(), [acting(at=(0, 0, 0.3), id_=0), acting(id_=1)]
    with pytest.warns(HandcloudWarning, match="several hands"):
        for _ in range(1500):
            lesson.add(hands)
    assert 200 <= len(lesson.hands) < 400 and {hand.id for hand in lesson.hands} == {1}


def test_before_a_camera_the_lesson_waits_for_a_hand_to_get_ready():
    results = (Result(n, n / 4, [acting()] * (n != 3)) for n in range(100))
    assert [each.frame for each in _while_held(results, "flat")] == list(range(10, 19))


def test_version_1_opens_and_the_fullest_file_can_be_read(tmp_path):
    assert load_gestures(STORED).name_of(acting(POINT)) == "one ☝"
    pose = Pose("🖖" * 40, np.full((MAX_EXAMPLES, 21), -1.2345))
    save_gestures(Gestures([pose] * MAX_POSES), tmp_path / "full.json")
    assert len(load_gestures(tmp_path / "full.json").poses) == MAX_POSES


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "handcloud-hand"}, "format"),
        ({"version": 2}, "version 2"),
        ({"poses": [3]}, "list of objects"),
        ({"poses": [{"name": "a\nb", "angles_rad": [[0] * 21]}]}, "one line"),
        ({"poses": [{"name": "a", "angles_rad": [0] * 21}]}, "rows of 21"),
        ({"poses": [{"name": "a", "angles_rad": [[90] * 21]}]}, "radians"),
    ],
)
def test_a_bad_file_is_refused_and_left_whole(tmp_path, capsys, change, cause):
    path, text = tmp_path / "signs.json", json.dumps(json.loads(STORED.read_bytes()) | change)
    path.write_text(text)
    with pytest.raises(HandcloudError, match=f"signs.json.*{cause}"):
        load_gestures(path)
    assert main(["teach", "flat", "simulated", "-o", str(path)]) == 1
    assert cause in capsys.readouterr().err and path.read_text() == text


def test_teach_then_track(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    video = SimulatedVideo("one", camera=Camera(320, 240, 290, 290, 159.5, 119.5))
    with Recorder("pose.mcap") as recorder:
        for index in range(4):
            recorder.write(video.render(index).frame)
    save_gestures(Gestures([Pose("odd", np.full((1, 21), -1.0))]), "signs.json")
    assert main(["teach", "mine", "pose.mcap", "--stills", "-o", "signs.json"]) == 0
    assert "has odd, mine" in capsys.readouterr().out
    assert main(["track", "pose.mcap", "--gestures", "signs.json", "-o", "hands.jsonl"]) == 0
    assert [hand.gesture for hand in list(read_hands("hands.jsonl"))[-1].hands] == ["mine"]

    before = Path("signs.json").read_bytes()
    assert main(["teach", "none", "simulated:empty", "--frames", "1", "-o", "signs.json"]) == 1
    assert "no hand was found" in capsys.readouterr().err
    assert Path("signs.json").read_bytes() == before


def test_saved_hands_can_be_named_later(tmp_path):
    saved, named = write(tmp_path / "a.jsonl", [[acting(FIST)], [acting()]]), tmp_path / "b.npz"
    assert main(["track", str(saved), "--gestures", str(STORED), "-o", str(named)]) == 0
    assert [each.hands[0].gesture for each in read_hands(named)] == ["fist", None]
