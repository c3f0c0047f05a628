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
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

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
_NODES: set["Node"] = set()
"""Those that are open."""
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
        self._rcl = import_ros("rclpy.impl.implementation_singleton").rclpy_implementation
        self._lock, self._open = threading.Lock(), True
        self._publishers: dict[str, Any] = {}
        self._subscriptions: dict[str, Any] = {}
        with _STARTING, self._using():
            self._node = rclpy.create_node(
                f"handcloud_{role}_{os.getpid()}_{next(_NUMBERS)}",
                context=_context(),
                enable_rosout=False,
                start_parameter_services=False,
            )
            _NODES.add(self)

    def offered(self) -> dict[str, str]:
        """The type of each topic that is known to have a publisher."""
        with self._using():
            return {
                topic: publishers[0].topic_type
                for topic, _ in self._node.get_topic_names_and_types()
                if (publishers := self._node.get_publishers_info_by_topic(topic))
            }

    def publishers(self, topic: str) -> set[bytes]:
        """The ID of each."""
        with self._using():
            found = self._node.get_publishers_info_by_topic(topic)
            return {bytes(each.endpoint_gid) for each in found}

    def subscribe(self, topic: str, kind: str, depth: int) -> None:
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
                _message_class(kind), topic, lambda _: None, qos, raw=True
            )

    def unsubscribe(self, topic: str) -> None:
        with self._using():
            self._node.destroy_subscription(self._subscriptions.pop(topic))

    def receive(self, seconds: float) -> dict[str, bytes]:
        """The next message of each topic that has one, after waiting up to that long for any.

        This is how `rclpy.wait_for_message` waits. An executor takes several times the work.
        """
        if not self._subscriptions:
            time.sleep(seconds)
            return {}
        with self._using():
            context = self._node.context.handle
            waiting = self._rcl.WaitSet(len(self._subscriptions), 0, 0, 0, 0, 0, context)
            for subscription in self._subscriptions.values():
                waiting.add_subscription(subscription.handle)
            waiting.wait(round(seconds * 1e9))
            return {
                topic: taken[0]
                for topic, each in self._subscriptions.items()
                if (taken := each.handle.take_message(each.msg_type, each.raw))
            }

    def advertise(self, topic: str, kind: str, depth: int) -> None:
        """Offers a reliable topic, which suits subscribers of either kind, unless it does so."""
        if topic not in self._publishers:
            with self._using():
                publisher = self._node.create_publisher(_message_class(kind), topic, depth)
                self._publishers[topic] = publisher

    def publish(self, messages: Iterable[tuple[str, Callable[[], bytes]]]) -> None:
        """Each is an advertised topic and what encodes for it, if it has a subscriber."""
        with self._using():
            publishers = [(self._publishers[topic], encode) for topic, encode in messages]
            heard = [(to, encode()) for to, encode in publishers if to.get_subscription_count()]
            for publisher, data in heard:
                publisher.publish(data)

    def close(self) -> None:
        self._open = False  # first, or a thread that keeps receiving could keep the lock
        with self._lock:
            if self not in _NODES:
                return
            duration = import_ros("rclpy.duration").Duration
            deadline = time.monotonic() + _GOODBYE_SECONDS
            for publisher in self._publishers.values():
                publisher.wait_for_all_acked(duration(seconds=max(0, deadline - time.monotonic())))
            self._node.destroy_node()
            _NODES.remove(self)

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
