"""Any depth camera that has a ROS 2 driver: `ros2://TOPIC`."""

from contextlib import ExitStack

from handcloud.core.frame import Frame
from handcloud.errors import CameraError, InputError
from handcloud.sources.intrinsics import Intrinsics
from handcloud.sources.live import POLL_SECONDS, Device
from handcloud.sources.ros2.names import absolute_name
from handcloud.sources.ros2.node import import_ros

_HELP = "give the depth topic, as in ros2://camera/depth/image_raw"


class RosCamera(Device):
    def __init__(
        self,
        address: str,
        *,
        intrinsics: Intrinsics | None = None,
        depth_unit: float | None = None,
        color: bool = False,
        color_topic: str | None = None,
    ) -> None:
        from handcloud.sources.ros2.color import TopicColor  # slow to import
        from handcloud.sources.ros2.depth import TopicDepth
        from handcloud.sources.ros2.live_bag import LiveBag

        if not address.strip("/"):
            raise InputError(_HELP)
        self.address = topic = absolute_name(address)
        color_topic = color_topic and absolute_name(color_topic)
        self._bag = bag = LiveBag()
        with ExitStack() as opened:
            opened.callback(bag.close)
            self._depth = TopicDepth(bag, topic, intrinsics, depth_unit)
            self._color = TopicColor(bag, topic, color_topic) if color else None
            bag.listen_only_to(topic, *([self._color.topic] if self._color else []))
            self._publishers = bag.publishers(topic)
            opened.pop_all()

    @staticmethod
    def find() -> list[str]:
        """Only checks that ROS loads: to look for topics would be to search the network unasked."""
        import_ros("rclpy")
        return []

    def read(self) -> Frame | None:
        try:
            frame = self._depth.read(POLL_SECONDS)
            return self._color.added_to(frame) if frame and self._color else frame
        except InputError as error:  # connecting again picks up a new mode, or names the fault
            raise CameraError(str(error)) from error

    def is_paused(self) -> bool:
        """A driver that has restarted is another publisher, and may have other settings."""
        return self._bag.publishers(self.address) == self._publishers

    def close(self) -> None:
        self._bag.close()
