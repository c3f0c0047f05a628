import json
import socket
import threading
from contextlib import closing, contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from posed_hands import flat_hand, frame_at, hand_of, random_hand, random_world
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder
from pythonosc.osc_packet import OscPacket
from scipy.spatial.transform import Rotation
from websockets import ClientProtocol, InvalidStatus, Opcode
from websockets.sync.client import connect
from websockets.uri import parse_uri

from handcloud import open_stream
from handcloud.errors import HandcloudError, InputError
from handcloud.outputs.streams import parse_address
from handcloud.outputs.streams.osc_socket import OscSocket
from handcloud.outputs.streams.stream import Stream, Update

PATIENCE = 20
IPV6_AND_UDP_HEADERS = 48
HANDS = [random_hand(3, "left"), random_hand(3, "right")]
FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")


@contextmanager
def udp_stream(scheme):
    """A stream, and a function that gives the messages up to one with the given address."""
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE)

        def read_until(wanted):
            messages = []
            while not any(message[: len(wanted)] == wanted for message in messages):
                datagram = receiver.recv(65536)
                assert len(datagram) + IPV6_AND_UDP_HEADERS <= 1500
                packet = OscPacket(datagram)
                assert scheme != "osc" or packet.messages[0].message.address == "/handcloud/frame"
                messages += [(each.message.address, *each.message) for each in packet.messages]
            return messages

        with open_stream(f"{scheme}://localhost:{receiver.getsockname()[1]}") as stream:
            yield stream, read_until


OSC_ARGUMENTS = st.one_of(
    st.tuples(st.just("i"), st.integers(-(2**31), 2**31 - 1)),
    st.tuples(st.sampled_from("fd"), st.floats(width=32)),
    st.tuples(st.just("s"), st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=9)),
)


@given(st.text("abc/", max_size=9), st.lists(OSC_ARGUMENTS, min_size=1, max_size=12))
def test_a_bundle_has_the_bytes_that_python_osc_gives_it(name, arguments):
    message, bundle = OscMessageBuilder(f"/{name}"), OscBundleBuilder(IMMEDIATELY)
    for tag, value in arguments:
        message.add_arg(value, tag)
    bundle.add_content(message.build())
    tags, values = zip(*arguments, strict=True)
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(PATIENCE)
        with closing(OscSocket(parse_address(f"osc://:{receiver.getsockname()[1]}"))) as sender:
            sender.send_bundles([(f"/{name}", "".join(tags), values)])
        assert receiver.recv(65536) == bundle.build().dgram


def test_osc_rotations_rebuild_the_fingertips():
    with udp_stream("osc") as (stream, read_until):
        stream.write(7, frame_at(1.7e9 + 0.001), HANDS)
        last = ("/handcloud/right/angles",)
        messages = {address: values for address, *values in read_until(last)}
    assert messages["/handcloud/frame"][::2] == [7, 2]
    assert messages["/handcloud/time"][0] == 1.7e9 + 0.001
    for hand in HANDS:
        hand_id, *joints = messages[f"/handcloud/{hand.side}/joints"]
        joints = np.reshape(joints, (21, 3))
        assert hand_id == hand.id and joints == pytest.approx(hand.joints, abs=1e-6)
        xyzw = np.reshape(messages[f"/handcloud/{hand.side}/rotations"][1:], (21, 4))
        for base in range(1, 21, 4):
            bones = hand.shape.offsets[base + 1 : base + 4]
            tip = joints[base] + Rotation.from_quat(xyzw[base : base + 3]).apply(bones).sum(axis=0)
            assert tip == pytest.approx(hand.joints[base + 3], abs=1e-5)


@pytest.mark.parametrize("ending", ["leaves", "stalls", "closes"])
@pytest.mark.parametrize(
    ("scheme", "there", "lost"),
    [
        ("osc", ("/handcloud/right/joints", 1), ("/handcloud/right/lost", 1)),
        ("vmc", *(("/VMC/Thru/handcloud/tracked", "right", flag) for flag in (1, 0))),
    ],
)
def test_a_lost_hand_is_reported(scheme, there, lost, ending):
    with udp_stream(scheme) as (stream, read_until):
        stream.write(0, frame_at(0), HANDS)
        assert lost not in read_until(there)
        if ending == "leaves":
            stream.write(1, frame_at(0.03), HANDS[:1])
        if ending == "closes":
            stream.close()
        assert lost in read_until(lost)


