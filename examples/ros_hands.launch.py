"""Tracks the hands in a ROS 2 depth topic, and shows them in RViz. Start the camera's driver too.

ros2 launch examples/ros_hands.launch.py depth:=/camera/depth/image_raw frame:=camera_link
"""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration

LAYOUT = Path(__file__).resolve().with_name("ros_hands.rviz")
ARGUMENTS = {
    "depth": ("/camera/camera/depth/image_rect_raw", "the depth topic; by default a RealSense's"),
    "frame": ("camera_link", "RViz's fixed frame"),
    "rviz": ("true", "whether to open RViz"),
    "handcloud": ("handcloud", "the command, if it is not on the PATH"),
}


def generate_launch_description() -> LaunchDescription:
    depth, frame, rviz, handcloud = map(LaunchConfiguration, ARGUMENTS)
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, (default, description) in ARGUMENTS.items()
            ),
            ExecuteProcess(
                cmd=[handcloud, "track", ["ros2://", depth], "--send", "ros2://handcloud"],
                output="screen",
                respawn=True,  # it gives up on a driver that is slow to start
                respawn_delay=2.0,
            ),
            ExecuteProcess(
                cmd=["rviz2", "-d", str(LAYOUT), "-f", frame], condition=IfCondition(rviz)
            ),
        ]
    )
