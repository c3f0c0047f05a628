"""Tests with real rclpy, which test_live_ros.py runs where there is no network."""

import json
import os
import signal
import struct
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from functools import partial
from itertools import count, islice

import driver
import numpy as np
import pytest
from driver import FIRST_STAMP, FRAME_ID, Peer, camera_info, compressed, image, stamped
from rclpy.qos import qos_profile_sensor_data
from ros_messages import decoded, placed_frames, xyz
from std_msgs.msg import String

import handcloud
from handcloud.errors import CameraError, InputError
from handcloud.outputs.streams.ros2 import cdr
from handcloud.simulation.video import CAMERA, SimulatedVideo
from handcloud.sources.files.bag import TF_MESSAGE
from handcloud.sources.files.mcap_bag import McapBag
from handcloud.sources.files.recording import FRAME_TOPIC
from handcloud.sources.files.ros_images import stamp_of
from handcloud.sources.ros2 import live_bag

SMALL = handcloud.Camera(64, 48, 50, 50, 31.5, 23.5)
DEPTH = np.random.default_rng(0).integers(400, 900, (48, 64), np.uint16)
COLOR = np.random.default_rng(1).integers(0, 255, (48, 64, 3), np.uint8)
STEP = 33_333_333


@pytest.fixture
def peer():
    with closing(Peer()) as peer:
        yield peer


@contextmanager
def publishing(peer, messages, qos=10):
    """Repeats the message of each topic, which the caller may change meanwhile."""
    done = threading.Event()

    def run():
        for stamp in count(FIRST_STAMP, STEP):
            for topic, message in list(messages.items()):
                frame_id = "color_frame" if "color" in topic else FRAME_ID
                peer.publish(topic, stamped(message, stamp, frame_id), qos)
            if done.wait(1 / 30):
                return

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield messages
    finally:
        done.set()
        thread.join()


def small_camera(topic="/cam/depth/image_raw", message=None):
    return {topic: message or image(DEPTH), "/cam/depth/camera_info": camera_info(SMALL)}


def first(frames, wanted=lambda frame: True):
    return next(filter(wanted, islice(frames, 300)))


def test_a_published_clip_gives_the_hands_of_the_file(peer, tmp_path):
    clip = [SimulatedVideo("one").render(number).frame.depth for number in range(12)]
    wall = np.full_like(clip[0], 2000)
    peer.listen_to_hands("/lab/hands", hands=String)
    heard, stamps, saved = peer.heard, count(FIRST_STAMP, STEP), tmp_path / "live.mcap"

    shown = {}

    def show(depth):
        shown[stamp := next(stamps)] = depth
        peer.publish("/cam/depth/camera_info", stamped(camera_info(CAMERA), stamp))
        peer.publish("/cam/depth/image_raw", stamped(image(depth), stamp))

    def answered(depth):
        return any(shown[stamp_of(each)] is depth for each in heard["left/joints"])

    command = [sys.executable, "-m", "handcloud_app.cli.main", "track", "-o", saved]
    command += ["ros2://cam/depth/image_raw", "--send", "ros2://lab/hands"]
    with subprocess.Popen(command) as process:
        try:
            peer.spin_until(lambda: heard["hands"] or process.poll(), partial(show, wall))
            for depth in clip:  # each is repeated for as long as a busy machine needs
                peer.spin_until(partial(answered, depth), partial(show, depth))
            process.send_signal(signal.SIGINT)
            peer.spin_until(lambda: process.poll() is not None)
        finally:
            process.kill()
    assert process.returncode == 0
    peer.spin(0.2)

    tracker, from_file = handcloud.Tracker(), {}
    with handcloud.open_source(saved) as frames, closing(McapBag(saved)) as bag:
        for number, frame in enumerate(frames):
            stamp = json.loads(bag.message(FRAME_TOPIC, number).data)["header"]["stamp"]
            assert (frame.depth == shown[stamp]).all()
            from_file[stamp] = tracker.update(frame)
    expected = {stamp: from_file[stamp] for stamp in map(stamp_of, heard["left/joints"])}
    transforms = [decoded(data, TF_MESSAGE) for data in heard["tf"]]
    assert sum(map(len, expected.values())) >= 6
    for stamp, hands in expected.items():
        for hand in hands:
            joints, palm, angles = (
                next(each for each in heard[f"{hand.side}/{name}"] if stamp_of(each) == stamp)
                for name in ("joints", "palm", "joint_states")
            )
            assert joints.header.frame_id == palm.header.frame_id == FRAME_ID
            assert xyz(pose.position for pose in joints.poses) == pytest.approx(hand.joints)
            assert xyz([palm.pose.pose.position])[0] == pytest.approx(hand.palm_position)
            assert list(angles.position) == pytest.approx(hand.angles)
            tf = next(each for each in transforms if stamp_of(each.transforms[0]) == stamp)
            tip = placed_frames(tf, FRAME_ID)[f"lab_hands_{hand.side}_index_tip"]
            assert tip[:3, 3] == pytest.approx(hand.joints[8], abs=1e-8)

    (hand,) = expected[max(expected)]
    # On a busy machine the hand may have been lost once, and its old markers are being deleted.
    markers = [marker for each in heard["markers"] for marker in each.markers]
    drawn = [marker for marker in markers if marker.ns == "joints" and marker.points][-1]
    assert (drawn.id, stamp_of(drawn)) == (hand.id, max(expected))
    assert xyz(drawn.points) == pytest.approx(hand.joints)
    assert max(cloud.width for cloud in heard["points"]) == 100
    assert not heard[f"{hand.side}/joints"][-1].poses
    assert {marker.action for marker in heard["markers"][-1].markers} == {drawn.DELETE}
    last = json.loads(heard["events"][-1].data)
    assert (last["kind"], last["hand"], last["channel"]) == ("lost", hand.id, hand.side)


