"""Writes the recording format, which docs/recording.md defines."""

import json
from copy import copy
from dataclasses import replace
from importlib.metadata import version
from typing import IO, Any, NamedTuple

import cv2
import numpy as np
from mcap.writer import CompressionType, Writer

from handcloud.core.camera import Camera
from handcloud.core.frame import Frame, Header
from handcloud.core.rig import RigFrame
from handcloud.outputs.jsonl import encode
from handcloud.outputs.streams.ros2 import cdr
from handcloud.outputs.streams.ros2.topics import OPTICAL_FRAME, HandTopics
from handcloud.sources.files.bag import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    IMAGE,
    STRING,
    TF_MESSAGE,
    ros2_types,
)
from handcloud.sources.files.color_codecs import encode_jpeg
from handcloud.sources.files.float_depth import as_metres
from handcloud.sources.files.recording import (
    CAMERA_TOPIC,
    FORMAT_VERSION,
    FRAME_TOPIC,
    HANDS_TOPIC,
    IMAGE_TOPIC,
    METADATA_NAME,
    stamp_nanoseconds,
)
from handcloud.sources.files.recording_color import COLOR_CAMERA_TOPIC, COLOR_TOPIC
from handcloud.sources.files.recording_rig import prefix_of
from handcloud.tracking.result import Result

COLOR_FRAME = "color_optical_frame"
TF_TOPIC = "/tf_static"
UPRIGHT_FRAME = "camera_link"
_UPRIGHT = cdr.Links(((UPRIGHT_FRAME, OPTICAL_FRAME),), np.array([[0, 0, 0, -0.5, 0.5, -0.5, 0.5]]))
"""Viewers take z for up, and would lay the optical frame on its back. This has x forward."""
JPEG_FORMAT = "rgb8; jpeg compressed bgr8"
"""What ROS's image_transport calls an ordinary JPEG file of an `rgb8` image."""
_SAME_TIME_SECONDS = 0.001
"""Less than any two pictures are apart, and more than rounding."""
_LATCHED = (
    "- {history: 1, depth: 100, reliability: 1, durability: 1, deadline: {sec: 0, nsec: 0}, "
    "lifespan: {sec: 0, nsec: 0}, liveliness: 0, liveliness_lease_duration: {sec: 0, nsec: 0}, "
    "avoid_ros_namespace_conventions: false}"
)
"""Reliable and transient local, which tf2 demands of its static topic. It keeps every link."""


class EncodedHands(NamedTuple):
    nanoseconds: int
    messages: list[tuple[str, str, bytes]]
    """The topic, type and CDR of each."""


class HandsEncoder:
    """Works apart from the writer: its first use can take seconds, and depth must not wait."""

    def __init__(self) -> None:
        self._topics, self._begun = HandTopics(), False

    def encode(self, record: dict[str, Any], result: Result | None) -> EncodedHands:
        """A line of `.jsonl` output, and the ROS messages of the result that it holds."""
        header = Header(stamp_nanoseconds(record["time"]), OPTICAL_FRAME)
        messages = [(HANDS_TOPIC, STRING, cdr.string(encode(record)))]
        if not self._begun:
            messages.append((TF_TOPIC, TF_MESSAGE, cdr.transforms(header.stamp, [_UPRIGHT])))
            self._begun = True
        for message in self._topics.messages(header, result) if result else ():
            messages.append((message.topic, message.kind, message.encode()))
        return EncodedHands(header.stamp, messages)


