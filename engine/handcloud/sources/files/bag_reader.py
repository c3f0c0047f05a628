"""Depth from the bags of ROS, the RealSense SDK and other tools."""

import re
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import Any

from handcloud.depth_unit import UNIT_HELP, check_depth_unit, tidy_unit
from handcloud.errors import InputError, naming, reworded, warn_of_cut
from handcloud.frame import Frame
from handcloud.sources.clip import Reader
from handcloud.sources.files.bag import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, Bag
from handcloud.sources.files.mcap_bag import McapBag
from handcloud.sources.files.recording import RecordingReader, is_recording
from handcloud.sources.files.ros_bag import RosBag
from handcloud.sources.files.ros_images import (
    DTYPES,
    STANDARD_UNITS,
    depth_values,
    encoding_of,
    read_camera_info,
)
from handcloud.sources.intrinsics import INTRINSICS_HELP, Intrinsics, Statement, parse_intrinsics
from handcloud.sources.lens import Lens, usable_distortion


def open_bag_reader(
    path: Path,
    *,
    topic: str | None = None,
    intrinsics: Intrinsics | None = None,
    depth_unit: float | None = None,
) -> Reader:
    bag = McapBag(path) if path.is_file() and path.suffix.lower() == ".mcap" else RosBag(path)
    # A ROS 1 bag defines its own types, so damage can rename or retype a field.
    damage = reworded(InputError, f"{path} is damaged", AttributeError, TypeError, IndexError)
    with damage, ExitStack() as opened:
        opened.callback(bag.close)
        if not is_recording(bag):
            reader: Reader = BagReader(bag, _choose_topic(bag, topic), intrinsics, depth_unit)
        elif topic is None and intrinsics is None and depth_unit is None:
            reader = RecordingReader(bag)
        else:
            raise InputError(
                f"{path} is a handcloud recording, which needs no --topic, --intrinsics or "
                "--depth-unit"
            )
        if bag.loss:
            warn_of_cut(path, reader.length, bag.loss)
        opened.pop_all()
    return reader


class BagReader(Reader):
    """Times are seconds since the first frame."""

    def __init__(
        self, bag: Bag, topic: str, intrinsics: Intrinsics | None, depth_unit: float | None
    ) -> None:
        self._bag, self._topic = bag, topic
        self.length = bag.topics[topic].length
        first = bag.message(topic)
        height, width = depth_values(f"{bag.path}: {topic}", first).shape
        if intrinsics is None:
            stated, distortion = _own_intrinsics(bag, topic, first.header.frame_id)
        else:
            stated, distortion = parse_intrinsics(intrinsics, (width, height)), ()
        device_unit = None if depth_unit else _realsense_unit(bag, topic, first)
        unit = (
            depth_unit or device_unit or STANDARD_UNITS.get(encoding_of(first), stated.depth_unit)
        )
        if not unit:
            raise InputError(f"{bag.path}: {topic} does not state its depth unit; {UNIT_HELP}")
        self._lens = Lens(stated.camera((width, height), unit), distortion)

        # The camera's stamps are steadier than the log's, but some tools leave them blank.
        self._stamped = _stamp(bag.message(topic, min(1, self.length - 1))) > _stamp(first)
        self._start = self._nanoseconds(0, first)
        if not device_unit:
            check_depth_unit(bag.path, map(self.read, range(0, min(self.length, 64), 8)))

    def read(self, index: int) -> Frame:
        image = self._bag.message(self._topic, index)
        name = f"{self._bag.path}: frame {index} of {self._topic}"
        values, seconds = depth_values(name, image), (self._nanoseconds(index, image) - self._start)
        with naming(name):
            return self._lens.frame(values, seconds / 1e9)

    def close(self) -> None:
        self._bag.close()

    def _nanoseconds(self, index: int, image: Any) -> int:
        return _stamp(image) if self._stamped else self._bag.raw_message(self._topic, index)[0]


def _stamp(message: Any) -> int:
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def _choose_topic(bag: Bag, wanted: str | None) -> str:
    encodings = {
        name: encoding_of(bag.message(name))
        for name, topic in bag.topics.items()
        if topic.type in (IMAGE, COMPRESSED_IMAGE)
    }
    usable = [name for name, encoding in encodings.items() if encoding in DTYPES]
    if wanted:
        matching = [name for name in usable if name.lstrip("/") == wanted.lstrip("/")]
    else:  # infrared can be 16-bit too
        matching = [name for name in usable if "depth" in name.lower()] or usable
    if len(matching) > 1:
        raise InputError(
            f"{bag.path} has several depth topics; give --topic {' or '.join(matching)}"
        )
    if not matching:
        pictures = ", ".join(f"{name} ({encoding})" for name, encoding in encodings.items())
        raise InputError(
            f"{bag.path} has no depth topic{f' {wanted}' if wanted else ''}, which takes ROS "
            f"images in {', '.join(DTYPES)}; its image topics: {pictures or 'none'}"
        )
    return matching[0]


def _own_intrinsics(bag: Bag, topic: str, frame_id: str) -> tuple[Statement, Any]:
    """From the first `CameraInfo` beside the topic, or else one in the same coordinate frame."""
    infos = [name for name, each in bag.topics.items() if each.type == CAMERA_INFO]
    beside = [
        str(parent / tail)
        for parent in PurePosixPath(topic).parents
        for tail in ("camera_info", "info/camera_info")
    ]
    matching = [name for name in beside if name in infos] or [
        name for name in infos if frame_id and bag.message(name).header.frame_id == frame_id
    ]
    for name in matching:
        info = bag.message(name)
        if found := read_camera_info(f"{bag.path}: {name}", info, rectified="_rect" in topic):
            return found[0], usable_distortion(info.distortion_model, found[1])
    raise InputError(
        f"{bag.path} has no calibrated CameraInfo for {topic}; give --intrinsics: {INTRINSICS_HELP}"
    )


def _realsense_unit(bag: Bag, topic: str, image: Any) -> float | None:
    """The RealSense SDK records its own unit, with each frame or among the sensor's options."""
    if getattr(image, "depth_units", 0):
        return tidy_unit(image.depth_units)
    sensor = re.match(r"/device_\d+/sensor_\d+", topic)
    for name in bag.topics:
        if sensor and re.fullmatch(f"{sensor[0]}/option/Depth[ _]Units/value", name):
            with reworded(InputError, f"{bag.path}: {name}", ValueError):
                return tidy_unit(float(bag.message(name).data))
    return None
