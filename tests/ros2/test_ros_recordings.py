"""The messages of hands, as an .mcap file holds them."""

import json
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ros_messages import TYPES, decoded, matrix, placed_frames, xyz
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation

sys.path.insert(0, str(Path(__file__).parents[1] / "outputs"))
from posed_hands import flat_hand, frame_at, random_hand, random_world, write

import handcloud
from handcloud.core.frame import Header
from handcloud.outputs.streams.ros2.poses import palm_covariance
from handcloud.outputs.streams.ros2.topics import HandTopics
from handcloud.tracking.result import Event, Result
from handcloud_app.cli.main import main

OPTICAL = "depth_optical_frame"
NAMES = st.from_regex(r"[a-z][a-z_]{0,9}", fullmatch=True)


def read(path):
    """By the definitions in the file itself."""
    messages = defaultdict(list)
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            topic = connection.topic.removeprefix("/handcloud/")
            messages[topic].append(reader.deserialize(data, connection.msgtype))
    return messages


def told(events):
    return [(e["kind"], e["hand"], e["channel"]) for e in (json.loads(m.data) for m in events)]


@given(NAMES, st.text(min_size=1).filter(lambda text: "\0" not in text), st.integers(0, 2**60))
def test_the_bytes_are_those_that_rosbags_writes(namespace, frame_id, stamp):
    topics, hands = HandTopics(f"/{namespace}"), [flat_hand(hidden=[8]), random_hand(0, "left")]
    for number, shown in enumerate((hands, hands[:1], [])):
        result = Result(number, number / 30, shown, [Event("pinch", "start", 1)])
        for _, kind, encode in topics.messages(Header(stamp, frame_id), result):
            data = encode()
            assert bytes(TYPES.serialize_cdr(decoded(data, kind), kind)) == data


@pytest.mark.parametrize("world", [None, random_world(3)])
def test_every_message_holds_the_hand(tmp_path, world):
    seen = [random_hand(1, "left"), random_hand(2, "right")]
    hands = [hand.in_world(world) for hand in seen]
    file = read(write(tmp_path / "a.mcap", [hands], times=[2.5]))
    (image,), frames = file["/camera/depth/image"], placed_frames(file["/tf"][0], OPTICAL)
    for hand, optical in zip(hands, seen, strict=True):
        (joints,), (palm,), (angles,) = (
            file[f"{hand.side}/{name}"] for name in ("joints", "palm", "joint_states")
        )
        assert joints.header == palm.header and joints.header.stamp == image.header.stamp
        assert joints.header.frame_id == ("handcloud_world" if world else OPTICAL)
        for joint, name in enumerate(handcloud.JOINT_NAMES):
            in_tf = frames[f"handcloud_{hand.side}_{name}"]
            assert in_tf[:3, 3] == pytest.approx(optical.joints[joint])
            assert in_tf[:3, :3] == pytest.approx(optical.bone_rotations[joint])
            pose = matrix(joints.poses[joint].position, joints.poses[joint].orientation)
            assert frames[joints.header.frame_id] @ pose == pytest.approx(in_tf)
        pose = matrix(palm.pose.pose.position, palm.pose.pose.orientation)
        assert pose[:3, 3] == pytest.approx(hand.palm_position)
        assert pose[:3, :3] == pytest.approx(hand.bone_rotations[0])
        assert palm.pose.covariance == pytest.approx(palm_covariance(hand).ravel())
        assert angles.name == [f"{hand.side}_{name}" for name in handcloud.ANGLE_NAMES]
        assert angles.position == pytest.approx(hand.angles)
        parts = {m.ns: xyz(m.points) for m in file["markers"][0].markers if m.id == hand.id}
        assert parts["bones"] == pytest.approx(hand.joints[np.ravel(handcloud.BONES)])
        points = file["points"][0].data.view("<f4").reshape(-1, 4)[:, :3]
        assert np.linalg.norm(points - hand.joints[1:, None], axis=2).min(axis=1).max() < 1e-6


def test_a_file_stands_upright_in_the_layouts_fixed_frame(tmp_path):
    (static,) = read(write(tmp_path / "a.mcap", [[], [flat_hand()]]))["/tf_static"]
    right, down, forward = placed_frames(static, "camera_link")[OPTICAL][:3, :3].T
    assert np.array([forward, -right, -down]) == pytest.approx(np.eye(3))


