"""Encodes ROS 2 messages in little-endian CDR, whole arrays at a time.

rclpy and rosbags want an object for every point, and two hands have a thousand of them.
"""

import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from handcloud.core.frame import Header

POSE_ARRAY = "geometry_msgs/msg/PoseArray"
POSE_WITH_COVARIANCE = "geometry_msgs/msg/PoseWithCovarianceStamped"
JOINT_STATE = "sensor_msgs/msg/JointState"
POINT_CLOUD = "sensor_msgs/msg/PointCloud2"
MARKER_ARRAY = "visualization_msgs/msg/MarkerArray"

LINE_LIST, SPHERE_LIST, POINTS = 5, 7, 8
"""Shapes of a marker."""
_ADD, _DELETE = 0, 2
_LIFETIME = (1, 0)
"""Seconds and nanoseconds after which a viewer drops a marker, should handcloud be killed."""
_FLOAT32 = 7
"""The type of a `PointField`."""
_LITTLE_ENDIAN = b"\0\1\0\0"
_COUNT, _STAMP = struct.Struct("<I"), struct.Struct("<iI")
_NO_POSE = np.array([0, 0, 0, 0, 0, 0, 1.0])


class Links(NamedTuple):
    """Transforms of TF."""

    frames: tuple[tuple[str, str], ...]
    """The parent and child of each."""
    poses: np.ndarray
    """(n, 7) each child in its parent: metres, then a quaternion's x, y, z and w."""


class Marker(NamedTuple):
    frame_id: str
    namespace: str
    id: int
    shape: int
    size: float
    """Metres across a line or a point."""
    rgba: Sequence[float]
    points: np.ndarray
    """(n, 3) metres in its frame. Without any, the marker is deleted."""


class _Message:
    """Each value starts at a multiple of its own size."""

    def __init__(self) -> None:
        self.body = bytearray()

    def add(self, data: bytes, alignment: int = 4) -> Self:
        self.body += bytes(-len(self.body) % alignment) + data
        return self

    def count(self, count: int) -> Self:
        return self.add(_COUNT.pack(count))

    def header(self, stamp: int, frame_id: str) -> Self:
        return self.add(_STAMP.pack(*divmod(stamp, 10**9)) + _strings(frame_id))

    def doubles(self, values: np.ndarray) -> Self:
        return self.add(values.astype("<f8", copy=False).tobytes(), 8) if values.size else self

    def rows(self, values: np.ndarray) -> Self:
        """A sequence of doubles, or of structures of doubles."""
        return self.count(len(values)).doubles(values)

    def end(self) -> bytes:
        return _LITTLE_ENDIAN + self.body


def _string(text: bytes) -> bytes:
    return _COUNT.pack(len(text) + 1) + text + b"\0"


@lru_cache(maxsize=4096)
def _strings(*names: str) -> bytes:
    message = _Message()
    for name in names:
        message.add(_string(name.encode()))
    return bytes(message.body)


def string(text: bytes) -> bytes:
    """A `std_msgs/String` of UTF-8."""
    return _LITTLE_ENDIAN + _string(text)


def transforms(stamp: int, groups: Sequence[Links]) -> bytes:
    """A `TFMessage`. `stamp` is nanoseconds."""
    blank, places = _transforms_layout(sum((links.frames for links in groups), ()))
    words = blank.copy()
    words[places[:, :2]] = np.frombuffer(_STAMP.pack(*divmod(stamp, 10**9)), "<u4")
    words[places[:, 2:]] = np.concatenate([links.poses for links in groups], dtype="<f8").view(
        "<u4"
    )
    return _LITTLE_ENDIAN + words.tobytes()


@lru_cache
def _transforms_layout(frames: tuple[tuple[str, str], ...]) -> tuple[np.ndarray, np.ndarray]:
    """The message's 32-bit words, and (n, 16) which of them hold each link's stamp and pose."""
    message, places = _Message().count(len(frames)), []
    for names in frames:
        start = len(message.body) // 4
        end = len(message.add(bytes(_STAMP.size) + _strings(*names)).doubles(_NO_POSE).body) // 4
        places.append([start, start + 1, *range(end - _NO_POSE.nbytes // 4, end)])
    return np.frombuffer(message.body, "<u4"), np.array(places)


def pose_array(header: Header, poses: np.ndarray) -> bytes:
    """From (n, 7) poses as `Links` has them."""
    return _Message().header(*header).rows(poses).end()


def pose_with_covariance(header: Header, pose: np.ndarray, covariance: np.ndarray) -> bytes:
    """From a (7,) pose, and the (6, 6) covariance of metres and radians."""
    return _Message().header(*header).doubles(pose).doubles(covariance).end()


def joint_state(header: Header, names: Sequence[str], radians: np.ndarray) -> bytes:
    """Without velocities and efforts."""
    message = _Message().header(*header).count(len(names)).add(_strings(*names))
    return message.rows(radians).count(0).count(0).end()


def point_cloud(header: Header, points: np.ndarray, colors: np.ndarray) -> bytes:
    """From (n, 3) metres, and (n, 3) red, green and blue from 0 to 255."""
    rows = np.full((len(points), 16), 255, np.uint8)
    rows.view("<f4")[:, :3], rows[:, 12:15] = points, colors[:, ::-1]
    message = _Message().header(*header).count(1).count(len(rows)).count(4)
    for number, name in enumerate(("x", "y", "z", "rgb")):
        message.add(_strings(name)).add(struct.pack("<IB3xI", 4 * number, _FLOAT32, 1))
    # Little-endian; the bytes of a point, of a row and of all; and that no point is invalid.
    layout = struct.pack("<?3x3I", False, 16, rows.size, rows.size)
    return message.add(layout + rows.tobytes() + b"\1").end()


def marker_array(stamp: int, markers: Sequence[Marker]) -> bytes:
    """As ROS has it from Humble on. `stamp` is nanoseconds."""
    message = _Message().count(len(markers))
    for frame_id, namespace, number, shape, size, rgba, points in markers:
        message.header(stamp, frame_id).add(_strings(namespace))
        message.add(struct.pack("<3i", number, shape, _ADD if len(points) else _DELETE))
        message.doubles(_NO_POSE).add(struct.pack("<3d4fiI?", *[size] * 3, *rgba, *_LIFETIME, 0))
        message.rows(points).add(_UNUSED_MARKER_FIELDS)
    return message.end()


def _unused_marker_fields() -> bytes:
    empty, message = _strings(""), _Message()
    message.count(0).add(empty)  # a colour for each point, and the texture's address
    message.header(0, "").add(empty).count(0).count(0)  # the texture, and its coordinates
    message.add(empty).add(empty)  # the text, and the mesh's address
    message.add(empty).count(0).add(b"\0", 1)  # the mesh, and whether it has materials
    return bytes(message.body)


_UNUSED_MARKER_FIELDS = _unused_marker_fields()