class RecordingWriter:
    """Nothing reaches the file until `flush` ends the chunk, so a chunk holds whole frames."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._types = file, ros2_types()
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, int] = {}
        self._prefix = ""
        self._others: list[RecordingWriter] = []
        """One for each further camera. They share the file and its channels."""
        self._pictures = 0
        self._colored: Frame | None = None
        """The frame with which the last colour picture was stored."""
        # zstd, at the library's fixed level, is too slow for noisy depth at 90 frames a second.
        self._mcap = Writer(file, chunk_size=2**62, compression=CompressionType.LZ4)
        self._mcap.start("ros2", f"handcloud {version('handcloud')}")
        self._mcap.add_metadata(METADATA_NAME, {"format_version": FORMAT_VERSION})
        self._mcap.flush()

    def add_frame(self, number: int, frame: Frame, with_color: bool) -> None:
        """Of one camera, or of all in a `RigFrame`."""
        rig = frame.rig if isinstance(frame, RigFrame) else None
        self._add_view(number, frame, with_color, {"rig": rig.to_list()} if rig else {})
        if isinstance(frame, RigFrame):
            self._others = self._others or [self._for(n) for n in range(1, len(frame.views))]
            for writer, view, time in zip(self._others, frame.others, frame.times[1:], strict=True):
                timed = view if view.time == time else replace(view, time=time)
                writer._add_view(number, timed, with_color, {})

    def _for(self, camera: int) -> "RecordingWriter":
        writer = copy(self)
        writer._prefix, writer._pictures, writer._colored = prefix_of(camera), 0, None
        return writer

    def _add_view(self, number: int, frame: Frame, with_color: bool, notes: dict[str, Any]) -> None:
        camera, nanoseconds = frame.camera, stamp_nanoseconds(frame.time)
        header = self._header(nanoseconds, OPTICAL_FRAME)
        depth, unit = frame.depth, camera.depth_unit
        exact: dict[str, Any] = {"frame": number, "time": frame.time, "depth_unit": unit}
        if frame.depth_scale != 1:
            exact["depth_scale"] = frame.depth_scale
        if frame.header:
            exact["header"] = frame.header._asdict()
        if depth.dtype != np.uint16 and unit != 1:  # ROS takes 32FC1 for metres
            depth, residue = as_metres(depth, unit)
            exact |= {"depth_unit": 1.0, "original": {"depth_unit": unit, "residue": residue}}
        if with_color and frame.color is not None:
            exact["color"] = self._add_color(frame, frame.color)
        pixels = depth.astype(depth.dtype.newbyteorder("<"), copy=False)
        image = self._new(
            IMAGE,
            header=header,
            height=camera.height,
            width=camera.width,
            encoding=_encoding(frame),
            is_bigendian=0,
            step=camera.width * pixels.itemsize,
            data=pixels.ravel().view(np.uint8),
        )
        self._add(CAMERA_TOPIC, nanoseconds, self._camera_info(header, camera))
        self._add(FRAME_TOPIC, nanoseconds, self._new(STRING, json.dumps(exact | notes)))
        self._add(IMAGE_TOPIC, nanoseconds, image)

    def add_hands(self, hands: EncodedHands) -> None:
        for topic, kind, data in hands.messages:
            self._add_encoded(topic, kind, hands.nanoseconds, data)

    def flush(self) -> None:
        self._mcap.flush()

    def finish(self) -> None:
        self._mcap.finish()
        self._file.flush()

    def _add_color(self, frame: Frame, color: np.ndarray) -> dict[str, Any]:
        """Stores a picture once for all the frames that share it. Returns the frame's note."""
        last, pose = self._colored, frame.depth_to_color
        if not (last and _same_picture(frame, last)):
            logged, stamp = stamp_nanoseconds(frame.time), stamp_nanoseconds(frame.color_time)
            header = self._header(stamp, OPTICAL_FRAME if pose is None else COLOR_FRAME)
            if pose is not None and not (last and _equal(pose, last.depth_to_color)):
                self._add(TF_TOPIC, logged, self._color_pose(stamp, pose))
            info = self._camera_info(header, frame.color_camera or frame.camera)
            jpeg = np.frombuffer(encode_jpeg(color), np.uint8)
            self._add(COLOR_CAMERA_TOPIC, logged, info)
            self._add(COLOR_TOPIC, logged, self._new(COMPRESSED_IMAGE, header, JPEG_FORMAT, jpeg))
            self._colored = last = frame
            self._pictures += 1
        return {
            "picture": self._pictures - 1,
            "stamp": stamp_nanoseconds(last.color_time),
            "offset": frame.color_offset,
            "aligned": frame.color_camera is None,
            "depth_to_color": None if pose is None else pose.tolist(),
        }

    def _color_pose(self, nanoseconds: int, depth_to_color: np.ndarray) -> Any:
        """ROS's transform gives the child's pose, so it leads from colour to depth."""
        pose = np.linalg.inv(depth_to_color)
        turn = cv2.Rodrigues(pose[:3, :3])[0].ravel()  # scipy's import would stall the queue
        half = np.linalg.norm(turn) / 2
        quaternion = (*(turn * np.sinc(half / np.pi) / 2), np.cos(half))
        transform = self._new(
            "geometry_msgs/msg/Transform",
            self._new("geometry_msgs/msg/Vector3", *pose[:3, 3]),
            self._new("geometry_msgs/msg/Quaternion", *quaternion),
        )
        header = self._header(nanoseconds, OPTICAL_FRAME)
        child = self._named(COLOR_FRAME)
        link = self._new("geometry_msgs/msg/TransformStamped", header, child, transform)
        return self._new(TF_MESSAGE, [link])

    def _header(self, nanoseconds: int, frame_id: str) -> Any:
        stamp = self._new("builtin_interfaces/msg/Time", *divmod(nanoseconds, 10**9))
        return self._new("std_msgs/msg/Header", stamp, self._named(frame_id))

    def _named(self, frame_id: str) -> str:
        return f"{self._prefix}_{frame_id}".lstrip("/_")

    def _camera_info(self, header: Any, camera: Camera) -> Any:
        k = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
        return self._new(
            CAMERA_INFO,
            header=header,
            height=camera.height,
            width=camera.width,
            distortion_model=camera.distortion_model,
            d=np.array(camera.distortion or np.zeros(5)),
            k=k.ravel(),
            r=np.eye(3).ravel(),
            p=np.column_stack([k, np.zeros(3)]).ravel(),
            binning_x=0,
            binning_y=0,
            roi=self._new("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False),
        )

    def _new(self, kind: str, *fields: Any, **named_fields: Any) -> Any:
        return self._types.types[kind](*fields, **named_fields)

    def _add(self, topic: str, nanoseconds: int, message: Any) -> None:
        kind, topic = message.__msgtype__, topic if topic == TF_TOPIC else self._prefix + topic
        self._add_encoded(topic, kind, nanoseconds, self._types.serialize_cdr(message, kind))

    def _add_encoded(self, topic: str, kind: str, nanoseconds: int, data: Any) -> None:
        if kind not in self._schemas:
            definition, _ = self._types.generate_msgdef(kind, ros_version=2)
            self._schemas[kind] = self._mcap.register_schema(kind, "ros2msg", definition.encode())
        if topic not in self._channels:
            qos = _LATCHED if topic == TF_TOPIC else ""
            self._channels[topic] = self._mcap.register_channel(
                topic, "cdr", self._schemas[kind], {"offered_qos_profiles": qos}
            )
        self._mcap.add_message(self._channels[topic], nanoseconds, data, nanoseconds)


def _same_picture(frame: Frame, other: Frame) -> bool:
    return (
        abs(frame.color_time - other.color_time) < _SAME_TIME_SECONDS
        and frame.color_camera == other.color_camera
        and _equal(frame.depth_to_color, other.depth_to_color)
        and _equal(frame.color, other.color)
    )


def _equal(one: np.ndarray | None, other: np.ndarray | None) -> bool:
    return one is other if one is None or other is None else np.array_equal(one, other)


def _encoding(frame: Frame) -> str:
    if frame.depth.dtype != np.uint16:
        return "32FC1"
    # ROS takes 16UC1 for millimetres, and mono16 for numbers of no stated unit.
    return "16UC1" if frame.camera.depth_unit == 0.001 else "mono16"
