"""The colour topic that goes with a live depth topic."""

import re
from contextlib import suppress
from os.path import commonpath

import numpy as np

from handcloud.core.frame import Frame
from handcloud.errors import CameraError, InputError
from handcloud.sources.color import ColorLens, LiveColor, no_color
from handcloud.sources.files.bag import TF_MESSAGE
from handcloud.sources.files.bag_poses import depth_to_color
from handcloud.sources.files.bag_stream import BagStream
from handcloud.sources.files.ros_images import color_values, stamp_of
from handcloud.sources.ros2.live_bag import LiveBag

_COLOR_TOPIC = re.compile(r".*/(color|rgb)/image(_rect)?(_raw|_color)?(/compressed)?")
"""As camera drivers name it. To try other topics would make the driver encode each of them."""
_KEPT_TF_MESSAGES = 100
"""As deep as the queue of ROS's own listener."""


class TopicColor:
    def __init__(self, bag: LiveBag, depth_topic: str, wanted: str | None) -> None:
        self._bag, self.topic = bag, _choose_topic(bag, depth_topic, wanted)
        bag.fetch(self.topic)
        height, width, _ = color_values(self.topic, bag.message(self.topic)).shape
        stream = BagStream(bag, self.topic)
        bag.wait_until(stream.intrinsics)
        stated = stream.intrinsics()
        if not stated or stated.size not in (None, (width, height)):
            raise no_color(self.topic, f"no calibrated CameraInfo is for its {width}x{height}")
        camera = stated.camera((width, height), depth_unit=1)
        self._live = LiveColor(ColorLens(camera, _pose(bag, depth_topic, self.topic)), self.topic)

    def added_to(self, frame: Frame) -> Frame:
        """`frame.time` is its stamp, in seconds."""
        if self.topic in self._bag.unread:
            self._bag.unread.remove(self.topic)
            image = self._bag.message(self.topic)
            self._live.put(color_values(self.topic, image), stamp_of(image) / 1e9)
        return self._live.added_to(frame)


def _choose_topic(bag: LiveBag, depth_topic: str, wanted: str | None) -> str:
    """That of the nearest camera by name, and compressed if the depth is."""

    def candidates() -> list[str]:
        names = bag.image_topics()
        return [n for n in names if (n == wanted if wanted else _COLOR_TOPIC.fullmatch(n))]

    if not bag.wait_until(candidates):
        raise CameraError(
            f"no publisher of {wanted or 'a topic such as color/image_raw'} was found; "
            "name the colour with --color-topic, or leave out --color"
        )
    kinship = {name: len(commonpath([name, depth_topic])) for name in candidates()}
    closest = [name for name in kinship if kinship[name] == max(kinship.values())]
    if len({name.rpartition("/image")[0] for name in closest}) > 1:
        raise InputError(
            f"there are several colour topics; give --color-topic {' or '.join(closest)}"
        )
    return min(closest, key=lambda name: bag.offered[name] != bag.topics[depth_topic].type)


def _pose(bag: LiveBag, depth_topic: str, color_topic: str) -> np.ndarray:
    """(4, 4) as a `Frame` has it."""

    def known() -> bool:
        with suppress(InputError):
            return depth_to_color(bag, depth_topic, color_topic) is not None
        for topic in bag.offered:
            if topic.endswith(("/tf", "/tf_static")):
                bag.listen(topic, TF_MESSAGE, _KEPT_TF_MESSAGES)
        return False

    if not bag.wait_until(known):
        raise CameraError(
            f"no transform leads from the frame of {depth_topic} to that of {color_topic}; "
            "let the driver publish TF, or use depth that is aligned to the colour"
        )
    return depth_to_color(bag, depth_topic, color_topic)
