"""Frames from a live depth topic and its `CameraInfo`."""

import time

from handcloud.core.frame import Frame, Header
from handcloud.errors import CameraError, InputError
from handcloud.sources.files.bag_reader import BagReader
from handcloud.sources.files.bag_stream import BagStream
from handcloud.sources.files.ros_images import DTYPES, encoding_of, stamp_of
from handcloud.sources.intrinsics import Intrinsics
from handcloud.sources.ros2.live_bag import START_SECONDS, LiveBag


class TopicDepth:
    def __init__(
        self, bag: LiveBag, topic: str, intrinsics: Intrinsics | None, depth_unit: float | None
    ) -> None:
        self._bag, self._topic = bag, topic
        if not bag.wait_until(lambda: topic in bag.offered):
            advice = "none; check that the driver runs, with the same ROS_DOMAIN_ID"
            raise CameraError(
                f"no publisher of {topic} was found in {START_SECONDS:g} s. "
                f"Image topics: {', '.join(bag.image_topics()) or advice}"
            )
        if topic not in bag.image_topics():
            raise InputError(f"{topic} carries {bag.offered[topic]}, not depth images")
        bag.fetch(topic)
        if (encoding := encoding_of(bag.message(topic))) not in DTYPES:
            raise InputError(f"{topic} carries {encoding} pictures; depth is {' or '.join(DTYPES)}")
        stream = BagStream(bag, topic)
        if intrinsics is None:
            bag.wait_until(stream.intrinsics)
        self._reader = BagReader(bag, stream, intrinsics, depth_unit)

    def read(self, seconds: float) -> Frame | None:
        """The next frame, if one comes within that time. Its `time` is its stamp."""
        bag, deadline = self._bag, time.monotonic() + seconds
        while self._topic not in bag.unread:
            if (left := deadline - time.monotonic()) <= 0:
                return None
            bag.receive(left)
        bag.unread.remove(self._topic)
        image = bag.message(self._topic)
        header = Header(stamp_of(image), image.header.frame_id)
        frame = self._reader.read(0)
        vars(frame).update(time=header.stamp / 1e9, header=header)  # `replace` copies the depth
        return frame