def vmc_poses(hands):
    with udp_stream("vmc") as (stream, read_until):
        stream.write(0, frame_at(0), hands)
        messages = read_until(("/VMC/Ext/Bone/Pos", "RightLittleDistal"))
    return {
        values[0]: (np.array(values[1:4]), Rotation.from_quat(values[4:]))
        for address, *values in messages
        if address.endswith("/Pos")
    }


def test_vmc_bones_rebuild_the_fingertips_in_unitys_axes():
    poses = vmc_poses(HANDS)
    camera = np.array([0, 1.2, HANDS[0].joints[0, 2] + 0.3])
    for hand in HANDS:
        side, outwards = hand.side.title(), 1 if hand.side == "right" else -1
        for number, finger in enumerate(FINGERS, 1):
            place, turn = poses[f"handcloud_{hand.side}"][0], poses[f"{side}Hand"][1]
            for part in ("Proximal", "Intermediate", "Distal"):
                offset, own_turn = poses[side + finger + part]
                place, turn = place + turn.apply(offset), turn * own_turn
            at_rest = np.array([outwards, 0, finger == "Thumb"], float)
            at_rest *= hand.shape.offsets[4 * number, 1] / np.linalg.norm(at_rest)
            tip = camera - hand.joints[4 * number]
            assert place + turn.apply(at_rest) == pytest.approx(tip, abs=1e-5)


@pytest.mark.parametrize("distance", [0.25, 1.5])
def test_without_a_world_frame_the_wrist_starts_before_the_avatars_chest(distance):
    wrists = []
    with udp_stream("vmc") as (stream, read_until):
        for wrist in [(-0.1, 0, distance), (-0.1, -0.2, distance - 0.05)]:
            hand = hand_of("right", np.eye(3), wrist, flat_hand().angles)
            stream.write(0, frame_at(0), [hand])
            messages = read_until(("/VMC/Ext/Bone/Pos", "RightLittleDistal"))
            wrists += [each[2:5] for each in messages if each[0] == "/VMC/Ext/Tra/Pos"]
    assert np.array(wrists) == pytest.approx(np.array([[0.1, 1.2, 0.3], [0.1, 1.4, 0.35]]))


def test_a_world_frame_is_the_avatars_floor():
    hand = HANDS[1].in_world(random_world(0))
    x, y, z = hand.joints[0]
    assert vmc_poses([hand])["handcloud_right"][0] == pytest.approx([-x, z, -y], abs=1e-6)


def test_the_loss_of_a_crowd_is_split_among_bundles():
    crowd = [random_hand(0, "left", id_) for id_ in range(64)]
    with udp_stream("osc") as (stream, read_until):
        stream.write(0, frame_at(0), crowd[:1])
        read_until(("/handcloud/left/angles",))
        stream._sender.send(Update(1, 0.1, 0, [], [(hand.id, hand.side) for hand in crowd]))
        messages = read_until(("/handcloud/left/lost", 63))
    assert {each[1] for each in messages if each[0].endswith("lost")} == set(range(64))


def test_a_person_in_a_t_pose_who_faces_the_camera_has_no_vmc_rotation():
    # Columns: to the right hand's little finger, along the fingers, and out of the back.
    right = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]], float).T
    left = np.array([[0, 0, -1], [1, 0, 0], [0, -1, 0]], float).T
    angles = flat_hand().angles
    poses = vmc_poses(
        [hand_of("left", left, (0.6, 0, 2), angles), hand_of("right", right, (-0.6, 0, 2), angles)]
    )
    assert len(poses) == 2 * 17
    assert max(turn.magnitude() for _, turn in poses.values()) < 1e-6
    assert poses["handcloud_right"][0][0] > 0 and poses["RightThumbProximal"][0][2] > 0


@pytest.fixture
def url(free_port):
    return f"ws://127.0.0.1:{free_port}"


def test_the_websocket_sends_json_and_says_when_hands_are_lost(url):
    with open_stream(url) as stream, connect(url, proxy=None) as client:
        stream.write(4, frame_at(0.5), HANDS)
        first = json.loads(client.recv(PATIENCE))
        stream.close()
        last = json.loads(list(client)[-1])
    assert (first["frame"], first["time"], first["lost"]) == (4, 0.5, [])
    assert first["hands"] == [hand.to_dict() for hand in HANDS]
    assert last["hands"] == []
    assert last["lost"] == [{"id": 0, "side": "left"}, {"id": 1, "side": "right"}]


