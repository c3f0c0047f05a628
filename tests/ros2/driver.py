"""A camera driver and a subscriber of hands, made of rclpy's own messages. For the sandbox only."""

import socket
import time
from array import array
from collections import defaultdict

import cv2
import numpy as np
import rclpy
from geometry_msgs.msg import PoseArray, PoseWithCovarianceStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState, PointCloud2
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this in scripts/ros-sandbox"

FRAME_ID = "camera_depth_optical_frame"
FIRST_STAMP = 1_798_761_600_123_456_789
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
HAND_TOPICS = {"events": String, "markers": MarkerArray, "points": PointCloud2} | {
    f"{side}/{name}": kind
    for side in ("left", "right")
    for name, kind in (
        ("joints", PoseArray),
        ("palm", PoseWithCovarianceStamped),
        ("joint_states", JointState),
    )
}


def stamped(message, stamp, frame_id=FRAME_ID):
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(stamp, 10**9)
    message.header.frame_id = frame_id
    return message


def image(values, encoding="16UC1"):
    height, width = values.shape[:2]
    data = array("B", values.tobytes())
    return Image(height=height, width=width, encoding=encoding, step=values[0].nbytes, data=data)


def compressed(values, label, head=b""):
    png = cv2.imencode(".png", values)[1].tobytes()
    return CompressedImage(format=label, data=array("B", head + png))


def camera_info(camera):
    k = [camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1]
    return CameraInfo(width=camera.width, height=camera.height, k=np.array(k, float))


class Peer:
    def __init__(self):
        if not rclpy.ok():
            rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
        self.node, self._executor = rclpy.create_node("peer"), SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._publishers, self.heard = {}, defaultdict(list)

    def publish(self, topic, message, qos=10):
        if topic not in self._publishers:
            kind = TFMessage if isinstance(message, bytes) else type(message)
            self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
        self._publishers[topic].publish(message)

    def listen_to_hands(self, namespace, raw=False, **more):
        for name, kind in (HAND_TOPICS | more).items():
            take = self.heard[name].append
            self.node.create_subscription(kind, f"{namespace}/{name}", take, 100, raw=raw)
        self.node.create_subscription(TFMessage, "/tf", self.heard["tf"].append, 100, raw=True)

    def spin_until(self, done, each_time=lambda: None, seconds=120):
        """`each_time` is called 30 times a second."""
        deadline = time.monotonic() + seconds
        while not done():
            assert time.monotonic() < deadline
            each_time()
            self.spin(1 / 30)

    def spin(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._executor.spin_once(left)

    def close(self):
        self._executor.shutdown()
        self.node.destroy_node()
