"""Reads handcloud's own recordings. docs/recording.md defines the format."""

import json
import os
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from handcloud.core.camera import Camera
from handcloud.core.frame import Frame
from handcloud.core.rig import MAX_CAMERAS, Rig, RigFrame
from handcloud.errors import DamagedFrameError, InputError, reworded, warn
from handcloud.sources.clip import Reader
from handcloud.sources.color import no_color
from handcloud.sources.files.bag import Bag
from handcloud.sources.files.float_depth import from_metres
from handcloud.sources.files.mcap_bag import McapBag
from handcloud.sources.files.recording_color import RecordedColor, has_color
from handcloud.sources.files.recording_rig import CameraBag
from handcloud.sources.files.ros_images import depth_values, read_camera_info, stamp_of
from handcloud.sources.statement import Statement

FORMAT_VERSION = "2"
READABLE_VERSIONS = ("1", "2")
METADATA_NAME = "handcloud"
IMAGE_TOPIC = "/camera/depth/image"
CAMERA_TOPIC = "/camera/depth/camera_info"
FRAME_TOPIC = "/handcloud/frame"
HANDS_TOPIC = "/handcloud/hands"
LATEST_STAMP_SECONDS = 2**31 - 1


def stamp_nanoseconds(seconds: float) -> int:
    """A frame's time as its messages' stamps hold it."""
    return round(min(max(seconds, 0), LATEST_STAMP_SECONDS) * 1e9)


def is_recording(bag: Bag) -> bool:
    """A file that was cut before its first message counts as an empty recording."""
    version = bag.metadata.get(METADATA_NAME, {}).get("format_version", FORMAT_VERSION)
    if version.isdecimal() and version not in READABLE_VERSIONS:  # anything else is damage
        raise InputError(f"{bag.path} has format version {version}; a newer handcloud reads it")
    if not bag.topics:
        return METADATA_NAME in bag.metadata or bool(bag.loss)
    # Tools that filter topics keep the metadata; what they leave is an ordinary bag.
    return {IMAGE_TOPIC, CAMERA_TOPIC, FRAME_TOPIC} <= bag.topics.keys()


class RecordingReader(Reader):
    def __init__(self, bag: Bag, color: bool = False) -> None:
        self._bag, self.has_color = bag, has_color(bag)
        if color and not self.has_color:
            raise no_color(bag.path, "it was recorded without")
        self._color = RecordedColor(bag) if color else None
        self.length = bag.topics[IMAGE_TOPIC].length if bag.topics else 0
        self._last: tuple[object, Camera] | None = None

    def read(self, index: int) -> Frame:
        name = f"{self._bag.path}: frame {index}"
        image, info, notes = (
            self._bag.message(topic, index) for topic in (IMAGE_TOPIC, CAMERA_TOPIC, FRAME_TOPIC)
        )
        depth, stated = depth_values(name, image), read_camera_info(name, info, rectified=False)
        if not stated:
            raise InputError(f"{name} has no intrinsics")
        faults = ValueError, LookupError, TypeError, zlib.error
        with reworded(DamagedFrameError, f"{name} is damaged", *faults):
            exact = json.loads(notes.data)
            if {stamp_of(image), stamp_of(info)} != {stamp_nanoseconds(exact["time"])}:
                raise ValueError("its messages are of different times")
            unit = exact["depth_unit"]
            if original := exact.get("original"):
                unit = original["depth_unit"]
                depth = from_metres(depth, original["residue"], unit)
            camera = self._camera(stated, depth.shape, unit)
            frame = Frame(depth, camera, exact["time"], depth_scale=exact.get("depth_scale", 1.0))
            if not (self._color and "color" in exact):
                return frame
            return self._color.added_to(frame, exact["color"], exact["frame"] - index)

    def close(self) -> None:
        self._bag.close()

    def _camera(self, stated: Statement, shape: tuple[int, ...], unit: float) -> Camera:
        """The last frame's, if nothing has changed."""
        facts = stated.pinhole, stated.size, stated.distortion, shape, unit
        if not self._last or self._last[0] != facts:
            self._last = facts, stated.camera((shape[1], shape[0]), unit)
        return self._last[1]


class RigRecordingReader(Reader):
    """A recording of several cameras. Every moment holds a frame of each."""

    def __init__(self, bag: Bag, color: bool = False) -> None:
        self._bag, bags = bag, [bag, *other_cameras(bag)]
        self.has_color = any(map(has_color, bags))
        if color and not self.has_color:
            raise no_color(bag.path, "it was recorded without")
        self._readers = [RecordingReader(each, color and has_color(each)) for each in bags]
        self.cameras, self.length = len(self._readers), min(r.length for r in self._readers)
        faults = ValueError, LookupError, TypeError, AttributeError
        for index in range(self.length):
            with suppress(DamagedFrameError):
                notes = bag.message(FRAME_TOPIC, index)
                with reworded(InputError, f"{bag.path} holds a damaged rig", *faults):
                    stored = json.loads(notes.data).get("rig")
                    self.rig = Rig.from_list(stored) if stored else None
                break

    def read(self, index: int) -> Frame:
        return RigFrame.of([reader.read(index) for reader in self._readers], self.rig)

    def close(self) -> None:
        self._bag.close()


def other_cameras(bag: Bag) -> list[Bag]:
    """Those of a recording from the second on."""
    bags = (CameraBag(bag, camera) for camera in range(1, MAX_CAMERAS))
    return list(takewhile(lambda each: bool(each.topics) and is_recording(each), bags))


def recorded_hands(path: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """The hands tracked while recording, as lines of `.jsonl` output: one for each frame tracked.

    `frame` counts the frames that replay: where damage has cost a frame, its hands are left out.
    """
    with closing(McapBag(Path(path))) as bag:
        has_frames = is_recording(bag)  # a tool may have kept only the hands
        if HANDS_TOPIC not in bag.topics:
            return
        intact = array("q")  # the numbers that the frames were recorded under
        for topic, index in bag.in_file_order(FRAME_TOPIC, HANDS_TOPIC):
            try:
                line = json.loads(bag.message(topic, index).data)
            except DamagedFrameError as error:
                warn(str(error))
                continue
            place = bisect_left(intact, line["frame"])
            if topic == FRAME_TOPIC:
                intact.append(line["frame"])
            elif not has_frames:
                yield line
            elif place < len(intact) and intact[place] == line["frame"]:
                yield line | {"frame": place}