@pytest.mark.parametrize(
    ("origin", "option", "status"),
    [
        ("http://localhost:8000", "", 101),
        ("https://stage.example", "", 403),
        ("http://localhost.stage.example", "", 403),
        ("null", "", 403),
        ("https://stage.example", "?origin=https://stage.example", 101),
    ],
)
def test_pages_from_other_origins_are_refused_unless_named(url, origin, option, status):
    with open_stream(url + option):
        try:
            with connect(url, origin=origin, proxy=None) as client:
                response = client.response
        except InvalidStatus as refusal:
            response = refusal.response
    assert response.status_code == status


def test_a_client_that_does_not_read_holds_up_no_other(url):
    crowd = [random_hand(0, "left", id_) for id_ in range(8)]
    with (
        open_stream(url) as stream,
        connect(url, max_queue=1, close_timeout=0, proxy=None) as idle,
        connect(url, proxy=None) as client,
    ):
        idle.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        for index in range(60):
            stream.write(index, frame_at(index), crowd)
            while json.loads(client.recv(PATIENCE))["frame"] != index:
                pass
        stream.close()
        assert json.loads(list(client)[-1])["hands"] == []


def write_frames(stream, url, indices):
    """Returns when the server has had each of them."""
    with connect(url, proxy=None) as watcher:
        for index in indices:
            stream.write(index, frame_at(index), HANDS)
            while json.loads(watcher.recv(PATIENCE))["frame"] != index:
                pass


def frames_on_demand(peer, protocol):
    """The frame numbers for a client that touches its socket only when it wants a message."""
    while True:
        for event in protocol.events_received():
            if getattr(event, "opcode", None) is Opcode.TEXT:
                yield json.loads(event.data)["frame"]
        peer.sendall(b"".join(protocol.data_to_send()))
        protocol.receive_data(peer.recv(65536))


def test_a_slow_client_gets_the_newest_frame_and_no_backlog(url, free_port):
    with open_stream(url) as stream, socket.create_connection(("127.0.0.1", free_port)) as peer:
        peer.settimeout(PATIENCE)
        protocol = ClientProtocol(parse_uri(url))
        protocol.send_request(protocol.connect())
        frames = frames_on_demand(peer, protocol)
        write_frames(stream, url, [0])
        assert next(frames) == 0
        for newest in (30, 60):
            write_frames(stream, url, range(newest - 29, newest + 1))
            assert next(frames) == newest


def test_pythons_client_finds_two_old_frames_at_most(url):
    with open_stream(url) as stream, connect(url, proxy=None) as client:
        write_frames(stream, url, range(31))
        received = iter(lambda: json.loads(client.recv(PATIENCE))["frame"], 30)
        assert len(list(received)) <= 2


def test_a_client_that_pulls_gets_the_newest_though_its_library_reads_ahead(url):
    with open_stream(url) as stream, connect(f"{url}/pull", proxy=None) as client:
        for newest in (30, 60):
            write_frames(stream, url, range(newest - 29, newest + 1))
            client.send("next")
            assert json.loads(client.recv(PATIENCE))["frame"] == newest
        stream.close()
        assert json.loads(list(client)[-1])["hands"] == []


def test_writing_does_not_wait_for_a_stuck_sender_and_only_the_newest_goes():
    sending, free, sent = threading.Event(), threading.Event(), []

    class Stuck:
        def send(self, update):
            sending.set()
            free.wait(PATIENCE)
            sent.append((update.index, len(update.hands)))

        def close(self):
            sent.append("closed")

    with Stream(Stuck()) as stream:
        for index in range(100):
            stream.write(index, frame_at(index), HANDS)
            assert sending.wait(PATIENCE)
        assert not sent
        free.set()
    assert sent == [(0, 2), (99, 2), (99, 0), "closed"]


def test_a_senders_failure_reaches_the_caller(free_port):
    stream = open_stream(f"osc://:{free_port}")
    stream.write(0, frame_at(1e300), [])
    with pytest.raises(HandcloudError, match=r"a stream has stopped: .*too large"):
        stream.close()


def test_the_default_host_is_loopback():
    assert parse_address("ws://:8765").host == "127.0.0.1"


@pytest.mark.parametrize(
    "bad", ["127.0.0.1:9000", "osc://127.0.0.1", "tcp://:1", "osc://:99999", "osc://:1?origin=x"]
)
def test_a_bad_address_is_refused(bad):
    with pytest.raises(InputError, match="cannot send to"):
        open_stream(bad)


def test_a_port_in_use_is_named(url):
    with open_stream(url), pytest.raises(InputError, match=url):
        open_stream(url)
