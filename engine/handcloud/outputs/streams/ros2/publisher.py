"""Publishes hands to ROS 2."""

from contextlib import ExitStack
from dataclasses import dataclass

from handcloud.core.frame import Frame, Header
from handcloud.outputs.jsonl import encode, result_record
from handcloud.outputs.streams.ros2 import cdr
from handcloud.outputs.streams.ros2.topics import (
    DEFAULT_NAMESPACE,
    OPTICAL_FRAME,
    HandTopics,
    Message,
)
from handcloud.outputs.streams.stream import Stream, Update
from handcloud.sources.files.bag import STRING
from handcloud.sources.ros2.node import Node
from handcloud.tracking.result import Result

_QUEUED_MESSAGES = 100
"""Kept for a subscriber that has missed some, as by ROS's own broadcaster of TF."""


@dataclass(frozen=True)
class _Stamped(Update):
    header: Header | None = None


class RosStream(Stream):
    """A stream whose updates keep the header of their picture."""

    def __init__(self, namespace: str) -> None:
        super().__init__(_Publisher(namespace or DEFAULT_NAMESPACE))

    def write_result(self, result: Result, frame: Frame | None = None) -> None:
        with self._changed:
            super().write_result(result, frame)
            self._newest = _Stamped(**vars(self._newest), header=frame.header if frame else None)


class _Publisher:
    def __init__(self, namespace: str) -> None:
        self._topics, self._json_topic = HandTopics(namespace), f"{namespace}/hands"
        self._node = Node("hands")
        with ExitStack() as opened:
            opened.callback(self._node.close)
            # Subscribers take a moment to connect, and would miss the first hand.
            for topic, kind in (self._topics.usual() | {self._json_topic: STRING}).items():
                self._node.advertise(topic, kind, _QUEUED_MESSAGES)
            opened.pop_all()

    def send(self, update: Update) -> None:
        assert isinstance(update, _Stamped)
        stamp, frame_id = update.header or (round(update.unix_time * 1e9), "")
        result = Result(update.index, update.time, list(update.hands), list(update.events))
        messages = (
            *self._topics.messages(Header(stamp, frame_id or OPTICAL_FRAME), result),
            Message(self._json_topic, STRING, lambda: cdr.string(encode(result_record(result)))),
        )
        for message in messages:
            self._node.advertise(message.topic, message.kind, _QUEUED_MESSAGES)
        self._node.publish((message.topic, message.encode) for message in messages)

    def close(self) -> None:
        self._node.close()