def test_the_palms_covariance_is_that_of_a_fit_to_noisy_joints():
    hand, rng = random_hand(4, "left"), np.random.default_rng(0)
    palm = hand.joints[[0, 5, 9, 13, 17]]
    noisy = palm + rng.normal(0, 0.004, (1000, 5, 3))
    fits = [Rotation.align_vectors(each - each.mean(0), palm - palm.mean(0))[0] for each in noisy]
    turns, covariance = (
        np.cov([fit.as_rotvec() for fit in fits], rowvar=False),
        palm_covariance(hand),
    )
    assert covariance[3:, 3:] == pytest.approx(turns, abs=0.1 * turns.max())
    assert covariance[:3, :3] == pytest.approx(0.004**2 * np.eye(3))


def test_a_cloud_follows_the_hidden_joints(tmp_path):
    hand = flat_hand(hidden=[8])
    moved = replace(hand, joints=hand.joints + 0.1)
    markers = read(write(tmp_path / "a.mcap", [[hand], [moved], [flat_hand()]]))["markers"]
    first, second, third = (each.markers[2] for each in markers)
    assert 0.001 < np.linalg.norm(xyz(first.points) - hand.joints[8], axis=1).mean() < 0.03
    assert xyz(second.points) == pytest.approx(xyz(first.points) + 0.1)
    assert third.ns == "samples" and third.action == third.DELETE


def test_a_lost_hand_is_announced_and_its_markers_go(tmp_path):
    one, other = flat_hand(id_=3), flat_hand(id_=4)
    shown = [[one, other], [other], [other], []]
    file = read(write(tmp_path / "a.mcap", shown, times=[0, 0.1, 1.2, 1.3]))
    assert told(file["events"]) == [
        ("found", 3, "right"),
        ("found", 4, "right2"),
        ("lost", 3, "right"),
        ("lost", 4, "right2"),
        ("found", 4, "right"),
        ("lost", 4, "right"),
    ]
    assert [len(each.poses) for each in file["right/joints"]] == [21, 0, 21, 0]
    assert [len(each.poses) for each in file["right2/joints"]] == [21, 21, 0, 0]
    assert [cloud.width for cloud in file["points"]] == [200, 100, 100, 0]
    drawn = set()
    for markers, hands in zip(file["markers"], shown, strict=True):
        for marker in markers.markers:
            (drawn.discard if marker.action == marker.DELETE else drawn.add)((marker.ns, marker.id))
        assert {number for _, number in drawn} == {hand.id for hand in hands}


def test_a_hand_that_changes_side_keeps_its_markers(tmp_path):
    file = read(
        write(tmp_path / "a.mcap", [[flat_hand(side, id_=0)] for side in ("left", "right")])
    )
    assert [m.ns for m in file["markers"][1].markers if m.action == m.ADD] == ["bones", "joints"]
    assert told(file["events"])[1:] == [("lost", 0, "left"), ("found", 0, "right")]


def test_events_come_between_found_and_lost(tmp_path):
    start, end = Event("pinch", "start", 1), Event("pinch", "end", 1)
    with handcloud.open_writer(tmp_path / "a.mcap") as writer:
        writer.write_result(Result(0, 0, [flat_hand()], [start]), frame_at(0))
        writer.write_result(Result(1, 1.5, [], [end]), frame_at(1.5))
    events = read(tmp_path / "a.mcap")["events"]
    assert [kind for kind, *_ in told(events)] == ["found", "pinch", "pinch", "lost"]
    stamp = {"sec": 1, "nanosec": 500_000_000}
    assert json.loads(events[2].data) == end.to_dict() | {"channel": "right", "stamp": stamp}


def test_a_pictures_header_is_noted(tmp_path):
    with handcloud.Recorder(tmp_path / "a.mcap") as recorder:
        recorder.write(replace(frame_at(0), header=Header(2**60 + 1, "lens")))
    (note,) = read(tmp_path / "a.mcap")["frame"]
    assert json.loads(note.data)["header"] == {"stamp": 2**60 + 1, "frame_id": "lens"}


def test_an_old_recording_gains_the_messages_when_it_is_recorded_again(tmp_path):
    old, new = Path(__file__).parents[1] / "fixtures" / "hands-0.2.0.mcap", tmp_path / "new.mcap"
    assert not main(["record", str(old), "-o", str(new)])
    hands = [hand for result in handcloud.read_hands(old) for hand in result.hands]
    drawn = [m for each in read(new)["markers"] for m in each.markers if m.ns == "joints"]
    assert hands and np.array([xyz(m.points) for m in drawn if m.points]) == pytest.approx(
        np.array([hand.joints for hand in hands])
    )
