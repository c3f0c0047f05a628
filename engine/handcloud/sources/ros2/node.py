"""A ROS 2 node that sends and receives messages as their CDR bytes.

rclpy's message objects take milliseconds to build and to read, so none is ever made.
"""

import atexit
import importlib
import itertools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from weakref import WeakSet

from handcloud.errors import CameraError, MissingSdkError, reworded

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_DISCOVERY_SETTINGS = (
    _RANGE,
    "ROS_LOCALHOST_ONLY",
    "ROS_DISCOVERY_SERVER",
    "CYCLONEDDS_URI",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
)
_GOODBYE_SECONDS = 0.5
"""How long closing waits for subscribers to confirm the last messages."""
_STARTING = threading.Lock()
_NUMBERS = itertools.count(1)


def import_ros(module: str) -> Any:
    """A module of the user's ROS installation."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingSdkError(
            f"ros2:// needs {module}, which does not load ({str(error).splitlines()[0]}). Source "
            "your ROS 2 installation, as in `. /opt/ros/jazzy/setup.bash`. It must be built for "
            f"this Python, {sys.version_info.major}.{sys.version_info.minor}; see docs/ros.md"
        ) from None


class Node:
    """Any thread may call it. Every method raises CameraError for a fault of ROS."""

    def __init__(self, role: str) -> None:
        rclpy = import_ros("rclpy")
        self._qos = import_ros("rclpy.qos")
        self._lock, self._open = threading.Lock(), True
        self._publishers: dict[str, Any] = {}
        self._subscriptions: dict[str, Any] = {}
        with _STARTING, self._using():
            context = _context()
            self._node = rclpy.create_node(
                f"handcloud_{role}_{os.getpid()}_{next(_NUMBERS)}",
                context=context,
                enable_rosout=False,
                start_parameter_services=False,
            )
            self._executor = import_ros("rclpy.executors").SingleThreadedExecutor(context=context)
            self._executor.add_node(self._node)
            _NODES.add(self)

    def offered(self) -> dict[str, str]:
        """The type of each topic that is known to have a publisher."""
        with self._using():
            return {
                topic: publishers[0].topic_type
                for topic, _ in self._node.get_topic_names_and_types()
                if (publishers := self._node.get_publishers_info_by_topic(topic))
            }

    def subscribe(self, topic: str, kind: str, depth: int, take: Callable[[bytes], None]) -> None:
        """Asks for the best quality of service that all the topic's publishers offer.

        A reliable subscriber hears nothing from a best-effort driver, and a best-effort one loses
        a whole picture with any of its packets.
        """
        reliability, durability = self._qos.ReliabilityPolicy, self._qos.DurabilityPolicy
        with self._using():
            offers = [each.qos_profile for each in self._node.get_publishers_info_by_topic(topic)]
            qos = self._qos.QoSProfile(depth=depth, reliability=reliability.BEST_EFFORT)
            if {offer.reliability for offer in offers} == {reliability.RELIABLE}:
                qos.reliability = reliability.RELIABLE
            if {offer.durability for offer in offers} == {durability.TRANSIENT_LOCAL}:
                qos.durability = durability.TRANSIENT_LOCAL
            self._subscriptions[topic] = self._node.create_subscription(
                _message_class(kind), topic, take, qos, raw=True
            )

    def unsubscribe(self, topic: str) -> None:
        with self._using():
            self._node.destroy_subscription(self._subscriptions.pop(topic))

    def spin(self, seconds: float) -> None:
        """Hands one message to its subscription, if one comes within that time."""
        with self._using():
            self._executor.spin_once(timeout_sec=seconds)

    def advertise(self, topic: str, kind: str, depth: int) -> None:
        """Offers a reliable topic, which suits subscribers of either kind, unless it does so."""
        if topic not in self._publishers:
            with self._using():
                publisher = self._node.create_publisher(_message_class(kind), topic, depth)
                self._publishers[topic] = publisher

    def publish(self, topic: str, encode: Callable[[], bytes]) -> None:
        """Sends on an advertised topic. Without a subscriber, the message is not even encoded."""
        publisher = self._publishers[topic]
        with self._using():
            if publisher.get_subscription_count():
                publisher.publish(encode())

    def close(self) -> None:
        with self._lock:
            if not self._open:
                return
            self._open = False
            duration = import_ros("rclpy.duration").Duration
            deadline = time.monotonic() + _GOODBYE_SECONDS
            for publisher in self._publishers.values():
                publisher.wait_for_all_acked(duration(seconds=max(0, deadline - time.monotonic())))
            self._executor.shutdown()
            self._node.destroy_node()

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock, reworded(CameraError, "ROS 2 failed", RuntimeError):
            if not self._open:
                raise CameraError("the ROS 2 node is closed")
            yield


def _message_class(kind: str) -> Any:
    package, _, name = kind.rpartition("/")
    return getattr(import_ros(package.replace("/", ".")), name)


@cache
def _context() -> Any:
    """Apart from the default one, so that a program's own nodes and signal handlers stay its own.

    Where the environment says nothing on discovery, it is kept to this computer.
    """
    context = import_ros("rclpy.context").Context()
    unstated = not any(map(os.environ.get, _DISCOVERY_SETTINGS))
    if unstated:
        os.environ[_RANGE] = "LOCALHOST"
    try:
        context.init(args=[], initialize_logging=False)
    finally:
        if unstated:
            del os.environ[_RANGE]
    atexit.register(_shut_down, context)
    return context


def _shut_down(context: Any) -> None:
    """A thread that is inside rclpy when Python ends would abort the process."""
    with _STARTING:
        for node in list(_NODES):
            node.close()
        context.shutdown()


_NODES: WeakSet[Node] = WeakSet()
