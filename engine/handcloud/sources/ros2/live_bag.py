"""Live topics as a bag of their latest messages, so that the readers of bags serve for both."""

import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from handcloud.errors import CameraError
from handcloud.sources.files.bag import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, Bag, Topic
from handcloud.sources.ros2.node import Node

START_SECONDS = 10.0
"""For the topics to be found and heard. A driver that is launched alongside takes some seconds."""
_RETRY_SECONDS = 0.05
_QUEUED_MESSAGES = 5
"""As in ROS's profile for sensor data."""


class LiveBag(Bag):
    """Holds the topics that it listens to, and every `CameraInfo`, which is fetched when read."""

    def __init__(self) -> None:
        self.path, self.metadata, self.topics = Path("ROS 2"), {}, {}
        self.offered: dict[str, str] = {}
        """The type of each topic that has a publisher, as of the last wait."""
        self.unread: set[str] = set()
        """A topic is added with each message, for the caller to remove."""
        self._node = Node("source")
        self._latest: dict[str, deque[bytes]] = {}
        self._decoded: tuple[bytes | None, Any] = None, None
        """The last message read, as both its header and its picture are asked for."""
        self._deadline = time.monotonic() + START_SECONDS

    def image_topics(self) -> list[str]:
        """Of those on offer, raw or compressed."""
        return sorted(n for n, kind in self.offered.items() if kind in (IMAGE, COMPRESSED_IMAGE))

    def publishers(self, topic: str) -> set[bytes]:
        """The ID of each."""
        return self._node.publishers(topic)

    def listen(self, topic: str, kind: str, keep: int = 1) -> None:
        """Keeps that many of an offered topic's messages, unless it does so already."""
        if topic not in self._latest:
            self._latest[topic], self.topics[topic] = deque(maxlen=keep), Topic(kind, 0, None)
            self._node.subscribe(topic, kind, max(keep, _QUEUED_MESSAGES))

    def listen_only_to(self, *topics: str) -> None:
        for topic in self._latest.keys() - set(topics):
            self._node.unsubscribe(topic)
            del self._latest[topic]

    def receive(self, seconds: float) -> None:
        """Takes in what has come, or else what comes first within that time."""
        for topic, data in self._node.receive(seconds).items():
            self._latest[topic].append(data)
            self.topics[topic] = self.topics[topic]._replace(length=len(self._latest[topic]))
            self.unread.add(topic)

    def wait_until(self, ready: Callable[[], object]) -> bool:
        """Takes in messages and new topics. False if the time for starting runs out first."""
        while True:
            self.offered = self._node.offered()
            for topic, kind in self.offered.items():
                if kind == CAMERA_INFO:
                    self.topics[topic] = Topic(kind, 1, None)
            if ready():
                return True
            if time.monotonic() > self._deadline:
                return False
            pause = time.monotonic() + _RETRY_SECONDS
            while (left := pause - time.monotonic()) > 0:
                self.receive(left)

    def fetch(self, topic: str) -> None:
        """Listens to an offered topic, and waits for its first message."""
        self.listen(topic, self.offered[topic])
        if not self.wait_until(lambda: self._latest[topic]):
            raise CameraError(f"{topic} has a publisher, but nothing came in {START_SECONDS:g} s")

    def message(self, topic: str, index: int = 0) -> Any:
        _, raw = self.raw_message(topic, index)
        if raw is not self._decoded[0]:
            self._decoded = raw, super().message(topic, index)
        return self._decoded[1]

    def raw_message(self, topic: str, index: int) -> tuple[int, bytes]:
        if topic not in self._latest:
            self.fetch(topic)
        return 0, self._latest[topic][index]

    def close(self) -> None:
        self._node.close()