@pytest.mark.parametrize(
    ("topic", "message", "qos"),
    [
        ("image_raw", image(DEPTH), qos_profile_sensor_data),
        ("image", image((DEPTH / 1000).astype("f4"), "32FC1"), 10),
        ("image_raw/compressed", compressed(DEPTH, "16UC1; png compressed"), 10),
        (
            "image_raw/compressedDepth",
            compressed(DEPTH, "16UC1; compressedDepth png", struct.pack("<iff", 0, 0, 0)),
            qos_profile_sensor_data,
        ),
    ],
)
def test_every_transport_and_quality_of_service(peer, topic, message, qos):
    with (
        publishing(peer, small_camera(f"/cam/depth/{topic}", message), qos),
        handcloud.open_source(f"ros2:///cam/depth/{topic}") as frames,
    ):
        frame = first(frames)
    assert frame.metres() == pytest.approx(DEPTH / 1000, abs=1e-5) and frame.color is None
    assert frame.camera.optics() == SMALL.optics()
    assert frame.header.frame_id == FRAME_ID and (frame.header.stamp - FIRST_STAMP) % STEP == 0


@pytest.mark.parametrize("transport", ["", "/compressed"])
def test_colour_is_placed_by_a_latched_transform(peer, transport):
    link = cdr.Links(((FRAME_ID, "color_frame"),), np.array([[0.015, 0, 0, 0, 0, 0, 1]]))
    peer.publish("/tf_static", cdr.transforms(0, [link]), driver.LATCHED)
    packed = compressed(COLOR[..., ::-1], "rgb8; png compressed bgr8")
    topics = small_camera() | {
        f"/cam/color/image_raw{transport}": packed if transport else image(COLOR, "rgb8"),
        "/cam/color/camera_info": camera_info(SMALL),
        "/another/color/image_raw": image(COLOR // 2, "rgb8"),
    }
    with (
        publishing(peer, topics),
        handcloud.open_source("ros2://cam/depth/image_raw", color=True) as frames,
    ):
        frame = first(frames, lambda frame: frame.color is not None)
        assert not peer.node.count_subscribers("/another/color/image_raw")
    assert (frame.color == COLOR).all()
    assert frame.depth_to_color[:3, 3] == pytest.approx((-0.015, 0, 0))


@pytest.mark.filterwarnings("ignore:.*is sending no frames")
def test_capture_goes_on_after_a_pause_and_in_a_new_mode(peer):
    half = handcloud.Camera(32, 24, 25, 25, 15.5, 11.5)
    with (
        publishing(peer, small_camera()) as topics,
        handcloud.open_source("ros2://cam/depth/image_raw") as frames,
    ):
        before = first(frames)
        topics.clear()
        time.sleep(1.5)
        topics["/cam/depth/image_raw"] = image(DEPTH + 1)  # to connect again needs CameraInfo
        first(frames, lambda frame: (frame.depth == DEPTH + 1).all())
        topics |= {
            "/cam/depth/camera_info": camera_info(half),
            "/cam/depth/image_raw": image(DEPTH[::2, ::2]),
        }
        after = first(frames, lambda frame: frame.camera.width == 32)
    assert after.camera.fx == 25 and after.time > before.time


def test_what_is_wrong_is_named(peer, monkeypatch):
    topics = {"/cam/depth/image_raw": image(DEPTH), "/cam/color/image_raw": image(COLOR, "rgb8")}
    lens = {"intrinsics": (50, 50, 31.5, 23.5)}
    with (
        publishing(peer, topics),
        handcloud.open_source("ros2://cam/depth/image_raw", **lens) as frames,
    ):
        assert first(frames).camera.fx == 50
        with pytest.raises(InputError, match="carries rgb8 pictures"):
            handcloud.open_source("ros2://cam/color/image_raw")
        monkeypatch.setattr(live_bag, "START_SECONDS", 1.5)
        with pytest.raises(CameraError, match=r"no publisher of /cam/dept .*/cam/depth/image_raw"):
            handcloud.open_source("ros2://cam/dept")
        with pytest.raises(InputError, match=r"no calibrated CameraInfo.*--intrinsics"):
            handcloud.open_source("ros2://cam/depth/image_raw")


def test_a_program_may_end_with_the_source_open(peer):
    program = "import handcloud; next(iter(handcloud.open_source('ros2://cam/depth/image_raw')))"
    with publishing(peer, small_camera()):
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")


DISCOVERY_PROBE = """
import os, handcloud, rclpy.context
init = rclpy.context.Context.init
def spy(*args, **options):
    print(os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE"))
    init(*args, **options)
rclpy.context.Context.init = spy
handcloud.open_stream("ros2://")  # and never closed
print(os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE"))
"""


@pytest.mark.parametrize(
    ("stated", "ranges"),
    [({}, ["LOCALHOST", "None"]), ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}, ["SUBNET"] * 2)],
)
def test_discovery_stays_on_this_computer_unless_the_environment_says(stated, ranges):
    command = [sys.executable, "-c", DISCOVERY_PROBE]
    assert subprocess.check_output(command, env=os.environ | stated, text=True).split() == ranges
