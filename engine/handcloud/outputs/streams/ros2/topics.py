"""Which messages the hands of one frame after another become. docs/ros.md lists them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import orjson

from handcloud.core.frame import Header
from handcloud.interaction.held import Held
from handcloud.model.skeleton import ANGLE_NAMES, SIDES
from handcloud.outputs.streams.losses import Losses
from handcloud.outputs.streams.osc_channels import Channels, Key
from handcloud.outputs.streams.ros2 import cdr
from handcloud.outputs.streams.ros2.figures import Markers, dotted_skeletons
from handcloud.outputs.streams.ros2.poses import (
    joint_links,
    joint_poses,
    palm_covariance,
    world_link,
)
from handcloud.sources.files.bag import STRING, TF_MESSAGE
from handcloud.tracking.hand import Hand
from handcloud.tracking.result import Event, Result

DEFAULT_NAMESPACE = "/handcloud"
OPTICAL_FRAME = "depth_optical_frame"
"""Of pictures that came with no name for it."""
_SHARED = {"events": STRING, "markers": cdr.MARKER_ARRAY, "points": cdr.POINT_CLOUD}
_OF_A_HAND = {
    "joints": cdr.POSE_ARRAY,
    "palm": cdr.POSE_WITH_COVARIANCE,
    "joint_states": cdr.JOINT_STATE,
}
_NO_POSES = np.empty((0, 7))


class Message(NamedTuple):
    topic: str
    kind: str
    encode: Callable[[], bytes]
    """Gives its CDR. The work is left to this, as many topics have no subscriber."""


class HandTopics:
    """A hand's topics and frames are named after its channel: left, right, left2 and so on."""

    def __init__(self, namespace: str = DEFAULT_NAMESPACE) -> None:
        self._namespace, self._prefix = namespace, namespace[1:].replace("/", "_")
        self._channels, self._markers = Channels(), Markers()
        self._used = set(SIDES)
        self._present: dict[Key, str] = {}
        self._losses, self._held = Losses(), Held()

    def usual(self) -> dict[str, str]:
        """The type of each topic that a left and a right hand need."""
        own = {f"{side}/{name}": kind for side in SIDES for name, kind in _OF_A_HAND.items()}
        named = {f"{self._namespace}/{name}": kind for name, kind in (own | _SHARED).items()}
        return named | {"/tf": TF_MESSAGE}

    def messages(self, header: Header, result: Result) -> list[Message]:
        """Of the next frame, whose picture has that header."""
        before = self._present
        gone = [number for number, _ in self._follow(result)]
        hands = {self._present[hand.id, hand.side]: hand for hand in result.hands}
        self._used |= hands.keys()
        placed = header
        if any(hand.world for hand in result.hands):
            placed = Header(header.stamp, f"{self._prefix}_world")
        messages = []
        if hands:
            messages.append(Message("/tf", TF_MESSAGE, partial(self._tf, header, placed, hands)))
        for channel in sorted(self._used):
            messages += self._of_channel(placed, channel, hands.get(channel))
        stamp = dict(zip(("sec", "nanosec"), divmod(header.stamp, 10**9), strict=True))
        for event in _announcements(result.events, before, self._present):
            text = orjson.dumps(event | {"stamp": stamp}, option=orjson.OPT_SERIALIZE_NUMPY)
            messages.append(self._message("events", partial(cdr.string, text)))
        if hands or gone:
            markers = partial(self._markers.of, result.time, placed.frame_id, result.hands, gone)
            messages += [
                self._message("markers", lambda: cdr.marker_array(header.stamp, markers())),
                self._message(
                    "points", lambda: cdr.point_cloud(placed, *dotted_skeletons(result.hands))
                ),
            ]
        return messages

    def _follow(self, result: Result) -> list[Key]:
        """Gives each hand its channel. Returns the hands that have just gone."""
        present = [(hand.id, hand.side) for hand in result.hands]
        lost = self._losses.update(result.time, present)
        self._held.follow(result.events)
        busy = {event.hand for event in (*self._held.starts.values(), *result.events)}
        channels = self._channels.assign(present, lost, busy)
        self._present = {key: channels[key] for key in present}
        return lost

    def _tf(self, header: Header, placed: Header, hands: dict[str, Hand]) -> bytes:
        links = [
            joint_links(hand, placed.frame_id, f"{self._prefix}_{channel}")
            for channel, hand in hands.items()
        ]
        first = next(iter(hands.values()))
        if placed != header and np.isfinite(first.camera_to_world).all():
            links.insert(0, world_link(first, header.frame_id, placed.frame_id))
        return cdr.transforms(header.stamp, links)

    def _of_channel(self, header: Header, channel: str, hand: Hand | None) -> Iterator[Message]:
        def joints() -> bytes:
            return cdr.pose_array(header, joint_poses(hand) if hand else _NO_POSES)

        yield self._message("joints", joints, channel)
        if hand:
            yield self._message("palm", partial(_palm, header, hand), channel)
            yield self._message("joint_states", partial(_angles, header, hand, channel), channel)

    def _message(self, name: str, encode: Callable[[], bytes], channel: str = "") -> Message:
        if channel:
            return Message(f"{self._namespace}/{channel}/{name}", _OF_A_HAND[name], encode)
        return Message(f"{self._namespace}/{name}", _SHARED[name], encode)


def _palm(header: Header, hand: Hand) -> bytes:
    pose = np.concatenate([hand.palm_position, hand.palm_xyzw])
    return cdr.pose_with_covariance(header, pose, palm_covariance(hand))


def _angles(header: Header, hand: Hand, channel: str) -> bytes:
    return cdr.joint_state(header, [f"{channel}_{name}" for name in ANGLE_NAMES], hand.angles)


def _announcements(
    events: Sequence[Event], before: dict[Key, str], now: dict[Key, str]
) -> list[dict[str, Any]]:
    """A hand is found before its events start, and is lost after they end."""

    def changes(kind: str, these: dict[Key, str], others: dict[Key, str]) -> list[dict[str, Any]]:
        return [
            {"kind": kind, "hand": key[0], "channel": channel}
            for key, channel in these.items()
            if others.get(key) != channel
        ]

    channels = {key[0]: channel for key, channel in (before | now).items()}
    told = [event.to_dict() | {"channel": channels.get(event.hand)} for event in events]
    present = {number for number, _ in now}
    return [
        *(event for event in told if event["hand"] not in present),
        *changes("lost", before, now),
        *changes("found", now, before),
        *(event for event in told if event["hand"] in present),
    ]
